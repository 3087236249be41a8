"""The notice that the first run gives while numba compiles."""

import numba

from korean_tok.support.jit import announce_compiling


def test_compiling_is_announced_once_and_only_when_it_happens(caplog):
    caplog.set_level("INFO", logger="korean_tok")
    double = numba.njit(lambda number: 2 * number)
    with announce_compiling():
        double(1)
        double(1.5)  # another type, so it is compiled again
    assert caplog.text.count("Compiling") == 1

    caplog.clear()
    with announce_compiling():
        double(2)
    assert caplog.text == ""
