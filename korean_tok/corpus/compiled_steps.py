"""The steps that compiled loops over a column's bytes share: finding whitespace, and hashing."""

from typing import Any

import numpy as np

from korean_tok.support.arrays import BoolArray, ByteArray
from korean_tok.support.jit import inlined

# Whether each code point is whitespace. The last that is, is U+3000.
IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])


@inlined
def measure_space(data: ByteArray, at: int, is_space: BoolArray) -> int:
    """Return the length in bytes of the whitespace character at `at`, or 0 if it is not one."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return 1 if is_space[lead] else 0
    if lead < 0xC2 or lead > 0xE3:  # inside a character, or past the last whitespace
        return 0
    if lead < 0xE0:
        code = (lead & 0x1F) << 6 | data[at + 1] & 0x3F
        return 2 if is_space[code] else 0
    code = (lead & 0x1F) << 12 | (np.int64(data[at + 1]) & 0x3F) << 6 | data[at + 2] & 0x3F
    return 3 if code < len(is_space) and is_space[code] else 0


@inlined
def mix_hash(state: Any, value: Any, multiplier: Any) -> Any:
    """Take one more value into a 64-bit hash."""
    state = (state ^ value) * np.uint64(multiplier)
    return state ^ (state >> np.uint64(29))
