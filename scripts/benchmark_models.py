"""Train the tokenizers of docs/choosing.md, and probe them. It takes over an hour on two cores.

    python scripts/benchmark_models.py WORK_FOLDER

Tokenizers that are already in the folder are kept, and a transformer that was stopped resumes.
"""

import sys
from pathlib import Path

from measuring import KOREAN_TOK
from scratch import data_folder, run

METHODS = ["bpe", "polyglot", "mecab-vocab", "compact", "phrase", "fitted"]
PROBES = [
    "bpe polyglot mecab+polyglot mecab-vocab koalpaca compact phrase fitted",
    "bpe fitted --model transformer --seeds 2",
    "bpe polyglot phrase --model transformer",
    "bpe fitted --model transformer --train-size 4MB",
]


def main(work):
    data = data_folder().resolve()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "counts.parquet").exists():
        run(*KOREAN_TOK, "count", data / "train", "--unit", "phrase", "-o", work / "counts.parquet")
    for method in METHODS:
        if not (work / method).exists():
            run(*KOREAN_TOK, "train", "counts.parquet", "--method", method, "-o", method, cwd=work)
    for probe in PROBES:
        run(
            *KOREAN_TOK,
            "probe",
            *probe.split(),
            "--train",
            data / "train",
            "--text",
            data / "dev",
            cwd=work,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
