"""Time korean-tok and the other trainers on the benchmark corpus, at 30,003 tokens.

    python -m scripts.benchmarks.speed WORK_FOLDER

The other trainers' tokenizers stay in the folder, where the benchmark `quality` finds them.
"""

import sys
from pathlib import Path

from scripts.benchmarks.figures import record
from scripts.benchmarks.measuring import KOREAN_TOK, RUN_PEER, compile_learners, measure
from scripts.scratch import data_folder

# Each row's name in the manual, and its name in peers.py.
PEERS = {
    "usual script": "usual",
    "Kiwi": "kiwi",
    "tokenizers BPE": "tokenizers",
    "SentencePiece": "sentencepiece",
}
OUR_RUNS = ["polyglot", "polyglot --analysis fast", "grammar", "grammar --analysis fast"]


def main(work):
    corpus = data_folder() / "train"
    counts = work / "speed.parquet"
    train = *KOREAN_TOK, "train", "-o", work / "timed"
    compile_learners(work)

    costs = {}
    for method_and_flags in OUR_RUNS:
        costs[method_and_flags] = measure(*train, corpus, "--method", *method_and_flags.split())
    measure(*KOREAN_TOK, "count", corpus, "-o", counts)
    costs["polyglot from a counts file"] = measure(*train, counts)
    for name, peer in PEERS.items():
        costs[name] = measure(*RUN_PEER, peer, corpus, work / "peers" / peer)

    usual_seconds = costs["usual script"].seconds
    rows = {
        name: {
            "seconds": cost.seconds,
            "speed": usual_seconds / cost.seconds,
            "memory_gb": cost.memory_gb,
        }
        for name, cost in costs.items()
    }
    record("speed", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
