"""Whole models through extend, prune and adapt, each loaded by stock transformers.

    python -m scripts.benchmarks.adapt WORK_FOLDER decoders | encoders | starts | memory

WORK_FOLDER keeps the counts and the small Korean model that they share.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.numpy import save_file

import korean_tok as kt
from korean_tok.adaptation import language_model
from korean_tok.adaptation.id_map import IdMap
from korean_tok.corpus.sampling import sample_to_size
from korean_tok.modeling.streams import Stream
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import ROOT, data_folder

DATA, SMOL = data_folder(), "HuggingFaceTB/SmolLM2-135M-Instruct"
DEV = [
    line
    for file in sorted(DATA.glob("dev/*"))
    for line in file.read_text("utf-8").split("\n")
    if line
]
ENGLISH = " ".join((ROOT / "LICENSE").read_text("utf-8").split()[:200])
Causal, Stock = transformers.AutoModelForCausalLM, transformers.AutoTokenizer


def counts(work):
    if not (work / "counts.parquet").exists():
        kt.count(DATA / "train", output=work / "counts.parquet")
    return work / "counts.parquet"


def decoders(work):
    for name in (SMOL, "openai-community/gpt2"):
        kt.adapt(name, kt.extend(name, counts(work), add=4000, pad="<pad>"), work / "decoder")
        models = [
            Causal.from_pretrained(one, dtype=torch.float32) for one in (name, work / "decoder")
        ]
        stocks = [Stock.from_pretrained(one) for one in (name, work / "decoder")]
        with torch.no_grad():
            old, new = (
                m(**s(ENGLISH, return_tensors="pt")).logits
                for m, s in zip(models, stocks, strict=True)
            )
        print(
            name,
            "largest change of an old logit:",
            float((new[..., : old.shape[-1]] - old).abs().max()),
        )
        model, stock = models[1], stocks[1]
        if stock.chat_template:
            question = [{"role": "user", "content": "What is the capital of Korea?"}]
            prompt = stock.apply_chat_template(
                question, add_generation_prompt=True, return_tensors="pt"
            )
            print(repr(stock.decode(model.generate(**prompt, max_new_tokens=20)[0])[-80:]))
        rows = [stock(line, truncation=True, max_length=48) for line in DEV[::100]]
        steps = transformers.TrainingArguments(
            work / "trainer",
            max_steps=8,
            learning_rate=2e-4,
            per_device_train_batch_size=4,
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorForLanguageModeling(stock, mlm=False)
        trainer = transformers.Trainer(model, steps, collator, rows[::2], rows[1::4])
        before = trainer.evaluate()["eval_loss"]
        trainer.train()
        print(f"held-out Korean loss: {before:.2f} to {trainer.evaluate()['eval_loss']:.2f}")


def encoders(work):
    import gzip

    lines = [line.rstrip("\n") for file in DATA.glob("train/*") for line in gzip.open(file, "rt")]  # noqa: SIM115
    for name in (
        "FacebookAI/xlm-roberta-base",
        "google-bert/bert-base-multilingual-cased",
        "google-t5/t5-small",
    ):
        pruned = kt.prune(name, DATA / "train")
        made = kt.adapt(name, pruned, work / "encoder")
        old_to_new, states, cut = IdMap.build(kt.load(name), pruned).old_to_new, [], []
        for one in (name, work / "encoder"):
            model, stock = transformers.AutoModel.from_pretrained(one), Stock.from_pretrained(one)
            batch = stock(
                lines[::20_000], padding=True, truncation=True, max_length=64, return_tensors="pt"
            )
            with torch.no_grad():
                states.append((model.encoder if "t5" in name else model)(**batch).last_hidden_state)
            cut.append(stock(lines[::10])["input_ids"])
        differing = sum(
            [old_to_new.get(i) for i in old] != new for old, new in zip(*cut, strict=True)
        )
        before, after = made["parameters"].values()
        print(
            f"{name}: {pruned.vocab_size:,} tokens, {after / before:.1%} of the parameters,",
            f"same states {torch.equal(*states)}, {differing} of {len(cut[0]):,} cut otherwise",
        )


def _other_starts(name, ids, rows):
    torch.manual_seed(0)
    model = language_model.load_model(name)
    model.resize_token_embeddings(rows)
    yield "resize_token_embeddings", model
    for layer in (model.get_input_embeddings(), model.get_output_embeddings()):
        for index, pieces in ids.pieces.items():
            layer.weight.data[index] = layer.weight.data[pieces].mean(0)
    yield "the plain mean", model


def starts(work, *only):
    if not (work / "korean").exists():
        kt.probe(
            "koalpaca",
            DATA / "train",
            DATA / "dev",
            model="transformer",
            save_model=work / "korean",
        )
    for kind, name, test, tuning in (
        ("untied", work / "korean", DEV, "4MB"),
        ("tied", SMOL, sample_to_size(DEV, 20_000), "200KB"),
    ):
        if only and kind not in only:
            continue
        (text := work / f"{kind}.txt").write_text("\n".join(test), "utf-8")
        new = kt.extend(name, counts(work), add=4000)
        stream, ids = Stream.encode(new, test), IdMap.build(kt.load(name), new)
        for start, model in _other_starts(name, ids, new.vocab_size):
            print(kind, start, language_model.measure_bits_per_byte(model, stream), flush=True)
        kt.adapt(name, new, work / kind)
        print(
            kind,
            "ours",
            language_model.measure_bits_per_byte(language_model.load_model(work / kind), stream),
            flush=True,
        )
        made = kt.adapt(name, new, work / kind, text=text, tune=DATA / "train", tune_size=tuning)
        print(kind, "tuned", made["text"], flush=True)


def memory(work):
    """Llama's shape, with random weights in five shards."""
    model, width, places = work / "large", 4096, {}
    kt.load("koalpaca").save(model)
    block = np.random.default_rng(0).normal(size=(32_000, width)).astype(np.float16)
    for shard in range(5):
        names = [f"model.layers.{shard}.mlp.{n}.weight" for n in range(9)]
        found = dict.fromkeys(names, block[:11_008]) | dict.fromkeys(
            ["model.embed_tokens.weight"] * (shard == 0), block
        )
        found |= {"lm_head.weight": -block} if shard == 4 else {}
        save_file(found, model / f"model-{shard}.safetensors")
        places |= dict.fromkeys(found, f"model-{shard}.safetensors")
    (model / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    (model / "config.json").write_text(json.dumps({"model_type": "llama", "vocab_size": 32_000}))
    kt.extend("koalpaca", counts(work), add=14_336).save(work / "llama-ko")
    size = sum(file.stat().st_size for file in model.glob("*.safetensors"))
    print(
        f"{size / 1e9:.1f} GB:",
        measure(*KOREAN_TOK, "adapt", model, work / "llama-ko", "-o", work / "large-ko"),
    )
    for folder in (model, work / "large-ko"):
        shutil.rmtree(folder)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (decoders, encoders, starts, memory)}
    parts[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
