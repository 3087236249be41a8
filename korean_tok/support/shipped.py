"""The data files in the package."""

from importlib.resources import files
from pathlib import Path

_DATA = Path(str(files("korean_tok") / "data"))
SAMPLE = _DATA / "sample.txt"
LLAMA_TOKENS = _DATA / "llama_tokens.json"
MORPHEME_TABLE = _DATA / "morphemes.parquet"


def read_data_file(name: str) -> str:
    return (_DATA / name).read_text(encoding="utf-8")


def read_sample_lines() -> list[str]:
    return SAMPLE.read_text(encoding="utf-8").splitlines()


def read_english_lines() -> list[str]:
    return read_data_file("english.txt").splitlines()
