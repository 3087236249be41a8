"""`adapt --tune` and `--text`, on tiny models and on SmolLM2."""

import json
import math

import pytest
import torch
from support import SAMPLE, write
from tiny_models import load_weights, read_json, save_model, update_json

import korean_tok as kt
from korean_tok.adaptation import generation, language_model
from korean_tok.adaptation.embedding_init import PiecesInit
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.tuning import distillation, kl_penalty, loop
from korean_tok.adaptation.tuning.kl_penalty import KlPenalty
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.modeling import checkpoints
from korean_tok.modeling.streams import Stream
from korean_tok.support.files import get_cache_folder

pytestmark = pytest.mark.torch

OLD_SIZE = 290  # of the fixture english_bpe
NEW_SIZE = 411  # of the fixture extended_bpe


@pytest.mark.parametrize(
    ("kind", "tied", "method"),
    [("Llama", True, "distill"), ("Phi", False, "distill"), ("Phi", False, "next-token")],
)
def test_tuning_moves_only_the_new_rows_and_lowers_the_bits(
    english_bpe, extended_bpe, cli, tmp_path, kind, tied, method
):
    save_model(tmp_path / "m", english_bpe, kind, tie_word_embeddings=tied)
    extended_bpe.save("t")
    write(tmp_path / "test.txt", SAMPLE[0])
    write(tmp_path / "tune.txt", "\n".join(SAMPLE * 9))
    command = ["adapt", "m", "t", "--text", "test.txt"]

    untuned = json.loads(cli(*command, "-o", "untuned", "--json").out)["text"]
    tuning = ["--tune", "tune.txt", "--tune-rate", 1, "--tune-method", method]
    result = cli(*command, "-o", "tuned", *tuning)
    assert {"original", "untuned", "tuned"} <= set(result.out.split())
    record = read_json(tmp_path / "tuned/korean_tok.json")
    assert record["text"]["untuned"] == untuned["untuned"] == untuned["after"]
    assert record["text"]["after"]["bits_per_byte"] < 0.98 * untuned["after"]["bits_per_byte"]
    # The test text is left out of the tuning text.
    assert record["tuned"]["bytes"] == 9 * sum(len(text.encode()) + 1 for text in SAMPLE[1:])

    tuned_weights = load_weights(tmp_path / "tuned")
    for name, before in load_weights(tmp_path / "untuned").items():
        after = tuned_weights[name]
        has_new_rows = len(before) == NEW_SIZE
        assert torch.equal(after[:OLD_SIZE], before[:OLD_SIZE])
        assert torch.equal(after, before) != has_new_rows


