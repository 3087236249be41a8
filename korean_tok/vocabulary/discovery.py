"""`discover`: from a corpus to the words that the dictionary lacks, each with an example."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow.compute as pc

from korean_tok.corpus import columns
from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.counts_file import get_metadata, get_name
from korean_tok.corpus.reading import Reading
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.plan import make_plan
from korean_tok.support.errors import InputError
from korean_tok.support.visible import make_printable
from korean_tok.vocabulary.discover_options import DiscoverOptions
from korean_tok.vocabulary.new_words import NewWord, find_new_words

_CONTEXT_CHARACTERS = 20  # of an example, on either side of its word
_MAX_SEARCHED_BYTES = 500_000_000
_WORDS_PER_PATTERN = 500


def _read_again(corpus: Corpus) -> Iterator[columns.Column]:
    """Yield the start of the corpus, with no warnings. A pipe cannot be read again."""
    reading = Reading(corpus.reading.options, deferred_warnings=[])
    searched_bytes = 0
    for file in corpus.sort_files().files:
        if not file.size:
            continue
        for column in columns.read_columns(file, reading):
            searched_bytes += column.nbytes
            if searched_bytes > _MAX_SEARCHED_BYTES:
                return
            yield column


def _find_examples(words: Iterable[str], corpus: Corpus) -> dict[str, str]:
    """Return the text around the first place where each word starts a run of syllables."""
    wanted = set(words)
    examples: dict[str, str] = {}
    # The patterns are compiled again for each column, so a tiny file must not be one by itself.
    for column in columns.join_small_columns(_read_again(corpus)):
        longest_first = sorted(wanted - set(examples), key=lambda word: (-len(word), word))
        if not longest_first:
            break
        for start in range(0, len(longest_first), _WORDS_PER_PATTERN):
            any_word = "|".join(longest_first[start : start + _WORDS_PER_PATTERN])
            pattern = re.compile(f"(?<![가-힣])(?:{any_word})")
            # Arrow picks out the few texts that Python then has to search.
            for text in column.filter(pc.match_substring_regex(column, any_word)).to_pylist():
                for match in pattern.finditer(text):
                    if match[0] not in examples:
                        begin = max(match.start() - _CONTEXT_CHARACTERS, 0)
                        context = text[begin : match.end() + _CONTEXT_CHARACTERS]
                        examples[match[0]] = " ".join(context.split())
    return examples


def discover(corpus: Corpus, options: DiscoverOptions) -> list[NewWord]:
    analyser = options.mecab.build_analyser()
    analyser.check()
    for counts in corpus.counts:
        if get_metadata(counts).recipe.unit == "morpheme":
            raise InputError(
                f"{get_name(counts)} has morphemes, and not words. Give text or its counts."
            )

    # Only the words matter here. So the text is counted with no analysis, apart from any counts.
    all_counts = list(corpus.counts)
    if corpus.has_text or not all_counts:
        count_options = CountOptions(
            read_options=options.read_options, mecab=options.mecab, work=options.work
        )
        plan = make_plan(replace(corpus, counts=[]), count_options, "word", analyse=False)
        all_counts.append(counter.start_and_count(plan, options.work))

    best = find_new_words(all_counts, analyser, options.min_count)[: options.top]
    examples = _find_examples((new.word for new in best), corpus)
    return [new._replace(example=examples.get(new.word, new.example)) for new in best]


def format_as_user_words(words: Sequence[NewWord]) -> str:
    """Write a file for --user-dict, which reads each word and its tag, and ignores the rest."""
    lines = ["# word\ttag\tfrequency\tpresent cut (? is a guess)\texample\n"]
    for new in words:
        example = make_printable(new.example)
        lines.append(f"{new.word}\t{new.tag}\t{new.frequency}\t# {new.cut}\t… {example} …\n")
    return "".join(lines)
