"""Check our files in the runtimes that CI does not have.

    python scripts/check_runtimes.py COUNTS --llama-tokenize PATH --converter PATH \
        --python OLDEST --python NEWEST

It covers llama.cpp, transformers 4 and 5, a tiny GPT-NeoX, extending Llama, GPT-2, Qwen and
Llama 3, and other Pythons. COUNTS is a counts file of the training text, with --unit phrase.
Everything is compared on all of the dev text, and on code and numbers. With llama.cpp's converter,
a tiny Llama and the manual's extended SmolLM2 must generate in llama.cpp what they do in
transformers.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

from scratch import ROOT, UV, data_folder, environment, output_of, run

import korean_tok as kt
from korean_tok.api.export import export
from korean_tok.support.shipped import read_sample_lines
from korean_tok.vocabulary.reachability import find_tokens_not_produced

HELPER = ROOT / "scripts/in_transformers.py"
FOREIGN = [(ROOT / "LICENSE").read_text("utf-8"), Path(json.__file__).read_text("utf-8")]
NUMBERS = [" ".join(f"{7**power}원, ①{power}１２" for power in range(60))]
TRAINED = {
    "polyglot": {"pad_to_multiple": 128},
    "llama3": {"pattern": "llama3", "chat_template": "chatml", "bos": "<|bos|>"},
    "preset": {"preset": "llm"},
    "preset2": {"preset": "llm2"},
    "grammar": {"method": "grammar"},
    "qwen2": {"pattern": "qwen2"},
    "sentencepiece": {"method": "sentencepiece-bpe", "morphemes": True},
}


def extended(name, base, add, counts, texts, work):
    kt.extend(base, counts, add=add).save(work / name)
    grown = kt.load(work / name)
    before, after = base.encode_many(texts), grown.encode_many(texts)
    assert not find_tokens_not_produced(grown, list(grown.tokens)[-add:])
    assert grown.encode_many(FOREIGN) == base.encode_many(FOREIGN)
    assert list(map(grown.decode, after)) == list(map(base.decode, before))
    share = sum(map(len, after)) / sum(map(len, before))
    print(f"{name}: {grown.vocab_size:,} tokens, which need {share:.1%} of the former", flush=True)


def extensions(counts, texts, work):
    run(
        *UV, "pip", "install", "--no-deps", "--target", work / "files", "qwen-agent", "llama-models"
    )
    bases = {
        "llama-ko": ("koalpaca", 14_336),
        "gpt2-ko": ("openai-community/gpt2", 10_000),
        "qwen-ko": (next(work.glob("files/**/qwen.tiktoken")), 10_000),
        "llama3-ko": (next(work.glob("files/**/llama3/tokenizer.model")), 10_000),
    }
    for name, (base, add) in bases.items():
        extended(name, kt.load(base), add, counts, texts, work)
    return list(bases)


def tokenize_in_llama_cpp(program, gguf_file, text, work):
    (work / "text.txt").write_bytes(text.encode())
    flags = "--ids", "--log-disable", "--no-escape", "--no-bos"
    return json.loads(output_of(program, "-m", gguf_file, "-f", work / "text.txt", *flags))


def llama_cpp(program, names, texts, work):
    text = "\n".join(texts)
    for name in names:
        export(work / name, work / "vocab.gguf", format="gguf")
        found = tokenize_in_llama_cpp(program, work / "vocab.gguf", text, work)
        assert found == kt.load(work / name).encode(text), name
    print(f"llama.cpp: the same ids for {', '.join(names)}", flush=True)


def train_tiny_llama(work):
    """Write the folder `model`, from the tokenizer `llm` and the ids in `ids`."""
    import pyarrow.parquet as pq
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(work / "llm")
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=384,
        num_hidden_layers=2,
        num_attention_heads=4,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = LlamaForCausalLM(config)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.003)
    ids = torch.tensor(
        pq.read_table(work / "ids")["input_ids"].combine_chunks().flatten().to_numpy()
    ).long()
    for _ in range(400):
        starts = torch.randint(len(ids) - 64, (16, 1))
        batch = ids[starts + torch.arange(64)]
        model(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(work / "model")
    tokenizer.save_pretrained(work / "model")


def whole_model(llama_tokenize, converter, work):
    """Train a tiny Llama, convert it, and compare the greedy continuations."""
    from transformers import pipeline

    kt.train(data_folder() / "dev", preset="llm2", vocab_size=8000).save(work / "llm")
    kt.encode_corpus(work / "llm", data_folder() / "dev", work / "ids", add_special_tokens=True)
    train_tiny_llama(work)
    export(work / "model", work / "model.gguf", format="gguf", converter=converter)

    prompt = "이 영화는"
    (expected,) = pipeline("text-generation", work / "model")(
        prompt, max_new_tokens=8, do_sample=False
    )
    flags = "-p", prompt, "-n", 8, "--temp", 0, "-no-cnv"
    program = llama_tokenize.with_name("llama-completion")
    generated = output_of(program, "-m", work / "model.gguf", *flags)
    assert generated.strip().startswith(expected["generated_text"].strip()), (generated, expected)
    print(f"llama.cpp generates as transformers does: {generated.strip()}", flush=True)


def extended_model(llama_tokenize, converter, work):
    """Run the llama.cpp commands of the manual, and compare ids and greedy continuations."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name, corpus = "HuggingFaceTB/SmolLM2-135M-Instruct", data_folder() / "dev"
    extended = kt.extend(name, corpus, add=2000, jamo=True)
    kt.adapt(name, extended, work / "smol-ko", tune=corpus, tune_size="20KB")
    page = (ROOT / "docs/guides/adapt.md").read_text("utf-8")
    convert, generate = re.search(r"(?s)```sh notest\n(.*?)```", page)[1].splitlines()
    run(sys.executable, converter, *shlex.split(convert)[2:], cwd=work)

    tokenizer = AutoTokenizer.from_pretrained(work / "smol-ko")
    text = "\n".join(read_sample_lines())
    assert tokenize_in_llama_cpp(llama_tokenize, work / "smol-ko.gguf", text, work) == (
        tokenizer.encode(text)
    )

    program = llama_tokenize.with_name("llama-completion")
    generated = output_of(program, *shlex.split(generate)[1:], cwd=work).strip()
    model = AutoModelForCausalLM.from_pretrained(work / "smol-ko", dtype="float32")
    prompt = tokenizer("이 영화는 정말", return_tensors="pt")
    (ids,) = model.generate(**prompt, max_new_tokens=12, do_sample=False).tolist()
    assert generated == tokenizer.decode(ids).strip(), (generated, tokenizer.decode(ids))
    assert max(ids[-12:]) >= kt.load(name).vocab_size, "it wrote no new token"
    print(f"llama.cpp runs the extended model as transformers does: {generated}", flush=True)


