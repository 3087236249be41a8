"""An analysis as CoNLL-U, with a row for each word, as the Korean treebanks have it."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from korean_tok.analysis.analyser import Morpheme
from korean_tok.support.visible import make_printable


def sentence_lines(number: int, morphemes: Iterable[Morpheme]) -> Iterator[str]:
    """Nothing for a text with no word. No syntax is analysed, so those columns are empty."""
    runs = groupby(morphemes, lambda morpheme: morpheme.text.isspace())
    words = [list(run) for is_space, run in runs if not is_space]
    surfaces = [make_printable("".join(one.text for one in word)) for word in words]
    if words:
        yield from (f"# sent_id = {number}", f"# text = {' '.join(surfaces)}")
        for index, (surface, word) in enumerate(zip(surfaces, words, strict=True), 1):
            forms, tags = zip(*(part for one in word for part in one.parts), strict=True)
            misc = "Guessed=Yes" if any(one.guessed for one in word) else "_"
            lemma = make_printable("+".join(forms))
            yield "\t".join([str(index), surface, lemma, "_", "+".join(tags), *"____", misc])
        yield ""
