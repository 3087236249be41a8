"""Run by check_runtimes.py, in an environment that has transformers but not korean-tok.

python in_transformers.py ids EXPECTED_JSON | neox FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path

import transformers


def ids(path):
    expected = json.loads(path.read_bytes())
    for folder, found in expected["ids"].items():
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        assert tokenizer(expected["texts"], add_special_tokens=False)["input_ids"] == found, folder
        encoded = tokenizer("사과 1234567개")
        assert set(encoded) == {"input_ids", "attention_mask"}, folder
        assert encoded["input_ids"][-1] != tokenizer.eos_token_id, folder
    print(
        f"transformers {transformers.__version__}: the same ids for {len(expected['ids'])} folders"
    )


def neox(folder):
    import torch

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    shape = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    roles = {
        f"{role}_token_id": getattr(tokenizer, f"{role}_token_id") for role in ("bos", "eos", "pad")
    }
    model = transformers.GPTNeoXForCausalLM(
        transformers.GPTNeoXConfig(vocab_size=len(tokenizer), **shape, **roles)
    )
    sentence = "고양이가 창가에서 물을 마신다."
    batch = tokenizer([sentence + tokenizer.eos_token], return_tensors="pt")
    optimizer, losses = torch.optim.AdamW(model.parameters(), lr=0.01), []
    for _ in range(40):
        loss = model(**batch, labels=batch["input_ids"]).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    with tempfile.TemporaryDirectory() as saved:
        model.save_pretrained(saved)
        tokenizer.save_pretrained(saved)
        tokenizer = transformers.AutoTokenizer.from_pretrained(saved)
        model = transformers.AutoModelForCausalLM.from_pretrained(saved)
        output = model.generate(**tokenizer("고양이가", return_tensors="pt"), max_new_tokens=20)
    assert tokenizer.decode(output[0], skip_special_tokens=True) == sentence
    print(f"GPT-NeoX: loss {losses[0]:.2f} to {losses[-1]:.2f}; saved, reloaded and generated")


if __name__ == "__main__":
    {"ids": ids, "neox": neox}[sys.argv[1]](Path(sys.argv[2]))
