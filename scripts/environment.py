"""Make or refresh the checkout's .venv, and print the folder that holds its commands.

python3 scripts/environment.py [EXTRA]
"""

import hashlib
import os
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def show_status(status):
    """Show one line of progress. On a terminal it takes the place of the last one."""
    if sys.stderr.isatty():
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        print(status[:width].ljust(width), end="\r", file=sys.stderr, flush=True)
    elif status:
        print(status, file=sys.stderr, flush=True)


def describe_step(printed):
    """Say what pip is doing, from all that it has printed so far."""
    if "Installing collected packages" in printed:
        return "unpacking the packages"
    if packages := re.findall(r"(?m)^Collecting ([\w.-]+)", printed):
        return f"fetching {packages[-1]}, which is package {len(packages)}"
    return "preparing"


def run(started_at, *command):
    """Run a step with a line of progress. Its own output is shown only if it fails."""
    seconds_between_lines = 0.5 if sys.stderr.isatty() else 10
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    while True:
        try:
            output, _ = process.communicate(timeout=seconds_between_lines)
            break
        except subprocess.TimeoutExpired as waiting:
            step = describe_step((waiting.output or b"").decode(errors="replace"))
            show_status(f"  {time.monotonic() - started_at:.0f} s: {step}")
    show_status("")
    if process.returncode:
        sys.stderr.buffer.write(output)
        sys.exit(
            f"error: could not set up {VENV}; see the message above. korean-tok needs Python "
            "3.10 or later, with its venv module (on Debian: apt install python3-venv), and a "
            "package index that pip can reach."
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
    started_at = time.monotonic()
    if not is_current(package_stamp, fingerprint):
        run(started_at, sys.executable, "-m", "venv", "--clear", str(VENV))
    target = f"{ROOT}[{extra}]" if extra else str(ROOT)
    # Compiling every module of every library takes minutes. Python compiles those that it imports.
    run(started_at, str(BIN / "python"), "-m", "pip", "install", "--no-compile", "-e", target)
    package_stamp.write_text(fingerprint)
    extra_stamp.write_text(fingerprint)


if __name__ == "__main__":
    install(sys.argv[1] if len(sys.argv) > 1 else "")
    sys.stdout.buffer.write(os.fsencode(BIN))
