"""`adapt` opens what it wrote, and refuses a model that is wrong. Each case is an architecture."""

import json
import re
import shlex

import pytest
import torch
import transformers
from support import SAMPLE, write
from tiny_models import (
    ENGLISH,
    make_settings,
    read_json,
    save_model,
    save_with_tokenizer,
    update_json,
)

import korean_tok as kt
from korean_tok.adaptation import model_writer
from korean_tok.adaptation.verify import output_check

pytestmark = pytest.mark.torch

GEMMA_TEXT = {"num_key_value_heads": 2, "head_dim": 8}


@pytest.fixture(scope="module")
def base():
    """Its special tokens come last, as Qwen's do, so that pruning moves them."""
    english = kt.train(texts=[ENGLISH] * 3, method="bpe", pattern="qwen2", vocab_size=290)
    return kt.extend(
        english, texts=["가"], add=2, special_tokens=["<image>"], eos="</s>", pad="<pad>"
    )


@pytest.fixture(scope="module")
def extended(base, counts):
    return kt.extend(base, counts, add=60)


@pytest.fixture(scope="module")
def pruned(base):
    return kt.prune(base, texts=["the quick fox"])


@pytest.fixture
def adapt(tmp_path):
    """Adapt the model in `m`, and return which checks passed."""

    def run(tokenizer, **options):
        record = kt.adapt(tmp_path / "m", tokenizer, tmp_path / "out", **options)
        return {check["name"]: check["passed"] for check in record["checks"]}

    return run


@pytest.fixture
def refuse(adapt, tmp_path):
    """Check that adapting is refused and writes nothing, and return the message."""

    def run(tokenizer, message):
        with pytest.raises(kt.InputError, match=message) as refusal:
            adapt(tokenizer)
        assert [path.name for path in tmp_path.iterdir()] == ["m"]
        return str(refusal.value)

    return run


ALL_PASSED = {"tokenizer": True, "config_ids": True, "outputs": True}


def test_the_command_says_which_checks_ran(base, pruned, cli, tmp_path):
    save_model(tmp_path / "m", base)
    pruned.save("t")
    result = cli("adapt", "m", "t", "-o", "out", "--json")
    assert [check["passed"] for check in json.loads(result.out)["checks"]] == [True] * 3
    assert "the whole model gives the original's outputs" in " ".join(result.err.split())

    result = cli("adapt", "m", "t", "-o", "out", "--json", "--no-check")
    assert [check["passed"] for check in json.loads(result.out)["checks"]] == [None] * 3
    assert "Checked" not in result.err


def test_without_torch_the_outputs_are_said_to_be_unchecked(base, pruned, cli, tmp_path):
    save_model(tmp_path / "m", base)
    pruned.save("t")
    write(tmp_path / "blocked/sitecustomize.py", "import sys; sys.modules['torch'] = None")
    result = cli("adapt", "m", "t", "-o", "out", "--json", stdin=b"", PYTHONPATH="blocked")
    assert [check["passed"] for check in json.loads(result.out)["checks"]] == [True, True, None]
    assert "warning: The check outputs could not run, as torch is not" in result.err


@pytest.mark.parametrize("is_large", [False, True])
def test_a_wrong_row_is_caught(base, pruned, adapt, refuse, tmp_path, monkeypatch, is_large):
    save_model(tmp_path / "m", base, num_hidden_layers=4)
    if is_large:
        monkeypatch.setattr(output_check, "MAX_WHOLE_BYTES", 0)
    build_matrix = model_writer._build_matrix

    def swap_two_rows(model, tensor, plan):
        content = b"".join(build_matrix(model, tensor, plan))
        row = len(content) // plan.row_count
        if tensor.name == "lm_head.weight":
            content = content[row : 2 * row] + content[:row] + content[2 * row :]
        yield content

    with monkeypatch.context() as patch:
        patch.setattr(model_writer, "_build_matrix", swap_two_rows)
        refuse(pruned, "failed the check outputs")
    assert adapt(pruned) == ALL_PASSED
    detail = read_json(tmp_path / "out/korean_tok.json")["checks"][-1]["detail"]
    assert ("first 2 layers" in detail) == is_large


def test_a_model_that_transformers_does_not_know_is_written_with_a_warning(
    base, pruned, adapt, tmp_path, caplog
):
    save_model(tmp_path / "m", base)
    update_json(tmp_path / "m/config.json", model_type="mine", auto_map={"AutoConfig": "a.B"})
    write(tmp_path / "m/a.py", "raise SystemExit('it was run')")
    assert set(adapt(pruned).values()) == {None}
    assert "could not be checked, as it needs its own code" in caplog.text
    assert (tmp_path / "out/a.py").exists()


