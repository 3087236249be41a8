"""Inputs to counts: settle the recipe, count what is text, and add what is counts."""

from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import AnalyserOptions, reopen_analyser, segmenter_for
from korean_tok.analysis.treebank import GOLD, labels_in
from korean_tok.corpus.sampling import TextFilter
from korean_tok.corpus.sources import Source
from korean_tok.counting import shard_parts
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.counts import (
    Counts,
    is_bounded,
    is_deduped,
    is_in_its_corpus,
    name_of,
    open_counts,
    parts_of,
    recipe_of,
    user_words_of,
    write_counts,
)
from korean_tok.counting.feeding import count_texts
from korean_tok.counting.inputs import Inputs
from korean_tok.counting.recipe import NO_ANALYSIS, POLYGLOT_SPECIALS, Recipe
from korean_tok.counting.shards import Job
from korean_tok.counting.tally import Tally
from korean_tok.jobs.executors import Executor, LocalExecutor, executor
from korean_tok.jobs.shard_store import workspace
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_DEFAULT = Recipe("word", "exact", "", "", "", POLYGLOT_SPECIALS)


def claimed(path: Path | None) -> AbstractContextManager[None]:
    """Guard a counts file's place. Nothing but a counts file is replaced."""
    size = path.stat().st_size if path and path.is_file() else 0
    there = open_counts(Source(str(path), size))
    if size and not there:
        raise InputError(f"{path} is not a counts file, so it is kept. Choose another name.")
    return guard.lock_outputs(path, is_own=lambda: there is None or is_in_its_corpus(there))


def analyser_of(counts: Counts) -> Analyser:
    """The analyser that made bounded counts, opened again."""
    stored = asdict(recipe_of(counts)) | {"user_word_rows": user_words_of(counts)}
    return reopen_analyser(stored, name_of(counts))


def _analyser(
    inputs: Inputs, options: CountOptions, mecab: AnalyserOptions, base: Recipe
) -> Analyser:
    choice = options.segmenter or (base.analyser if base.analyser in ("kiwi", GOLD) else None)
    analyser = segmenter_for(replace(mecab, user_words=mecab.user_words or None), choice)
    if choice != GOLD or not inputs.has_text:
        return analyser
    if inputs.texts is not None or not all(file.size for file in inputs.files):
        raise InputError("--segmenter gold reads its labels from files. Save the treebank as one.")
    if options.analysis == "fast" or options.reading.format or options.reading.document == "file":
        raise InputError(
            "--segmenter gold reads each sentence with its labels, so --analysis fast, --format "
            "and --document file do not apply. Leave them out."
        )
    inputs.reading.options = replace(inputs.reading.options, format="gold")
    return labels_in(inputs.files, options.reading)


def job_for(
    inputs: Inputs, options: CountOptions, unit: str | None, *, analyse: bool = True
) -> Job:
    """How the inputs will be counted. All that can be refused before reading is refused here.

    Settings that are not given are taken from the first counts file.
    """
    earlier, mecab = inputs.earlier, options.mecab
    if not inputs.has_text and not earlier:
        raise InputError("there is no corpus. Name files, or pass texts=.")
    if earlier and (options.sample or options.shard):
        raise InputError(f"{name_of(earlier[0])} is counts: --sample and --shard need text.")
    plain = [counts for counts in earlier if not is_deduped(counts)]
    if options.dedupe and plain and not inputs.has_text:
        raise InputError(
            f"{name_of(plain[0])} is counts, in which texts can no longer be told apart. Count its "
            "text with --dedupe, or leave that out here."
        )
    base = recipe_of(earlier[0]) if earlier else _DEFAULT
    if earlier and mecab.user_words is None:
        mecab = replace(mecab, user_words=user_words_of(earlier[0]))
    analyser = _analyser(inputs, options, mecab, base)
    specials = options.special_tokens
    recipe = replace(
        base,
        unit="word" if inputs.has_text and base.unit == "morpheme" else unit or base.unit,
        analysis=(options.analysis or base.analysis) if analyse or earlier else NO_ANALYSIS,
        special_tokens=base.special_tokens if specials is None else specials,
    )
    if inputs.has_text or options.mecab != AnalyserOptions() or isinstance(options.segmenter, str):
        recipe = replace(recipe, **analyser.identity()._asdict())
    if inputs.has_text:
        analyser.check()
    for counts in earlier[1:]:
        base.check_same(recipe_of(counts), name_of(earlier[0]), name_of(counts))
    if earlier:
        recipe.check_same(base, "this run", name_of(earlier[0]))
    if not inputs.has_text and any(map(is_bounded, earlier)):
        analyser = analyser_of(earlier[0])
    can_reopen = not callable(options.segmenter) and not options.mecab.dictionary
    bounded = any(map(is_bounded, earlier)) or (inputs.has_text and can_reopen)
    return Job(recipe, analyser, bounded and recipe.analysis == "fast")


def _is_deduped(inputs: Inputs, options: CountOptions) -> bool:
    """Whether every part of a sum was. What that means is said, where it may surprise."""
    each = [*map(is_deduped, inputs.earlier), *[bool(options.dedupe)] * inputs.has_text]
    of_one_run = not inputs.has_text and all(map(parts_of, inputs.earlier))
    if any(each) and each[1:] and not (of_one_run and all(each)):
        log.warning(
            "Repeats were removed within %d of the %d parts of this sum, but never across them: a "
            "text that is in two counts twice. To have it once, count all the text in one run.",
            *(sum(each), len(each)),
        )
    return all(each)


def count(
    inputs: Inputs,
    job: Job,
    options: CountOptions,
    workers: Executor,
    shards: Path,
    *,
    output: Path | None = None,
    keep: TextFilter = iter,
) -> Counts:
    """`shards` is the folder for finished work, and `keep` may hold texts back."""
    earlier = inputs.earlier
    held = [part for counts in earlier for part in parts_of(counts)]
    for gap in shard_parts.gaps(held):
        log.warning("%s", gap)
    if len(earlier) == 1 and not inputs.has_text and not output:
        return earlier[0]
    deduped = _is_deduped(inputs, options)
    tally = Tally(job, workers, shards)
    tally.add_counts(earlier)
    if inputs.has_text:
        count_texts(tally, inputs, job, options, workers, shards, keep)
    if not inputs.reading.texts and not earlier and not options.shard:
        raise InputError("the corpus holds no text. Check the files, and --field.")
    if options.sample and not tally.totals["texts"] and not options.shard and keep is iter:
        raise InputError(
            f"--sample {options.sample} picked none of the {inputs.reading.texts:,} texts. "
            "Raise it, or leave it out."
        )
    parts = [options.shard] if options.shard and options.shard.jobs > 1 else held
    return write_counts(
        tally.tables(),
        output,
        job.recipe,
        job.analyser.user_words,
        texts=tally.totals["texts"],
        size=tally.totals["bytes"],
        parts=parts,
        in_its_corpus=inputs.would_find(output),
        bounded=job.bounded,
        deduped=deduped,
        run=(workers if workers.shares_files else LocalExecutor(1)).call,
    )


def count_alone(
    inputs: Inputs, job: Job, options: CountOptions, output: Path | None = None
) -> Counts:
    """For a run that has no other use for its workers and its shards."""
    work = options.work
    with (
        workspace(work.work_dir) as shards,
        executor(work.executor, work.budget().workers, work.ray_address) as workers,
    ):
        return count(inputs, job, options, workers, shards, output=output)
