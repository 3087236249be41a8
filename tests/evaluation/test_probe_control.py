"""The control of the language-model probe, and what the findings then say."""

import pytest
from support import SAMPLE, varied_lines, write

import korean_tok as kt
from korean_tok.evaluation.probes.control import ControlTrainer

TRAIN = [*varied_lines(600), "ㅋㅋㅋㅋㅋㅋㅋ....... aaaaa"]  # a pair may overlap itself


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control")
    return write(folder / "train.txt", "\n".join(TRAIN)), write(
        folder / "test.txt", "\n".join(SAMPLE)
    )


@pytest.fixture(scope="module")
def plain():
    return kt.train(texts=TRAIN, method="bpe", vocab_size=600)


@pytest.fixture(scope="module")
def syllable(counts):
    return kt.train(counts, "syllable")


def count_tokens(tokenizer):
    return sum(map(len, tokenizer.encode_batch(TRAIN)))


def test_a_plain_bpe_of_the_training_text_is_its_own_control(plain, corpus):
    control = ControlTrainer(TRAIN, count_tokens(plain)).build_control(count_tokens(plain))
    assert control.tokens == plain.tokens

    probe = kt.probe(plain, *corpus)
    (system,) = probe.to_dict()["systems"]
    assert system["control"]["bits_per_byte"] == system["bits_per_byte"]
    assert (system["control"]["change"], system["control"]["p_value"]) == (0, 1)
    assert "no measurable gain over the control for bpe" in probe.to_text()


@pytest.mark.parametrize("budget", ["text", "tokens"])
def test_each_control_has_as_many_tokens_and_moves_no_other_figure(small, syllable, corpus, budget):
    with_controls = kt.probe([small, syllable], *corpus, budget=budget).to_dict()
    without = kt.probe([small, syllable], *corpus, budget=budget, control=False).to_dict()
    assert with_controls["signature"] == without["signature"]
    for system, alone in zip(with_controls["systems"], without["systems"], strict=True):
        control = system["control"]
        assert system | {"control": None} == alone
        assert control["train_tokens"] == pytest.approx(system["train_tokens"], rel=0.005)
        assert control["change"] == system["bits_per_byte"] / control["bits_per_byte"] - 1
        assert control["change_interval"][0] < control["change"] < control["change_interval"][1]


def test_a_controls_figure_is_that_of_a_bpe_trained_at_its_size(small, corpus):
    control = kt.probe(small, *corpus).to_dict()["systems"][0]["control"]
    bpe = kt.train(corpus[0], "bpe", control["vocab_size"])
    (system,) = kt.probe(bpe, *corpus, control=False).to_dict()["systems"]
    assert system["bits_per_byte"] == control["bits_per_byte"]


def test_tokenizers_of_other_lengths_have_no_winner_by_their_bits(plain, syllable, corpus):
    with_controls = kt.probe([plain, syllable], *corpus)
    without = kt.probe([plain, syllable], *corpus, control=False)
    assert with_controls.to_dict()["leaders"] == without.to_dict()["leaders"] == []
    assert ">controls</text>" in with_controls.to_html()
    assert "judge the cuts by the gain over the control" in with_controls.to_text(width=999)
    assert "there is no control. So no winner is named" in without.to_text(width=999)


def test_a_gain_over_a_control_that_overfits_is_not_claimed(plain, syllable, corpus):
    probe = kt.probe([plain, syllable], *corpus, train_size="2KB")
    assert probe.to_dict()["systems"][0]["control"]["overfitted"]
    text = probe.to_text(width=999)
    assert "no winner is named" in text and "the control is unreliable for bpe" in text
    assert "unreliable" in probe.to_latex()
    assert "bpe,control,,overfitted,1," in probe.to_csv()


def test_a_held_out_test_text_is_said_to_inflate_the_gain(plain, corpus):
    assert "inflates its gain" in kt.probe(plain, corpus[0]).to_latex()
    assert "inflates its gain" not in kt.probe(plain, *corpus).to_latex()


def test_a_gain_within_the_spread_of_the_seeds_is_not_claimed(plain, corpus):
    data = kt.probe(plain, *corpus).to_dict()
    (system,) = data["systems"]
    system["control"] |= {"bits_per_byte": system["bits_per_byte"] + 0.02, "change": -0.01}
    system["control"]["p_value"] = 0.001
    assert "is 1.0% for bpe" in kt.Probe(data).to_text(width=999)
    system["seed_spread"] = 0.03
    text = kt.Probe(data).to_text(width=999)
    assert "no measurable gain over the control for bpe" in text
    assert "within the spread between seeds" in text


def test_under_the_transformer_the_control_is_not_the_only_judge(plain, syllable, corpus):
    data = kt.probe([plain, syllable], *corpus).to_dict() | {"model_size": "tiny"}
    assert "only if it shows both against the control" in kt.Probe(data).to_text(width=999)


def test_no_control_can_match_fewer_tokens_than_there_are_words(small, tmp_path):
    lines = [f"할 수 있다 {'가나다라마바사'[number % 7]}" for number in range(70)]
    train = write(tmp_path / "train.txt", "\n".join(lines))
    test = write(tmp_path / "test.txt", "할 수 있다\n할 수")
    phrase = kt.train(train, "phrase", 285)
    assert len(phrase.encode(lines[0])) < len(lines[0].split())

    probe = kt.probe([phrase, small], train, test)
    assert [bool(system["control"]) for system in probe.to_dict()["systems"]] == [False, True]
    assert "no winner is named" in probe.to_text(width=999)
    assert "No control can match phrase" in probe.to_text(width=999)


def test_of_tokenizers_of_one_length_the_best_is_named(plain, corpus):
    words = " ".join(SAMPLE[:30])
    wasteful = kt.train(texts=TRAIN, method="bpe", vocab_size=600 + 20_000, reserved=20_000)
    assert wasteful.encode(words) == plain.encode(words)  # but its unused ids take probability
    test = write(corpus[0].with_name("unseen.txt"), "\n".join(f"뷁 {text}" for text in SAMPLE))
    probe = kt.probe({"wasteful": wasteful, "plain": plain}, corpus[0], test, control=False)
    assert probe.to_dict()["leaders"] == ["plain"]
    assert "plain needs the fewest bits" in probe.to_text(width=999)
    assert kt.probe({"a": plain, "b": plain}, *corpus).to_dict()["leaders"] == ["a", "b"]
