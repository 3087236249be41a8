"""What the check scripts share: throw-away environments, and running a command in one."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def output_of(*command, **options):
    return run(*command, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def environment(folder, *requirements, python=sys.executable):
    """Make an environment, and return the folder of its commands."""
    run(*UV, "venv", "--seed", "--python", python, folder)
    commands = Path(folder, "Scripts" if os.name == "nt" else "bin")
    run(*UV, "pip", "install", "--python", commands / "python", *requirements)
    return commands


def data_folder():
    if not os.environ.get("KOREAN_TOK_DATA"):
        sys.exit("Set KOREAN_TOK_DATA; CONTRIBUTING.md says what it holds.")
    return Path(os.environ["KOREAN_TOK_DATA"])
