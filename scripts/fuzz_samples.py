"""The good files that fuzz.py damages. Each table has a file's name, and its content.

All the text and labels here are model-written.
"""

import base64
import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

import korean_tok as kt

STORED = Path(__file__).parents[1] / "tests/stored"

MODU_SENTENCE = {
    "form": "책을",
    "word": [{"id": 1, "form": "책을", "begin": 0, "end": 2}],
    "MP": [
        {"form": "책", "label": "NNG", "word_id": 1, "position": 0},
        {"form": "을", "label": "NNG", "word_id": 1, "position": 1},
    ],
}
ETRI_SENTENCE = {
    "text": "책을",
    "morp": [{"lemma": "책", "type": "NNG"}, {"lemma": "을", "type": "JKO"}],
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
    "b.conllu": "1\t책을\t책\tX\tNNG+JKO\t_\t0\t_\t_\tMSeg=책-을\n",
    "b.tsv": "분석\t끝\t어절\n책/NNG+을/JKO\tBOS\t책을\n사/VV+았/EP+다/EF\tEOS\t샀다\n",
    "a.csv": """id,text,analysis\n1,책을,"[('책', 'NNG'), ('을', 'JKO')]"\n""",
    "d.txt": "책을 샀다\n책/NNG+을/JKO 사/VV+았/EP+다/EF\n",
    "b.json": json.dumps({"sentence": [ETRI_SENTENCE]}),
    "a.json": json.dumps({"document": [{"sentence": [MODU_SENTENCE]}]}),
}
# Each of these is an analyser's output for the sentences of ANALYSED_GOLD.
ANALYSED_GOLD = "책을 샀다\t책/NNG 을/JKO 사/VV 았/EP 다/EF\n네\t네/IC\n"
ANALYSIS_SAMPLES = {
    "mecab.txt": (
        "책\tNNG,*,T,책,*,*,*,*\n을\tJKO,*,T,을,*,*,*,*\n"
        "샀\tVV+EP,*,T,샀,Inflect,VV,EP,사/VV/*+았/EP/*\n다\tEF,*,F,다,*,*,*,*\nEOS\n"
        "네\tIC,*,F,네,*,*,*,*\nEOS\n"
    ),
    "rows.tsv": "책\tNNG\n을\tJKO\n사\tVV\n았\tEP\n다\tEF\n\n네\tIC\n",
    "tagged.txt": "책/NNG 을/JKO 사/VV 았/EP 다/EF\n네/IC\n",
    "lists.txt": "[('책', 'NNG'), ('을', 'JKO'), ('샀', 'VV'), ('다', 'EF')]\n[('네', 'IC')]\n",
    "pieces.txt": "책 을 샀 다\n네\n",
    "sentences.tsv": ANALYSED_GOLD,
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
TOKEN_LIST_SAMPLES = {
    "words.txt": '영화\n"배우", # 까닭\n감독/NNG\n␣학교\n',
    "words.csv": "단어,빈도\n영화,3\n",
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


def make_binary_samples():
    """Return a Parquet file, a workbook and a counts file."""
    parquet_file = io.BytesIO()
    table = pa.table({"id": [1, 2], "text": ["책을 샀다", None], "tags": [["책"], []]})
    pq.write_table(table, parquet_file, compression="none")

    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append([1, "책을 샀다"])
    book_file = io.BytesIO()
    book.save(book_file)
    return {
        "a.parquet": parquet_file.getvalue(),
        "a.xlsx": book_file.getvalue(),
        "counts.parquet": (STORED / "2/counts.parquet").read_bytes(),
    }


def make_tokenizer_folders():
    """Return the files of a small tokenizer in each format, under the name of the one to damage."""

    def train(method, vocab_size):
        return kt.train(texts=["가나 가나다"], method=method, vocab_size=vocab_size).files()

    def read_stored(name):
        return {path.name: path.read_bytes() for path in (STORED / name).iterdir()}

    ranks = [{"rank": n, "token_bytes": base64.b64encode(bytes([n])).decode()} for n in range(256)]
    config = {"pattern": r"\S+|\s+", "default_vocab_size": 286, "default_num_special_tokens": 30}
    return {
        "tokenizer.json": train("bpe", 265),
        "tokenizer.model": {"tokenizer.model": train("unigram", 269)["tokenizer.model"]},
        "vocab.json": {"vocab.json": b'{"a": 0, "b": 1, "ab": 2}', "merges.txt": b"a b\n"},
        "tekken.json": {"tekken.json": json.dumps({"config": config, "vocab": ranks}).encode()},
        "units.json": read_stored("2/jamo-bpe"),
        "mecab.json": read_stored("1/with-mecab"),
    }


def make_weights_samples():
    header = json.dumps({"w": {"dtype": "F32", "shape": [2, 1], "data_offsets": [0, 8]}}).encode()
    return {"model.safetensors": len(header).to_bytes(8, "little") + header + bytes(8)}