def test_bits_per_byte_is_the_models_own_loss_between_two_eos_tokens(
    english_bpe, extended_bpe, tmp_path
):
    original = save_model(tmp_path / "m", english_bpe)
    record = kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", texts=SAMPLE[:1])
    text_ids = english_bpe.encode(SAMPLE[0])
    ids = torch.tensor([[2, *text_ids, 2]])
    bits = original(ids, labels=ids).loss.item() * (len(text_ids) + 1) / math.log(2)
    assert record["text"]["before"]["tokens"] == len(text_ids)
    expected = bits / (len(SAMPLE[0].encode()) + 1)
    assert record["text"]["before"]["bits_per_byte"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("method", ["distill", "next-token"])
def test_a_stopped_run_resumes_to_the_same_weights(
    english_bpe, extended_bpe, tmp_path, monkeypatch, caplog, method
):
    save_model(tmp_path / "m", english_bpe)
    train_step = loop.train_step

    def stop_after_three_steps(losses, tokens, optimizers, step, step_count):
        if step == 3:
            raise KeyboardInterrupt
        train_step(losses, tokens, optimizers, step, step_count)

    def tune(name, **options):
        options |= {"tune_texts": SAMPLE, "tune_method": method}
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / name, **options)
        return (tmp_path / name / "model.safetensors").read_bytes()

    uninterrupted = tune("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
        patch.setattr(loop, "train_step", stop_after_three_steps)
        tune("resumed")
    assert not (tmp_path / "resumed").exists()

    caplog.set_level("INFO")
    assert tune("other", tune_rate=0.5) != uninterrupted
    assert "Resumed" not in caplog.text
    assert tune("resumed") == uninterrupted
    assert "Resumed: 3 of" in caplog.text
    assert not list((get_cache_folder() / "tuning").iterdir())


def make_objective(folder, old, new, texts):
    kt.adapt(folder / "m", new, folder / "out")
    model, teacher = (language_model.load_model(folder / name) for name in ("out", "m"))
    stream = Stream.encode(new, texts)
    rows = {TensorKind.OUTPUT: model.lm_head.weight[-1:]}
    id_map = IdMap.build(old, new)
    return distillation.DistillationObjective(model, teacher, stream, id_map, lambda: rows)


def test_a_split_token_is_read_in_pieces_and_predicted_whole(make_bpe, tmp_path, monkeypatch):
    old = make_bpe("</s> 학 교 에", eos="</s>")
    new = make_bpe("</s> 학 교 에 학교", ["학 교"], eos="</s>")
    save_model(tmp_path / "m", old)
    objective = make_objective(tmp_path, old, new, ["학교에"])

    monkeypatch.setattr(distillation, "_SPLIT_CHANCE", 0)
    assert objective.make_window(0) == ([0, 4, 3], [4, 3, 0])
    monkeypatch.setattr(distillation, "_SPLIT_CHANCE", 1)
    assert objective.make_window(0) == ([0, 1, 2, 3], [4, 2, 3, 0])


def test_the_teacher_reads_the_same_text_in_its_own_ids(make_bpe, tmp_path, monkeypatch):
    monkeypatch.setattr(distillation, "_SPLIT_CHANCE", 0)
    old = make_bpe("</s> 학 교 에", eos="</s>")
    new = make_bpe("에 교 학 학교 </s>", ["학 교"], eos="</s>")
    save_model(tmp_path / "m", old)
    objective = make_objective(tmp_path, old, new, ["에에학교에"])

    # Five targets come first. The states after </s>, 에 and 에 are the teacher's, and then differ.
    distillation_losses = objective.compute_losses(0)[5:10]
    assert (distillation_losses > 1e-5).tolist() == [False, False, False, True, True]


def test_new_tokens_pay_for_their_share_where_the_original_would_begin_none(english_bpe, tmp_path):
    # With equal logits each old token has 1/290. Two first pieces stay under 1%, and three do not.
    model = save_model(tmp_path / "m", english_bpe)
    model.lm_head.weight.data[:] = 0
    ten_new_rows = {TensorKind.TIED: torch.zeros(10, 16)}
    losses = KlPenalty(model, [[5, 6, 7]], [8, 9]).compute_losses(ten_new_rows, step=0)
    assert losses.tolist() == pytest.approx([math.log(300 / 290)] * 3, rel=1e-4)
    assert len(KlPenalty(model, [[5, 6, 7]], [8, 9, 10]).compute_losses(ten_new_rows, 0)) == 0


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("Granite", {"logits_scaling": 0.02}), ("Gemma2", {"final_logit_softcapping": 0.05})],
)
def test_the_penalty_follows_a_model_that_scales_or_caps_its_logits(
    english_bpe, tmp_path, monkeypatch, kind, settings
):
    # A copy of an old row adds that token's probability to the softmax's sum once more.
    monkeypatch.setattr(kl_penalty, "_MAX_CHANCE", 1)
    model = save_model(tmp_path / "m", english_bpe, kind, num_key_value_heads=2, **settings)
    copied_row = {TensorKind.OUTPUT: model.lm_head.weight[5:6]}
    (loss,) = KlPenalty(model, [[5]], [8]).compute_losses(copied_row, step=0).tolist()
    chance = model(torch.tensor([[5]])).logits.softmax(-1)[0, 0, 5].item()
    assert loss == pytest.approx(math.log1p(chance), rel=1e-4)


def test_an_encoder_is_not_scored_whatever_its_class_is_called(english_bpe, extended_bpe, tmp_path):
    save_model(tmp_path / "m", english_bpe, "Bert", head="LMHeadModel")
    with pytest.raises(kt.InputError, match="a BertLMHeadModel, is not one"):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", texts=SAMPLE[:1])


def test_a_model_that_lacks_weights_is_not_scored(english_bpe, extended_bpe, tmp_path):
    save_model(tmp_path / "m", english_bpe)
    update_json(tmp_path / "m/config.json", num_hidden_layers=2)
    with pytest.raises(kt.InputError, match=r"files lack model\.layers\.1"):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", texts=SAMPLE[:1])


def test_a_tune_size_of_zero_is_not_the_default(english_bpe, extended_bpe, tmp_path):
    save_model(tmp_path / "m", english_bpe)
    with pytest.raises(kt.InputError, match="no text that fits --tune-size"):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", tune_texts=SAMPLE, tune_size=0)


