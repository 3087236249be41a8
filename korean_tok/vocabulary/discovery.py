"""`discover`: from a corpus to new words with examples, and to a file of user words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow.compute as pc

from korean_tok.corpus import columns, hashing
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.sources import check_overrides
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.counts import name_of, recipe_of
from korean_tok.counting.inputs import Inputs
from korean_tok.support.errors import InputError
from korean_tok.support.visible import make_printable
from korean_tok.vocabulary.discover_options import DiscoverOptions
from korean_tok.vocabulary.new_words import NewWord, new_words

_AROUND = 20  # characters of an example, on either side
_SEARCHED = 500_000_000  # bytes of text that examples are looked for in
_AT_ONCE = 500  # words in one regular expression


def _examples(words: Iterable[str], inputs: Inputs) -> dict[str, str]:
    """The first place where each stands. A pipe cannot be read again, and so gives none."""
    wanted, found = set(words), dict[str, str]()
    reading = Reading(inputs.reading.options, held=[])
    files = (file for file in inputs.in_order().files if file.size)
    searched = 0
    for column in map(hashing.compose_hangul, (c for f in files for c in columns.read(f, reading))):
        ordered = sorted(wanted - set(found), key=lambda word: (-len(word), word))
        if not ordered or (searched := searched + column.nbytes) > _SEARCHED:
            break
        for start in range(0, len(ordered), _AT_ONCE):
            choices = "|".join(ordered[start : start + _AT_ONCE])
            holding = column.filter(pc.match_substring_regex(column, choices))
            pattern = re.compile(f"(?<![가-힣])(?:{choices})")
            for text in holding.to_pylist():
                for match in (m for m in pattern.finditer(text) if m[0] not in found):
                    around = text[max(match.start() - _AROUND, 0) : match.end() + _AROUND]
                    found[match[0]] = " ".join(around.split())
    return found


def discover(inputs: Inputs, options: DiscoverOptions) -> list[NewWord]:
    analyser, every = options.mecab.analyser(), list(inputs.earlier)
    analyser.check()
    check_overrides(options.reading, inputs.files)
    for counts in (counts for counts in every if recipe_of(counts).unit == "morpheme"):
        raise InputError(
            f"{name_of(counts)} has morphemes, and not words. Give text or its counts."
        )
    if inputs.has_text or not every:
        text = replace(inputs, earlier=[])
        counting = CountOptions(reading=options.reading, mecab=options.mecab, work=options.work)
        job = counter.job_for(text, counting, "word", analyse=False)
        every.append(counter.count_alone(text, job, counting))
    found = new_words(every, analyser, options.min_count)[: options.top]
    examples = _examples((new.word for new in found), inputs)
    return [new._replace(example=examples.get(new.word, new.example)) for new in found]


def as_user_words(found: Sequence[NewWord]) -> Iterator[str]:
    """Lines that --user-dict reads: it takes the word and its tag, and passes over the rest."""
    yield "# word\ttag\tfrequency\tpresent cut (? is a guess)\texample\n"
    for new in found:
        example = make_printable(new.example)
        yield f"{new.word}\t{new.tag}\t{new.frequency}\t# {new.cut}\t… {example} …\n"
