"""`--analysis fast`, and its bounded form, whose cost stops growing with the corpus.

Exact analysis gives every text to the analyser. Fast analysis saves most of that time:

1. Words are counted with no analysis. Their rows are of the kind `GUESSED`.
2. A tenth of the texts, the context sample, is analysed. Its words move to `IN_CONTEXT` rows.
3. Each guessed word borrows its commonest analysis in the sample.
4. A word that the sample lacks is analysed alone.

That is `Mode.FAST`. `Mode.BOUNDED` limits the two steps that still grow:

- The context sample is at most 4 MB. The counts file keeps it, so that a sum of files can shrink it
  to the sample that one run over all the text would have had.
- Past 20 MB, step 4 waits for training. Most of those words occur once, and matter only in their
  sum. So training thins them to a number that suits the vocabulary, and analyses what is left.

Both need the analyser again in a later run. So fast analysis is bounded unless the analyser cannot
be opened again from what the file records: a user's function, or MeCab with another --dictionary.
Bounded counts are format 2.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.analysers import reopen_analyser
from korean_tok.corpus import sampling
from korean_tok.corpus.counts_file import GUESSED, Counts, get_metadata, get_name
from korean_tok.counting import rows
from korean_tok.counting.count_options import CountOptions
from korean_tok.jobs.executors import Executor, Task
from korean_tok.support import progress
from korean_tok.support.arrays import BoolArray

CONTEXT_SHARE = 0.1
MAX_CONTEXT_BYTES = 4_000_000
DEFER_RARE_WORDS_ABOVE_BYTES = 20_000_000
RARE_WORDS_PER_TOKEN = 15  # how many unanalysed words thinning leaves, for each token to learn
MIN_RARE_WORDS = 400_000
_WORDS_PER_TASK = 40_000


class Mode(Enum):
    """How much of a corpus the analyser reads."""

    NONE = auto()  # nothing, for a method that uses no morphemes; such counts are never saved
    EXACT = auto()
    FAST = auto()
    BOUNDED = auto()


def choose_mode(
    analysis: str, options: CountOptions, earlier: Sequence[Counts], *, has_text: bool
) -> Mode:
    """Return the mode for a recipe's `analysis`. `earlier` are the counts that the run adds in."""
    if analysis == "none":
        return Mode.NONE
    if analysis == "exact":
        return Mode.EXACT
    if any(get_metadata(counts).is_bounded for counts in earlier):
        return Mode.BOUNDED
    can_reopen = not callable(options.segmenter) and not options.mecab.dictionary
    return Mode.BOUNDED if has_text and can_reopen else Mode.FAST


def open_analyser(counts: Counts) -> Analyser:
    """Open the analyser that made some bounded counts."""
    metadata = get_metadata(counts)
    stored = metadata.recipe.to_analyser_record(metadata.user_words)
    return reopen_analyser(stored, get_name(counts))


# While counting.


def compute_context_share(mode: Mode, total_bytes: int) -> float:
    """Return the share of the texts that is read in context. More text never raises it."""
    if mode is Mode.BOUNDED:
        return min(CONTEXT_SHARE, MAX_CONTEXT_BYTES / max(total_bytes, 1))
    return CONTEXT_SHARE


def forget_analyses(words: pa.Table) -> pa.Table:
    """Take bounded counts' words back to step 1, as a sum may have a smaller context sample."""
    return rows.make_table(words["word"], None, GUESSED, words["count"])


def move_to_context(sample_words: pa.Table) -> pa.Table:
    """Step 2: return rows that, added to a sum, move these words out of the guessed rows."""
    removed = rows.make_table(sample_words["word"], None, GUESSED, pc.negate(sample_words["count"]))
    return rows.concatenate([sample_words, removed])


def analyse_alone(words: pa.Array | pa.ChunkedArray, analyser: Analyser) -> pa.Array:
    """Analyse each word with no context. One that is only whitespace has an empty analysis."""
    stripped = [word.strip() for word in words.to_pylist()]
    non_blank = [word for word in stripped if word]
    analyses = iter(analyser.analyse_alone(non_blank) if non_blank else [])
    return pa.array([next(analyses) if word else "" for word in stripped], pa.string())


