"""The options that say how a corpus's files are read."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.support.errors import InputError, check_choice
from korean_tok.support.keyword_values import convert_keyword
from korean_tok.support.options import GENERAL_HEADING, get_own_options, option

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
        # PATH:OPTION, and then =VALUE if it has one. A path may hold colons, as a URL does.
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


def _parse_overrides(read_as: Mapping[Any, Mapping[str, Any]] | Iterable[str]) -> Overrides:
    """Check --read-as. Python gives a mapping, and the command gives `PATH:OPTION=VALUE`."""
    if isinstance(read_as, Mapping):
        by_path = {os.fspath(path): dict(values) for path, values in read_as.items()}
    else:
        by_path = _group_flags_by_path(read_as)
    return tuple((path, _check_changes(values)) for path, values in by_path.items())


def _check_changes(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Check the options for one path, and return them by the names of their fields."""
    options = get_own_options(ReadOptions)
    field_names = {declared.keyword: name for name, declared in options.items()}
    for keyword in ("read_as", "compose", "offline"):  # these hold for a whole run
        del field_names[keyword]

    changes = {}
    for keyword, value in keywords.items():
        name = field_names[check_choice("an option of --read-as", keyword, field_names)]
        declared = options[name]
        value = convert_keyword(f"{keyword} in read_as", value, declared.python_type | None)
        changes[name] = declared.check(value)
    return changes


@dataclass(frozen=True)
class ReadOptions:
    """How files become texts. With the defaults, each file's encoding and format are detected."""

    HEADING = "Reading files"

    fields: tuple[str, ...] = option(
        (),
        "PATH",
        "The field or column of a record that holds the text, as in body or data[].body. By "
        "default it is detected. May repeat.",
        keyword="field",
    )
    encoding: str | None = option(
        None,
        "NAME",
        "The files' encoding, such as cp949, for when it cannot be detected.",
        parse=_check_encoding,
    )
    document: str = option(
        "line",
        None,
        "What one text is in a text file: each line, or the whole file. auto takes source code and "
        "Markdown whole, and prose by line.",
        choices=("line", "file", "auto"),
    )
    skip_bad: bool = option(
        False, None, "Count and skip bad records. Otherwise the first one stops the run."
    )
    format: str | None = option(
        None,
        "NAME",
        f"Read the files in this format, whatever they look like: {', '.join(FORMATS)}.",
        choices=FORMATS,
        python_help="Read the files in this format, whatever they look like.",
    )
    compose: bool = option(
        False,
        None,
        "Compose Hangul that is stored as separate letters (NFD) into syllables, as counting "
        "always does. Nothing else is normalised.",
    )
    read_as: Overrides = option(
        (),
        "PATH:OPTION=VALUE",
        "Set field, encoding, document, format or skip-bad for one file, folder or glob alone, as "
        "in code:document=file. May repeat.",
        parse=_parse_overrides,
        python_type=(
            Mapping[str, Mapping[str, Any]] | Mapping[Path, Mapping[str, Any]] | str | Iterable[str]
        ),
        python_help="Set `field`, `encoding`, `document`, `format` or `skip_bad` for one file, "
        'folder or glob alone, as in `{"code": {"document": "file"}}`.',
    )
    offline: bool = option(
        False,
        None,
        "Download nothing: use only what is on this machine, and refuse URLs.",
        heading=GENERAL_HEADING,
    )


# For the jobs that read no corpus, but may download a tokenizer.
OFFLINE = get_own_options(ReadOptions)["offline"]
