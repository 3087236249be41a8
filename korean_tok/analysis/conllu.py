"""Writes an analysis as CoNLL-U, with a row for each word, as the Korean treebanks have it."""

from collections.abc import Iterable, Iterator

from korean_tok.analysis.analyser import Morpheme, build_word, group_by_word
from korean_tok.support.visible import make_printable

_EMPTY = "_"


def format_sentence(number: int, morphemes: Iterable[Morpheme]) -> Iterator[str]:
    """Yield the lines of one sentence, whose id is `number`, and the blank line that ends it.

    A text with no word gives no lines. No syntax is analysed, so those columns are empty.
    """
    morphemes_by_word = list(group_by_word(morphemes))
    if not morphemes_by_word:
        return
    words = [build_word(word_morphemes) for word_morphemes in morphemes_by_word]

    yield f"# sent_id = {number}"
    yield f"# text = {make_printable(' '.join(word.surface for word in words))}"
    for index, word in enumerate(words):
        is_guessed = any(morpheme.guessed for morpheme in morphemes_by_word[index])
        columns = [
            str(index + 1),  # ID
            make_printable(word.surface),  # FORM
            make_printable("+".join(word.morphemes)),  # LEMMA
            _EMPTY,  # UPOS
            "+".join(word.tags),  # XPOS
            *[_EMPTY] * 4,  # FEATS, HEAD, DEPREL and DEPS
            "Guessed=Yes" if is_guessed else _EMPTY,  # MISC
        ]
        yield "\t".join(columns)
    yield ""
