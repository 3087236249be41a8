"""Make or refresh the checkout's .venv, and print the folder that holds its commands.

python3 scripts/environment.py [EXTRA]
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(*command):
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(
            f"error: could not set up {VENV}; see the message above. korean-tok needs Python "
            "3.10 or later, with its venv module (on Debian: apt install python3-venv)."
        )


if __name__ == "__main__":
    extra = "".join(sys.argv[1:])
    # The path is part of it, because a virtual environment does not survive a move.
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [VENV / f"installed-{name}" for name in ("", extra)]
    current = [stamp.exists() and stamp.read_text() == wanted for stamp in stamps]
    if not all(current):
        print(f"Installing into {VENV}. This happens once.", file=sys.stderr)
        run(sys.executable, "-m", "venv", *([] if current[0] else ["--clear"]), str(VENV))
        target = f"{ROOT}[{extra}]" if extra else str(ROOT)
        run(str(BIN / "python"), "-m", "pip", "install", "--quiet", "--editable", target)
        for stamp in stamps:
            stamp.write_text(wanted)
    sys.stdout.buffer.write(os.fsencode(BIN))
