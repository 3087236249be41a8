"""Judges whether morphemes shaped a vocabulary, by its record or else from its tokens.

Korean text is full of nouns joined to particles, such as 학교에서, so a vocabulary learnt from
uncut text has many such tokens. One learnt from text that was cut into morphemes has next to none.
One taken from the dictionary holds nothing but the dictionary's entries.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.notation import parse_analysis
from korean_tok.analysis.tags import NOUNS, TagClass
from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer

# A *long* token is two or more syllables, and nothing else but whitespace around them.
_MIN_LONG_TOKENS = 100  # fewer are too few to judge by
_MAX_TOKENS_ANALYSED = 40_000  # of more, an evenly spaced sample is analysed
_MAX_EXAMPLES = 8
# The share of long tokens that are a noun and a particle: below the first if the text was cut into
# morphemes, and at least the second if it was not.
_MAX_SHARE_IF_PRESEGMENTED = 0.02
_MIN_SHARE_IF_UNSEGMENTED = 0.05
# The share of long tokens that the dictionary lists, if the vocabulary was taken from it.
_MIN_DICTIONARY_SHARE = 0.995

RECORD_KEY = "method_morpheme_use"  # the verdict for its method, when no option changes that
# What folders would have under that key, had they not been saved before there was one. No method
# is ever added here.
_VERDICTS_OF_OLD_RECORDS = {
    "pretokenizer": ("polyglot", "aligned", "compact", "phrase", "fitted"),
    "vocabulary": ("mecab-vocab",),
    "none": (
        *("bpe", "jamo-bpe", "wordpiece", "unigram", "sentencepiece-bpe"),
        *("jamo", "syllable", "word"),
    ),
}


class _Judgement(NamedTuple):
    verdict: str
    reason: str


def judge_morpheme_use(tokenizer: Tokenizer, analyser: Analyser) -> tuple[str, dict[str, Any]]:
    """Return a verdict, and the evidence for it. The verdict is one of these:

    - `none`: morphemes played no part;
    - `pretokenizer`: morpheme boundaries guided the training, but the tokens were learnt;
    - `vocabulary`: the tokens are the dictionary's morphemes;
    - `unknown`: the tokens do not tell.
    """
    ordinary_tokens = [token for token in tokenizer.tokens.values() if token.kind == "text"]
    texts = [hangul.compose(token.text or "").strip() for token in ordinary_tokens]
    long_texts = [text for text in texts if len(text) > 1 and hangul.SYLLABLE_RUN.fullmatch(text)]

    step = len(long_texts) // _MAX_TOKENS_ANALYSED + 1
    sample = long_texts[::step]
    nouns_with_particles = [text for text in sample if _is_noun_and_particle(text, analyser)]
    noun_particle_share = len(nouns_with_particles) / max(len(sample), 1)

    lexicon = analyser.load_lexicon() if long_texts else {}  # it is slow to load
    unlisted = [text for text in long_texts if text not in lexicon]
    dictionary_share = 1 - len(unlisted) / max(len(long_texts), 1)

    # Only a learner makes tokens of several bytes that cut a character, or bits of English words.
    byte_fragments = [
        token for token in ordinary_tokens if token.text is None and len(token.surface) > 1
    ]
    latin_fragments = [text for text in texts if _is_latin_run(text) and text not in lexicon]
    fragment_count = len(byte_fragments) + len(latin_fragments)

    judgement = _judge_by_record(tokenizer.record)
    if judgement is None:
        judgement = _judge_by_tokens(
            len(long_texts), noun_particle_share, dictionary_share, fragment_count
        )
    return judgement.verdict, {
        "reason": judgement.reason,
        "multi_syllable_tokens": len(long_texts),
        "noun_particle_share": noun_particle_share if long_texts else None,
        "dictionary_share": dictionary_share if long_texts else None,
        "learnt_fragments": fragment_count,
        "noun_particle_examples": _pick_examples(nouns_with_particles),
        "not_in_dictionary_examples": _pick_examples(unlisted),
    }


def _is_noun_and_particle(text: str, analyser: Analyser) -> bool:
    classes = [
        analyser.tags.classify_first(tag) for _, tag in parse_analysis(analyser.analyse(text))
    ]
    return len(classes) > 1 and classes[0] in NOUNS and classes[-1] is TagClass.PARTICLE


def _is_latin_run(text: str) -> bool:
    return len(text) > 1 and text.isascii() and text.isalpha()


def _pick_examples(texts: list[str]) -> list[str]:
    """A text may come twice, from its tokens with and without a space."""
    return list(dict.fromkeys(texts))[:_MAX_EXAMPLES]


def _judge_by_record(record: Mapping[str, Any]) -> _Judgement | None:
    """A folder that korean-tok trained says how it was made, which is better than any guess."""
    method = str(record.get("method"))
    options = record.get("options")
    if not isinstance(options, dict):
        options = {}

    boundaries = options.get("boundaries")
    if boundaries in ([], ()):
        return _Judgement("none", f"Its record says that {method} was given no boundaries.")
    if isinstance(boundaries, list | tuple) and "random" in boundaries:
        return _Judgement("none", f"Its record says that {method} was given random boundaries.")
    if options.get("morphemes"):
        reason = f"Its record says that {method} was trained inside morphemes."
        return _Judgement("pretokenizer", reason)

    for verdict, old_methods in _VERDICTS_OF_OLD_RECORDS.items():
        if record.get(RECORD_KEY) == verdict or method in old_methods:
            return _Judgement(verdict, f"Its record says that the method {method} made it.")
    return None  # as for `extend`, whose result has the tokens of its base too


def _judge_by_tokens(
    long_token_count: int, noun_particle_share: float, dictionary_share: float, fragment_count: int
) -> _Judgement:
    if long_token_count == 0:
        reason = "No token has two or more syllables, so no morpheme of any length shaped it."
        return _Judgement("none", reason)
    if long_token_count < _MIN_LONG_TOKENS:
        reason = f"Only {long_token_count} tokens have two or more syllables: too few to tell."
        return _Judgement("unknown", reason)

    has_few_fragments = fragment_count <= (1 - _MIN_DICTIONARY_SHARE) * long_token_count
    if dictionary_share >= _MIN_DICTIONARY_SHARE and has_few_fragments:
        reason = "Its tokens are the dictionary's entries, with no learnt fragments."
        return _Judgement("vocabulary", reason)
    if noun_particle_share < _MAX_SHARE_IF_PRESEGMENTED:
        reason = (
            "Nouns are almost never joined to particles, so morpheme boundaries guided the "
            "training; yet it holds fragments that no dictionary lists, so its tokens were learnt."
        )
        return _Judgement("pretokenizer", reason)
    if noun_particle_share >= _MIN_SHARE_IF_UNSEGMENTED:
        reason = "Nouns are freely joined to particles, so the text was not cut at morphemes."
        return _Judgement("none", reason)
    reason = "Nouns are joined to particles too often for cut text, too rarely for uncut."
    return _Judgement("unknown", reason)
