"""`probe --model transformer`, and the model that it saves."""

import math

import pytest
import torch
from support import SAMPLE, varied_lines, write
from transformers import AutoModelForCausalLM, AutoTokenizer

import korean_tok as kt
from korean_tok.evaluation.probes import experiment, transformer_run
from korean_tok.evaluation.probes.network import Network
from korean_tok.evaluation.probes.probe_options import SHAPES
from korean_tok.evaluation.probes.transformer_run import TransformerRun
from korean_tok.modeling import checkpoints, devices
from korean_tok.support import hangul

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    train = write(folder / "train.txt", "\n".join(varied_lines(600)))
    return train, write(folder / "test.txt", "\n".join(SAMPLE))


def compute_stock_bits_per_byte(model, tokenizer, texts):
    encoded = tokenizer(texts)["input_ids"]  # each opens with the end-of-text token
    stream = [index for ids in encoded for index in ids] + [tokenizer.eos_token_id]
    context = model.config.max_position_embeddings
    nats = 0
    for start in range(0, len(stream) - 1, context):
        window = torch.tensor([stream[start : start + context + 1]])
        nats += model(window, labels=window).loss.item() * (window.shape[1] - 1)
    return nats / math.log(2) / sum(len(text.encode()) + 1 for text in texts)


def probe_and_save(tokenizer, corpus, folder, **options):
    """Check that the probe's figure is the saved model's own loss, and return all three."""
    probe = kt.probe(tokenizer, *corpus, model="transformer", save_model=folder, **options)
    (figures,) = probe.to_dict()["systems"]
    model = AutoModelForCausalLM.from_pretrained(folder)
    stock = AutoTokenizer.from_pretrained(folder)
    expected = compute_stock_bits_per_byte(model, stock, SAMPLE)
    assert figures["bits_per_byte"] == pytest.approx(expected, rel=1e-4)
    return figures, model, stock


def test_it_learns_and_its_score_is_the_stock_loss_of_the_saved_model(small, corpus, tmp_path):
    figures, model, stock = probe_and_save(small, corpus, tmp_path / "m")
    assert figures["bits_per_byte"] < figures["curve"][0]["bits_per_byte"] / 2
    output = model.generate(**stock(SAMPLE[3][:9], return_tensors="pt"), max_new_tokens=4)
    assert hangul.count_korean(stock.decode(output[0, -4:])) > 1


def test_a_tokenizer_with_no_eos_is_saved_with_one(counts, corpus, tmp_path):
    tokenizer = kt.train(counts, vocab_size=900, special_tokens=[])
    _, _, stock = probe_and_save(tokenizer, corpus, tmp_path / "m", train_size="10KB")
    assert (stock.eos_token, stock.eos_token_id) == ("<|endoftext|>", 900)


def test_a_stopped_run_resumes_to_the_same_result(small, corpus, monkeypatch, caplog):
    take_step = TransformerRun._take_step

    def stop_after_five_steps(run):
        if run._steps_done == 5:
            raise KeyboardInterrupt
        take_step(run)

    def probe():
        return kt.probe(small, *corpus, model="transformer", train_size="6KB").to_dict()

    uninterrupted = probe()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
        patch.setattr(TransformerRun, "_take_step", stop_after_five_steps)
        probe()
    caplog.set_level("INFO")
    assert probe() == uninterrupted
    assert "Resumed: 5 of" in caplog.text


@pytest.mark.parametrize(("size", "millions"), [("small", 3), ("medium", 25)])
def test_the_larger_sizes_train(small, corpus, tmp_path, size, millions):
    test = write(tmp_path / "test.txt", SAMPLE[0])
    probe = kt.probe(small, corpus[0], test, model="transformer", model_size=size, train_size=500)
    (figures,) = probe.to_dict()["systems"]
    assert math.isfinite(figures["bits_per_byte"])
    assert round((figures["parameters"] - figures["embedding_parameters"]) / 1e6) == millions


