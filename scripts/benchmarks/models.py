"""Train the tokenizers of docs/choosing.md, and probe them. It takes over an hour on two cores.

    python -m scripts.benchmarks.models WORK_FOLDER

Tokenizers that are already in the folder are kept, and a transformer that was stopped resumes.
"""

import sys
from pathlib import Path

from scripts.benchmarks.measuring import KOREAN_TOK
from scripts.scratch import data_folder, run

METHODS = {name: name for name in ("bpe", "polyglot", "mecab-vocab", "compact", "phrase", "fitted")}
METHODS["strict"] = "fitted --wrong-cost 3 --missed-cost 2"
PROBES = [
    "bpe polyglot mecab+polyglot mecab-vocab koalpaca compact phrase fitted strict",
    "bpe fitted --model transformer --seeds 2",
    "polyglot phrase strict --model transformer",
    "bpe fitted strict --model transformer --train-size 4MB",
]


def main(work):
    data = data_folder().resolve()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "counts.parquet").exists():
        run(*KOREAN_TOK, "count", data / "train", "--unit", "phrase", "-o", work / "counts.parquet")
    for name, method in METHODS.items():
        if not (work / name).exists():
            run(
                *KOREAN_TOK,
                "train",
                "counts.parquet",
                "--method",
                *method.split(),
                "-o",
                name,
                cwd=work,
            )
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
