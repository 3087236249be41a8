"""What boundary scoring costs English and code, at an LLM's vocabulary size.

    python -m scripts.benchmarks.mix ENGLISH_FOLDER [COUNTS]

The English is a folder of .txt files, such as the sources of Python's documentation, and the
code is Python's library. One file in ten of each is held out whole. COUNTS saves counting the
Korean text again.
"""

import sys
import sysconfig
import zlib
from pathlib import Path

import korean_tok as kt
from scripts.scratch import data_folder

SIZE = 128_000


def divided(root, pattern):
    """Texts to train on, and texts to hold out."""
    parts = [], []
    for path in sorted(root.rglob(pattern)):
        name = path.relative_to(root)
        if not {"site-packages", "test", "tests"} & set(name.parts):
            held_out = zlib.crc32(name.as_posix().encode()) % 10 == 0
            parts[held_out].append(path.read_text("utf-8", errors="replace"))
    return parts


if __name__ == "__main__":
    data = data_folder()
    english, code = (
        divided(Path(sys.argv[1]), "*.txt"),
        divided(Path(sysconfig.get_path("stdlib")), "*.py"),
    )
    korean = kt.count(sys.argv[2:] or data / "train")
    counts = kt.count([korean], texts=english[0] + code[0])
    print(f"{counts.bytes / 1e6:.0f} MB, of which {korean.bytes / 1e6:.0f} MB is Korean")
    plain, compact = (kt.train(counts, method, SIZE) for method in ("bpe", "compact"))
    dev = [line for file in data.glob("dev/*.txt") for line in file.read_text("utf-8").splitlines()]
    for name, texts in (("English", english[1]), ("code", code[1]), ("Korean", dev)):
        size = sum(len(text.encode()) for text in texts)
        theirs, ours = (size / sum(map(len, t.encode_many(texts))) for t in (plain, compact))
        print(
            f"{name}: bpe {theirs:.3f}, compact {ours:.3f} bytes/token ({ours / theirs - 1:+.2%})"
        )
