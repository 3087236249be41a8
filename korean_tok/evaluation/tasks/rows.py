"""What the results of both tasks share: a row for each system and baseline, with paired tests."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from korean_tok.corpus.reading import Reading
from korean_tok.evaluation import statistics
from korean_tok.evaluation.statistics import Estimate
from korean_tok.evaluation.tasks.terms import BASELINES, SYLLABLE_PAIRS, TermExtractor

FORMAT = 1
SAMPLE_TEXTS = 100  # each system is first tried on this many texts
_FEW_TEST_CASES = 100


def note_if_few(count: int, noun: str) -> list[str]:
    """Return a note if there are too few test cases for the bootstrap to be trusted."""
    if count >= _FEW_TEST_CASES:
        return []
    return [f"There are few {noun} ({count}), so the figures and their intervals are rough."]


def note_reading(reading: Reading) -> list[str]:
    """Return what the run warned of in the data, so that a saved report says it too."""
    notes = list(reading.first_warnings.values())
    if reading.first_bad:
        notes.append(reading.format_summary())
    return notes


class Row(NamedTuple):
    extractor: TermExtractor
    estimates: Mapping[str, Estimate]  # by the figure's key; the main figure is first
    details: Mapping[str, Any]  # further keys of its entry

    @property
    def main(self) -> Estimate:
        return next(iter(self.estimates.values()))


def _describe(row: Row, first: Row, syllable_pairs: Row) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": row.extractor.name, "vocab_size": row.extractor.vocab_size}
    intervals = {}
    p_values = {}
    for key, estimate in row.estimates.items():
        entry[key] = estimate.value
        intervals[key] = estimate.compute_interval()
        p_values[key] = estimate.compute_p_value(first.estimates[key])
    entry["intervals"] = intervals
    entry["p_values"] = None if row is first else p_values
    entry["p_value_against_pairs"] = (
        None if row is syllable_pairs else row.main.compute_p_value(syllable_pairs.main)
    )
    return entry | dict(row.details)


def describe_rows(rows: Sequence[Row]) -> dict[str, Any]:
    """Return the keys of `probe --json` that come from the rows."""
    systems = [row for row in rows if row.extractor not in BASELINES]
    baselines = [row for row in rows if row.extractor in BASELINES]
    syllable_pairs = next(row for row in baselines if row.extractor is SYLLABLE_PAIRS)
    leaders = statistics.find_leaders([row.main for row in systems])
    return {
        "confidence": statistics.CONFIDENCE_LEVEL,
        "systems": [_describe(row, systems[0], syllable_pairs) for row in systems],
        "baselines": [_describe(row, systems[0], syllable_pairs) for row in baselines],
        "leaders": [systems[index].extractor.name for index in leaders],
    }
