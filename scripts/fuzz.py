"""Feed each of our parsers damaged copies of good files. A traceback or a hang is a fault.

    python scripts/fuzz.py [SECONDS_EACH] [PARSER...]

A parser and a seed fix a case, so `run_case` can repeat any fault that is printed.
tests/test_fuzz.py runs the first few hundred seeds of each parser. It also pins some seeds, which
stand for other cases once that parser's samples, or the order of the random draws, are changed.
"""

import faulthandler
import functools
import json
import logging
import random
import sys
import tempfile
import time
from pathlib import Path

import fuzz_samples as samples

import korean_tok as kt
from korean_tok.adaptation.safetensors_file import read_header
from korean_tok.analysis.word_lists import list_surfaces, read_user_words
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation.boundary_scores import BoundaryScorer
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.training.token_files import read_excluded_texts, read_required_tokens

HANG_SECONDS = 20  # for one case
MAX_FILE_BYTES = 100_000
REPEAT_CHANCE = 0.03  # that an insertion is repeated, to find code that is slow on long runs
# Bytes that mean something to one parser or another, and so are worth inserting.
INSERTIONS = [
    *(b"\t", b"\n", b"\r\n"),
    *(mark.encode() for mark in '",;|+/#<>{}[]:_-\\'),
    *(text.encode() for text in ("0", "1-2", "²", "가", "ᆫ")),
    *(b" ", b"\0", b"\xff", b"\xef\xbb\xbf"),
    *(b"null", b"1e999", b"[]", b"{}", b'""', b"/NNG", b"text"),
]


@functools.cache
def train_small_tokenizer():
    return kt.train(texts=["가나"], method="bpe", vocab_size=260, bos="<s>", special_tokens=[])


def make_companion_files(name):
    """Return the good files that must lie beside a tokenizer's file for it to be loaded."""
    if name == "vocab.txt":
        return {}
    if name == "ranks":
        return {"ranks.json": samples.TOKENIZER_SAMPLES["ranks.json"].encode()}
    if name == "ranks.json":
        return {"ranks": samples.TOKENIZER_SAMPLES["ranks"].encode()}
    if name == "merges.txt":
        return {"vocab.json": json.dumps(train_small_tokenizer().vocab).encode()}
    return train_small_tokenizer().files()


def read_as_corpus(path, rng):
    """Read a file with random options, which are most often the defaults."""
    options = ReadOptions(
        fields=rng.choice([(), (), (), ("text",), ("column2",)]),
        skip_bad=rng.random() < 0.3,
        document=rng.choice(["line"] * 5 + ["file"]),
        format=rng.choice([None] * 20 + ["gold", "chat", "sejong", "wiki", "csv", "json"]),
    )
    for _, texts in open_corpus(path, options).read_by_file(""):
        for text in texts:
            assert text.encode()  # it is not empty, and has no mark of a bad byte


def read_as_binary(path, rng):
    """Read a file as the jobs with workers do, which is by the fast reader."""
    corpus = open_corpus(path, ReadOptions(fields=rng.choice([(), ("text",)])))
    for column in corpus.read_columns(lambda amount: None):
        assert all(column.to_pylist())
    for counts in corpus.counts:
        counts.to_arrow()


def read_as_analyses(path, rng):
    gold = path.with_name("gold.tsv")
    gold.write_text(samples.ANALYSED_GOLD, "utf-8")
    kt.compare([path], gold=gold)


def read_as_token_list(path, rng):
    rng.choice([read_excluded_texts, read_required_tokens])(path)


def read_as_vocabulary(path, rng):
    for name, content in TOKENIZER_FOLDERS[path.name].items():
        if name != path.name:
            path.with_name(name).write_bytes(content)
    tokenizer = kt.load(path.parent)
    tokenizer.decode(tokenizer.encode("가나 ab"))


def read_as_weights(path, rng):
    read_header(path)


def read_as_gold(path, rng):
    BoundaryScorer(read_gold(str(path)))


def read_as_word_list(path, rng):
    for word in list_surfaces(read_user_words([path])):
        assert word.split() == [word]


