"""The page's tokens are `encode`'s on the dev text, for every kind of tokenizer."""

import re

import pytest
from viewing import check_against_tokenize, make_link, read_row

import korean_tok as kt
from korean_tok.support.batching import batched
from korean_tok.training.methods.catalogue import METHODS

pytestmark = pytest.mark.network

EVERY_NTH_LINE = 20  # the whole text takes minutes


@pytest.fixture(scope="module")
def tokenizers(dev_lines, data, hub, tmp_path_factory):
    counts = kt.count(texts=dev_lines[1::8], unit="phrase")
    sizes = {"jamo": None, "syllable": None}
    kinds = {method: kt.train(counts, method, sizes.get(method, 3000)) for method in METHODS}

    ranks = tmp_path_factory.mktemp("tiktoken") / "bpe.tiktoken"
    kt.export(kinds["bpe"], ranks, format="tiktoken")
    return kinds | {
        "tiktoken": kt.load(ranks),
        "koalpaca": kt.load("koalpaca"),
        "polyglot-ko": kt.load("polyglot-ko"),
        "with MeCab": kt.load("mecab+polyglot-ko"),
        "kortok": kt.load(f"mecab+{data}/tokenizers/kortok-mecab-sp-32k"),
        "BERT": hub("google-bert/bert-base-multilingual-cased"),
        "T5, which normalises and loses Korean": hub("google-t5/t5-small"),
    }


def test_the_answers(serve, tokenizers, dev_lines):
    viewer = serve(tokenizers)
    for lines in batched(dev_lines[::EVERY_NTH_LINE], 2000):
        check_against_tokenize(viewer.url, tokenizers.values(), "\n".join(lines))


def format_as_drawn(token):
    """The page writes <0xEB><0xB0> as EB B0."""
    if token.kind != "byte" and token.text is not None:
        return token.shown
    return re.sub("<0x(..)>", r"\1", token.shown.replace("><0x", "> <0x"))


@pytest.mark.browser
def test_what_is_drawn(serve, open_page, tokenizers, data):
    # In a window so wide, no token has to be drawn in two parts.
    page = open_page(make_link(serve(tokenizers).url, text=""), width=10_000)
    page.evaluate("document.body.style.maxWidth = 'none'")
    for file in sorted(data.glob("dev/*.txt")):
        text = file.read_text("utf-8")[:80]
        page.fill("#text", text)
        page.wait_for_selector("#result:not(.stale)")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")  # it draws the lines out of sight
        for number, tokenizer in enumerate(tokenizers.values(), 1):
            tokens = [tokenizer.tokens[token_id] for token_id in tokenizer.encode(text)]
            assert read_row(page, number) == list(map(format_as_drawn, tokens)), tokenizer.name
