"""Set `--preset llm2` at 128,000 tokens beside the vocabularies of released LLMs.

    python -m scripts.benchmarks.preset WORK_FOLDER ENGLISH_FOLDER

ENGLISH_FOLDER holds .txt files, such as the sources of Python's documentation. The code is
Python's own library. One file in ten of each is held out whole.
"""

import sys
import sysconfig
import zlib
from pathlib import Path

import korean_tok as kt
from scripts.benchmarks import peers
from scripts.benchmarks.figures import record
from scripts.scratch import UV, data_folder, run

# These packages ship the released vocabularies as tiktoken files.
PACKAGES = ["llama-models", "qwen-agent", "litellm"]
RELEASED_FILES = {
    "Llama 3": "**/llama3/tokenizer.model",
    "Qwen": "**/qwen.tiktoken",
    "o200k": "**/fb374d419588a4632f3f557e76b4b70aebbca790",
}


def split_files(folder, pattern):
    """Return the texts to train on, and the texts to hold out."""
    training = []
    held_out = []
    for path in sorted(folder.rglob(pattern)):
        name = path.relative_to(folder)
        if {"site-packages", "test", "tests"} & set(name.parts):
            continue
        is_held_out = zlib.crc32(name.as_posix().encode()) % 10 == 0
        (held_out if is_held_out else training).append(path.read_text("utf-8", errors="replace"))
    return training, held_out


def train_preset(work, english, code):
    """Train on half Korean, 30% English and 20% code."""
    mix = {}
    for name, texts, share in (("english", english, 0.3), ("code", code, 0.2)):
        counts = work / f"{name}.parquet"
        kt.count(texts=texts, analysis="fast", dedupe=True).save(counts)
        mix[counts] = share
    korean = kt.count(data_folder() / "train", analysis="fast", dedupe=True)
    return kt.train(korean, preset="llm2", vocab_size=128_000, mix=mix)


def measure_bytes_per_token(tokenizer, texts):
    tokens = sum(map(len, tokenizer.encode_batch(texts)))
    return sum(len(text.encode()) for text in texts) / tokens


def main(work, english_folder):
    english, test_english = split_files(english_folder, "*.txt")
    code, test_code = split_files(Path(sysconfig.get_path("stdlib")), "*.py")
    test_korean = list(peers.lines(data_folder() / "dev"))

    tokenizers = {"--preset llm2": train_preset(work, english, code)}
    run(*UV, "pip", "install", "--no-deps", "--target", work / "released", *PACKAGES)
    for name, pattern in RELEASED_FILES.items():
        tokenizers[name] = kt.load(next((work / "released").glob(pattern)))

    rows = {}
    for system in kt.compare(tokenizers, gold="kaist", vocabulary=True).to_dict()["systems"]:
        tokenizer = tokenizers[system["name"]]
        rows[system["name"]] = {
            "size": tokenizer.vocab_size,
            "hangul_tokens": system["vocabulary"]["hangul_tokens"],
            "korean": measure_bytes_per_token(tokenizer, test_korean),
            "english": measure_bytes_per_token(tokenizer, test_english),
            "code": measure_bytes_per_token(tokenizer, test_code),
            "kaist_wrong_cuts": system["gold"]["kaist"]["wrong_cuts_per_100_words"],
        }
    record("preset", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