def read_as_tokenizer(path, rng):
    for name, content in make_companion_files(path.name).items():
        path.with_name(name).write_bytes(content)
    is_tiktoken = path.name.startswith("ranks")
    tokenizer = kt.load(path.with_name("ranks") if is_tiktoken else path.parent)
    tokenizer.role_ids()


TOKENIZER_FOLDERS = samples.make_tokenizer_folders()
VOCABULARY_SAMPLES = {name: files[name] for name, files in TOKENIZER_FOLDERS.items()}
PARSERS = {
    "json": (read_as_corpus, samples.JSON_SAMPLES),
    "tables": (read_as_corpus, samples.TABLE_SAMPLES),
    "marked-up": (read_as_corpus, samples.MARKED_UP_SAMPLES | samples.GOLD_SAMPLES),
    "packing": (read_as_corpus, samples.make_packing_samples()),
    "binary": (read_as_binary, samples.make_binary_samples()),
    "analyses": (read_as_analyses, samples.ANALYSIS_SAMPLES),
    "token-lists": (read_as_token_list, samples.TOKEN_LIST_SAMPLES),
    "vocabularies": (read_as_vocabulary, VOCABULARY_SAMPLES),
    "weights": (read_as_weights, samples.make_weights_samples()),
    "gold": (read_as_gold, samples.GOLD_SAMPLES),
    "words": (read_as_word_list, samples.WORD_LIST_SAMPLES),
    "folders": (read_as_tokenizer, samples.TOKENIZER_SAMPLES),
}


def is_continuation_byte(byte):
    return byte & 0xC0 == 0x80


def choose_position(content, rng):
    """Choose mostly between characters, or else the decoder would refuse nearly every case."""
    position = rng.randrange(len(content) + 1)
    while position < len(content) and is_continuation_byte(content[position]):
        if rng.random() >= 0.95:
            break
        position += 1
    return position


def damage(sample, rng):
    """Replace a few spans of a sample: by nothing, an insertion, or a copy of what came before."""
    content = bytearray(sample.encode() if isinstance(sample, str) else sample)
    edits = rng.choice([1, 1, 2, 3, 8])
    for _ in range(edits):
        start = choose_position(content, rng)
        stop = start + rng.choice([0, 0, 1, 3, 12, 60])
        insertion = rng.choice(INSERTIONS)
        earlier_bytes = content[rng.randrange(start + 1) : start]
        replacement = rng.choice([b"", insertion, earlier_bytes[-200:]])
        if rng.random() < REPEAT_CHANCE:
            replacement *= rng.choice([2, 300, 5000])
        content[start:stop] = replacement
        del content[MAX_FILE_BYTES:]
    return bytes(content)


def run_case(parser, seed, folder):
    """Return True if the damaged file is read, and False if it is refused with an InputError.

    Any other exception is a fault, and is raised. `folder` is emptied first.
    """
    read, good_files = PARSERS[parser]
    rng = random.Random(seed)
    name = rng.choice(sorted(good_files))
    for old_file in folder.iterdir():
        old_file.unlink()
    path = folder / name
    path.write_bytes(damage(good_files[name], rng))
    try:
        read(path, rng)
    except kt.InputError:
        return False
    return True


def fuzz_parser(parser, seconds, folder):
    """Run cases until the time is up. Print the first fault of each kind, and count the kinds."""
    deadline = time.monotonic() + seconds
    seed = 0
    files_read = 0
    fault_kinds = set()
    while time.monotonic() < deadline:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            if run_case(parser, seed, folder):
                files_read += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            kind = (type(error), str(error)[:12])
            if kind not in fault_kinds:
                print(f"{parser}, seed {seed}: {error!r:.200}", flush=True)
                fault_kinds.add(kind)
        seed += 1
    faulthandler.cancel_dump_traceback_later()
    summary = f"{seed:,} cases, {files_read:,} read, {len(fault_kinds)} kinds of fault"
    print(f"{parser}: {summary}", flush=True)
    return len(fault_kinds)


def main(seconds=120, *parsers):
    logging.disable()
    train_small_tokenizer()  # now, since compiling the learner could be taken for a hang
    faults = 0
    for parser in parsers or PARSERS:
        with tempfile.TemporaryDirectory() as folder:
            faults += fuzz_parser(parser, float(seconds), Path(folder))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
