"""Reading the data of search and classification, and refusing bad data."""

import gzip
import io
import json
import shutil

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import write

from korean_tok.corpus.corpus import open_corpora, open_corpus
from korean_tok.corpus.formats import json_records
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.evaluation.tasks.classify_data import read_labelled_set
from korean_tok.evaluation.tasks.search_data import read_search_set
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support.errors import InputError

REVIEWS = [{"id": n, "document": f'"좋은" 영화, {n}편', "label": n % 2} for n in range(10)]


def to_jsonl(records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


def to_tsv(records):
    rows = [records[0].keys(), *(record.values() for record in records)]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def to_parquet(records):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), stream)
    return stream.getvalue()


def to_workbook(records):
    book = openpyxl.Workbook()
    for row in [records[0].keys(), *(record.values() for record in records)]:
        book.active.append(list(row))
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def read_examples(path, label_field=None, **options):
    corpora = open_corpora([path, None], ReadOptions(**options))
    found = read_labelled_set(*corpora, TaskOptions(label_field=label_field))
    return sorted(found.train + found.test)


def read_answers(path, skip_bad=False, **options):
    """The passages, and the relevance of each relevant passage for each query."""
    corpus = open_corpus(path, ReadOptions(skip_bad=skip_bad))
    found = read_search_set(corpus, TaskOptions(**options))
    passages = list(found.passages)
    return passages, {
        query: {passages[number]: relevance for number, relevance in answers.items()}
        for query, answers in found.queries.items()
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ratings_train.txt", to_tsv([*REVIEWS, {"id": 10, "document": "", "label": 1}])),
        ("a.tsv", to_tsv(REVIEWS).replace("\n", "\r\n").encode("cp949")),
        ("a.jsonl.gz", gzip.compress(to_jsonl(REVIEWS).encode())),
        ("a.json", json.dumps({"version": 1, "data": REVIEWS})),
        ("a.txt", to_tsv([review | {"label": f" {review['label']:.1f}"} for review in REVIEWS])),
        ("a.parquet", to_parquet(REVIEWS)),
        ("a.xlsx", to_workbook(REVIEWS)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
@pytest.mark.parametrize("names", [{}, {"fields": ("document",), "label_field": "Label"}])
def test_every_format_gives_the_same_examples(name, content, names, tmp_path):
    expected = [(review["document"], str(review["label"])) for review in REVIEWS]
    assert read_examples(write(tmp_path / name, content), **names) == expected


def test_fields_with_other_names(tmp_path, caplog):
    rows = [{"평": f"영화 {n}", "메모": f"m{n}", "점수": n % 2} for n in range(10)]
    path = write(tmp_path / "a.txt", to_tsv(rows))
    assert read_examples(path, "점수")[0] == ("영화 0", "0")
    assert "평 is taken for the text" in caplog.text
    assert read_examples(path, "점수", fields=("평", "메모"))[0] == ("영화 0\nm0", "0")

    no_header = write(tmp_path / "b.tsv", to_tsv(rows).partition("\n")[2])
    assert read_examples(no_header, "column3", fields=("column1",))[0] == ("영화 0", "0")


@pytest.mark.parametrize("is_streamed", [False, True])
def test_korquad_pairs_each_question_with_its_own_paragraph(is_streamed, tmp_path, monkeypatch):
    def make_paragraph(context, *questions):
        qas = [{"question": text, "answers": [{"text": "답"}]} for text in questions]
        return {"context": context, "qas": qas}

    articles = [
        {
            "title": "바다",
            "paragraphs": [make_paragraph("파도", "가?", "나?"), make_paragraph("섬")],
        },
        {"title": "산", "paragraphs": [make_paragraph("숲", "다?"), make_paragraph("파도", "라?")]},
    ]
    if is_streamed:
        monkeypatch.setattr(json_records, "_STREAMING_CHARACTERS", 10)
        monkeypatch.setattr("korean_tok.corpus.decoding.BLOCK_BYTES", 64)
    path = write(tmp_path / "a.json", json.dumps({"data": articles, "version": "1"}))
    assert read_answers(path) == (
        ["파도", "섬", "숲"],
        {"가?": {"파도": 1}, "나?": {"파도": 1}, "다?": {"숲": 1}, "라?": {"파도": 1}},
    )


def test_a_query_may_have_several_passages(tmp_path):
    records = [{"q": "가", "p": ["하나", "둘"]}, {"q": "가", "p": ["셋"]}]
    path = write(tmp_path / "a.jsonl", to_jsonl(records))
    _, answers = read_answers(path, query_field="q", passage_field="p")
    assert answers == {"가": {"하나": 1, "둘": 1, "셋": 1}}


def test_relevance_and_negatives_are_read_if_named_and_warned_of_if_not(tmp_path, caplog):
    records = [
        {"query": "가", "passage": "하나", "label": 2, "negative_passages": [{"text": "셋"}]},
        {"query": "가", "passage": "둘", "label": False, "negative_passages": []},
    ]
    path = write(tmp_path / "a.jsonl", to_jsonl(records))
    named = read_answers(path, label_field="label", negative_field="negative_passages.text")
    assert named == (["하나", "셋", "둘"], {"가": {"하나": 2}})
    assert not caplog.text
    assert read_answers(path) == (["하나", "둘"], {"가": {"하나": 1, "둘": 1}})
    assert "--label-field" in caplog.text and "--negative-field" in caplog.text


def write_beir(folder, judgements):
    corpus = [
        {"_id": "d1", "title": "바다", "text": "파도"},
        {"_id": "d2", "title": "", "text": "숲"},
        {"_id": 3, "title": "", "text": "숲"},
        {"_id": "d4", "title": "", "text": "섬"},
    ]
    write(folder / "corpus.jsonl", to_jsonl(corpus))
    write(
        folder / "queries.jsonl", to_jsonl({"_id": f"q{n}", "text": f"질문{n}"} for n in (1, 2, 3))
    )
    write(folder / "qrels/train.tsv", "query-id\tcorpus-id\tscore\nq3\td4\t1\n")
    write(folder / "qrels/test.tsv", f"query-id\tcorpus-id\tscore\n{judgements}")
    return folder


def test_a_beir_folder(tmp_path, caplog):
    folder = write_beir(tmp_path / "beir", "q1\td1\t2\nq1\t3\t1\nq1\td4\t0\nq2\td2\t1\n")
    assert read_answers(folder) == (
        ["바다 파도", "숲", "섬"],
        {"질문1": {"바다 파도": 2, "숲": 1}, "질문2": {"숲": 1}},
    )
    assert "no passage is relevant to them: 1." in caplog.text


def test_of_a_beir_folders_splits_only_one_is_used(tmp_path):
    folder = write_beir(tmp_path / "beir", "q1\td1\t1\n")
    (folder / "qrels/test.tsv").rename(folder / "qrels/validation.tsv")
    assert list(read_answers(folder)[1]) == ["질문1"]
    (folder / "qrels/validation.tsv").rename(folder / "qrels/latest.tsv")
    with pytest.raises(InputError, match="several files of judgements"):
        read_answers(folder)


def test_a_zipped_beir_folder_is_refused_with_the_fix(tmp_path):
    write_beir(tmp_path / "beir", "q1\td1\t1\n")
    archive = shutil.make_archive(tmp_path / "beir", "zip", tmp_path, "beir")
    with pytest.raises(InputError, match=r"beir\.zip holds a BEIR folder\. Unzip it"):
        read_answers(archive)


def test_a_file_with_one_of_beirs_names_is_not_a_beir_folder(tmp_path):
    path = write(tmp_path / "corpus/queries.csv", "query,passage\n가,하나\n나,둘\n")
    assert read_answers(path)[0] == ["하나", "둘"]


def test_bad_records_can_be_skipped_and_counted(tmp_path, caplog):
    path = write(tmp_path / "a.csv", "query,passage\n가,하나\n나,\n다, 하나 \n,둘\n")
    answers = {"가": {"하나": 1}, "다": {"하나": 1}}
    assert read_answers(path, skip_bad=True) == (["하나", "둘"], answers)
    assert "Skipped 1 bad record, 1 empty query field" in caplog.text


LABELLED = to_jsonl(REVIEWS)
BAD_DATA = [
    ("search", "query,passage\n가,하나\n나,\n", "a.csv, line 3: the query '나' has no passage"),
    (
        "search",
        '{"query": "가", "passage": "하나"}\n{"query": "나"}',
        "line 2: the query '나' has no",
    ),
    ("search", "query,passage\n가,하나\n나,하나\n", "only one passage"),
    ("search", "query,passage\n,하나\n,둘\n", "no query with a passage"),
    ("search", "비가 오나요?,비가 온다.\n", "as in --query-field column1 --passage-field column2"),
    ("search", "", "no query with a passage"),
    ("search", '{"query": ["가", "나"], "passage": ["하나", "둘"]}', "cannot be paired"),
    ("search", '{"query": "가", "passage": 1}', "its passage, passage, is not text"),
    ("search", '{"question": "가", "p": "글", "answers": [{"text": "답"}]}', "plainly the passage"),
    ("search", LABELLED, "fields are: id, document, label. Name the query with --query-field"),
    ("search --query-field document", '{"document": "글"}', "document cannot serve twice"),
    ("search --field document", LABELLED, "--field does not apply to --task search"),
    ("search --train a.csv", LABELLED, "--train does not apply to --task search"),
    ("search --test-data a.csv", LABELLED, "pass --task classify"),
    ("lm --train a.csv", LABELLED, "pass --task search or --task classify"),
    ("classify --no-control", LABELLED, "does not apply to --task classify"),
    ("classify --overwrite", LABELLED, "this run writes none"),
    ("classify", "text,label\n가,1\n나,1\n", "a single label, '1'"),
    ("classify", "text,label\n가,1\n나,\n", "a.csv, line 3: it has no labels"),
    ("classify", "text,label\n가,1\n나,0\n", "too few texts"),
    ("classify", '{"text": "가", "label": [1, 2]}', "it has 2 labels"),
    (
        "classify",
        "text,score\n가,1\n",
        "fields are: text, score. Name the label with --label-field",
    ),
    ("classify --label-field y", LABELLED, "no field y. Its fields are: id, document, label"),
    ("classify --field x", to_parquet(REVIEWS), "no field x. Its fields are: id, document, label"),
    ("classify --label-field id", LABELLED, "10 labels for 10 texts"),
    ("classify --test-data a.csv", LABELLED, "every test text is also among the training texts"),
    ("classify --test-data b.csv", LABELLED, "has the labels 'good', but a.csv has"),
    ("classify --format text", "그냥 글이다.\n", "not a table or a file of records"),
]


@pytest.mark.parametrize(("arguments", "content", "message"), BAD_DATA, ids=range(len(BAD_DATA)))
def test_bad_data_gets_one_error(cli, tmp_path, arguments, content, message):
    write(tmp_path / "a.csv", content)
    write(tmp_path / "b.csv", "text,label\n새 글,good\n")
    error = cli("probe", "mecab", "--data", "a.csv", "--task", *arguments.split(), status=2).err
    assert message in error
    assert error.startswith("error: ") and error.count("\n") == 1


@pytest.mark.parametrize(
    ("judgements", "message"),
    [
        ("q1\td9\t1\n", "test.tsv, line 2: the query q1 has no passage"),
        ("q9\td1\t1\n", "there is no query q9"),
        ("q1\td1\tyes\n", "'yes', is no number"),
    ],
)
def test_bad_judgements_are_refused(cli, tmp_path, judgements, message):
    write_beir(tmp_path / "beir", judgements)
    assert message in cli("probe", "mecab", "--task", "search", "--data", "beir", status=2).err
