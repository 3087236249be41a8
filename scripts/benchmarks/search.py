"""Measure the time and memory of `probe --task search` on 100,000 passages.

    python -m scripts.benchmarks.search WORK_FOLDER

The passages are stretches of the training text, about as long as KorQuAD's. One in twenty has a
query, which is a few of its own words, so only the cost means anything.
"""

import gzip
import json
import sys
from pathlib import Path

from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import data_folder

PASSAGES = 100_000
PASSAGE_CHARACTERS = 500


def write_passages(path):
    files = sorted(data_folder().glob("train/*.txt.gz"))
    text = " ".join(gzip.decompress(file.read_bytes()).decode() for file in files)
    step = (len(text) - PASSAGE_CHARACTERS) // PASSAGES
    with path.open("w", encoding="utf-8") as stream:
        for number in range(PASSAGES):
            passage = text[number * step : number * step + PASSAGE_CHARACTERS]
            query = " ".join(passage.split()[10:18]) if number % 20 == 0 else ""
            print(json.dumps({"query": query, "passage": passage}), file=stream)


def main(work):
    work.mkdir(parents=True, exist_ok=True)
    data = work / "passages.jsonl"
    write_passages(data)
    cost = measure(*KOREAN_TOK, "probe", "polyglot-ko", "mecab", "--task", "search", "--data", data)
    print(f"{cost.said}\nIn all: {cost}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