@pytest.mark.parametrize("negative_samples", [1024, 0])
def test_smaller_batches_give_the_same_result(small, corpus, monkeypatch, negative_samples):
    # Three steps of about 9,000 tokens, so that each has more than one batch of the largest size.
    shape = SHAPES["tiny"]._replace(step_bytes=30_000, negative_samples=negative_samples)
    monkeypatch.setitem(SHAPES, "tiny", shape)
    monkeypatch.setattr(experiment, "_MIN_STEPS", 3)
    largest_batches = []
    token_losses = []
    forward = Network.forward
    train_step = transformer_run.train_step

    def watch_batches(network, embeddings):
        largest_batches[-1] = max(largest_batches[-1], embeddings.shape[:2].numel())
        return forward(network, embeddings)

    def watch_losses(batch_losses, *arguments):
        batch_losses = list(batch_losses)
        token_losses[-1].append(torch.cat(batch_losses).detach())
        train_step(batch_losses, *arguments)

    def probe(**options):
        largest_batches.append(0)
        token_losses.append([])
        result = kt.probe(small, *corpus, model="transformer", device="cpu", **options)
        return result.to_dict()["systems"][0]

    monkeypatch.setattr(Network, "forward", watch_batches)
    monkeypatch.setattr(transformer_run, "train_step", watch_losses)
    usual, smaller = probe(), probe(batch_tokens=400)
    assert largest_batches == [8192, 384]
    assert usual["train_tokens"] > 3 * 8192
    torch.testing.assert_close(*token_losses, rtol=0, atol=1e-4)
    assert smaller["bits_per_byte"] == pytest.approx(usual["bits_per_byte"], rel=2e-6)


@pytest.mark.parametrize(
    ("owner", "name", "message"),
    [(torch, "load", "is kept"), (TransformerRun, "_take_step", "a lower --batch-tokens")],
    ids=["on resuming", "in training"],
)
def test_running_out_of_memory_keeps_the_checkpoint(
    small, corpus, tmp_path, monkeypatch, owner, name, message
):
    def probe():
        kt.probe(small, *corpus, model="transformer", train_size="6KB", work_dir=tmp_path / "w")

    def stop(run, sample):
        if run._steps_done > 2:
            raise KeyboardInterrupt

    def run_out_of_memory(*arguments, **keywords):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TransformerRun, "_add_curve_point", stop)
        probe()
    (checkpoint,) = (tmp_path / "w").glob("*/*")
    saved = checkpoint.read_bytes()

    monkeypatch.setattr(owner, name, run_out_of_memory)
    with pytest.raises(kt.KoreanTokError, match=message):
        probe()
    assert checkpoint.read_bytes() == saved


def test_a_control_is_trained_only_if_asked_for(small, corpus):
    def probe(**options):
        return kt.probe(small, *corpus, model="transformer", train_size="6KB", **options).to_dict()

    without, with_control = probe(), probe(control=True)
    assert without["systems"][0].pop("control") is None
    control = with_control["systems"][0].pop("control")
    assert with_control["systems"] == without["systems"]
    assert control["train_tokens"] == pytest.approx(without["systems"][0]["train_tokens"], rel=0.01)
    assert any("fewer parameters" in note for note in with_control["notes"])


def test_the_device_is_the_one_named_or_else_the_fastest(small, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    chosen = [str(devices.choose_device(name)) for name in (None, "cuda:1", "cpu")]
    assert chosen == ["cuda", "cuda:1", "cpu"]
    with pytest.raises(kt.InputError, match=r"--device cuda:2 .* cuda:1 or"):
        kt.probe(small, "no such file", model="transformer", device="cuda:2")


def test_emulated_bfloat16_gives_torchs_own_products():
    generator = torch.Generator().manual_seed(0)
    left, right = torch.randn(2, 64, 64, generator=generator).bfloat16()

    def multiply():
        return torch.stack([left @ right, torch.addmm(left, left, right, beta=2, alpha=3)])

    with devices.EmulateBfloat16():
        emulated = multiply()
    assert emulated.dtype == torch.bfloat16
    assert (emulated == multiply()).float().mean() > 0.99  # the order of a sum may tip a rounding


def test_muon_multiplies_in_float32_on_a_cpu():
    matrix = torch.nn.Parameter(torch.ones(4, 4))
    matrix.grad = torch.eye(4)
    with torch.profiler.profile(record_shapes=True) as profile:
        transformer_run._Muon([matrix]).step()
    products = [event for event in profile.events() if event.name in ("aten::mm", "aten::addmm")]
    assert {event.input_dtypes[0] for event in products} == {"float"}
