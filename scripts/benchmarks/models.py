"""Judge tokenizers by two small language models, as `probe` does.

    python -m scripts.benchmarks.models WORK_FOLDER

It takes over an hour on two cores. Each result is kept in the folder, so a stopped run resumes.
"""

import json
import sys
from pathlib import Path

from scripts.benchmarks.figures import make_slug, record
from scripts.benchmarks.measuring import KOREAN_TOK
from scripts.benchmarks.trained import prepare_system
from scripts.scratch import data_folder, output_of

BASELINE = "bpe"
SYSTEMS = [
    BASELINE,
    "grammar",
    "polyglot",
    "mecab-vocab",
    "mecab+polyglot",
    "fitted",
    "polyglot --boundaries particle",
    "polyglot --boundaries ending",
    "polyglot --boundaries random",
    "grammar --max-token-words 1",
]


def probe_if_missing(work, name, model):
    """Return one system's entry. Every run has the same texts and seed, so entries compare."""
    result = work / f"{model}-{make_slug(name)}.json"
    if not result.exists():
        texts = "--train", data_folder() / "train", "--text", data_folder() / "dev"
        command = *KOREAN_TOK, "probe", prepare_system(work, name), "--model", model, *texts
        result.write_text(output_of(*command, "--json"), "utf-8")
    (system,) = json.loads(result.read_bytes())["systems"]
    return system


def compute_change(entry, baseline, key):
    return entry[key] / baseline[key] - 1


def main(work):
    baseline_ngram = probe_if_missing(work, BASELINE, "ngram")
    baseline_transformer = probe_if_missing(work, BASELINE, "transformer")
    rows = {}
    for name in SYSTEMS:
        ngram = probe_if_missing(work, name, "ngram")
        transformer = probe_if_missing(work, name, "transformer")
        rows[name] = {
            "tokens_change": compute_change(ngram, baseline_ngram, "test_tokens"),
            "transformer_change": compute_change(
                transformer, baseline_transformer, "bits_per_byte"
            ),
            "ngram_change": compute_change(ngram, baseline_ngram, "bits_per_byte"),
            "ngram_change_against_control": ngram["control"]["change"],
            "transformer_bits_per_byte": transformer["bits_per_byte"],
            "ngram_bits_per_byte": ngram["bits_per_byte"],
        }
    record("models", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
