"""Options are declared once, and their values are checked by their types and their ranges."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting.count_options import CountOptions
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.keyword_values import KeywordError, convert_keyword
from korean_tok.support.options import (
    as_list,
    collect_options,
    format_flags,
    get_given_values,
    option,
    parse_options,
)
from korean_tok.training.train_options import TrainOptions, list_size_names


@dataclass(frozen=True)
class Inner:
    HEADING = "Inside"

    level: int = option(3, "N", "A level.", least=1, most=1000)
    colour: str | None = option(None, None, "A colour.", choices=("red", "blue"))


@dataclass(frozen=True, kw_only=True)
class Outer:
    names: tuple[str, ...] = option((), "NAME", "A name. May repeat.", keyword="first_name")
    quiet: bool = option(False, None, "Say less.")
    cache: bool | None = option(None, None, "Keep it.", flag="--cache/--no-cache")
    inner: Inner


def test_a_declaration_is_completed_from_its_field():
    options = collect_options(Outer)
    assert list(options) == ["first_name", "quiet", "cache", "level", "colour"]
    assert options["first_name"].flag == "--first-name"
    assert options["first_name"].flag_type == list[str]
    assert options["first_name"].python_type == str | Iterable[str]
    assert options["first_name"].heading == "Options"
    assert options["colour"].python_type == Literal["red", "blue"]
    assert options["colour"].heading == "Inside"


def test_keywords_become_a_group():
    parsed = parse_options(Outer, {"first_name": ["b", "a", "b"], "level": 1000, "colour": ""})
    assert parsed == Outer(names=("b", "a"), inner=Inner(level=1000))
    assert get_given_values(parsed) == {"names": ("b", "a")}
    assert parse_options(Outer, {"level": None}) == Outer(inner=Inner())


def test_keywords_become_flags():
    keywords = {"level": 3, "first_name": ["a", "-b"], "quiet": True, "cache": False}
    assert " ".join(format_flags(Outer, keywords)) == (
        "--first-name a --first-name=-b --quiet --no-cache --level 3"
    )
    assert format_flags(Outer, {"quiet": False, "cache": True}) == ["--cache"]


def test_a_mapping_and_its_flags_mean_the_same():
    mapping = {"a:b": {"field": ["x", "y"], "skip_bad": True}, "c": {"document": "file"}}
    values = format_flags(ReadOptions, {"read_as": mapping})[1::2]
    assert values == ["a:b:field=x", "a:b:field=y", "a:b:skip_bad", "c:document=file"]

    expected = (("a:b", {"fields": ("x", "y"), "skip_bad": True}), ("c", {"document": "file"}))
    assert parse_options(ReadOptions, {"read_as": mapping}).read_as == expected
    assert parse_options(ReadOptions, {"read_as": values}).read_as == expected
    assert format_flags(ReadOptions, {"read_as": {"c": {"skip_bad": False}}}) == []


def test_one_item_or_many_as_a_list():
    assert as_list(None) == []
    assert as_list("ab") == ["ab"]
    assert as_list(Path("a")) == [Path("a")]
    assert as_list(5) == [5]
    assert as_list(iter("ab")) == ["a", "b"]


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (int, np.int64(3), 3),
        (int, 1e3, 1000),
        (float, 1, 1),
        (float, np.int8(1), 1),
        (float, np.float32(0.5), 0.5),
        (float, Fraction(1, 4), 0.25),
        (bool, 1, True),
        (bool, np.False_, False),
        (int | str, "30,003", "30,003"),
        (int | float | str, 2e9, 2e9),
        (PathLike, Path("a"), Path("a")),
        (PathLike | None, False, None),
        (str | Iterable[str], iter("ab"), ["a", "b"]),
        (int | Iterable[int], np.array([1, 2]), [1, 2]),
        (Mapping[str, float] | Mapping[Path, float], {"a": 1, Path(): 2}, {"a": 1, Path(): 2}),
        (Literal["a"] | Callable[[str], str], str.upper, str.upper),
    ],
)
def test_a_value_that_means_the_right_thing_is_converted(annotation, value, expected):
    converted = convert_keyword("x", value, annotation)
    assert converted == expected
    assert type(converted) is type(expected)


@pytest.mark.parametrize(
    ("annotation", "value", "message"),
    [
        (int, True, "x cannot be True. Give a whole number."),
        (int, "2", "x cannot be '2'. Give a whole number."),
        (int, 1.5, "x cannot be 1.5. Give a whole number."),
        (int, float("inf"), "x cannot be inf. Give a whole number."),
        (int | None, False, "x cannot be False. Give a whole number."),
        (int | str, 1e3, "x cannot be 1000.0. Give a whole number, or a string."),
        (float, [1], "x cannot be [1]. Give a number."),
        (bool, 0.5, "x cannot be 0.5. Give True or False."),
        (bool, "no", "x cannot be 'no'. Give True or False."),
        (PathLike, False, "x cannot be False. Give a string, or a path."),
        (Literal["a", "b"], 1, "x cannot be 1. Give one of 'a', 'b'."),
        (str | Iterable[str], ["a", 1], "x cannot hold 1. Give a string, or a list of those."),
        (int | Iterable[int], b"4", "x cannot be b'4'. Give a whole number, or a list of those."),
        (Mapping[str, int], {"a": ""}, "x cannot hold ''. Give a dict from a string to a whole"),
    ],
)
def test_a_value_of_another_type_is_refused(annotation, value, message):
    with pytest.raises(InputError) as caught:
        convert_keyword("x", value, annotation)
    assert str(caught.value).startswith(message)


def test_an_error_names_the_keyword_only_if_its_message_does_not():
    assert str(KeywordError("--seed is wrong.", "seed")) == "--seed is wrong."
    error = pickle.loads(pickle.dumps(KeywordError("--min-count is wrong.", "min_count")))
    assert str(error) == "--min-count is wrong. In Python, this is the keyword min_count."


@pytest.mark.parametrize(
    ("group", "keywords", "message"),
    [
        (Inner, {"level": 0}, "--level cannot be 0. Use a number from 1 to 1,000."),
        (Inner, {"level": 1001}, "--level cannot be 1001."),
        (Inner, {"colour": "green"}, "Choose from: red, blue."),
        (ReadOptions, {"encoding": "base64"}, "is not an encoding of files"),
        (ReadOptions, {"read_as": "code"}, "Write it like code:document=file"),
        (ReadOptions, {"read_as": "code:document"}, "the others need one"),
        (ReadOptions, {"read_as": "code:skip-bad=no"}, "skip-bad takes no value"),
        (ReadOptions, {"read_as": {"code": {"offline": True}}}, "cannot be 'offline'"),
        (CountOptions, {"sample": 0}, "above 0 and up to 1"),
        (TrainOptions, {"mix": ["a=0.1", "a=0.2"]}, "Name each source once"),
        (TrainOptions, {"mix": {"a": 0}}, "must be above 0"),
        (ProbeOptions, {"save_model": "m"}, "--save-model does not apply to the n-gram"),
    ],
)
def test_a_value_out_of_range_is_refused(group, keywords, message):
    with pytest.raises(InputError, match=message):
        parse_options(group, keywords)


def test_the_values_of_train():
    keywords = {
        "mix": ["a=b=20%", "c=.5"],
        "vocab_size": ["30,003", "8000, 16000", 500],
        "special_tokens": ["<a>", "<a>"],
        "sample": 1,
        "work_dir": "",
        "max_memory": "1G",
    }
    settings = parse_options(TrainOptions, keywords)
    assert settings.mix == (("a=b", 0.2), ("c", 0.5))
    assert settings.vocab_size == ("30,003", "8000", "16000", 500)
    assert settings.counting.special_tokens == ("<a>",)
    assert settings.counting.work.work_dir is None
    assert settings.counting.work.max_memory == 1024**3
    assert list_size_names(["400,1200", "1,000", "400"]) == ["400", "1200", "1000"]


def test_a_chat_template_is_a_name_or_a_file_that_parses(tmp_path):
    def load(source):
        return parse_options(TrainOptions, {"chat_template": source}).tokens.chat_template

    path = tmp_path / "template.jinja"
    path.write_text(load("chatml"), "utf-8")
    assert load("chatml-bos") == "{{ bos_token }}" + load(path)
    path.write_text("\n{% if %}", "utf-8")
    with pytest.raises(InputError, match="line 2"):
        load(path)


def test_sizes_of_text_count_in_thousands():
    def get_limit(**keywords):
        return parse_options(ProbeOptions, keywords).text_limit

    assert get_limit() == 100_000_000
    assert get_limit(model="transformer") == 16_000_000
    assert get_limit(model="transformer", model_size="large") == 1_000_000_000
    assert get_limit(train_size="2KB") == 2000
    assert parse_options(AdaptOptions, {"tune_size": "2KB"}).tune_size == 2000
