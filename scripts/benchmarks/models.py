"""Train the tokenizers of docs/choosing.md and docs/research.md, and probe them.

    python -m scripts.benchmarks.models WORK_FOLDER [PROBE ...]

A PROBE is a key of `PROBES`. All of them take several hours on two cores. Each result is kept
in the folder as PROBE.json, as are the tokenizers, and a transformer that was stopped resumes.
"""

import json
import sys
from pathlib import Path

import korean_tok as kt
from scripts.benchmarks.measuring import KOREAN_TOK
from scripts.scratch import data_folder, output_of, run

COUNTS = {  # the flags of `count` for each counts file
    "mecab.parquet": "",
    "kiwi.parquet": "--segmenter kiwi",
    "phrase.parquet": "--unit phrase",
}
TOKENIZERS = {  # the arguments of `train` for each tokenizer
    **{
        method: f"mecab.parquet --method {method}"
        for method in ("bpe", "polyglot", "mecab-vocab", "compact", "word", "syllable", "jamo")
    },
    # `none` is the same tokenizer as `bpe`, and `all` the same as `polyglot`.
    **{
        kinds: f"mecab.parquet --boundaries {kinds}"
        for kinds in ("none", "ending", "random", "particle", "all")
    },
    "small-bpe": "mecab.parquet --method bpe --vocab-size 9597",  # cuts as often as polyglot
    "kiwi-taught": "kiwi.parquet",
    "phrase": "phrase.parquet --method phrase",
    "fitted": "phrase.parquet --method fitted",
    "strict": "phrase.parquet --method fitted --wrong-cost 3 --missed-cost 2",
    "grammar": "DATA/train --method grammar --analysis fast",
    "small-grammar": "DATA/dev --method grammar --vocab-size 4000",
}

SYSTEMS = "bpe grammar polyglot mecab+polyglot mecab-vocab koalpaca jamo syllable word"
TASK_SYSTEMS = f"{SYSTEMS} small-bpe mecab kiwi --content-morphemes --prefix-space"
BOUNDARIES = "none ending random particle all"
LM = "--train DATA/train --text DATA/dev"
TRANSFORMER = f"{LM} --model transformer"
SEARCH = (
    "--task search --data DATA/tasks/klue-nli-v1.1_dev.json "
    "--query-field hypothesis --passage-field premise"
)
# The arguments of `probe`. The transformer's runs are split so that each is short. Their bits per
# byte can still be set side by side, since the texts and the seed are the same.
PROBES = {
    # choosing.md, "On three tasks". The transformer's other rows come from the study of boundaries.
    "search": f"{TASK_SYSTEMS} {SEARCH}",
    "search-small": f"small-grammar {SEARCH}",
    "classify": f"{TASK_SYSTEMS} --task classify --data DATA/tasks/nsmc-sentiment.tsv",
    "ngram": f"{SYSTEMS} {LM}",
    "transformer-systems": f"mecab-vocab koalpaca mecab+polyglot {TRANSFORMER}",
    "transformer-letters": f"syllable jamo {TRANSFORMER}",
    # research.md, "A worked study".
    "ngram-boundaries": f"{BOUNDARIES} kiwi-taught {LM}",
    "transformer-boundaries": f"{BOUNDARIES} grammar {TRANSFORMER} --control",
    "transformer-kiwi": f"kiwi-taught {TRANSFORMER} --control",
    # choosing.md, "Other methods".
    "ngram-methods": f"bpe compact phrase fitted strict {LM}",
    "transformer-seeds": f"bpe fitted {TRANSFORMER} --seeds 2",
    "transformer-methods": f"phrase strict {TRANSFORMER}",
    # choosing.md, "With more text".
    "ngram-6MB": f"bpe fitted strict polyglot {LM} --train-size 6MB",
    "ngram-24MB": f"bpe fitted strict polyglot {LM} --train-size 24MB",
    "transformer-4MB": f"bpe fitted strict {TRANSFORMER} --train-size 4MB",
}


def split_arguments(arguments, data):
    """`DATA/` stands for the folder that KOREAN_TOK_DATA names."""
    return [word.replace("DATA/", f"{data}/") for word in arguments.split()]


def train_if_missing(name, work, data):
    if (work / name).exists():
        return
    source, *flags = split_arguments(TOKENIZERS[name], data)
    if source in COUNTS and not (work / source).exists():
        run(*KOREAN_TOK, "count", data / "train", *COUNTS[source].split(), "-o", source, cwd=work)
    run(*KOREAN_TOK, "train", source, *flags, "-o", name, cwd=work)


def main(work, probes):
    data = data_folder().resolve()
    work.mkdir(parents=True, exist_ok=True)
    for probe in probes:
        result = work / f"{probe}.json"
        if not result.exists():
            arguments = split_arguments(PROBES[probe], data)
            for word in arguments:
                if (name := word.removeprefix("mecab+")) in TOKENIZERS:
                    train_if_missing(name, work, data)
            printed = output_of(*KOREAN_TOK, "probe", *arguments, "--json", cwd=work)
            result.write_text(printed, "utf-8")
        print(f"# {probe}\n\n{kt.Probe(json.loads(result.read_bytes()))}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or PROBES)
