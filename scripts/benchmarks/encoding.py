"""Time encoding: `encode-corpus` against `tokenizers`, and `grammar` against plain BPE.

python -m scripts.benchmarks.encoding WORK_FOLDER
"""

import sys
import time
from pathlib import Path

import tiktoken

import korean_tok as kt
from scripts.benchmarks import peers
from scripts.benchmarks.figures import record
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.benchmarks.trained import prepare_system
from scripts.scratch import data_folder

REPEATS = 3
# The fastest batch call of `tokenizers`. It writes nothing.
ENCODE_WITH_TOKENIZERS = """
import gzip, itertools, pathlib, sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
files = sorted(pathlib.Path(sys.argv[2]).iterdir())
lines = (line.rstrip("\\n") for file in files for line in gzip.open(file, "rt"))
while batch := list(itertools.islice(lines, 10_000)):
    [one.ids for one in tokenizer.encode_batch_fast(batch, add_special_tokens=False)]
"""


def time_in_tiktoken(folder, lines):
    """Return the CPU seconds of the fastest of a few passes."""
    tokenizer = kt.load(folder)
    ranks = {tokenizer.tokens[index].surface: index for index in tokenizer.ids_of_kind("text")}
    (pattern,) = tokenizer.split_patterns()
    encoding = tiktoken.Encoding(folder, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        for line in lines:
            encoding.encode_ordinary(line)
        seconds.append(time.process_time() - start)
    return min(seconds)


def main(work):
    corpus = data_folder() / "train"
    grammar = prepare_system(work, "grammar")
    bpe = prepare_system(work, "bpe")

    ours = measure(*KOREAN_TOK, "encode-corpus", grammar, corpus, "-o", work / "ids")
    theirs = measure(sys.executable, "-c", ENCODE_WITH_TOKENIZERS, grammar, corpus)
    lines = list(peers.lines(corpus))[::10]
    tiktoken_ratio = time_in_tiktoken(grammar, lines) / time_in_tiktoken(bpe, lines)
    rows = {
        "encode-corpus": {"time_ratio": ours.seconds / theirs.seconds},
        "grammar in tiktoken": {"time_ratio": tiktoken_ratio},
    }
    record("encoding", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
