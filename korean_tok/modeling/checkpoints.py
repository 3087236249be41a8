"""The file from which a stopped training run resumes."""

import io
from pathlib import Path
from typing import Any

import torch

from korean_tok.support.errors import InputError
from korean_tok.support.files import write_file

CHECKPOINT_SECONDS = 30  # between two saves


def save_checkpoint(path: Path, state: Any) -> None:
    buffer = io.BytesIO()
    torch.save(state, buffer)
    write_file(path, buffer.getvalue())


def load_checkpoint(path: Path) -> Any:
    """Return the state that was saved, on the CPU. A file that cannot be loaded is kept."""
    try:
        return torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # torch reports damage, and a lack of memory, in many ways
        raise InputError(
            f"{path}: this checkpoint could not be loaded ({error!r:.100}), and is kept. Free some "
            "memory and run the command again or, if the file is damaged, delete it to train that "
            "model anew."
        ) from error
