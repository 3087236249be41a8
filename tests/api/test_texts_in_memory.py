"""Strings and records give what the same text gives from a file."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt

TRAIN, TEST = SAMPLE[:45], SAMPLE[45:]


@pytest.fixture
def files(tmp_path):
    return write(tmp_path / "a.txt", "\n".join(TRAIN)), write(tmp_path / "b.txt", "\n".join(TEST))


def test_inspect_and_vocab(small, files):
    assert kt.vocab(small, texts=iter(TRAIN)) == kt.vocab(small, text=files[0])
    assert kt.inspect(small, texts=TRAIN) == kt.inspect(small, text=files[0])


def test_a_language_model(small, files):
    from_files = kt.probe(small, *files).to_dict()
    in_memory = kt.probe(small, train_texts=iter(TRAIN), test_texts=TEST).to_dict()
    assert in_memory["signature"] == from_files["signature"]
    with pytest.raises(TypeError, match="Strings go in train_texts or test_texts"):
        kt.probe(small, texts=TRAIN)
    with pytest.raises(kt.InputError, match="records does not apply to --task lm"):
        kt.probe(small, train_texts=TRAIN, records=[])


def test_search_and_classification(small, tmp_path):
    def save(name, records):
        return write(tmp_path / name, "\n".join(map(json.dumps, records)))

    def sign(task, **data):
        return kt.probe(small, task=task, **data).to_dict()["signature"]

    records = [{"text": text, "query": text[:6], "label": len(text) % 2} for text in SAMPLE]
    train, test = save("a.jsonl", records[:45]), save("b.jsonl", records[45:])
    assert sign("search", records=iter(records[:45])) == sign("search", data=train)
    in_memory = sign("classify", records=records[:45], test_records=records[45:])
    assert in_memory == sign("classify", data=train, test_data=test)
    with pytest.raises(kt.InputError, match="record 1 is a str"):
        sign("search", records=SAMPLE)


def test_reproduce(files, tmp_path):
    options = {"vocab_size": 600, "offline": True}
    from_files = kt.reproduce(files[0], tmp_path / "1", text=files[1], **options).to_dict()
    result = kt.reproduce(output=tmp_path / "2", corpus_texts=TRAIN, test_texts=TEST, **options)
    assert result.to_dict()["systems"][0]["text"] == from_files["systems"][0]["text"]
    assert kt.load(tmp_path / "2/polyglot").record["command"] is None


@pytest.mark.torch
def test_adapt(small, counts, files, tmp_path):
    import transformers

    small.save(tmp_path / "model")
    config = transformers.GPT2Config(vocab_size=900, n_layer=1, n_head=1, n_embd=8)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "model")
    arguments = (tmp_path / "model", kt.extend(small, counts, add=20), tmp_path / "out")
    from_files = kt.adapt(*arguments, tune=files[0], text=files[1])
    in_memory = kt.adapt(*arguments, tune_texts=TRAIN, texts=TEST)
    assert in_memory["tuned"] == from_files["tuned"]
    assert in_memory["text"]["before"] == from_files["text"]["before"]
