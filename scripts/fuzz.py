"""Feed each of our parsers damaged copies of good files. A traceback or a hang is a fault.

    python scripts/fuzz.py [SECONDS_EACH] [PARSER...]

A parser and a seed fix a case, so `run_case` can repeat any fault that is printed.
tests/test_fuzz.py runs the first few hundred seeds of each parser. It also pins some seeds, which
stand for other cases once that parser's samples, or the order of the random draws, are changed.
"""

import faulthandler
import functools
import gzip
import io
import json
import logging
import random
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

import korean_tok as kt
from korean_tok.analysis.word_lists import list_surfaces, read_user_words
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation.boundary_scores import BoundaryScorer
from korean_tok.evaluation.gold_files import read_gold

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

# Each table of samples has a file's name, and its content before the damage.
MODU_SENTENCE = {
    "form": "책을",
    "word": [{"id": 1, "form": "책을", "begin": 0, "end": 2}],
    "MP": [
        {"form": "책", "label": "NNG", "word_id": 1, "position": 0},
        {"form": "을", "label": "NNG", "word_id": 1, "position": 1},
    ],
}
GOLD_SAMPLES = {
    "a.conllu": (
        "# text\n"
        "1-2\t책을\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\t책\t책\tX\tncn\t_\t0\t_\t_\t_\n"
        "2\t을\t을\tX\tjco\t_\t0\t_\t_\t_\n"
        "3\t샀다\t사\tX\tp+ep+ef\t_\t0\t_\t_\tOrigLemma=사+았+다\n"
    ),
    "a.tsv": "## 1\t글\n1\t책을\t책 을\tNNG+JKO\t2\tNP\n2\t샀다\t사 았 다\tVV+EP+EF\t0\tVP\n",
    "a.txt": "<tei.2>\n<teiHeader>\n</teiHeader>\n<p>\nB1\t책을\t책__01/NNG + 을/JKO\n</p>\n",
    "b.txt": "책을 샀다.\t책/NNG 을/JKO 사/VV 았/EP 다/EF ./SF\n",
    "c.txt": "책+을 샀+다\n",
    "a.json": json.dumps({"document": [{"sentence": [MODU_SENTENCE]}]}),
}
JSON_SAMPLES = {
    "a.json": '{"data": [{"paragraphs": [{"context": "책을 샀다", "qas": [{"id": 1.5}]}]}]}',
    "a.jsonl": (
        '{"text": "책을 샀다"}\n{"messages": [{"content": [{"type": "text", "text": "네"}]}]}\n'
    ),
    "a.txt": '[{"id": 1, "story": "책을 샀다"}, {"id": 2, "story": null}]',
}
TABLE_SAMPLES = {
    "a.csv": '제목,\n\nid,text\n1,"책을, ""또"" 샀다"\n2,네\n',
    "a.tsv": "id\tkind\treview\n1\ttext\t책을 샀다\n",
    "a.txt": "번호|문장\n1|책을 샀다\n2|네\n",
    "b.csv": "1;책을 샀다\n2;네\n",
}
MARKED_UP_SAMPLES = {
    "wiki": '<doc id="1" url="u" title="책">\n책\n\n책을 &amp; 샀다\n</doc>\n',
    "tei": "<tei.2>\n<teiHeader>\n<title>책</title>\n</teiHeader>\n<p>책을 샀다</p>\n",
    "chat": (
        "민지 님과 카카오톡 대화\n"
        "--- 2024년 3월 1일 금요일 ---\n"
        "[민지] [오후 3:12] 책을 샀다\n"
        "2024. 3. 1. 오후 3:12, 민지 : 네\n"
    ),
    "log": "[12:00] 민지: <b>책</b>을 샀다\n[12:01] 준호: 네\n[12:02] 민지: 응\n",
}
WORD_LIST_SAMPLES = {
    "words": "단어\t품사\n갓생\n달빛국수\tNNP\t-5.0\n구름빵집/NNP\n세종시 세종 시 # 곳\n",
    "words.csv": "갓생,,,0,NNG,*,T,갓생,*,*,*,*\n사겼다\t사귀/VV + 었/EP\n",
}
TOKENIZER_SAMPLES = {
    "tokenizer_config.json": (
        '{"tokenizer_class": "GPT2Tokenizer", "eos_token": {"content": "<e>"}, '
        '"added_tokens_decoder": {"260": {"content": "<e>", "special": true}}, '
        '"extra_special_tokens": ["<x>"]}'
    ),
    "special_tokens_map.json": '{"pad_token": "<p>", "additional_special_tokens": ["<x>"]}',
    "added_tokens.json": '{"<e>": 260}',
    "config.json": '{"model_type": "llama", "tokenizer_class": null}',
    "korean_tok.json": '{"format": 1, "files": ["tokenizer.json"]}',
    "vocab.txt": "[PAD]\n[UNK]\n가\n##나\n",
    "merges.txt": "#version: 0.2\nê °\n",
    "ranks": "YQ== 0\nYg== 1\nYWI= 2\n",
    "ranks.json": '{"pat_str": ".+", "special_tokens": {"<e>": 3}}',
}


def make_packing_samples():
    """Return archives, and plain files in each encoding other than UTF-8."""
    in_cp949 = "책을 샀다\n".encode("cp949")
    zip_file = io.BytesIO()
    with zipfile.ZipFile(zip_file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("글.txt"), in_cp949, zipfile.ZIP_DEFLATED)
    tar_file = io.BytesIO()
    with tarfile.open(fileobj=tar_file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return {
        "a.zip": zip_file.getvalue(),
        "a.tar": tar_file.getvalue()[: 3 * tarfile.BLOCKSIZE],  # the rest is padding
        "a.gz": gzip.compress(in_cp949, mtime=0),
        "a": in_cp949,
        "b": "책을 샀다\n".encode("utf-16"),
        "c": "책을 샀다".encode("utf-16-be"),
    }


@functools.cache
def train_small_tokenizer():
    return kt.train(texts=["가나"], method="bpe", vocab_size=260, bos="<s>", special_tokens=[])


def make_companion_files(name):
    """Return the good files that must lie beside a tokenizer's file for it to be loaded."""
    if name == "vocab.txt":
        return {}
    if name == "ranks":
        return {"ranks.json": TOKENIZER_SAMPLES["ranks.json"].encode()}
    if name == "ranks.json":
        return {"ranks": TOKENIZER_SAMPLES["ranks"].encode()}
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


PARSERS = {
    "json": (read_as_corpus, JSON_SAMPLES),
    "tables": (read_as_corpus, TABLE_SAMPLES),
    "marked-up": (read_as_corpus, MARKED_UP_SAMPLES | GOLD_SAMPLES),
    "packing": (read_as_corpus, make_packing_samples()),
    "gold": (read_as_gold, GOLD_SAMPLES),
    "words": (read_as_word_list, WORD_LIST_SAMPLES),
    "folders": (read_as_tokenizer, TOKENIZER_SAMPLES),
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
    read, samples = PARSERS[parser]
    rng = random.Random(seed)
    name = rng.choice(sorted(samples))
    for old_file in folder.iterdir():
        old_file.unlink()
    path = folder / name
    path.write_bytes(damage(samples[name], rng))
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
        except Exception as error:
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