@pytest.mark.parametrize("method", ["compact", "fitted"])
def test_qwen3_5_is_refused_a_new_vocabulary_with_a_fix_that_works(
    base, counts, adapt, refuse, tmp_path, method
):
    text = make_settings(base, num_key_value_heads=2, layer_types=["full_attention"])
    vision = {"depth": 1, "hidden_size": 16, "num_heads": 2, "out_hidden_size": 16}
    config = transformers.Qwen3_5Config(text_config=text, vision_config=vision)
    save_with_tokenizer(tmp_path / "m", transformers.Qwen3_5ForConditionalGeneration(config), base)

    message = refuse(kt.train(counts, method, 700), "failed the check tokenizer")
    flags = shlex.split(re.search(r"--method .*'", message)[0])
    assert flags[::2] == ["--method", "--pattern"]
    assert adapt(kt.train(counts, flags[1], 700, pattern=flags[3])) == ALL_PASSED


def test_qwen2_is_told_that_it_needs_a_bpe(base, counts, refuse, tmp_path):
    save_model(tmp_path / "m", base, "Qwen2", num_key_value_heads=2)
    refuse(kt.train(counts, "fitted", 700, pattern="qwen2"), "needs a byte-level BPE")


def test_qwen2_moe_takes_any_vocabulary(base, counts, adapt, tmp_path):
    experts = {"num_experts": 4, "moe_intermediate_size": 8, "shared_expert_intermediate_size": 8}
    save_model(tmp_path / "m", base, "Qwen2Moe", num_key_value_heads=2, **experts)
    assert adapt(kt.train(counts, "compact", 700)) == ALL_PASSED


def test_a_model_that_numbers_positions_from_its_pad_id_keeps_that_id(
    base, pruned, extended, adapt, refuse, tmp_path
):
    shape = {"d_model": 16, "decoder_layers": 1, "decoder_attention_heads": 2}
    save_model(tmp_path / "m", base, "M2M100", head="ForConditionalGeneration", **shape)
    refuse(pruned, "other outputs than the original")
    assert adapt(extended) == ALL_PASSED


def test_ids_under_other_keys_are_renumbered(base, pruned, adapt, tmp_path):
    old_id = base.matched_whole()["<image>"]
    save_model(tmp_path / "m", base, image_patch_id=old_id, im_start_id=old_id, layer_ids=[old_id])
    video = {"fps": 2, "video_token_id": old_id}
    write(tmp_path / "m/video_preprocessor_config.json", json.dumps(video))
    assert adapt(pruned) == ALL_PASSED

    new_id = pruned.matched_whole()["<image>"]
    config = read_json(tmp_path / "out/config.json")
    assert new_id != old_id
    assert config["image_patch_id"] == config["im_start_id"] == new_id
    assert config["layer_ids"] == [old_id]
    video["video_token_id"] = new_id
    assert read_json(tmp_path / "out/video_preprocessor_config.json") == video


def test_a_classifiers_labels_are_not_taken_for_token_ids(base, pruned, adapt, tmp_path):
    labels = {"O": 0, "tax_id": base.role_ids()["eos"]}
    save_model(tmp_path / "m", base)
    update_json(tmp_path / "m/config.json", label2id=labels)
    adapt(pruned)
    assert read_json(tmp_path / "out/config.json")["label2id"] == labels


def test_a_setting_that_may_be_a_stale_id_is_refused(base, pruned, refuse, tmp_path):
    save_model(tmp_path / "m", base, image_token_offset=base.matched_whole()["<image>"])
    refuse(pruned, r"image_token_offset is \d+, the old id of <image>")


def test_a_token_that_the_config_needs_cannot_be_left_out(base, counts, adapt, refuse, tmp_path):
    save_model(tmp_path / "m", base, image_token_id=base.matched_whole()["<image>"])
    refuse(kt.train(counts, "bpe", 700), "--special-token '<image>'")
    specials = ["<|endoftext|>", "<image>"]
    assert adapt(kt.train(counts, "bpe", 700, special_tokens=specials)) == ALL_PASSED


def test_an_id_beyond_the_vocabulary_may_not_come_to_name_a_new_token(
    base, extended, refuse, tmp_path
):
    save_model(tmp_path / "m", base, image_token_id=base.vocab_size + 1)
    refuse(extended, "image_token_id would name")


