"""User words, compiled into the cache as a MeCab dictionary."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from korean_tok.analysis.mecab import bindings, dictionary
from korean_tok.errors import InputError
from korean_tok.files import cache_folder, write_file


def compiled(rows: Sequence[str], system: Path) -> Path:
    """The rows as a binary user dictionary, which every binding can read."""
    source = "".join(f"{row}\n" for row in rows).encode()
    key = hashlib.sha256(source + dictionary.fingerprint(system).encode()).hexdigest()[:32]
    target = cache_folder() / "user-dictionaries" / f"{key}.dic"
    if target.exists():
        return target
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "words.csv").write_bytes(source)
        command = [sys.executable, "-m", bindings.__name__, bindings.default_binding()]
        command += ["-d", system.as_posix(), "-m", (system / "model.bin").as_posix()]
        command += ["-u", "words.dic", "-f", "utf-8", "-t", "utf-8", "words.csv"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if done.returncode or not Path(scratch, "words.dic").exists():
            said = (done.stderr or done.stdout).decode(errors="replace").strip()[-200:]
            raise InputError(
                f"MeCab could not compile the user words ({said}). Give each word with only its "
                "tag, and check that the dictionary folder has its .def files."
            )
        write_file(target, Path(scratch, "words.dic").read_bytes())
    return target
