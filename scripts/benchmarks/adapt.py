"""Add 4,000 Korean tokens to SmolLM2, and measure it before and after tuning, as `adapt` does.

    python -m scripts.benchmarks.adapt WORK_FOLDER

It runs on one core, and prints some of what each model writes.
"""

import sys
import time
from pathlib import Path

import torch

import korean_tok as kt
from korean_tok.corpus.sampling import sample_to_size
from scripts.benchmarks import peers
from scripts.benchmarks.figures import record
from scripts.benchmarks.trained import count_if_missing
from scripts.scratch import data_folder

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TUNING_BYTES = 500_000
TEST_BYTES = 30_000


def main(work):
    tokenizer = kt.extend(MODEL, count_if_missing(work), add=4000, jamo=True)
    test_texts = sample_to_size(list(peers.lines(data_folder() / "dev")), TEST_BYTES)

    torch.set_num_threads(1)
    start = time.process_time()
    result = kt.adapt(
        MODEL,
        tokenizer,
        work / "adapted",
        tune=data_folder() / "train",
        tune_size=TUNING_BYTES,
        texts=test_texts,
    )
    cpu_minutes = (time.process_time() - start) / 60

    rows = {}
    for name, key in (("original", "before"), ("untuned", "untuned"), ("tuned", "after")):
        rows[name] = dict(result["text"][key])
        print(name, *rows[name].pop("examples", []), sep="\n  ")
    rows["tuned"]["cpu_minutes"] = cpu_minutes
    record("adapt", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
