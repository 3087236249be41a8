"""Small models of several architectures, written by transformers and loaded by it again."""

import json
import math

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.adaptation import safetensors_file

pytestmark = pytest.mark.torch

ENGLISH = "the quick brown fox jumps over the lazy dog and then sleeps"
OLD_SIZE = 290  # of the fixture english_bpe
NEW_SIZE = 411  # of the fixture extended_bpe
SMALL_SHAPE = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def save_model(
    folder, tokenizer, kind="Llama", dtype=torch.float32, rows=None, head="ForCausalLM", **settings
):
    """Write a random model and return it. One with `rows` is padded to that, and is sharded."""
    torch.manual_seed(0)
    tokenizer.save(folder)
    (folder / "korean_tok.json").unlink()
    for role in ("bos", "eos", "pad"):
        settings[f"{role}_token_id"] = tokenizer.role_ids().get(role)
    config_class = getattr(transformers, f"{kind}Config")
    config = config_class(vocab_size=rows or tokenizer.vocab_size, **SMALL_SHAPE, **settings)
    model = getattr(transformers, kind + head)(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):  # they start at zero, which would hide a wrong row
            torch.nn.init.normal_(parameter, std=0.1)
    model.to(dtype).eval().save_pretrained(folder, max_shard_size="9KB" if rows else "1GB")
    return model


def load_weights(folder):
    weights = {}
    for file in folder.glob("*.safetensors"):
        weights |= load_file(file)
    return weights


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

    pruned = type(original).from_pretrained(tmp_path / "out")
    assert torch.equal(
        compute_encoder_states(pruned, tmp_path / "out", texts),
        compute_encoder_states(original, tmp_path / "m", texts),
    )


@pytest.mark.parametrize(("kind", "tied"), [("Llama", True), ("Phi", False)])
def test_tuning_moves_only_the_new_rows_and_lowers_the_bits(
    english_bpe, extended_bpe, cli, tmp_path, kind, tied
):
    original = save_model(tmp_path / "m", english_bpe, kind, tie_word_embeddings=tied)
    extended_bpe.save("t")
    write(tmp_path / "test.txt", SAMPLE[0])
    write(tmp_path / "tune.txt", "\n".join(SAMPLE * 9))
    command = ["adapt", "m", "t", "--text", "test.txt"]

    untuned = json.loads(cli(*command, "-o", "untuned", "--json").out)["text"]
    result = cli(*command, "-o", "tuned", "--tune", "tune.txt", "--tune-rate", 1)
    assert "bits per byte" in result.out
    record = json.loads((tmp_path / "tuned/korean_tok.json").read_bytes())
    assert record["text"]["after"]["bits_per_byte"] < 0.98 * untuned["after"]["bits_per_byte"]
    # The test text is left out of the tuning text.
    assert record["tuned"]["bytes"] == 9 * sum(len(text.encode()) + 1 for text in SAMPLE[1:])

    tuned_weights = load_weights(tmp_path / "tuned")
    for name, before in load_weights(tmp_path / "untuned").items():
        after = tuned_weights[name]
        has_new_rows = len(before) == NEW_SIZE
        assert torch.equal(after[:OLD_SIZE], before[:OLD_SIZE])
        assert torch.equal(after, before) != has_new_rows

    # The figure before adapting is the model's own loss, on the text between two EOS tokens.
    text_ids = english_bpe.encode(SAMPLE[0])
    ids = torch.tensor([[2, *text_ids, 2]])
    bits = original(ids, labels=ids).loss.item() * (len(text_ids) + 1) / math.log(2)
    assert untuned["before"] == {
        "tokens": len(text_ids),
        "bits_per_byte": pytest.approx(bits / (len(SAMPLE[0].encode()) + 1), rel=1e-4),
    }


def test_bfloat16_is_rounded_as_torch_rounds():
    ties = [1.00390625, 1.01171875]
    values = np.append(np.random.default_rng(0).normal(size=999), ties).astype(np.float32)
    stored = safetensors_file.convert_to_stored(values, "BF16")
    expected = torch.from_numpy(values).bfloat16().tolist()
    assert safetensors_file.convert_to_float32(stored).tolist() == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"architectures": ["BertModel"]}, "is a BertModel"),
        ({"model_type": "mine", "auto_map": {"AutoConfig": "a.B"}}, "its own code"),
    ],
)
def test_a_model_that_cannot_be_scored_is_refused_before_writing(
    english_bpe, extended_bpe, tmp_path, settings, message
):
    save_model(tmp_path / "m", english_bpe)
    config_file = tmp_path / "m/config.json"
    write(config_file, json.dumps(json.loads(config_file.read_bytes()) | settings))
    with pytest.raises(kt.InputError, match=message):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", text=__file__)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
