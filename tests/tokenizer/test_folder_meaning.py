"""Each form of folder, in each command, against what transformers makes of it."""

import json
import shutil

import pytest
from support import SAMPLE, write

import korean_tok as kt

TEXTS = [
    *SAMPLE[:8],
    " The Café 訓民",
    "Hi</s>안녕<|im_end|> 끝",
    "<|endoftext|>[MASK] <pad><tool>",
]
RICH = ["바람이 불면 바람개비가 돈다", "도서관에서 도서관까지"] * 30 + SAMPLE
GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-multilingual-cased"
LLAMA = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}


def auto(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def put(folder, **files):
    for name, content in files.items():
        write(folder / f"{name}.json", json.dumps(content))


def from_hub(folder, repo, *names):
    from huggingface_hub import hf_hub_download

    for name in names:
        shutil.copyfile(hf_hub_download(repo, name), folder / name)


def llama_model(folder, data, **config):
    shutil.copyfile(data / "tokenizers/llama/tokenizer.model", folder / "tokenizer.model")
    put(folder, tokenizer_config=LLAMA | config)


def llama_with_added_tokens(folder, data):
    llama_model(folder, data, eos_token="<|im_end|>")
    put(folder, added_tokens={"<|im_end|>": 32000, "<tool>": 32001})


def llama_with_a_decoder_list(folder, data):
    listed = {"32000": {"content": "<pad>", "special": True, "normalized": False}}
    llama_model(folder, data, added_tokens_decoder=listed, pad_token="<pad>", legacy=True)


def llama_with_a_role_map(folder, data):
    llama_model(folder, data, add_bos_token=False, add_eos_token=True)
    put(folder, special_tokens_map={"pad_token": "<pad>", "eos_token": {"content": "<|im_end|>"}})


def llama_json_alone(folder, data):
    llama_model(folder, data)
    auto(folder).save_pretrained(folder)
    (folder / "tokenizer.model").unlink()


def llama_widened(folder, data):
    llama_model(folder, data)
    auto(folder).save_pretrained(folder)
    document = json.loads((folder / "tokenizer.json").read_bytes())
    new = [*"녕람불돈", "안녕", "▁안", "▁불", "▁돈"]
    document["model"]["vocab"] |= {token: index for index, token in enumerate(new, 32000)}
    document["model"]["merges"] += [list(token) for token in new[4:]]
    put(folder, tokenizer=document)


def gpt2_json(folder, data):
    from_hub(folder, GPT2, "tokenizer.json", "tokenizer_config.json", "config.json")


def gpt2_pair(folder, data):
    from_hub(folder, GPT2, "vocab.json", "merges.txt", "config.json")


def gpt2_with_a_decoder_list(folder, data):
    gpt2_json(folder, data)
    listed = {"50257": {"content": "<tool>", "special": False}}
    put(folder, tokenizer_config={"added_tokens_decoder": listed, "pad_token": "<pad>"})


def roberta_pair(folder, data):
    from_hub(folder, "FacebookAI/roberta-base", "vocab.json", "merges.txt", "config.json")


def bert_list(folder, data):
    from_hub(folder, BERT, "vocab.txt", "tokenizer_config.json", "config.json")


def bert_told_to_lower_case(folder, data):
    from_hub(folder, BERT, "tokenizer.json", "config.json")
    put(folder, tokenizer_config={"do_lower_case": True})


def xlm_roberta_model(folder, data):
    from_hub(folder, "FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model", "config.json")


def t5_model(folder, data):
    from_hub(folder, "google-t5/t5-small", "spiece.model", "config.json")


def our_sentencepiece(folder, data):
    kt.train(texts=SAMPLE, method="sentencepiece-bpe", vocab_size=800, bos="<s>").save(folder)


def our_unigram(folder, data):
    kt.train(texts=SAMPLE, method="unigram", vocab_size=720, bos="<s>", eos="</s>").save(folder)


def our_extended_llama(folder, data):
    kt.extend("koalpaca", texts=SAMPLE, add=40).save(folder)


BPE = [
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
OTHERS = [
    roberta_pair,
    bert_list,
    bert_told_to_lower_case,
    xlm_roberta_model,
    t5_model,
    our_unigram,
]


@pytest.fixture(scope="module")
def made(data, hub, tmp_path_factory):
    """A form's folder, and what transformers makes of it."""
    hub(GPT2)  # skips where there is no hub
    cache = {}

    def make(form):
        if form not in cache:
            form(folder := tmp_path_factory.mktemp(form.__name__), data)
            cache[form] = folder, auto(folder)
        return cache[form]

    return make


def roles_of(theirs):
    roles = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
    return {r: i for r in roles if (i := getattr(theirs, f"{r}_token_id")) is not None}


def assert_same(ours, theirs):
    assert ours.vocab_size == len(theirs)
    assert roles_of(theirs).items() <= ours.role_ids().items()
    for text in [*TEXTS, "a<unk>b"]:
        for special in (False, True):
            ids = theirs(text, add_special_tokens=special)["input_ids"]
            assert ours.encode(text, add_special_tokens=special) == ids, text
            assert ours.tokenize(text, add_special_tokens=special).ids == ids


@pytest.mark.parametrize("form", BPE + OTHERS)
def test_load_encode_inspect_and_save(made, cli, form):
    folder, theirs = made(form)
    ours = kt.load(folder)
    assert_same(ours, theirs)
    printed = cli("encode", folder, TEXTS[-2], "--ids", "--add-special-tokens").out
    assert list(map(int, printed.split())) == theirs(TEXTS[-2])["input_ids"]
    assert cli("vocab", folder, "--search", ours.tokens[len(theirs) - 1].raw).out.count("\n") > 1
    ours.save("again")
    assert_same(kt.load("again"), theirs)
    assert_same(ours, auto("again"))


@pytest.mark.parametrize("form", BPE)
def test_extend(made, tmp_path, form):
    folder, before = made(form)
    kt.extend(folder, texts=RICH, add=3).save(tmp_path / "t")
    after = auto(tmp_path / "t")
    assert len(after) == len(before) + 3 and before.get_vocab().items() <= after.get_vocab().items()
    assert roles_of(before).items() <= roles_of(after).items()
    assert after(TEXTS[-1])["input_ids"] == before(TEXTS[-1])["input_ids"]
    assert_same(kt.load(tmp_path / "t"), after)


@pytest.mark.parametrize(
    "form", [llama_with_added_tokens, llama_json_alone, llama_widened, gpt2_pair]
)
def test_gguf(made, cli, form):
    import gguf

    folder, theirs = made(form)
    cli("export", folder, "--format", "gguf", "-o", "v.gguf")
    fields = gguf.GGUFReader("v.gguf").fields
    assert fields["tokenizer.ggml.tokens"].contents() == theirs.convert_ids_to_tokens(
        range(len(theirs))
    )
    assert fields["tokenizer.ggml.eos_token_id"].contents() == theirs.eos_token_id


def test_tiktoken(made, cli):
    folder, theirs = made(gpt2_with_a_decoder_list)
    cli("export", folder, "--format", "tiktoken", "-o", "v")
    assert kt.load("v").encode_many(TEXTS) == theirs(TEXTS)["input_ids"]


def test_the_sizes_of_the_published_cases(made):
    assert kt.load(made(llama_widened)[0]).vocab_size == 32_008
    assert kt.load(made(llama_widened)[0] / "tokenizer.model").vocab_size == 32_008
    assert kt.load(made(llama_with_added_tokens)[0]).encode("<|im_end|>") == [32_000]


def test_our_unigram_keeps_text_that_spells_a_byte(made):
    ours = kt.load(made(our_unigram)[0])
    assert ours.decode(ours.encode("가 <0x41>")) == "가 <0x41>"


def test_a_vocabulary_with_nothing_beside_it_is_a_guess_that_is_said(made, tmp_path, caplog):
    for form, names in ((bert_list, ["vocab.txt"]), (gpt2_pair, ["vocab.json", "merges.txt"])):
        folder, theirs = made(form)
        for name in names:
            path = write(tmp_path / form.__name__ / name, (folder / name).read_bytes())
        caplog.clear()
        assert_same(kt.load(path), theirs)
        assert "no tokenizer_config.json beside it" in caplog.text


def test_files_that_disagree_on_an_id_are_named(data, tmp_path, caplog):
    llama_model(tmp_path, data)
    put(tmp_path, added_tokens={"<tool>": 32005})
    assert kt.load(tmp_path).encode("<tool>") == auto(tmp_path)("<tool>")["input_ids"][1:]
    assert "lists <tool> as id 32005" in caplog.text