def guess_analyses(
    guessed: pa.Table, in_context: pa.Table, analyser: Analyser, mode: Mode, total_bytes: int
) -> pa.Table:
    """Steps 3 and 4: return the guessed rows, one for each word, with their analyses filled in."""
    has_earlier_guesses = not _is_unanalysed(guessed).all()
    if has_earlier_guesses:  # they came with earlier counts, so a word may have several rows
        aggregates = [("count", "sum"), ("analysis", "max")]
        merged = guessed.group_by("word", use_threads=False).aggregate(aggregates)
        guessed = rows.make_table(
            merged["word"], merged["analysis_max"], GUESSED, merged["count_sum"]
        )

    waits_for_training = mode is Mode.BOUNDED and total_bytes > DEFER_RARE_WORDS_ABOVE_BYTES
    if not waits_for_training:
        guessed = guessed.sort_by("word")  # MeCab is faster when neighbours share dictionary pages
    words = guessed["word"]

    commonest_first = in_context.sort_by([("count", "descending"), ("analysis", "ascending")])
    first_match = pc.index_in(words, commonest_first["word"].combine_chunks())
    borrowed = commonest_first["analysis"].take(first_match)
    # An earlier guess for a word that was never seen in context was made alone, so it still holds.
    analyses = pc.coalesce(borrowed, guessed["analysis"]).combine_chunks()

    if not waits_for_training:
        is_missing = pc.equal(analyses, "")
        made_alone = analyse_alone(words.filter(is_missing), analyser)
        analyses = pc.replace_with_mask(analyses, is_missing, made_alone)
    return rows.make_table(words, analyses, GUESSED, guessed["count"])


# While training.


def _is_unanalysed(words: pa.Table) -> BoolArray:
    return np.asarray(pc.equal(words["analysis"], ""), bool)


def thin_rare_words(counts: Counts, vocab_size: int) -> list[pa.Table] | None:
    """Return the rows of words with the unanalysed ones thinned, or None if there is no need."""
    if not get_metadata(counts).is_bounded:
        return None

    words_by_count: Counter[int] = Counter()
    for words in rows.read_words(counts):
        rare_counts = rows.to_integers(words["count"])[_is_unanalysed(words)]
        values, frequencies = np.unique(rare_counts, return_counts=True)
        words_by_count.update(dict(zip(values.tolist(), frequencies.tolist(), strict=True)))

    max_words = max(RARE_WORDS_PER_TOKEN * vocab_size, MIN_RARE_WORDS)
    threshold = math.ceil(sampling.find_thinning_threshold(words_by_count, max_words))
    if threshold == 0:
        return None

    tables = []
    for words in rows.read_words(counts):
        old_counts = rows.to_integers(words["count"])
        thinned = sampling.thin_counts(words["word"], old_counts, threshold)
        new_counts = np.where(_is_unanalysed(words), thinned, old_counts)
        words = rows.replace_column(words, "count", pa.array(new_counts, pa.int64()))
        tables.append(words.filter(new_counts > 0))
    return tables


def analyse_rare_words(words: pa.Table, counts: Counts, executor: Executor) -> pa.Table:
    """Step 4, where it waited for training. `words` are the rows of `counts` to learn from."""
    if not get_metadata(counts).is_bounded:
        return words
    is_rare = _is_unanalysed(words)
    if not is_rare.any():
        return words

    analyser = open_analyser(counts)
    rare = words.filter(is_rare).sort_by("word")

    def make_task(start: int) -> Task:
        # `take` copies them. A slice would bring the whole column along to the worker.
        batch = rare["word"].take(np.arange(start, min(start + _WORDS_PER_TASK, len(rare))))
        return Task(analyse_alone, (batch, analyser), batch.nbytes)

    batches = []
    with progress.track_stage("Analysing rare words", len(rare)) as advance:
        for _, analyses in executor.run(map(make_task, range(0, len(rare), _WORDS_PER_TASK))):
            batches.append(analyses)
            advance(len(analyses))
    rare = rows.replace_column(rare, "analysis", pa.concat_arrays(batches))
    return pa.concat_tables([words.filter(~is_rare), rare])
