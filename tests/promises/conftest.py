"""What a release promised, as files in `tests/stored/` that these tests compare against.

`pytest tests/promises --pin` adds what is new to those files. It never changes or removes an entry.
"""

import json
from contextlib import contextmanager

import pytest
from support import STORED


@pytest.fixture
def pinned(request):
    """Open one of the files as a dict. Under --pin, the dict is written back."""

    @contextmanager
    def open_pins(name):
        path = STORED / name
        pins = json.loads(path.read_bytes())
        yield pins
        if request.config.getoption("--pin"):
            path.write_text(json.dumps(pins, ensure_ascii=False, indent=1) + "\n", "utf-8")

    return open_pins
