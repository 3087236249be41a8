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
    **{
        kinds: f"mecab.parquet --boundaries {kinds}"
        for kinds in ("none", "ending", "random", "particle", "all")
    },
    "small-bpe": "mecab.parquet --method bpe --vocab-size 9597",  # as many tokens as polyglot
    "kiwi-taught": "kiwi.parquet",
    "phrase": "phrase.parquet --method phrase",
    "fitted": "phrase.parquet --method fitted",
    "strict": "phrase.parquet --method fitted --wrong-cost 3 --missed-cost 2",
    "grammar": "{data}/train --method grammar --analysis fast",
}

SYSTEMS = "bpe grammar polyglot mecab+polyglot mecab-vocab koalpaca jamo syllable word"
TASK_SYSTEMS = f"{SYSTEMS} small-bpe mecab kiwi --content-morphemes"
BOUNDARIES = "none ending random particle all"
LM = "--train {data}/train --text {data}/dev"
TRANSFORMER = f"{LM} --model transformer"
PROBES = {  # the arguments of `probe`
    "search": f"{TASK_SYSTEMS} --task search --data {{data}}/tasks/klue-nli-v1.1_dev.json "
    "--query-field hypothesis --passage-field premise",
    "classify": f"{TASK_SYSTEMS} --task classify --data {{data}}/tasks/nsmc-sentiment.tsv",
    "ngram": f"{SYSTEMS} {LM}",
    "ngram-boundaries": f"{BOUNDARIES} kiwi-taught {LM}",
    "ngram-methods": f"bpe compact phrase fitted strict {LM}",
    "ngram-6MB": f"bpe fitted strict polyglot {LM} --train-size 6MB",
    "ngram-24MB": f"bpe fitted strict polyglot {LM} --train-size 24MB",
    "transformer-boundaries": f"{BOUNDARIES} grammar {TRANSFORMER} --control",
    "transformer-kiwi": f"kiwi-taught {TRANSFORMER} --control",
    "transformer-systems": f"mecab-vocab koalpaca mecab+polyglot {TRANSFORMER}",
    "transformer-letters": f"syllable jamo {TRANSFORMER}",
    "transformer-seeds": f"bpe fitted {TRANSFORMER} --seeds 2",
    "transformer-methods": f"phrase strict {TRANSFORMER}",
    "transformer-4MB": f"bpe fitted strict {TRANSFORMER} --train-size 4MB",
}


def split_arguments(arguments, data):
    return [word.format(data=data) for word in arguments.split()]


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
