"""The options that say how a corpus's files are read."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.options import option, own_options

FORMATS = (
    "text",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "parquet",
    "xlsx",
    "gold",
    "wiki",
    "sejong",
    "chat",
)

# What --read-as says: each path, with new values for some fields of `ReadOptions`.
Overrides = tuple[tuple[str, dict[str, Any]], ...]


def _check_encoding(name: str) -> str:
    # Python also has codecs such as idna and base64, which fail one of these two trials.
    try:
        b"ab\xff\xff".decode(name or "utf-8", "replace")
        codecs.getincrementaldecoder(name or "utf-8")("ignore").decode(b"a")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {name} is not an encoding of files. Try utf-8, cp949 or utf-16."
        ) from error
    return name


def _group_flags_by_path(flags: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Turn `["code:document=file"]` into `{"code": {"document": "file"}}`."""
    by_path: dict[str, dict[str, Any]] = {}
    for flag in flags:
        match = re.fullmatch(r"(.+):([a-z_-]+)(?:=(.+))?", flag, re.DOTALL)
        if not match:
            raise InputError(f"--read-as cannot be {flag}. Write it like code:document=file.")
        path, name, value = match.groups()
        keyword = name.replace("-", "_")
        needs_value = keyword != "skip_bad"
        if needs_value != bool(value):
            raise InputError(f"--read-as {flag}: skip-bad takes no value, and the others need one.")

        values = by_path.setdefault(path, {})
        if keyword == "field":  # it may repeat
            values.setdefault(keyword, []).append(value)
        else:
            values[keyword] = value or True
    return by_path


def _parse_overrides(given: Mapping[Any, Mapping[str, Any]] | Iterable[str]) -> Overrides:
    """Check --read-as. Python gives a mapping, and the command gives `PATH:OPTION=VALUE`."""
    if isinstance(given, Mapping):
        by_path = {os.fspath(path): dict(values) for path, values in given.items()}
    else:
        by_path = _group_flags_by_path(given)

    options = own_options(ReadOptions)
    field_names = {declared.keyword: name for name, declared in options.items()}
    del field_names["read_as"], field_names["offline"]

    overrides = []
    for path, values in by_path.items():
        changes = {}
        for keyword, value in values.items():
            name = field_names[check_choice("an option of --read-as", keyword, field_names)]
            changes[name] = options[name].checked(value)
        overrides.append((path, changes))
    return tuple(overrides)


@dataclass(frozen=True)
class ReadOptions:
    HEADING = "Reading files"

    fields: tuple[str, ...] = option(
        (), "PATH", "Where the text is in a record, as in data[].body. May repeat.", keyword="field"
    )
    encoding: str | None = option(
        None, "NAME", "The files' encoding, where it cannot be detected.", parse=_check_encoding
    )
    document: str = option(
        "line",
        None,
        "What one text is in a text file. auto takes source code whole, and prose by line.",
        choices=("line", "file", "auto"),
    )
    skip_bad: bool = option(
        False, None, "Count and skip bad records, where they would stop the run."
    )
    format: str | None = option(
        None, "NAME", f"One of {', '.join(FORMATS)}, whatever the file looks like.", choices=FORMATS
    )
    read_as: Overrides = option(
        (),
        "PATH:OPTION=VALUE",
        "One of these options for one source alone, as in code:document=file. May repeat.",
        parse=_parse_overrides,
    )
    offline: bool = option(False, None, "Refuse URLs.", python_only=True)
