"""The one way from a corpus to what a learner reads: check, count, weigh."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import islice

from korean_tok.analysis import notation
from korean_tok.analysis.analysers import tags_of
from korean_tok.analysis.function import CUSTOM
from korean_tok.analysis.restoring import UNTAGGED
from korean_tok.analysis.tags import TagClass
from korean_tok.corpus.sampling import TextFilter
from korean_tok.counting import counter
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.counts import Counts, is_deduped, name_of, read_batches, recipe_of
from korean_tok.counting.shards import Job
from korean_tok.jobs.executors import executor
from korean_tok.jobs.shard_store import workspace
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.training import mixing
from korean_tok.training.marking import Marking
from korean_tok.training.methods.catalogue import Needs
from korean_tok.training.mixing import Portion
from korean_tok.training.rare_words import RareWords
from korean_tok.training.training_data import TrainingData, prepare


def _job(portion: Portion, options: CountOptions, needs: Needs, learner: str) -> Job:
    earlier = portion.inputs.earlier
    for counts in earlier:
        if recipe_of(counts).unit not in needs.units:
            raise InputError(
                f"{name_of(counts)} has the unit {recipe_of(counts).unit}, which {learner} cannot "
                f"use. Count its text again: korean-tok count TEXT --unit {needs.units[0]} -o FILE"
            )
    if earlier:  # other special tokens are cut out of counts when they are loaded
        options = replace(options, special_tokens=None)
    unit = None if earlier else needs.units[0]
    return counter.job_for(portion.inputs, options, unit, analyse=needs.morphemes)


def _for_counts(portion: Portion, options: CountOptions) -> CountOptions:
    plain = [counts for counts in portion.inputs.earlier if not is_deduped(counts)]
    if not options.dedupe or portion.inputs.has_text or not plain:
        return options
    progress.log.warning(
        "%s was counted without --dedupe, so its repeated texts still count. Count it again "
        "with that flag.",
        name_of(plain[0]),
    )
    return replace(options, dedupe=None)


def _check_one_analyser(portions: Sequence[Portion], jobs: Sequence[Job]) -> None:
    first = jobs[0].recipe
    for portion, job in zip(portions, jobs, strict=True):
        recipe = replace(
            job.recipe,
            unit=first.unit,
            analysis=first.analysis,
            special_tokens=first.special_tokens,
        )
        first.check_same(recipe, portions[0].name, portion.name)


def _check_tags(counts: Counts, name: str) -> None:
    analyser = recipe_of(counts).analyser
    if not analyser.startswith(CUSTOM):
        return
    analyses = (
        one
        for batch in islice(read_batches(counts), 1)
        for one in batch["analysis"][:2000].to_pylist()
    )
    used = {tag for analysis in analyses for _, tag in notation.parse(analysis)} - {UNTAGGED}
    if used and TagClass.COMMON_NOUN not in map(tags_of(analyser).whole, used):
        progress.log.warning(
            "None of the segmenter's tags in %s (%s) is a noun of the Sejong or Kaist set, so "
            "no boundary counts as weak. Have it return NNG for a noun, and NNP for a name.",
            *(name, ", ".join(sorted(used)[:6])),
        )


@contextmanager
def gathered(
    portions: Sequence[Portion],
    options: CountOptions,
    needs: Needs,
    learner: str,
    *,
    boundaries: Sequence[str],
    vocab_size: int | None,
    nfc: bool = False,
    kinds: Sequence[str] | None = None,
    lenient: bool = False,
    keep: TextFilter = iter,
) -> Iterator[TrainingData]:
    """Learn inside the `with`: until it ends well, finished shards are kept for another try.

    `learner` is a name for errors, `boundaries` are tokens that nothing is learnt from, and
    `keep` may hold texts back. `kinds` are those of --boundaries, and `vocab_size` is None
    where no rare word may stand in for others.
    If `lenient`, --dedupe is for whatever text there is, if any.
    """
    lenient = lenient or any(portion.inputs.has_text for portion in portions)
    each = [_for_counts(portion, options) if lenient else options for portion in portions]
    if isinstance(options.segmenter, str) and not needs.morphemes:
        raise InputError(f"--segmenter does not apply to {learner} without --morphemes.")
    jobs = [_job(one, own, needs, learner) for one, own in zip(portions, each, strict=True)]
    if needs.morphemes:
        _check_one_analyser(portions, jobs)
    account, analyser = asdict(jobs[0].recipe), None
    if needs.lexicon:
        stored = account | {"user_word_rows": jobs[0].analyser.user_words}
        analyser = options.mecab.analyser().restored(stored, portions[0].name)
    work, budget = options.work, options.work.budget()
    with workspace(work.work_dir) as shards:
        # The workers are gone before learning starts, so that it has their memory.
        with executor(work.executor, budget.workers, work.ray_address) as workers:
            counted = []
            for portion, job in zip(portions, jobs, strict=True):
                inputs = portion.inputs
                counted.append(counter.count(inputs, job, options, workers, shards, keep=keep))
                if not counted[-1].bytes:
                    raise InputError(
                        f"{portion.name} holds no text to learn from. Check the files."
                    )
                if needs.tags:
                    _check_tags(counted[-1], portion.name)
            with progress.stage("Preparing"):
                data = prepare(
                    list(zip(counted, mixing.scales(portions, counted), strict=True)),
                    boundaries=boundaries,
                    memory=budget.learning,
                    workers=budget.workers,
                    nfc=nfc,
                    phrases=needs.passages,
                    marking=Marking(kinds, options.seed, needs.contractions),
                    rare=RareWords(workers, vocab_size) if needs.morphemes else None,
                )
        account["texts"] = sum(counts.texts for counts in counted)
        account["bytes"] = sum(counts.bytes for counts in counted)
        account |= {"dedupe": True} if all(map(is_deduped, counted)) else {}
        account["dropped_share"] = data.dropped_share
        if portions[0].share:
            account["mix"] = mixing.shares_reached(portions, counted, data.source_bytes)
        yield replace(data, analyser=analyser, account=account)
