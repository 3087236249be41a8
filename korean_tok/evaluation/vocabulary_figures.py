"""The figures in a vocabulary's summary. They are exact counts, so none has an interval."""

from korean_tok.evaluation.figures import HIGHER, Figure

FIGURES: tuple[Figure[None], ...] = (
    Figure("hangul_tokens", "Hangul tokens", places=0, better=HIGHER),
    Figure("hangul_share", "Hangul %", places=1, percent=True),
    Figure("whole_syllables", "whole syllables", places=0, better=HIGHER),
    Figure("whole_common_syllables", "whole common syllables", places=0, better=HIGHER),
    Figure("partial_syllable_tokens", "partial syllable tokens", places=0),
    Figure("multi_word_tokens", "multi-word tokens", places=0),
    Figure("nouns", "nouns", places=0, main=False),
    Figure("forms_per_noun", "forms per noun", places=2),
    Figure("longest_token_syllables", "longest token", places=0),
    Figure("suspect_tokens", "suspect tokens", places=0),
)
