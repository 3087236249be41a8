"""A corpus to counts."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from korean_tok import hangul, progress
from korean_tok.api.options import (
    CountOptions,
    Paths,
    TextOptions,
    check_keywords,
    listed,
    reading_for,
)
from korean_tok.api.reading import read_all, report
from korean_tok.api.segmenting import setup_for
from korean_tok.corpus import sources
from korean_tok.corpus import texts as readers
from korean_tok.corpus.reading import Reading
from korean_tok.counting import parts, rows
from korean_tok.counting.budget import Budget
from korean_tok.counting.counter import Tally
from korean_tok.counting.counts import (
    Counts,
    name_of,
    open_counts,
    parts_of,
    recipe_of,
    user_words_of,
)
from korean_tok.counting.executors import executor
from korean_tok.counting.recipe import ANALYSES, NO_ANALYSIS, POLYGLOT_SPECIALS, Recipe
from korean_tok.counting.shards import Job, Setup
from korean_tok.counting.store import workspace
from korean_tok.errors import InputError, one_of
from korean_tok.files import PathLike, check_writable
from korean_tok.mecab.custom import CustomSetup

if TYPE_CHECKING:
    from typing_extensions import Unpack

Corpus = Paths | Counts | Iterable[Counts]
TextFilter = Callable[[Iterable[str]], Iterable[str]]


def _job(options: CountOptions, unit: str | None, earlier: Sequence[Counts], has_text: bool) -> Job:
    """Settings that are not given are taken from the first counts file."""
    segmenter, specials = options.get("segmenter"), options.get("special_tokens")
    setup: Setup = CustomSetup(segmenter) if segmenter else setup_for(options)
    given: dict[str, object] = {}
    if unit:
        given["unit"] = one_of("--unit", unit, ("word", "phrase"))
    if analysis := options.get("analysis"):
        given["analysis"] = one_of("--analysis", analysis, ANALYSES)
    if specials is not None:
        given["special_tokens"] = tuple(dict.fromkeys(listed(specials)))
        if "" in listed(specials):
            raise InputError("--special-token cannot be empty. Give the token's text.")
    if earlier:
        base = recipe_of(earlier[0])
        if not options.get("user_dict") and not segmenter:
            setup = dataclasses.replace(setup, user_words=user_words_of(earlier[0]))
    else:
        base = Recipe("word", "exact", "", "", "", POLYGLOT_SPECIALS)
    if has_text or any(options.get(name) for name in ("binding", "dictionary", "user_dict")):
        given |= setup.identity()
    if has_text:
        setup.open()  # a bad binding or word list fails here, before any worker starts
        if base.unit == "morpheme":
            given["unit"] = "word"
    recipe = dataclasses.replace(base, **given)  # type: ignore[arg-type]
    for counts in earlier[1:]:
        base.check_same(recipe_of(counts), name_of(earlier[0]), name_of(counts))
    if earlier:
        recipe.check_same(base, "this run", name_of(earlier[0]))
    return Job(recipe, setup)


class Found(NamedTuple):
    """What a corpus argument names."""

    files: list[sources.Source]
    earlier: list[Counts]
    texts: Iterable[str] | None
    reading: Reading

    @property
    def has_text(self) -> bool:
        return bool(self.files) or self.texts is not None


def locate(corpus: Corpus | None, texts: Iterable[str] | None, options: TextOptions) -> Found:
    items: list[Any] = listed(corpus)
    found = Found(
        [], [item for item in items if isinstance(item, Counts)], texts, reading_for(options)
    )
    for source in sources.find([i for i in items if not isinstance(i, Counts)], found.reading):
        if counts := open_counts(source):
            found.earlier.append(counts)
        else:
            found.files.append(source)
    return found


def _chosen(
    files: Sequence[sources.Source],
    texts: Iterable[str] | None,
    reading: Reading,
    options: CountOptions,
) -> Iterator[str]:
    """The texts that --shard and --sample leave."""
    index, jobs = parts.parse(options.get("shard"))
    share, seed = options.get("sample"), options.get("seed", 0)
    if texts is None and len(files) >= 4 * jobs:  # enough files for each job to read only its own
        files, index, jobs = sorted(files, key=lambda file: file.name)[index::jobs], 0, 1

    def every() -> Iterator[str]:
        if files:
            yield from read_all(files, reading, "Counting")
        yield from readers.given_texts([] if texts is None else texts, reading)

    for number, text in enumerate(every()):
        if number % jobs != index:
            reading.skipped["other --shard's text"] += 1
        elif share and not rows.is_picked(hangul.compose(text), share, 2 * seed + 3):
            reading.skipped["unsampled text"] += 1
        else:
            yield text


@contextmanager
def shard_folder(options: CountOptions) -> Iterator[Path]:
    folder = options.get("work_dir")
    with workspace(Path(folder) if folder else None) as shards:
        yield shards


def gather(
    found: Found,
    options: CountOptions,
    shards: Path,
    *,
    unit: str | None = None,
    output: Path | None = None,
    keep: TextFilter = iter,
    analyse: bool = True,
) -> Counts:
    """Count what is text and add what is counts. `keep` may hold texts back."""
    files, earlier, texts, reading = found
    has_text, share = found.has_text, options.get("sample")
    if not has_text and not earlier:
        raise InputError("there is no corpus. Name files, or pass texts=.")
    if share is not None and not 0 < share <= 1:
        raise InputError(f"--sample cannot be {share}. Use a share above 0 and up to 1.")
    if earlier and (share or options.get("shard")):
        raise InputError(f"{name_of(earlier[0])} is counts: --sample and --shard need text.")
    own = parts.parse(options.get("shard"))
    held = [part for counts in earlier for part in parts_of(counts)]
    for gap in parts.gaps(held):
        progress.log.warning("%s", gap)
    job = _job(options, unit, earlier, has_text)
    if not analyse and not earlier:
        job = Job(dataclasses.replace(job.recipe, analysis=NO_ANALYSIS), job.setup)
    budget = Budget.of(options.get("max_memory"), options.get("workers"))
    if len(earlier) == 1 and not has_text and not output:
        return earlier[0]
    kind, address = options.get("executor", "local"), options.get("ray_address")
    with executor(kind, budget.workers, address) as workers:
        tally = Tally(job, workers, shards)
        tally.add(keep(_chosen(files, texts, reading, options)), earlier)
        if has_text:
            report(reading)
        if not reading.texts and not earlier and not options.get("shard"):
            raise InputError("the corpus holds no text. Check the files, and --field.")
        return tally.total(output, [own] if own.jobs > 1 else held)


def count(
    corpus: Corpus | None = None,
    *,
    texts: Iterable[str] | None = None,
    unit: str | None = None,
    output: PathLike | None = None,
    **options: "Unpack[CountOptions]",
) -> Counts:
    """Reduce files, folders, globs, URLs or `texts` to counts. Counts among them are added.

    `output` writes the counts file directly, and `work_dir` keeps finished shards until the
    call succeeds, so that calling again resumes.
    """
    check_keywords("count", options, CountOptions)
    path = Path(output) if output else None
    if path:
        check_writable(path)
        size = path.stat().st_size if path.exists() else 0
        if size and not open_counts(sources.Source(str(path), size)):
            raise InputError(f"{path} is not a counts file, so it is kept. Choose another name.")
    with shard_folder(options) as shards:
        return gather(locate(corpus, texts, options), options, shards, unit=unit, output=path)
