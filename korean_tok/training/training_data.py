"""The one way from a corpus to what a learner reads: plan, count, weigh and load."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import find_tag_map
from korean_tok.analysis.function import CUSTOM_PREFIX
from korean_tok.analysis.restoring import UNTAGGED
from korean_tok.analysis.tags import TagClass
from korean_tok.corpus.counts_file import (
    CONTEXT_SAMPLE,
    PHRASE_SAMPLE,
    Counts,
    get_metadata,
    get_name,
    read_batches,
)
from korean_tok.corpus.sampling import HoldOut
from korean_tok.counting import counter, fast_analysis, rows
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.fast_analysis import Mode
from korean_tok.counting.plan import CountPlan, make_plan
from korean_tok.counting.recipe import check_same_recipe
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.shard_store import open_store
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.training import memory_limit, mixing, nfc, splitting
from korean_tok.training.marking import Marking
from korean_tok.training.methods.catalogue import Needs
from korean_tok.training.mixing import Portion
from korean_tok.training.text_rows import TextRows

_ROWS_CHECKED_FOR_TAGS = 2000
# The phrase sample is learnt from both as phrases and as their words, which takes this many times
# its size.
_SAMPLE_COST = 1.5


@dataclass(frozen=True)
class DataRequest:
    """What a learner asks of a corpus."""

    learner: str  # its name, for errors
    needs: Needs
    fixed_tokens: Sequence[str]  # special and added tokens, from whose letters nothing is learnt
    vocab_size: int | None  # None if every rare word is needed, so that none may be thinned out
    nfc: bool = False
    boundaries: Sequence[str] | None = None  # the kinds that --boundaries names; None for all
    hold_out: HoldOut | None = None
    # A preset turns --dedupe on for whatever text there is. Counts then get a warning, no error.
    is_preset: bool = False


@dataclass(frozen=True)
class TrainingData:
    """What a learner reads."""

    words: TextRows  # the distinct words with their counts, marked where each morpheme starts
    passages: TextRows  # a sample of whole texts, weighted to stand for all; empty unless needed
    workers: int  # how many threads it may use
    analyser: Analyser | None = None  # the one that made the counts, if its lexicon is needed
    description: dict[str, Any] = field(default_factory=dict)  # of the corpus, for the record


@contextmanager
def load_training_data(
    portions: Sequence[Portion], options: CountOptions, request: DataRequest
) -> Iterator[TrainingData]:
    """Count a corpus and load its counts.

    Learn inside the `with` block. If learning fails, the shards are kept for the next try.
    """
    # 1. Plan how each portion is counted. Every mistake in the options shows here.
    plans = _make_plans(portions, options, request)
    analyser = None
    if request.needs.lexicon:
        setup = plans[0].setup
        stored = setup.recipe.to_analyser_record(setup.analyser.user_words)
        analyser = options.mecab.build_analyser().reopen(stored, portions[0].name)

    budget = options.work.budget
    with open_store(options.work.work_dir) as store:
        # The workers end before learning starts, so that it has their memory.
        with options.work.start_workers() as executor:
            # 2. Count each portion.
            all_counts = []
            for portion, plan in zip(portions, plans, strict=True):
                counts = counter.count(plan, executor, store)
                _check_counts(counts, portion.name, request.needs)
                all_counts.append(counts)

            # 3. Load the counts, each scaled to its share of the mix and cut to fit in memory.
            scales = mixing.compute_scales(portions, all_counts)
            room = memory_limit.compute_room(budget.learning_memory) // len(portions)
            needs = request.needs
            marking = Marking(request.boundaries, options.seed, needs.contractions, needs.grammar)
            with progress.track_stage("Preparing"):
                loaded = [
                    _load_portion(counts, scale, room, request, marking, executor)
                    for counts, scale in zip(all_counts, scales, strict=True)
                ]

        data = TrainingData(
            words=TextRows.concatenate([portion.words for portion in loaded]),
            passages=TextRows.concatenate([portion.passages for portion in loaded]),
            workers=budget.workers,
            analyser=analyser,
            description=_describe(portions, plans[0], all_counts, loaded),
        )
        del loaded  # in a mix these are a second copy of the words
        yield data


# Step 1.


def _list_units(needs: Needs, *, is_bounded: bool) -> tuple[str, ...]:
    """Return the units of counts that serve, cheapest first.

    Counts have whole texts if their unit is `phrase`. Bounded fast counts always have a few.
    """
    if needs.passages and not (needs.accepts_small_sample and is_bounded):
        return ("phrase",)
    return needs.units


def _plan_portion(
    portion: Portion, options: CountOptions, request: DataRequest, *, may_skip_dedupe: bool
) -> CountPlan:
    corpus = portion.corpus

    if options.dedupe and may_skip_dedupe and not corpus.has_text:
        not_deduped = [counts for counts in corpus.counts if not get_metadata(counts).is_deduped]
        if not_deduped:
            progress.log.warning(
                "%s was counted without --dedupe, so its repeated texts still count. Count it "
                "again with that flag.",
                get_name(not_deduped[0]),
            )
            options = replace(options, dedupe=None)

    for counts in corpus.counts:
        unit = get_metadata(counts).recipe.unit
        units = _list_units(request.needs, is_bounded=get_metadata(counts).is_bounded)
        if unit not in units:
            raise InputError(
                f"{get_name(counts)} has the unit {unit}, which {request.learner} cannot use. "
                f"Count its text again: korean-tok count TEXT --unit {units[0]} -o FILE"
            )

    mode = fast_analysis.choose_mode(options.analysis or "exact", options, (), has_text=True)
    cheapest_unit: str | None = _list_units(request.needs, is_bounded=mode is Mode.BOUNDED)[0]
    if corpus.counts:
        # They keep their own unit and special tokens. Other tokens are cut out as they are loaded.
        cheapest_unit = None
        options = replace(options, special_tokens=None)
    return make_plan(
        corpus, options, cheapest_unit, analyse=request.needs.morphemes, hold_out=request.hold_out
    )


def _make_plans(
    portions: Sequence[Portion], options: CountOptions, request: DataRequest
) -> list[CountPlan]:
    if isinstance(options.segmenter, str) and not request.needs.morphemes:
        raise InputError(f"--segmenter does not apply to {request.learner} without --morphemes.")

    may_skip_dedupe = request.is_preset or any(portion.corpus.has_text for portion in portions)
    plans = [
        _plan_portion(portion, options, request, may_skip_dedupe=may_skip_dedupe)
        for portion in portions
    ]

    if request.needs.morphemes:  # the portions may differ in anything but their analyser
        first = plans[0].setup.recipe
        for portion, plan in zip(portions, plans, strict=True):
            recipe = replace(
                plan.setup.recipe,
                unit=first.unit,
                analysis=first.analysis,
                special_tokens=first.special_tokens,
            )
            check_same_recipe(first, recipe, portions[0].name, portion.name)
    return plans


# Step 2.


def _check_counts(counts: Counts, name: str, needs: Needs) -> None:
    """Refuse empty counts. Warn if a method needs nouns, and a user's function tagged none."""
    if counts.bytes == 0:
        raise InputError(f"{name} holds no text to learn from. Check the files.")
    analyser = get_metadata(counts).recipe.analyser
    if not needs.tags or not analyser.startswith(CUSTOM_PREFIX):
        return

    tags: set[str] = set()
    for batch in islice(read_batches(counts), 1):
        for analysis in batch["analysis"][:_ROWS_CHECKED_FOR_TAGS].to_pylist():
            tags.update(tag for _, tag in notation.parse_analysis(analysis) if tag != UNTAGGED)
    classes = {find_tag_map(analyser).classify_whole(tag) for tag in tags}
    if tags and TagClass.COMMON_NOUN not in classes:
        progress.log.warning(
            "None of the segmenter's tags in %s (%s) is a noun of the Sejong or KAIST set, so "
            "no boundary counts as weak. Have it return NNG for a noun, and NNP for a name.",
            name,
            ", ".join(sorted(tags)[:6]),
        )


