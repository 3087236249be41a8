"""Small models of several architectures, written by transformers and loaded by it again."""

import json
import math

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.adaptation import tensors
from korean_tok.adaptation.id_map import IdMap

ENGLISH = ["the quick brown fox jumps over the lazy dog and then sleeps"] * 3
SMALL = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


@pytest.fixture(scope="module")
def base():
    return kt.train(texts=ENGLISH, method="bpe", vocab_size=290, chat_template="chatml")


@pytest.fixture(scope="module")
def extended(base, counts):
    return kt.extend(base, counts, add=120, pad="<pad>", eos="<|im_end|>")


def saved(
    folder, tokenizer, kind="Llama", dtype=torch.float32, rows=None, head="ForCausalLM", **more
):
    torch.manual_seed(0)
    tokenizer.save(folder)
    roles = {f"{r}_token_id": tokenizer.role_ids().get(r) for r in ("bos", "eos", "pad")}
    sizes = SMALL | roles | {"vocab_size": rows or tokenizer.vocab_size} | more
    model = getattr(transformers, kind + head)(getattr(transformers, f"{kind}Config")(**sizes))
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.1)
    (folder / "korean_tok.json").unlink()
    model.to(dtype).eval().save_pretrained(folder, max_shard_size="9KB" if rows else "1GB")
    return model


def weights(folder):
    return {k: v for file in folder.glob("*.safetensors") for k, v in load_file(file).items()}


@pytest.mark.parametrize(
    ("kind", "options", "rows"),
    [
        ("Llama", {"tie_word_embeddings": True}, 411),
        ("Llama", {"dtype": torch.bfloat16, "rows": 320}, 448),
        ("Llama", {"dtype": torch.float16, "rows": 512, "max_position_embeddings": 512}, 512),
        ("Phi", {}, 411),  # it has an output bias
        ("GPTNeoX", {}, 411),
    ],
)
def test_old_rows_and_other_weights_stay_bit_for_bit(base, extended, tmp_path, kind, options, rows):
    model = saved(tmp_path / "m", base, kind, **options)
    made = kt.adapt(tmp_path / "m", extended, tmp_path / "out")
    before, after = weights(tmp_path / "m"), weights(tmp_path / "out")
    assert before.keys() == after.keys() and made["rows"] == {
        "total": rows,
        "kept": 290,
        "new": 121,
    }
    for name, old in before.items():
        assert after[name].dtype == old.dtype and torch.equal(
            after[name][: min(len(old), 290)], old[:290]
        )
    loaded, found = transformers.AutoModelForCausalLM.from_pretrained(
        tmp_path / "out", output_loading_info=True
    )
    assert not any(found.values())
    ids = torch.tensor([base.encode(ENGLISH[0])])
    assert torch.allclose(loaded(ids).logits[..., :290], model(ids).logits[..., :290], atol=1e-3)
    for config in (loaded.config, loaded.generation_config):
        assert [config.eos_token_id, config.pad_token_id] == extended.encode("<|im_end|><pad>")
    stock = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    assert stock(SAMPLE)["input_ids"] == extended.encode_batch(SAMPLE) and stock.chat_template


@pytest.mark.parametrize("tied", [True, False])
def test_the_order_of_a_tokens_pieces_matters(base, tmp_path, tied):
    saved(tmp_path / "m", base, tie_word_embeddings=tied)
    new = kt.extend(base, texts=SAMPLE, add=30, require=[" 사회", " 회사"])
    kt.adapt(tmp_path / "m", new, tmp_path / "out")
    first, second = new.encode(" 사회 회사")
    for matrix in (one for one in weights(tmp_path / "out").values() if len(one) == new.vocab_size):
        assert not torch.allclose(matrix[first], matrix[second], atol=1e-5)


def test_a_vocabulary_trained_from_nothing_takes_rows_by_text_and_role(
    base, counts, tmp_path, caplog
):
    saved(tmp_path / "m", base)
    config = {
        "eos_token_id": [2, 286],
        "suppress_tokens": base.encode("aqu"),
        "bad_words_ids": [base.encode("aqu"), base.encode("b")],
    }
    write(tmp_path / "m/generation_config.json", json.dumps(config))
    new = kt.train(counts, "sentencepiece-bpe", 900, special_tokens=["<x>", "</s>"], eos="</s>")
    kt.adapt(tmp_path / "m", new, tmp_path / "out")
    old_rows, rows = (weights(tmp_path / name)["lm_head.weight"] for name in ("m", "out"))
    (a,), (b,), (end,) = (new.continuing(text) for text in ("a", "b", "</s>"))
    assert torch.equal(rows[[a, end]], old_rows[base.encode("a<|endoftext|>")])
    found = json.loads((tmp_path / "out/generation_config.json").read_bytes())
    assert found == {"eos_token_id": [end], "suppress_tokens": [a], "bad_words_ids": [[b]]}
    assert "names qu, which is gone" in caplog.text and "chat template" in caplog.text


def test_wordpiece_and_bpe_are_matched_by_their_text(counts, small):
    pieces = kt.train(counts, "wordpiece", 900)
    ids = IdMap.between(small, pieces)
    spelt = {new: [old] for new, old in ids.kept.items()} | ids.pieces
    for index in pieces.ids_of_kind("text"):
        token = pieces.tokens[index]
        assert small.decode(spelt[index]) == " " * (not token.prefix) + token.text


