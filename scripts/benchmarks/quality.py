"""Score the cuts of korean-tok's methods, and of other tokenizers, on the same text and gold.

    python -m scripts.benchmarks.quality WORK_FOLDER

Run the benchmark `speed` first, in the same folder, since it trains the other trainers' tokenizers.
"""

import sys
from pathlib import Path

import korean_tok as kt
from scripts.benchmarks.figures import record
from scripts.benchmarks.speed import PEERS
from scripts.benchmarks.trained import prepare_system
from scripts.scratch import data_folder

GOLD_SETS = ["klue", "kaist"]
SYSTEMS = [
    "grammar",
    "grammar --analysis fast",
    "phrase",
    "fitted",
    "compact",
    "polyglot",
    "aligned",
    "mecab-vocab",
    "bpe",
    "unigram",
    "wordpiece",
    "polyglot-ko",
    "koalpaca",
]


def main(work):
    systems = {name: prepare_system(work, name) for name in SYSTEMS}
    systems |= {name: work / "peers" / peer for name, peer in PEERS.items()}
    comparison = kt.compare(systems, data_folder() / "dev", GOLD_SETS)

    rows = {}
    for system in comparison.to_dict()["systems"]:
        row = {name: system["text"][name] for name in ("bytes_per_token", "oov_rate")}
        for gold in GOLD_SETS:
            row[f"{gold}_f1"] = system["gold"][gold]["f1"]
            row[f"{gold}_wrong_cuts"] = system["gold"][gold]["wrong_cuts_per_100_words"]
        rows[system["name"]] = row
    record("quality", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
