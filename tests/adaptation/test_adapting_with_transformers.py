"""Small models of several architectures, written by transformers and loaded by it again."""

import json

import numpy as np
import pytest
import torch
import transformers
from support import SAMPLE
from tiny_models import ENGLISH, load_weights, save_model, update_json

import korean_tok as kt
from korean_tok.adaptation import safetensors_file

pytestmark = pytest.mark.torch

OLD_SIZE = 290  # of the fixture english_bpe
NEW_SIZE = 411  # of the fixture extended_bpe


@pytest.mark.parametrize(
    ("kind", "options", "rows"),
    [
        ("Llama", {"tie_word_embeddings": True}, NEW_SIZE),
        ("Llama", {"dtype": torch.bfloat16, "rows": 320}, 448),
        ("Llama", {"dtype": torch.float16, "rows": 512, "max_position_embeddings": 512}, 512),
        ("Phi", {}, NEW_SIZE),  # it has an output bias
        ("GPTNeoX", {}, NEW_SIZE),
    ],
)
def test_old_rows_and_other_weights_stay_bit_for_bit(
    english_bpe, extended_bpe, tmp_path, kind, options, rows
):
    original = save_model(tmp_path / "m", english_bpe, kind, **options)
    record = kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out")
    assert record["rows"] == {"total": rows, "kept": OLD_SIZE, "new": NEW_SIZE - OLD_SIZE}

    before = load_weights(tmp_path / "m")
    after = load_weights(tmp_path / "out")
    assert before.keys() == after.keys()
    for name, old in before.items():
        assert after[name].dtype == old.dtype
        assert torch.equal(after[name][:OLD_SIZE], old[:OLD_SIZE])

    adapted, problems = transformers.AutoModelForCausalLM.from_pretrained(
        tmp_path / "out", output_loading_info=True
    )
    assert not any(problems.values())
    ids = torch.tensor([english_bpe.encode(ENGLISH)])
    old_logits = original(ids).logits[..., :OLD_SIZE]
    assert torch.allclose(adapted(ids).logits[..., :OLD_SIZE], old_logits, atol=1e-3)
    for config in (adapted.config, adapted.generation_config):
        assert [config.eos_token_id, config.pad_token_id] == extended_bpe.encode("<|im_end|><pad>")

    stock = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    assert stock(SAMPLE)["input_ids"] == extended_bpe.encode_batch(SAMPLE)
    assert stock.chat_template
    assert all(check["passed"] for check in record["checks"])


def test_a_vocabulary_trained_from_nothing_takes_rows_by_text_and_role(
    english_bpe, counts, tmp_path
):
    save_model(tmp_path / "m", english_bpe)
    new = kt.train(counts, "sentencepiece-bpe", 900, special_tokens=["<x>", "</s>"], eos="</s>")
    kt.adapt(tmp_path / "m", new, tmp_path / "out")

    old_rows = load_weights(tmp_path / "m")["lm_head.weight"]
    new_rows = load_weights(tmp_path / "out")["lm_head.weight"]
    old_ids = english_bpe.encode("a<|endoftext|>")
    new_ids = new.continuing("a</s>")
    assert torch.equal(new_rows[new_ids], old_rows[old_ids])
    generation = json.loads((tmp_path / "out/generation_config.json").read_bytes())
    assert generation["eos_token_id"] == new_ids[-1]


def compute_encoder_states(model, folder, texts):
    stock = transformers.AutoTokenizer.from_pretrained(folder)
    masked = stock.mask_token or "<extra_id_3>"
    batch = stock([*texts, masked], padding=True, return_tensors="pt")
    encoder = model.encoder if model.config.is_encoder_decoder else model.base_model
    return encoder(**batch).last_hidden_state


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("google-bert/bert-base-multilingual-cased", "Bert", {"head": "ForMaskedLM"}),
        ("FacebookAI/xlm-roberta-base", "XLMRoberta", {"head": "ForMaskedLM"}),
        (
            "google-t5/t5-small",
            "T5",
            {
                "head": "ForConditionalGeneration",
                "rows": 32_128,
                "d_ff": 8,
                "d_kv": 4,
                "decoder_start_token_id": 0,
            },
        ),
    ],
)
def test_a_pruned_encoder_has_the_same_states(hub, tmp_path, name, kind, options):
    tokenizer = hub(name)
    texts = [*SAMPLE[:20], ENGLISH]
    original = save_model(tmp_path / "m", tokenizer, kind, **options)
    record = kt.adapt(tmp_path / "m", kt.prune(tokenizer, texts=texts), tmp_path / "out")
    assert record["parameters"]["after"] < 0.2 * record["parameters"]["before"]
    assert all(check["passed"] for check in record["checks"])

    pruned = type(original).from_pretrained(tmp_path / "out")
    assert torch.equal(
        compute_encoder_states(pruned, tmp_path / "out", texts),
        compute_encoder_states(original, tmp_path / "m", texts),
    )


def test_bfloat16_is_rounded_as_torch_rounds():
    ties = [1.00390625, 1.01171875]
    values = np.append(np.random.default_rng(0).normal(size=999), ties).astype(np.float32)
    stored = safetensors_file.convert_to_stored(values, "BF16")
    expected = torch.from_numpy(values).bfloat16().tolist()
    assert safetensors_file.convert_to_float32(stored).tolist() == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"architectures": ["BertModel"]}, "a BertModel, is not one"),
        ({"model_type": "mine", "auto_map": {"AutoConfig": "a.B"}}, "its own code"),
    ],
)
def test_a_model_that_cannot_be_scored_is_refused_before_writing(
    english_bpe, extended_bpe, tmp_path, settings, message
):
    save_model(tmp_path / "m", english_bpe)
    update_json(tmp_path / "m/config.json", **settings)
    with pytest.raises(kt.InputError, match=message):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", text=__file__)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