@pytest.mark.parametrize(
    ("name", "kind", "head"),
    [
        ("google-bert/bert-base-multilingual-cased", "Bert", "ForMaskedLM"),
        ("FacebookAI/xlm-roberta-base", "XLMRoberta", "ForMaskedLM"),
        ("google-t5/t5-small", "T5", "ForConditionalGeneration"),
    ],
)
def test_a_pruned_encoder_has_the_same_states(hub, tmp_path, name, kind, head):
    whole, texts = hub(name), [*SAMPLE[:20], *ENGLISH]
    more = (
        {"rows": 32_128, "d_ff": 8, "d_kv": 4, "decoder_start_token_id": 0} if kind == "T5" else {}
    )
    model = saved(tmp_path / "m", whole, kind, head=head, **more)
    made = kt.adapt(tmp_path / "m", kt.prune(whole, texts=texts), tmp_path / "out")
    assert made["parameters"]["after"] < 0.2 * made["parameters"]["before"]
    states = []
    for one, folder in ((model, "m"), (type(model).from_pretrained(tmp_path / "out"), "out")):
        stock = transformers.AutoTokenizer.from_pretrained(tmp_path / folder)
        batch = stock(
            [*texts, stock.mask_token or "<extra_id_3>"], padding=True, return_tensors="pt"
        )
        states.append((one.encoder if kind == "T5" else one.base_model)(**batch).last_hidden_state)
    assert torch.equal(*states)


@pytest.mark.parametrize(("kind", "tied"), [("Llama", True), ("Phi", False)])
def test_tuning_moves_only_the_new_rows_and_lowers_the_bits(
    base, extended, cli, tmp_path, kind, tied
):
    model = saved(tmp_path / "m", base, kind, tie_word_embeddings=tied)
    extended.save("t")
    test, tune = (
        write(tmp_path / "a.txt", SAMPLE[0]),
        write(tmp_path / "b.txt", "\n".join(SAMPLE * 9)),
    )
    given = "adapt", "m", "t", "--text", test
    started = json.loads(cli(*given, "-o", "start", "--json").out)["text"]
    assert "bits per byte" in cli(*given, "-o", "tuned", "--tune", tune, "--tune-rate", 1).out
    tuned = json.loads((tmp_path / "tuned/korean_tok.json").read_bytes())["text"]
    assert tuned["after"]["bits_per_byte"] < 0.98 * started["after"]["bits_per_byte"]
    for name, old in weights(tmp_path / "start").items():
        new = weights(tmp_path / "tuned")[name]
        assert torch.equal(new[:290], old[:290]) and torch.equal(new, old) == (len(old) != 411)
    ids = torch.tensor([[2, *base.encode(SAMPLE[0]), 2]])
    bits = model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(2)
    assert started["before"]["tokens"] == ids.shape[1] - 2
    assert started["before"]["bits_per_byte"] == pytest.approx(
        bits / (len(SAMPLE[0].encode()) + 1), 1e-4
    )


def test_bfloat16_is_rounded_as_torch_rounds():
    values = np.append(np.random.default_rng(0).normal(size=999), [1.00390625, 1.01171875]).astype(
        "f4"
    )
    found = tensors.as_floats(tensors.as_stored(values, "BF16"))
    assert found.tolist() == torch.from_numpy(values).bfloat16().tolist()


def configured(**changes):
    def change(folder):
        config = json.loads((folder / "config.json").read_bytes())
        write(folder / "config.json", json.dumps(config | changes))

    return change


def with_tensor(name, tensor):
    return lambda folder: save_file(weights(folder) | {name: tensor}, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (configured(quantization_config={"quant_method": "awq"}), {}, r"quantised \(awq\)"),
        (with_tensor("a.0.qweight", torch.zeros(2).int()), {}, "qweight is quantised"),
        (with_tensor("lm_head.weight", torch.zeros(290, 16).char()), {}, r"quantised \(I8\)"),
        (with_tensor("draft.scores", torch.zeros(16, 290)), {}, "unknown: draft.scores"),
        (configured(decoder_vocab_size=9), {}, "decoder_vocab_size 9"),
        (configured(vocab_size=291), {}, "no embedding has the 291 rows"),
        (configured(model_type="roberta"), {}, "positions from its pad token"),
        (configured(model_type="qwen2"), {}, "--pattern qwen2"),
        (lambda m: (m / "model.safetensors").rename(m / "pytorch_model.bin"), {}, "never opened"),
        (
            lambda m: write(m / "model.safetensors", (m / "model.safetensors").read_bytes()[:-4]),
            {},
            "cut short",
        ),
        (configured(architectures=["BertModel"]), {"text": __file__}, "is a BertModel"),
        (
            configured(model_type="mine", auto_map={"AutoConfig": "a.B"}),
            {"text": __file__},
            "its own code",
        ),
        (configured(), {"tune_size": "1MB"}, "are for --tune"),
    ],
)
def test_what_cannot_be_done_is_refused_before_writing(
    base, extended, tmp_path, change, options, message
):
    saved(tmp_path / "m", base)
    change(tmp_path / "m")
    with pytest.raises(kt.InputError, match=message):
        kt.adapt(tmp_path / "m", extended, tmp_path / "out", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_it_needs_no_torch_and_never_replaces_its_model(base, extended, cli, tmp_path):
    saved(tmp_path / "m", base)
    extended.save("t")
    write(tmp_path / "blocked/torch.py", "raise ImportError")
    cli("adapt", "m", "t", "-o", "out", stdin=b"", PYTHONPATH=str(tmp_path / "blocked"))
    assert "would be overwritten" in cli("adapt", "out", "t", "-o", "out", status=2).err
    assert "did not write" in cli("adapt", "out", "t", "-o", "m", status=2).err
