"""How counting and training grow with the corpus.

    python scripts/benchmark_scale.py WORK_FOLDER

The large corpus is ten copies of the training text. Each later copy changes a syllable in a
seeded share of its words, so that the vocabulary keeps growing.
"""

import gzip
import random
import sys
from pathlib import Path

import pyarrow.parquet as pq
from measuring import KOREAN_TOK, measure
from scratch import data_folder

from korean_tok import hangul

COPIES, CHANGED = 10, 0.1


def write_corpus(path, lines, copies):
    chance = random.Random(0)
    syllables = [char for line in lines[::100] for char in line if hangul.is_syllable(char)]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for line in lines:
                words = line.split(" ")
                for _ in range(int(len(words) * CHANGED + chance.random()) if copy else 0):
                    at = chance.randrange(len(words))
                    words[at] = chance.choice(syllables) + words[at][1:]
                file.write(" ".join(words) + "\n")
    return path


def count(corpus, *flags):
    counts = corpus.with_suffix(".parquet")
    cost = measure(
        *KOREAN_TOK, "count", corpus, "-o", counts, "--unit", "phrase", "--max-memory", "2G", *flags
    )
    rows, size = pq.read_metadata(counts).num_rows, counts.stat().st_size
    print(
        f"count {corpus.stat().st_size / 1e6:.0f} MB {' '.join(flags)}: {cost}, "
        f"{rows:,} rows in {size / 1e6:.0f} MB",
        flush=True,
    )
    return cost.seconds


def main(work):
    work.mkdir(parents=True, exist_ok=True)
    files = sorted(data_folder().glob("train/*.gz"))
    lines = [
        line
        for file in files
        for line in gzip.decompress(file.read_bytes()).decode().split("\n")
        if line
    ]
    small, large = (
        write_corpus(work / "small.txt", lines, 1),
        write_corpus(work / "large.txt", lines, COPIES),
    )

    (work / "endless.txt").write_bytes("가나다 ".encode() * 20_000_000)
    cost = measure(
        *KOREAN_TOK, "count", work / "endless.txt", "-o", work / "endless.parquet", status=2
    )
    print(f"200 MB with no newline: {cost}. {cost.said.strip()}", flush=True)

    one, two = count(small, "--workers", "1"), count(small, "--workers", "2")
    print(f"two workers are {one / two:.2f} times as fast as one", flush=True)
    print(
        f"ten times the text takes {count(large, '--workers', '2') / two:.1f} times as long",
        flush=True,
    )
    for method in ("compact", "phrase"):
        cost = measure(
            *KOREAN_TOK,
            "train",
            large.with_suffix(".parquet"),
            "--method",
            method,
            "-o",
            work / method,
        )
        print(f"train {method}: {cost}\n{cost.said}", flush=True)
    count(large, "--analysis", "fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