def test_an_id_that_is_left_to_its_default_is_renumbered(base, counts, adapt, tmp_path):
    # Llama's class takes id 1 for BOS. Here that token moves to id 2.
    save_model(tmp_path / "m", base)
    config = read_json(tmp_path / "m/config.json")
    del config["bos_token_id"]
    write(tmp_path / "m/config.json", json.dumps(config))
    specials = ["<a>", "<|endoftext|>", base.tokens[1].raw]
    assert adapt(kt.train(counts, "bpe", 700, special_tokens=specials)) == ALL_PASSED
    assert read_json(tmp_path / "out/config.json")["bos_token_id"] == 2


def test_gemma_3_with_a_default_size_is_adapted_tuned_and_scored(base, extended, tmp_path):
    vision = make_settings(base, image_size=8, patch_size=4)
    vision = {
        key: value for key, value in vision.items() if "vocab" not in key and "_id" not in key
    }
    config = transformers.Gemma3Config(
        text_config=make_settings(base, **GEMMA_TEXT), vision_config=vision, mm_tokens_per_image=4
    )
    model = transformers.Gemma3ForConditionalGeneration(config)
    save_with_tokenizer(tmp_path / "m", model, base)
    options = {"texts": SAMPLE[:1], "tune_texts": SAMPLE * 4, "tune_rate": 0.1}
    record = kt.adapt(tmp_path / "m", extended, tmp_path / "scored", **options)
    assert record["text"]["after"]["bits_per_byte"] < record["text"]["untuned"]["bits_per_byte"]
    assert all(check["passed"] for check in record["checks"])

    # The real config says no size, as 262,208 is the default. The output must say its own.
    text_config = read_json(tmp_path / "m/config.json")["text_config"]
    del text_config["vocab_size"]
    update_json(tmp_path / "m/config.json", text_config=text_config)
    kt.adapt(tmp_path / "m", extended, tmp_path / "out", check=False)
    adapted = type(model).from_pretrained(tmp_path / "out")
    ids = torch.tensor([base.encode(ENGLISH)])
    assert torch.allclose(adapted(ids).logits[..., : base.vocab_size], model(ids).logits, atol=1e-5)


def test_gemma_4s_per_layer_embeddings_get_new_rows_too(base, pruned, extended, adapt, tmp_path):
    per_layer = {"vocab_size_per_layer_input": base.vocab_size, "hidden_size_per_layer_input": 4}
    save_model(tmp_path / "m", base, "Gemma4", num_hidden_layers=2, **GEMMA_TEXT, **per_layer)
    assert adapt(pruned) == ALL_PASSED
    assert adapt(extended, tune_texts=SAMPLE[:3]) == ALL_PASSED
    config = read_json(tmp_path / "out/config.json")
    assert config["vocab_size_per_layer_input"] == extended.vocab_size


def test_whisper_can_be_pruned_but_not_extended(hub, counts, tmp_path):
    name = "openai/whisper-tiny"
    tokenizer = hub(name)
    with pytest.raises(kt.InputError, match="as a timestamp"):
        kt.adapt(name, kt.extend(tokenizer, counts, add=20), tmp_path / "out")

    def transcribe(folder):
        processor = transformers.AutoProcessor.from_pretrained(folder)
        model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
        hum = torch.sin(torch.arange(16_000) / 9).numpy()
        features = processor(hum, sampling_rate=16_000, return_tensors="pt")
        return processor.batch_decode(model.generate(**features, language="ko", max_new_tokens=4))

    pruned = kt.prune(tokenizer, texts=SAMPLE, keep_script="hangul")
    record = kt.adapt(name, pruned, tmp_path / "out")
    assert all(check["passed"] for check in record["checks"])
    assert transcribe(tmp_path / "out") == transcribe(name)


def test_a_trimmed_embedding_model_gives_the_same_embeddings(counts, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    tokenizer = kt.train(counts, "bpe", 700, pad="<pad>")
    save_model(tmp_path / "bert", tokenizer, "Bert", head="Model")
    layers = [
        modules.Transformer(str(tmp_path / "bert"), max_seq_length=20),
        modules.Pooling(16, pooling_mode="max"),
        modules.Dense(16, 8),
    ]
    original = SentenceTransformer(modules=layers, prompts={"query": "질문: "}, device="cpu")
    original.save(str(tmp_path / "m"), create_model_card=False)

    texts = [SAMPLE[0], " ".join(SAMPLE[:9])]  # the second is past the length limit
    corpus = [f"질문: {text}" for text in texts]
    kt.adapt(tmp_path / "m", kt.prune(tmp_path / "m", texts=corpus), tmp_path / "out")
    trimmed = SentenceTransformer(str(tmp_path / "out"), device="cpu")
    assert len(trimmed.tokenizer) < 600
    assert (trimmed.encode_query(texts) == original.encode_query(texts)).all()