def in_transformers(expected, work):
    for major in (4, 5):
        python = (
            environment(work / f"transformers{major}", f"transformers=={major}.*", "jinja2")
            / "python"
        )
        run(python, HELPER, "ids", expected)
    run(python, "-m", "pip", "install", "--quiet", "torch==2.13.0")
    run(python, HELPER, "neox", work / "polyglot")


def in_python(python, expected, work):
    commands = environment(
        work / Path(python).resolve().name, ROOT, "pytest", "hypothesis", python=python
    )
    stored = json.loads(expected.read_bytes())
    for folder, ids in stored["ids"].items():
        printed = output_of(
            commands / "korean-tok", "encode", folder, "--ids", input="\n".join(stored["texts"])
        )
        assert [list(map(int, line.split())) for line in printed.splitlines()] == ids, folder
    run(
        commands / "korean-tok",
        "train",
        data_folder() / "dev",
        "-o",
        work / "there",
        "--method",
        "compact",
    )
    assert kt.load(work / "there").files() == kt.train(data_folder() / "dev", "compact").files()
    run(
        commands / "pytest",
        "-q",
        ROOT / "tests/analysis",
        ROOT / "tests/corpus",
        *("-m", "quick"),
        cwd=work,
    )
    print(f"{output_of(python, '--version').strip()}: the same ids and the same merges", flush=True)


def main(work):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counts")
    parser.add_argument("--llama-tokenize", default="llama-tokenize")
    parser.add_argument("--converter")
    parser.add_argument("--python", action="append", default=[])
    arguments = parser.parse_args()
    files = sorted(data_folder().glob("dev/*.txt"))
    texts = [line for file in files for line in file.read_text("utf-8").split("\n") if line]
    for name, options in TRAINED.items():
        kt.train(arguments.counts, **options).save(work / name)
    names = [*TRAINED, *extensions(arguments.counts, texts, work)]
    texts += FOREIGN + NUMBERS
    llama_cpp(arguments.llama_tokenize, names, texts, work)
    if arguments.converter:
        whole_model(Path(arguments.llama_tokenize), arguments.converter, work)
        extended_model(Path(arguments.llama_tokenize), arguments.converter, work)
    ids = {str(work / name): kt.load(work / name).encode_many(texts) for name in names}
    (work / "expected.json").write_text(json.dumps({"texts": texts, "ids": ids}))
    in_transformers(work / "expected.json", work)
    for python in arguments.python:
        in_python(python, work / "expected.json", work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        main(Path(scratch_folder))
