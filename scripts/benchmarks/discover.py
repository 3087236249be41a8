"""`discover` beside counting and Kiwi's extractor, and what its words do to MeCab's cuts.

python -m scripts.benchmarks.discover WORK_FOLDER
"""

import gzip
import sys
import time
from pathlib import Path

from kiwipiepy import Kiwi

import korean_tok as kt
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import data_folder


def main(work):
    train, found = data_folder() / "train", work / "found.tsv"
    print("discover:", measure(*KOREAN_TOK, "discover", train, "-o", found))
    print("count:", measure(*KOREAN_TOK, "count", train, "-o", work / "counts.parquet"))
    rows = found.read_text("utf-8").splitlines()[1:]
    print(*(row.split("\t")[0] for row in rows[:200]))
    for top in (0, 200, 1000):
        (words := work / "words.tsv").write_text("\n".join(rows[:top]), "utf-8")
        compared = kt.compare("mecab", gold=["klue", "kaist"], user_dict=[words] * bool(top))
        scores = compared.to_dict()["systems"][0]["gold"].values()
        print(top, *(f"{one['wrong_cuts_per_100_words']:.2f} ({one['f1']:.4f})" for one in scores))
    technical = train / "tech.txt.gz"  # Kiwi takes too long on the whole
    print("discover, on technical text:", measure(*KOREAN_TOK, "discover", technical, "-o", found))
    print(*(row.split("\t")[0] for row in found.read_text("utf-8").splitlines()[1:101]))
    start = time.perf_counter()
    lines = gzip.decompress(technical.read_bytes()).decode().splitlines()
    theirs = Kiwi(num_workers=-1).extract_words(lines)
    print(f"Kiwi: {time.perf_counter() - start:.0f} s", *(word for word, *_ in theirs[:100]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
