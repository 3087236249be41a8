"""User words, compiled into the cache as a MeCab dictionary."""

import csv
import functools
import hashlib
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from korean_tok.analysis.mecab import bindings, dictionary
from korean_tok.support.errors import InputError
from korean_tok.support.files import cache_folder, write_file
from korean_tok.support.scratch import scratch_folder


def _context_id(definitions: Path, tag: str, final: str) -> str:
    """The id of the commonest kind of word with this tag, which the file lists first or as `*`."""
    listed = [line.split(" ", 1) for line in definitions.read_text("utf-8").splitlines()]
    kinds = [(index, features.split(",")) for index, features in listed]
    fitting = [
        (index, cells) for index, cells in kinds if cells[0] == tag and cells[2] in (final, "*")
    ]
    fitting = fitting or [(index, cells) for index, cells in kinds if cells[0] in (tag, "NNG")]
    return min(fitting, key=lambda kind: (kind[1][3] != "*", kind[1][1] != "*"))[0]


def _with_context_ids(rows: Sequence[str], system: Path) -> list[list[str]]:
    """MeCab knows particles, endings and bound nouns one by one, and has no id for a new one."""
    ids = functools.cache(_context_id)
    table = list(csv.reader(rows))
    for cells in table:
        tags, final = cells[4].split("+"), cells[6]
        if cells[4] not in ("NNG", "NNP") or cells[5] != "*":
            cells[1] = ids(system / "left-id.def", tags[0], "*")
            cells[2] = ids(system / "right-id.def", tags[-1], final)
    return table


def _compile(table: Iterable[Sequence[str]], system: Path) -> bytes:
    with scratch_folder() as scratch:
        with (scratch / "words.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(table)
        command = [sys.executable, "-m", bindings.__name__, bindings.default_binding()]
        command += ["-d", system.as_posix(), "-m", (system / "model.bin").as_posix()]
        command += ["-u", "words.dic", "-f", "utf-8", "-t", "utf-8", "words.csv"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if done.returncode or not (scratch / "words.dic").exists():
            said = (done.stderr or done.stdout).decode(errors="replace").strip()[-200:]
            raise InputError(
                f"MeCab could not compile the user words ({said}). Give each word with only its "
                "tag, and check that the dictionary folder has its .def files."
            )
        return (scratch / "words.dic").read_bytes()


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def compiled(rows: Sequence[str], system: Path) -> Path:
    """The rows as a binary user dictionary, which every binding can read."""
    source = "".join(f"{row}\n" for row in rows).encode()
    key = hashlib.sha256(source + dictionary.fingerprint(system).encode()).hexdigest()[:32]
    target = cache_folder() / "user-dictionaries" / f"{key}.dic"
    seal = target.with_suffix(".sha256")  # MeCab crashes the process on a damaged file
    if not (
        target.exists() and seal.exists() and seal.read_bytes() == _checksum(target.read_bytes())
    ):
        try:
            content = _compile(csv.reader(rows), system)
        except InputError:
            if not (system / "left-id.def").exists():
                raise
            content = _compile(_with_context_ids(rows, system), system)
        write_file(target, content)
        write_file(seal, _checksum(content))
    return target
