from types import SimpleNamespace

import pytest

from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.tokenizer.token import Token


@pytest.fixture(scope="session")
def mecab_knowing():
    """Build a MeCab whose word lists are just the given words. The real ones are slow to load."""

    def build(words=(), names=()):
        class SmallMecab(Mecab):
            def load_lexicon(self):
                return dict.fromkeys(words, 0)

            def is_personal_name(self, word):
                return word in names

        return SmallMecab()

    return build


@pytest.fixture(scope="session")
def vocabulary_of():
    """Build a stand-in for a tokenizer, with only a record and tokens of these texts or bytes."""

    def build(texts):
        surfaces = [text if isinstance(text, bytes) else text.encode() for text in texts]
        tokenizer = SimpleNamespace()
        tokenizer.tokens = {index: Token("", surface) for index, surface in enumerate(surfaces)}
        tokenizer.record = {}
        return tokenizer

    return build
