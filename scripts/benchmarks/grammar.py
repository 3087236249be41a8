"""The method `grammar` beside plain BPE, `compact`, `phrase` and a SuperBPE.

    python -m scripts.benchmarks.grammar WORK_FOLDER [quality] [training] [encoding] [models]

Run quality first, as it trains the tokenizers. training needs 2 GB of disk, and models takes
half an hour.
"""

import re
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np
import tiktoken
import tokenizers

import korean_tok as kt
from korean_tok.training.flat_arrays import to_offsets
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.methods import bpe
from korean_tok.training.methods.catalogue import DEFAULT_SIZE
from scripts.benchmarks import peers, scale
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import data_folder, run

TRAIN = data_folder() / "train"
OURS = {
    "bpe": {"method": "bpe"},
    "compact": {"method": "compact", "analysis": "fast"},
    "phrase": {"method": "phrase", "analysis": "fast", "pattern": "llama3"},
    "grammar": {"method": "grammar", "analysis": "fast"},
    "grammar-one-word": {"method": "grammar", "analysis": "fast", "max_token_words": 1},
    "grammar-exact": {"method": "grammar"},
}
SUPERBPE_SHARES = (0.6, 0.8, 0.9)  # of the slots, for its first stage
SUPERBPE_PATTERN = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))|\P{N}+"
WORD_END = re.compile(rb"\S ")


def train_superbpe(first_share):
    """Plain BPE inside words, and then plain BPE across them, of at most four words a token."""
    first_size = int(first_share * DEFAULT_SIZE)
    first = kt.train(TRAIN, "bpe", first_size, pattern="llama3")
    merges = [
        (first.tokens[left].surface, first.tokens[right].surface)
        for _, (left, right) in sorted(first.merges().items())
    ]
    unsplit = bpe.build_tokenizer(merges, SUPERBPE_PATTERN, Layout(), nfc=False)

    chunks = [chunk for line in peers.lines(TRAIN) for chunk in re.findall(r"\D+", line)]
    encoded = unsplit.encode_batch(chunks)
    ids = np.fromiter(chain.from_iterable(encoded), np.int32)
    text = Sequences(ids, to_offsets([len(one) for one in encoded]), np.ones(len(encoded)))
    tokens = [unsplit.tokens[index].surface for index in range(first_size)]
    merges += bpe.learn_merges(
        text, tokens, DEFAULT_SIZE - first_size, rule=lambda token: len(token.split()) <= 4
    )
    return bpe.build_tokenizer(merges, SUPERBPE_PATTERN, Layout(), nfc=False)


def quality(work):
    names = []
    for name, options in OURS.items():
        names.append(name)
        if not (work / name).exists():
            kt.train(TRAIN, **options).save(work / name)
    for share in SUPERBPE_SHARES:
        names.append(f"superbpe-{share}")
        if not (work / names[-1]).exists():
            train_superbpe(share).save(work / names[-1])

    dev = data_folder() / "dev"
    lines = list(peers.lines(dev))
    word_ends = sum(len(WORD_END.findall(line.encode())) for line in lines)
    comparison = kt.compare({name: work / name for name in names}, dev, ["klue", "kaist"])
    for system in comparison.to_dict()["systems"]:
        tokenizer = kt.load(work / system["name"])
        ids = chain.from_iterable(tokenizer.encode_batch(lines))
        inside = sum(len(WORD_END.findall(tokenizer.tokens[index].surface)) for index in ids)
        gold = system["gold"].values()
        print(
            f"{system['name']}: {system['text']['bytes_per_token']:.3f} bytes a token; wrong cuts",
            " / ".join(f"{scores['wrong_cuts_per_100_words']:.1f}" for scores in gold),
            "F1",
            " / ".join(f"{scores['f1']:.3f}" for scores in gold),
            f"; {inside / word_ends:.1%} of word ends are inside a token",
        )


def training(work):
    def train(corpus, method, *flags):
        flags = "-o", work / "out", "--method", method, "--analysis", "fast", *flags
        return measure(*KOREAN_TOK, "train", corpus, *flags)

    train(TRAIN / "law.txt.gz", "grammar", "--vocab-size", 999)  # so that numba has compiled
    for _ in range(3):
        compact = train(TRAIN, "compact").cpu
        grammar = train(TRAIN, "grammar").cpu
        print(f"CPU: compact {compact:.1f} s, grammar {grammar:.1f} s, {grammar / compact:.2f}×")
    print(
        "128,000 tokens from 1 GB:",
        train(scale.corpus(work, 10), "grammar", "--vocab-size", 128_000),
    )


def encoding(work):
    lines = list(peers.lines(TRAIN))[::10]

    def list_encoders(name):
        stock = tokenizers.Tokenizer.from_file(str(work / name / "tokenizer.json"))
        stock = stock.compile() if hasattr(stock, "compile") else stock
        ours = kt.load(work / name)
        ranks = {ours.tokens[index].surface: index for index in ours.ids_of_kind("text")}
        (pattern,) = ours.split_patterns()
        ranked = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        return {
            f"tokenizers {tokenizers.__version__}": stock.encode,
            f"tiktoken {tiktoken.__version__}": ranked.encode_ordinary,
        }

    def time_best(encode):
        seconds = []
        for _ in range(3):
            start = time.process_time()
            for line in lines:
                encode(line)
            seconds.append(time.process_time() - start)
        return min(seconds)

    plain = list_encoders("bpe")
    for library, encode in list_encoders("grammar").items():
        print(f"{library}: {time_best(plain[library]) / time_best(encode):.2f}× the speed of bpe")


def models(work):
    systems = "bpe", "grammar", "grammar-one-word", "superbpe-0.8"
    texts = "--train", TRAIN.resolve(), "--text", (data_folder() / "dev").resolve()
    run(*KOREAN_TOK, "probe", *systems, "--model", "transformer", *texts, cwd=work)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, training, encoding, models)}
    for part_name in sys.argv[2:] or parts:
        parts[part_name](Path(sys.argv[1]).resolve())
