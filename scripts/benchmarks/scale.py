"""Measure how the time and memory of training grow, from 1 GB of text to 10 GB.

    python -m scripts.benchmarks.scale WORK_FOLDER

It needs 15 GB of disk. The peer is gigabpe, a trainer of plain BPE that is built for speed.
"""

import gzip
import os
import shutil
import sys
from pathlib import Path

import numpy as np

from scripts.benchmarks.figures import record
from scripts.benchmarks.measuring import KOREAN_TOK, RUN_PEER, compile_learners, measure
from scripts.scratch import UV, data_folder, run

CHANGED_SHARE = 0.1
COPIES_PER_FILE = 10


def write_large_corpus(folder, copies):
    """Write copies of the benchmark corpus.

    Each copy after the first changes the first syllable of a seeded tenth of its words, so that
    new words keep coming, as they do in real text.
    """
    files = sorted((data_folder() / "train").iterdir())
    text = np.frombuffer(b"".join(gzip.decompress(file.read_bytes()) for file in files), np.uint8)
    # In UTF-8, most Hangul syllables are three bytes that start with EB, EC or ED.
    syllables = np.flatnonzero((text >= 0xEB) & (text <= 0xED))
    word_starts = syllables[text[syllables - 1] == ord(" ")]
    generator = np.random.default_rng(0)

    folder.mkdir(parents=True, exist_ok=False)
    for number in range(copies):
        copy = text.copy()
        if number > 0:
            targets = word_starts[generator.random(len(word_starts)) < CHANGED_SHARE]
            sources = generator.choice(syllables, len(targets))
            for byte in range(3):
                copy[targets + byte] = text[sources + byte]
        with (folder / f"{number // COPIES_PER_FILE:02}.txt").open("ab") as file:
            file.write(copy.data)


def main(work):
    corpus = work / "large-corpus"
    run_folder = work / "large-run"
    compile_learners(work)
    run(*UV, "pip", "install", "--target", work / "gigabpe-package", "gigabpe")
    with_gigabpe = os.environ | {"PYTHONPATH": str(work / "gigabpe-package")}

    def train(*flags):
        command = *KOREAN_TOK, "train", corpus, "-o", run_folder / "out", "--analysis", "fast"
        return measure(*command, *flags, watched_folder=run_folder)

    costs = {}
    write_large_corpus(corpus, 10)
    costs["gigabpe, 1 GB"] = measure(
        *RUN_PEER, "gigabpe", corpus, work / "gigabpe", env=with_gigabpe
    )
    costs["polyglot, 1 GB"] = train()
    costs["grammar, 1 GB"] = train("--method", "grammar", "--vocab-size", 128_000)
    shutil.rmtree(corpus)

    write_large_corpus(corpus, 100)
    costs["grammar, 10 GB"] = train("--method", "grammar", "--vocab-size", 128_000)
    shutil.rmtree(corpus)
    record("scale", {name: cost._asdict() for name, cost in costs.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
