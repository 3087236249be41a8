"""Judge tokenizers and analysers by BM25 search and by a linear classifier, as `probe` does.

python -m scripts.benchmarks.tasks WORK_FOLDER
"""

import sys
from pathlib import Path

import korean_tok as kt
from scripts.benchmarks.figures import record
from scripts.benchmarks.trained import prepare_system
from scripts.scratch import data_folder

SYSTEMS = ["bpe", "grammar", "polyglot", "mecab-vocab", "koalpaca", "mecab", "kiwi"]
FEW_EXAMPLES = 1000


def index_by_name(probe):
    """Return the entries of the systems and of the baselines, by name."""
    result = probe.to_dict()
    return {entry["name"]: entry for entry in result["systems"] + result["baselines"]}


def main(work):
    systems = {name: prepare_system(work, name) for name in SYSTEMS}
    tasks = data_folder() / "tasks"
    search = kt.probe(
        systems,
        task="search",
        data=tasks / "klue-nli-v1.1_dev.json",
        query_field="hypothesis",
        passage_field="premise",
    )
    classify = kt.probe(systems, task="classify", data=tasks / "nsmc-sentiment.tsv")

    rows = {name: {"ndcg": entry["ndcg_at_10"]} for name, entry in index_by_name(search).items()}
    for name, entry in index_by_name(classify).items():
        accuracy_by_size = {point["train_texts"]: point["accuracy"] for point in entry["curve"]}
        rows[name]["accuracy_from_few"] = accuracy_by_size[FEW_EXAMPLES]
        rows[name]["accuracy"] = entry["accuracy"]
    record("tasks", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
