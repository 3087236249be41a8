"""Feed each of our parsers damaged copies of good files. A traceback or a hang is a fault.

    python scripts/fuzz.py [SECONDS_EACH] [PARSER...]

The cases are seeded. tests/test_fuzz.py runs the first few hundred of each.
"""

import faulthandler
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
from korean_tok.analysis.word_lists import read_words, surfaces
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.texts import by_file
from korean_tok.evaluation.boundary_scores import Scorer
from korean_tok.evaluation.gold_files import read_gold

HANG = 20  # seconds for one case
SPLINTERS = [
    *(
        piece.encode()
        for piece in [
            "\t",
            "\n",
            "\r\n",
            '"',
            ",",
            ";",
            "|",
            "+",
            "/",
            "#",
            "<",
            ">",
            "{",
            "}",
            "[",
            "]",
            ":",
            "_",
            "-",
            "\\",
            "0",
            "1-2",
            "²",
            "가",
            "ᆫ",
        ]
    ),
    *(
        b" ",
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        b"null",
        b"1e999",
        b"[]",
        b"{}",
        b'""',
        b"/NNG",
        b"text",
    ),
]
WORD = {"id": 1, "form": "책을", "begin": 0, "end": 2}
PARTS = [
    {"form": form, "label": "NNG", "word_id": 1, "position": n} for n, form in enumerate("책을")
]
GOLD = {
    "a.conllu": "# text\n1-2\t책을" + "\t_" * 8 + "\n1\t책\t책\tX\tncn\t_\t0\t_\t_\t_\n"
    "2\t을\t을\tX\tjco\t_\t0\t_\t_\t_\n3\t샀다\t사\tX\tp+ep+ef\t_\t0\t_\t_\tOrigLemma=사+았+다\n",
    "a.tsv": "## 1\t글\n1\t책을\t책 을\tNNG+JKO\t2\tNP\n2\t샀다\t사 았 다\tVV+EP+EF\t0\tVP\n",
    "a.txt": "<tei.2>\n<teiHeader>\n</teiHeader>\n<p>\nB1\t책을\t책__01/NNG + 을/JKO\n</p>\n",
    "b.txt": "책을 샀다.\t책/NNG 을/JKO 사/VV 았/EP 다/EF ./SF\n",
    "c.txt": "책+을 샀+다\n",
    "a.json": json.dumps(
        {"document": [{"sentence": [{"form": "책을", "word": [WORD], "MP": PARTS}]}]}
    ),
}
JSON = {
    "a.json": '{"data": [{"paragraphs": [{"context": "책을 샀다", "qas": [{"id": 1.5}]}]}]}',
    "a.jsonl": '{"text": "책을 샀다"}\n{"messages": [{"content": [{"type": "text", "text": "네"}]}]}\n',
    "a.txt": '[{"id": 1, "story": "책을 샀다"}, {"id": 2, "story": null}]',
}
TABLES = {
    "a.csv": '제목,\n\nid,text\n1,"책을, ""또"" 샀다"\n2,네\n',
    "a.tsv": "id\tkind\treview\n1\ttext\t책을 샀다\n",
    "a.txt": "번호|문장\n1|책을 샀다\n2|네\n",
    "b.csv": "1;책을 샀다\n2;네\n",
}
MARKED_UP = {
    "wiki": '<doc id="1" url="u" title="책">\n책\n\n책을 &amp; 샀다\n</doc>\n',
    "tei": "<tei.2>\n<teiHeader>\n<title>책</title>\n</teiHeader>\n<p>책을 샀다</p>\n",
    "chat": "민지 님과 카카오톡 대화\n--- 2024년 3월 1일 금요일 ---\n[민지] [오후 3:12] 책을 샀다\n"
    "2024. 3. 1. 오후 3:12, 민지 : 네\n",
    "log": "[12:00] 민지: <b>책</b>을 샀다\n[12:01] 준호: 네\n[12:02] 민지: 응\n",
}
WORDS = {
    "words": "단어\t품사\n갓생\n달빛국수\tNNP\t-5.0\n구름빵집/NNP\n세종시 세종 시 # 곳\n",
    "words.csv": "갓생,,,0,NNG,*,T,갓생,*,*,*,*\n사겼다\t사귀/VV + 었/EP\n",
}
BYTES = kt.train(texts=["가나"], method="bpe", vocab_size=260, bos="<s>", special_tokens=[])
FOLDERS = {
    "tokenizer_config.json": '{"tokenizer_class": "GPT2Tokenizer", "eos_token": {"content": "<e>"}, '
    '"added_tokens_decoder": {"260": {"content": "<e>", "special": true}}, "extra_special_tokens": ["<x>"]}',
    "special_tokens_map.json": '{"pad_token": "<p>", "additional_special_tokens": ["<x>"]}',
    "added_tokens.json": '{"<e>": 260}',
    "config.json": '{"model_type": "llama", "tokenizer_class": null}',
    "korean_tok.json": '{"format": 1, "files": ["tokenizer.json"]}',
    "vocab.txt": "[PAD]\n[UNK]\n가\n##나\n",
    "merges.txt": "#version: 0.2\nê °\n",
    "ranks": "YQ== 0\nYg== 1\nYWI= 2\n",
    "ranks.json": '{"pat_str": ".+", "special_tokens": {"<e>": 3}}',
}


