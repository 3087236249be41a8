"""Morphemes of a text."""

import os
from typing import TYPE_CHECKING

from korean_tok.api.options import MecabOptions, check_keywords, listed
from korean_tok.errors import one_of
from korean_tok.mecab import analysis, userdict
from korean_tok.mecab.analyser import MecabSetup
from korean_tok.mecab.bindings import BINDINGS

if TYPE_CHECKING:
    from typing_extensions import Unpack


def setup_for(options: MecabOptions) -> MecabSetup:
    binding, dictionary = options.get("binding"), options.get("dictionary")
    return MecabSetup(
        binding and one_of("--binding", binding, BINDINGS),
        os.path.realpath(dictionary) if dictionary else None,
        userdict.read_words(listed(options.get("user_dict"))),
    )


def segment(text: str, **options: "Unpack[MecabOptions]") -> list[analysis.Morpheme]:
    """MeCab's morphemes, with runs of whitespace between them. They join to exactly `text`."""
    check_keywords("segment", options, MecabOptions)
    return analysis.segment(setup_for(options).open(), text)
