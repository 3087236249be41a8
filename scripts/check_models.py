"""Take whole models through extend, prune and adapt, and load each in stock transformers.

    python -m scripts.check_models WORK_FOLDER decoders | encoders | memory

`decoders` extends two real models, and `encoders` prunes three. `memory` adapts a random Llama of
several GB, with torch and without.
"""

import json
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.numpy import save_file

import korean_tok as kt
from korean_tok.adaptation.id_map import IdMap
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.benchmarks.trained import count_if_missing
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


def decoders(work):
    for name in (SMOL, "openai-community/gpt2"):
        kt.adapt(
            name, kt.extend(name, count_if_missing(work), add=4000, pad="<pad>"), work / "decoder"
        )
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


def _write_large_model(folder):
    """Write the first ten layers of Llama 7B, with random weights, in a shard for each."""
    config = transformers.LlamaConfig(num_hidden_layers=10, dtype="float16")
    kt.load("koalpaca").save(folder)
    config.save_pretrained(folder)
    with torch.device("meta"):
        weights = transformers.LlamaForCausalLM(config).state_dict()
    values = np.random.default_rng(0).normal(0, 0.02, 32_000 * 4096).astype(np.float16)

    shards = defaultdict(dict)
    for name, weight in weights.items():
        layer = name.split(".")[2] if ".layers." in name else "ends"
        array = values[: weight.numel()].reshape(weight.shape)
        shards[f"model-{layer}.safetensors"][name] = -array if "lm_head" in name else array
    for file_name, arrays in shards.items():
        save_file(arrays, folder / file_name, {"format": "pt"})
    weight_map = {name: file_name for file_name, arrays in shards.items() for name in arrays}
    index = {"metadata": {}, "weight_map": weight_map}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def memory(work):
    model, output = work / "large", work / "large-ko"
    _write_large_model(model)
    kt.extend("koalpaca", count_if_missing(work), add=14_336).save(work / "llama-ko")
    size = sum(file.stat().st_size for file in model.glob("*.safetensors"))

    hide_torch = "import sys; sys.modules['torch'] = None; import korean_tok.cli as c; c.main()"
    commands = {"without torch": [sys.executable, "-c", hide_torch], "with torch": KOREAN_TOK}
    for title, command in commands.items():
        figures = measure(*command, "adapt", model, work / "llama-ko", "-o", output)
        checks = json.loads((output / "korean_tok.json").read_bytes())["checks"]
        print(f"{size / 1e9:.1f} GB, {title}: {figures}", *checks, sep="\n  ")
        shutil.rmtree(output)
    shutil.rmtree(model)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (decoders, encoders, memory)}
    parts[sys.argv[2]](Path(sys.argv[1]))
