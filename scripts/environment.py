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


def is_current(stamp, fingerprint):
    return stamp.exists() and stamp.read_text() == fingerprint


def install(extra):
    # The path is part of it, because a virtual environment does not survive a move.
    settings = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    fingerprint = hashlib.sha256(settings).hexdigest()
    package_stamp = VENV / "installed-"
    extra_stamp = VENV / f"installed-{extra}"
    if is_current(package_stamp, fingerprint) and is_current(extra_stamp, fingerprint):
        return

    print(f"Installing into {VENV}. This happens once.", file=sys.stderr)
    if not is_current(package_stamp, fingerprint):
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    target = f"{ROOT}[{extra}]" if extra else str(ROOT)
    # Compiling every module of every library takes minutes. Python compiles those that it imports.
    run(str(BIN / "python"), "-m", "pip", "install", "--quiet", "--no-compile", "-e", target)
    package_stamp.write_text(fingerprint)
    extra_stamp.write_text(fingerprint)


if __name__ == "__main__":
    install(sys.argv[1] if len(sys.argv) > 1 else "")
    sys.stdout.buffer.write(os.fsencode(BIN))