def test_the_pieces_start_is_what_its_flag_writes(english_bpe, extended_bpe, tmp_path):
    head = save_model(tmp_path / "m", english_bpe).lm_head.weight.detach().numpy()
    pieces = IdMap.build(english_bpe, extended_bpe).pieces
    init = PiecesInit(head, TensorKind.OUTPUT, pieces)
    expected = torch.stack([torch.from_numpy(init.make_row(index)).float() for index in pieces])
    for name in ("pieces", "syllables"):
        kt.adapt(tmp_path / "m", extended_bpe, tmp_path / name, embedding_init=name, check=False)
        written = load_weights(tmp_path / name)["lm_head.weight"][OLD_SIZE:]
        assert torch.allclose(written, expected) == (name == "pieces")


def test_a_vocabulary_trained_from_nothing_is_tuned(english_bpe, counts, tmp_path):
    save_model(tmp_path / "m", english_bpe, max_position_embeddings=64)
    options = {"texts": SAMPLE[:1], "tune_texts": SAMPLE * 3, "tune_rate": 0.1}
    new = kt.train(counts, "sentencepiece-bpe", 900)
    text = kt.adapt(tmp_path / "m", new, tmp_path / "out", **options)["text"]
    assert text["after"]["bits_per_byte"] < 0.995 * text["untuned"]["bits_per_byte"]


def test_tuning_that_does_harm_is_warned_of(english_bpe, extended_bpe, tmp_path, caplog):
    save_model(tmp_path / "m", english_bpe)
    options = {"texts": SAMPLE[:1], "tune_texts": ["에에에에"] * 999, "tune_rate": 10}
    kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", **options)
    assert "Tuning made the model worse" in caplog.text


@pytest.mark.parametrize(("tuned_bits", "is_warned"), [(2.05, False), (2.5, True)])
def test_a_tuned_model_well_behind_the_original_is_warned_of(
    english_bpe, extended_bpe, tmp_path, monkeypatch, caplog, tuned_bits, is_warned
):
    save_model(tmp_path / "m", english_bpe)
    bits = iter([2, 3, tuned_bits])  # of the original, the untuned and the tuned model
    monkeypatch.setattr(language_model, "measure_bits_per_byte", lambda *arguments: next(bits))
    kt.adapt(tmp_path / "m", extended_bpe, tmp_path / "out", texts=SAMPLE[:1], tune_texts=SAMPLE)
    assert ("above the original's" in caplog.text) == is_warned


def test_the_chance_of_a_break_is_what_does_not_continue_a_character(english_bpe, tmp_path):
    # With equal logits it is the share of tokens that are not among the 64 continuation bytes.
    model = save_model(tmp_path / "m", english_bpe)
    model.lm_head.weight.data[:] = 0
    same_ids = {index: index for index in english_bpe.tokens}

    def measure(text):
        stream = Stream.encode(english_bpe, [text])
        return generation.measure_break_chance(model, english_bpe, stream, same_ids)

    assert measure("the 학교") == pytest.approx(1 - 64 / OLD_SIZE)
    assert measure("the fox") is None


def test_a_sample_is_broken_unless_it_is_only_cut_short(english_bpe, tmp_path, monkeypatch):
    lead, middle, last = english_bpe.encode("학")
    written = [[lead, middle, last, lead], [lead, lead, middle, last], [last]]
    monkeypatch.setattr(generation, "sample_ids", lambda *arguments: written)
    figures = generation.measure_samples(
        save_model(tmp_path / "m", english_bpe), english_bpe, ["가", "나", "다"]
    )
    assert [example["text"] for example in figures["examples"]] == ["학", "\ufffd학", "\ufffd"]
    assert (figures["broken_samples"], figures["bytes_per_generated_token"]) == (2, 1)


def test_an_untuned_smollm2_writes_whole_syllables(hub, dev_counts, tmp_path):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    old = hub(name)
    new = kt.extend(old, dev_counts, add=4000, jamo=True)
    kt.adapt(name, new, tmp_path / "out", check=False)
    model = language_model.load_model(tmp_path / "out")

    # --embedding-init pieces breaks nearly every sample, and a third of begun syllables.
    prompts = generation.choose_prompts(SAMPLE)[:16]
    assert generation.measure_samples(model, new, prompts)["broken_samples"] <= 1
    stream = Stream.encode(old, SAMPLE[:6])
    assert (
        generation.measure_break_chance(model, new, stream, IdMap.build(old, new).old_to_new) < 0.04
    )
