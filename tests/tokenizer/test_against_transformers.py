"""Each form of tokenizer folder must mean to korean-tok what it means to transformers.

A *form* is a function that fills a folder. They come first, and the tests follow. The forms start
from released files, but keep only a part of each vocabulary, since loading a whole one is slow.
"""

import functools
import json
import shutil
import unicodedata
from pathlib import Path

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.tokenizer.formats.sentencepiece_model import parse_model

pytestmark = pytest.mark.torch

TEXTS = [
    *SAMPLE[:8],
    " The Café 訓民",
    "Hi</s>안녕<|im_end|> 끝",
    "<|endoftext|>[MASK] <pad><tool>",
]
CORPUS = ["바람이 불면 바람개비가 돈다", "도서관에서 도서관까지"] * 30 + SAMPLE
FIRST_TOKENS_KEPT = 450
TEXT_AS_WRITTEN = " " + " ".join([*TEXTS, *SAMPLE[:20], *CORPUS[:2]])
ALL_TEXT = TEXT_AS_WRITTEN + unicodedata.normalize("NFD", TEXT_AS_WRITTEN.lower())
GPT2 = "openai-community/gpt2"
BERT = "google-bert/bert-base-multilingual-cased"
LLAMA = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}


def load_in_transformers(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def write_json(folder, **files):
    for name, content in files.items():
        write(folder / f"{name}.json", json.dumps(content))


@functools.cache
def count_corpus():
    return kt.count(texts=CORPUS, workers=1)


def download(repo, name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(repo, name))


def copy_from_hub(folder, repo, *names):
    for name in names:
        shutil.copyfile(download(repo, name), folder / name)


def is_kept(index, text):
    """Keep the first tokens, the characters that they are made of, and any that a test may meet."""
    is_ascii_char = len(text) == 1 and text.isascii()
    return index < FIRST_TOKENS_KEPT or is_ascii_char or text in ALL_TEXT


@functools.cache
def shrink_sentencepiece(path):
    proto = parse_model(path.read_bytes())
    kept = [
        entry
        for index, entry in enumerate(proto.pieces)
        if is_kept(index, entry.piece.replace("▁", " "))
    ]
    del proto.pieces[:]
    proto.pieces.extend(kept)
    return proto.SerializeToString()


@functools.cache
def shrink_wordpiece(repo):
    tokens = download(repo, "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
    kept = [token for index, token in enumerate(tokens) if is_kept(index, token.removeprefix("##"))]
    return {token: index for index, token in enumerate(kept)}


@functools.cache
def shrink_byte_level_bpe(repo):
    """Return a vocabulary of the bytes, the special tokens and the first merges; and the merges."""
    lines = download(repo, "merges.txt").read_text("utf-8").split("\n")
    merges = lines[1:FIRST_TOKENS_KEPT]  # after the line that gives the version
    needed = {merge.replace(" ", "") for merge in merges}
    needed |= {"<|endoftext|>", "<s>", "<pad>", "</s>", "<unk>", "<mask>"}
    vocab = json.loads(download(repo, "vocab.json").read_bytes())
    kept = [token for token in sorted(vocab, key=vocab.get) if len(token) == 1 or token in needed]
    return {token: index for index, token in enumerate(kept)}, merges


def write_byte_level_pair(folder, repo):
    vocab, merges = shrink_byte_level_bpe(repo)
    write_json(folder, vocab=vocab)
    write(folder / "merges.txt", "\n".join(["#version: 0.2", *merges, ""]))
    copy_from_hub(folder, repo, "config.json")


def llama_model(folder, data, **config):
    """Write Llama's model and a config, and return the first id that the model leaves free."""
    content = shrink_sentencepiece(data / "tokenizers/llama/tokenizer.model")
    write(folder / "tokenizer.model", content)
    write_json(folder, tokenizer_config=LLAMA | config)
    return len(parse_model(content).pieces)


def llama_with_added_tokens(folder, data):
    next_id = llama_model(folder, data, eos_token="<|im_end|>")
    write_json(folder, added_tokens={"<|im_end|>": next_id, "<tool>": next_id + 1})


def llama_with_a_decoder_list(folder, data):
    next_id = llama_model(folder, data)
    tokens_by_id = {next_id: {"content": "<pad>", "special": True, "normalized": False}}
    llama_model(folder, data, added_tokens_decoder=tokens_by_id, pad_token="<pad>", legacy=True)


def llama_with_a_role_map(folder, data):
    llama_model(folder, data, add_bos_token=False, add_eos_token=True)
    roles = {"pad_token": "<pad>", "eos_token": {"content": "<|im_end|>"}}
    write_json(folder, special_tokens_map=roles)


def llama_json_alone(folder, data):
    llama_model(folder, data)
    load_in_transformers(folder).save_pretrained(folder)
    (folder / "tokenizer.model").unlink()


def llama_widened(folder, data):
    """Its tokenizer.json has eight tokens that the model beside it lacks."""
    next_id = llama_model(folder, data)
    load_in_transformers(folder).save_pretrained(folder)
    document = json.loads((folder / "tokenizer.json").read_bytes())
    merged_tokens = ["안녕", "▁안", "▁불", "▁돈"]
    new_tokens = [*"녕람불돈", *merged_tokens]
    document["model"]["vocab"] |= {token: index for index, token in enumerate(new_tokens, next_id)}
    document["model"]["merges"] += [list(token) for token in merged_tokens]
    write_json(folder, tokenizer=document)


def gpt2_json(folder, data):
    copy_from_hub(folder, GPT2, "tokenizer_config.json", "config.json")
    vocab, merges = shrink_byte_level_bpe(GPT2)
    document = json.loads(download(GPT2, "tokenizer.json").read_bytes())
    document["model"] |= {"vocab": vocab, "merges": merges}
    document["added_tokens"][0]["id"] = vocab["<|endoftext|>"]
    write_json(folder, tokenizer=document)


def gpt2_pair(folder, data):
    write_byte_level_pair(folder, GPT2)


def gpt2_with_a_decoder_list(folder, data):
    gpt2_json(folder, data)
    vocab, _ = shrink_byte_level_bpe(GPT2)
    tokens_by_id = {len(vocab): {"content": "<tool>", "special": False}}
    config = {"added_tokens_decoder": tokens_by_id, "pad_token": "<pad>"}
    write_json(folder, tokenizer_config=config)


def roberta_pair(folder, data):
    write_byte_level_pair(folder, "FacebookAI/roberta-base")


def bert_list(folder, data):
    copy_from_hub(folder, BERT, "tokenizer_config.json", "config.json")
    write(folder / "vocab.txt", "\n".join([*shrink_wordpiece(BERT), ""]))


def bert_told_to_lower_case(folder, data):
    copy_from_hub(folder, BERT, "config.json")
    document = json.loads(download(BERT, "tokenizer.json").read_bytes())
    document["model"]["vocab"] = shrink_wordpiece(BERT)
    write_json(folder, tokenizer=document, tokenizer_config={"do_lower_case": True})


def write_sentencepiece(folder, repo, name):
    copy_from_hub(folder, repo, "config.json")
    write(folder / name, shrink_sentencepiece(download(repo, name)))


def xlm_roberta_model(folder, data):
    write_sentencepiece(folder, "FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")


def t5_model(folder, data):
    write_sentencepiece(folder, "google-t5/t5-small", "spiece.model")


def our_sentencepiece(folder, data):
    kt.train(count_corpus(), method="sentencepiece-bpe", vocab_size=800, bos="<s>").save(folder)


def our_unigram(folder, data):
    kt.train(count_corpus(), method="unigram", vocab_size=720, bos="<s>", eos="</s>").save(folder)


def our_extended_llama(folder, data):
    content = shrink_sentencepiece(data / "tokenizers/llama/tokenizer.model")
    base = write(folder.parent / "bare-llama/tokenizer.model", content)
    kt.extend(base, count_corpus(), add=40).save(folder)


BPE_FORMS = [
    llama_with_added_tokens,
    llama_with_a_decoder_list,
    llama_with_a_role_map,
    llama_json_alone,
    llama_widened,
    gpt2_json,
    gpt2_pair,
    gpt2_with_a_decoder_list,
    our_sentencepiece,
    our_extended_llama,
]
OTHER_FORMS = [
    roberta_pair,
    bert_list,
    bert_told_to_lower_case,
    xlm_roberta_model,
    t5_model,
    our_unigram,
]


@pytest.fixture(scope="module")
def build(data, hub, tmp_path_factory):
    """A function that returns a form's folder, and the tokenizer that transformers makes of it."""
    hub(GPT2)  # skips where there is no hub

    @functools.cache
    def build_form(form):
        folder = tmp_path_factory.mktemp(form.__name__)
        form(folder, data)
        return folder, load_in_transformers(folder)

    return build_form


def get_role_ids(theirs):
    roles = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
    ids = {role: getattr(theirs, f"{role}_token_id") for role in roles}
    return {role: index for role, index in ids.items() if index is not None}


def assert_same(ours, theirs):
    assert ours.vocab_size == len(theirs)
    assert get_role_ids(theirs).items() <= ours.role_ids().items()
    for text in [*TEXTS, "a<unk>b"]:
        for add_special_tokens in (False, True):
            ids = theirs(text, add_special_tokens=add_special_tokens)["input_ids"]
            assert ours.encode(text, add_special_tokens=add_special_tokens) == ids, text
            assert ours.tokenize(text, add_special_tokens=add_special_tokens).ids == ids


@pytest.mark.parametrize("form", BPE_FORMS + OTHER_FORMS)
def test_load_and_save(build, tmp_path, form):
    folder, theirs = build(form)
    ours = kt.load(folder)
    assert_same(ours, theirs)
    ours.save(tmp_path / "again")
    assert_same(kt.load(tmp_path / "again"), theirs)
    assert_same(ours, load_in_transformers(tmp_path / "again"))


@pytest.mark.parametrize("form", [llama_with_added_tokens, gpt2_with_a_decoder_list])
def test_the_commands_see_the_added_tokens(build, cli, form):
    folder, theirs = build(form)
    printed = cli("encode", folder, TEXTS[-2], "--ids", "--add-special-tokens").out
    assert [int(word) for word in printed.split()] == theirs(TEXTS[-2])["input_ids"]
    last_token = theirs.convert_ids_to_tokens(len(theirs) - 1)
    assert cli("vocab", folder, "--search", last_token).out.count("\n") > 1


@pytest.mark.parametrize("form", BPE_FORMS)
def test_extend(build, tmp_path, form):
    folder, before = build(form)
    kt.extend(folder, count_corpus(), add=3).save(tmp_path / "t")
    after = load_in_transformers(tmp_path / "t")
    assert len(after) == len(before) + 3
    assert before.get_vocab().items() <= after.get_vocab().items()
    assert get_role_ids(before).items() <= get_role_ids(after).items()
    assert after(TEXTS[-1])["input_ids"] == before(TEXTS[-1])["input_ids"]
    assert_same(kt.load(tmp_path / "t"), after)


@pytest.mark.parametrize(
    "form", [llama_with_added_tokens, llama_json_alone, llama_widened, gpt2_pair]
)
def test_gguf(build, cli, form):
    import gguf

    folder, theirs = build(form)
    cli("export", folder, "--format", "gguf", "-o", "v.gguf")
    fields = gguf.GGUFReader("v.gguf").fields
    their_tokens = theirs.convert_ids_to_tokens(range(len(theirs)))
    assert fields["tokenizer.ggml.tokens"].contents() == their_tokens
    assert fields["tokenizer.ggml.eos_token_id"].contents() == theirs.eos_token_id


def test_tiktoken(build, cli):
    folder, theirs = build(gpt2_with_a_decoder_list)
    cli("export", folder, "--format", "tiktoken", "-o", "v")
    assert kt.load("v").encode_many(TEXTS) == theirs(TEXTS)["input_ids"]


def test_a_widened_llama_has_its_new_tokens_whichever_file_is_named(build):
    folder, _ = build(llama_widened)
    model_size = len(parse_model((folder / "tokenizer.model").read_bytes()).pieces)
    assert kt.load(folder).vocab_size == model_size + 8
    assert kt.load(folder / "tokenizer.model").vocab_size == model_size + 8


@pytest.mark.parametrize(
    ("form", "names"), [(bert_list, ["vocab.txt"]), (gpt2_pair, ["vocab.json", "merges.txt"])]
)
def test_the_guess_for_a_bare_vocabulary_is_right(build, tmp_path, caplog, form, names):
    folder, theirs = build(form)
    for name in names:
        shutil.copyfile(folder / name, tmp_path / name)
    assert_same(kt.load(tmp_path / names[-1]), theirs)
    assert "no tokenizer_config.json beside it" in caplog.text


def test_where_files_disagree_on_an_id_we_follow_transformers(data, tmp_path, caplog):
    llama_model(tmp_path, data)
    write_json(tmp_path, added_tokens={"<tool>": 32005})
    their_ids = load_in_transformers(tmp_path)("<tool>", add_special_tokens=False)["input_ids"]
    assert kt.load(tmp_path).encode("<tool>") == their_ids
    assert "lists <tool> as id 32005" in caplog.text