def archives():
    text = "책을 샀다\n".encode("cp949")
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("글.txt"), text, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    packed = {
        "a.zip": zipped.getvalue(),
        "a.tar": tarred.getvalue()[:1536],
        "a.gz": gzip.compress(text, mtime=0),
    }
    return packed | {
        "a": text,
        "b": "책을 샀다\n".encode("utf-16"),
        "c": "책을 샀다".encode("utf-16-be"),
    }


def as_corpus(path, chance):
    options = ReadOptions(
        fields=chance.choice([(), (), (), ("text",), ("column2",)]),
        skip_bad=chance.random() < 0.3,
        document=chance.choice(["line"] * 5 + ["file"]),
        format=chance.choice([None] * 20 + ["gold", "chat", "sejong", "wiki", "csv", "json"]),
    )
    for _, texts in by_file(path, None, options, ""):
        assert all(text.encode() for text in texts)


def as_gold(path, chance):
    Scorer(read_gold(str(path)))


def as_words(path, chance):
    assert all(word.split() == [word] for word in surfaces(read_words([path])))


def as_tokenizer(path, chance):
    beside = {
        "merges.txt": {"vocab.json": json.dumps(BYTES.vocab).encode()},
        "ranks": {"ranks.json": FOLDERS["ranks.json"].encode()},
        "ranks.json": {"ranks": FOLDERS["ranks"].encode()},
        "vocab.txt": {},
    }.get(path.name, BYTES.files())
    for name, content in beside.items():
        path.with_name(name).write_bytes(content)
    kt.load(path.with_name("ranks") if "ranks" in path.name else path.parent).role_ids()


PARSERS = {
    "json": (as_corpus, JSON),
    "tables": (as_corpus, TABLES),
    "marked-up": (as_corpus, MARKED_UP | GOLD),
    "packing": (as_corpus, archives()),
    "gold": (as_gold, GOLD),
    "words": (as_words, WORDS),
    "folders": (as_tokenizer, FOLDERS),
}


def damaged(content, chance):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start = chance.randrange(len(content) + 1)
        while start < len(content) and content[start] & 0xC0 == 0x80 and chance.random() < 0.95:
            start += 1  # mostly between characters, or the decoder would refuse nearly every case
        stop = start + chance.choice([0, 0, 1, 3, 12, 60])
        piece = chance.choice(
            [b"", chance.choice(SPLINTERS), content[chance.randrange(start + 1) : start][-200:]]
        )
        content[start:stop] = piece * (
            chance.choice([2, 300, 5000]) if chance.random() < 0.03 else 1
        )
        del content[100_000:]
    return bytes(content)


def run_case(parser, seed, folder):
    """Whether the file was read. It is refused only by an InputError."""
    read, samples = PARSERS[parser]
    chance = random.Random(seed)
    name = chance.choice(sorted(samples))
    for old in folder.iterdir():
        old.unlink()
    (folder / name).write_bytes(damaged(samples[name], chance))
    try:
        read(folder / name, chance)
    except kt.InputError:
        return False
    return True


def main(seconds=120, *parsers):
    logging.disable()
    faults = 0
    for parser in parsers or PARSERS:
        seed, taken, seen, end = 0, 0, set(), time.monotonic() + float(seconds)
        with tempfile.TemporaryDirectory() as folder:
            while time.monotonic() < end:
                faulthandler.dump_traceback_later(HANG, exit=True)
                try:
                    taken += run_case(parser, seed, Path(folder))
                except Exception as error:
                    if (kind := (type(error), str(error)[:12])) not in seen:
                        print(f"{parser}, seed {seed}: {error!r:.200}", flush=True)
                    seen.add(kind)
                seed += 1
        faulthandler.cancel_dump_traceback_later()
        print(f"{parser}: {seed:,} cases, {taken:,} read, {len(seen)} kinds of fault", flush=True)
        faults += len(seen)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