# Step 3.


class _LoadedPortion(NamedTuple):
    words: TextRows
    passages: TextRows
    # Bytes of text, scaled as the counts are.
    total_bytes: float
    dropped_bytes: float


def _choose_sample(counts: Counts) -> tuple[int, float]:
    """Return the kind of row of the counts' largest sample, and its share of the texts."""
    if get_metadata(counts).recipe.unit == "phrase":
        return PHRASE_SAMPLE, rows.compute_phrase_share(counts.bytes)
    return CONTEXT_SAMPLE, fast_analysis.compute_context_share(Mode.BOUNDED, counts.bytes)


def _load_portion(
    counts: Counts,
    scale: float,
    room: int,
    request: DataRequest,
    marking: Marking,
    executor: Executor,
) -> _LoadedPortion:
    """Load a portion's counts, times `scale`, into at most `room` bytes of distinct text."""
    recipe = get_metadata(counts).recipe
    uncut_tokens = [token for token in request.fixed_tokens if token not in recipe.special_tokens]

    def to_text_rows(table: pa.Table, factor: float) -> TextRows:
        if request.nfc:
            table = nfc.normalize_rows(table)
        text_rows = TextRows.from_table(table, factor, find_tag_map(recipe.analyser), marking)
        return splitting.cut_out(text_rows, uncut_tokens)

    # The sample of whole texts may take up to half of the room.
    sample = rows.concatenate([])
    sample_share = 0.0
    if request.needs.passages:
        kind, stored_share = _choose_sample(counts)
        sample_share = min(stored_share, room / (2 * _SAMPLE_COST) / counts.bytes)
        room -= int(sample_share * counts.bytes * _SAMPLE_COST)
        tables = [rows.select_kind(batch, kind) for batch in read_batches(counts)]
        sample = rows.shrink_sample(rows.concatenate(tables), sample_share)

    # Bounded fast analysis may have left the rare words for now.
    thinned = None
    if request.needs.morphemes and request.vocab_size is not None:
        thinned = fast_analysis.thin_rare_words(counts, request.vocab_size)
    words, dropped_bytes = memory_limit.keep_commonest(
        lambda: thinned or rows.read_words(counts), room
    )
    thinned = None  # frees its memory
    if request.needs.morphemes:
        words = fast_analysis.analyse_rare_words(words, counts, executor)

    return _LoadedPortion(
        words=to_text_rows(words, scale),
        passages=to_text_rows(sample, scale / (sample_share or 1)),
        total_bytes=counts.bytes * scale,
        dropped_bytes=dropped_bytes * scale,
    )


def _describe(
    portions: Sequence[Portion],
    first_plan: CountPlan,
    all_counts: Sequence[Counts],
    loaded: Sequence[_LoadedPortion],
) -> dict[str, Any]:
    """Return what a tokenizer's record says of its corpus, and log what the user should know."""
    description = asdict(first_plan.setup.recipe)
    description["texts"] = sum(counts.texts for counts in all_counts)
    description["bytes"] = sum(counts.bytes for counts in all_counts)
    if all(get_metadata(counts).is_deduped for counts in all_counts):
        description["dedupe"] = True

    dropped_bytes = total_bytes = 0.0
    for portion in loaded:
        dropped_bytes += portion.dropped_bytes
        total_bytes += portion.total_bytes
    description["dropped_share"] = dropped_bytes / total_bytes
    if dropped_bytes:
        progress.log.warning(
            "The counts are too many to learn from in this memory, so the rarest words were "
            "dropped: %.2f%% of the text. A higher --max-memory keeps more.",
            100 * dropped_bytes / total_bytes,
        )

    is_mix = portions[0].share > 0
    if is_mix:
        weights = [float(np.diff(part.words.offsets) @ part.words.counts) for part in loaded]
        description["mix"] = mixing.report_shares(portions, all_counts, weights)
    return description
