"""Check the outcome of reading records: how much of their Korean was read, and how much left."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from korean_tok.corpus.formats.field_paths import normalize_path, sample_strings
from korean_tok.corpus.formats.field_survey import count_korean_at_start, format_field_flags
from korean_tok.corpus.reading import LITTLE_KOREAN, Reading, is_next_to_none

# A file's first records are all measured. After those, one in so many is, and stands for them all.
_FIRST_RECORDS = 200
SAMPLING_INTERVAL = 101  # a prime, so that it does not keep step with shapes that take turns


def _is_restatement(key: str, keys_read: Sequence[str]) -> bool:
    """Modu spells each sentence again, as words, as morphemes and as `original_form`."""
    return key.endswith("form") and any(read.endswith(".form") for read in keys_read)


@dataclass
class KoreanByField:
    """An estimate of the Korean characters at each path of one file, read and not read."""

    read: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)

    def add(self, record: Any, paths_read: Sequence[str], records: float = 1) -> None:
        """Measure a record that stands for so many `records`."""
        keys_read = [normalize_path(path).lstrip(".") for path in paths_read]
        # With a dot at the end, `body` covers `body.text` but not `body2`.
        prefixes = tuple(f"{key}." for key in keys_read)
        for path, text, weight in sample_strings(record):
            key = normalize_path(path)
            korean = round(records * weight * count_korean_at_start(text))
            if f"{key}.".startswith(prefixes):
                self.read[path] += korean
            else:
                self.left[path] += 0 if _is_restatement(key, keys_read) else korean

    def sample(self, index: int, record: Any, paths_read: Sequence[str]) -> None:
        """Measure the record with this index in its file, if it is one of the sample."""
        if index < _FIRST_RECORDS:
            self.add(record, paths_read)
        elif index % SAMPLING_INTERVAL == 0:
            self.add(record, paths_read, SAMPLING_INTERVAL)

    def report(self, name: str, reading: Reading) -> None:
        """List the fields that were left, and warn if too much of the file's Korean is in them.

        The user may well want a small field, so --field is doubted only if it has next to none.
        """
        korean_read = self.read.total()
        korean_left = self.left.total()
        if reading.options.fields:
            is_too_little = is_next_to_none(korean_read, korean_read + korean_left)
        else:
            is_too_little = korean_left > korean_read
            reading.fields_left.update(self.left)
        if not is_too_little:
            return

        # --field replaces the detected fields, so the advice must name those too.
        korean_paths = list(self.read + self.left)  # a sum drops the paths that have none
        largest, _ = self.left.most_common(1)[0]
        share = korean_read / (korean_read + korean_left)
        reading.warn(
            LITTLE_KOREAN,
            f"{name}: only {share:.0%} of its Korean is read, and {largest[:80]} is left out. "
            f"To read it all, pass {format_field_flags(korean_paths)}.",
        )
