"""How a probe's figures are shown. They are made up here, so no model is trained."""

import re

import pytest

import korean_tok as kt


def make_system(name, bits, **figures):
    return {
        "name": name,
        "vocab_size": 1000,
        "lossy_texts": 0,
        "bits_per_byte": bits,
        "interval": None,
        "change": None,
        "p_value": None,
        "seed_spread": None,
        "bytes_per_token": 4,
        "train_tokens": 2000,
        "test_tokens": 7000,
        "parameters": 3000,
        "by_file": {"x": bits, "y": 1},
        "curve": [{"tokens": 2e6, "bytes": 8e6, "bits_per_byte": bits}],
    } | figures


@pytest.fixture
def figures():
    return {
        "model_size": None,
        "budget": "bytes",
        "seeds": 1,
        "confidence": 0.95,
        "train": {"bytes": 8000},
        "test": {"texts": 50, "held_out": True, "left_out": 0},
        "notes": ["A note."],
        "signature": "probe:1",
        "systems": [
            make_system("a", 2, interval=[1.9, 2.1], seed_spread=0.01),
            make_system("b", 1.5, change=-0.25, p_value=0.01),
            make_system("c", None, lossy_texts=1, train_tokens=None, parameters=None),
        ],
    }


def print_cells(figures):
    return [re.split(r"  +", line) for line in kt.Probe(figures).to_text().splitlines()]


def test_the_tables(figures):
    title, _, _, a, b, c, *rest = print_cells(figures)
    assert title == ["A 5-gram, at equal bytes from 8,000 bytes, tested on 50 held-out texts"]
    assert a == ["a", "1,000", "2.0000 ±.1000", "–", "4.000", "2,000", "3,000"]
    assert b == ["b", "1,000", "1.5000", "-25.00%*", "4.000", "2,000", "3,000"]
    assert c == ["c", "1,000", "loses text", "–", "4.000", "–", "–"]
    assert ["file", "a", "b"] in rest and ["x", "2.0000", "1.5000"] in rest
    assert rest[-3:] == [["A note."], [""], ["Signature: probe:1"]]


@pytest.mark.parametrize(
    ("other_p_value", "overfitted", "is_significant"),
    [(0.04, False, True), (0.5, False, False), (0.5, True, True)],
)
def test_a_gain_over_the_control_allows_for_the_other_tests(
    figures, other_p_value, overfitted, is_significant
):
    control = make_system("control", 2.5, change=-0.2, p_value=0.03)
    control |= {"change_interval": None, "overfitted": False}
    a, b, _ = figures["systems"]
    a["control"] = control
    b["control"] = control | {"change": -0.4, "p_value": other_p_value, "overfitted": overfitted}
    probe = kt.Probe(figures)
    text = probe.to_text(width=1000)
    assert ("-20.00%*" in text) == is_significant
    assert ("20.0% for a" in text) == is_significant
    assert "* differs from its control (p" in text
    both = probe.arrange(columns=["change", "control_change"]).to_text(width=1000)
    assert "* differs from a or its control (p" in both


def test_a_transformer_with_several_seeds(figures):
    figures |= {"model_size": "tiny", "budget": "tokens", "seeds": 2}
    figures["test"] |= {"held_out": False, "left_out": 3}
    title, header, _, a, *_ = print_cells(figures)
    assert title == ["A tiny transformer, at equal tokens from 8,000 bytes, tested on 50 texts"]
    assert (header[4], a[4]) == ("seed spread", "0.0100")
    page = kt.Probe(figures).to_html()
    assert "in the training text: 3." in page
    assert "million tokens trained on" in page and "The first seed" in page


def test_the_page_plots_only_the_systems_that_have_a_model(figures):
    page = kt.Probe(figures).to_html()
    assert re.findall(r">([a-z])</text>", page) == ["a", "b", "a", "b"]
    assert ">7</text>" in page and ">8</text>" in page  # thousand tokens, and million bytes
    figures["systems"] = figures["systems"][2:]
    assert "<svg" not in kt.Probe(figures).to_html()


def test_a_notebook_shows_only_the_main_table(figures):
    fragment = kt.Probe(figures)._repr_html_()
    assert fragment.count("<table") == 1 and "<html" not in fragment
