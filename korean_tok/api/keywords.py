"""Declared options as the keywords of a public function: its signature, its help and its checks."""

import difflib
import functools
import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from types import NoneType
from typing import Any, TypeVar, cast

from korean_tok.api import documentation
from korean_tok.support import file_versions
from korean_tok.support.errors import InputError
from korean_tok.support.keyword_values import KeywordError, convert_keyword
from korean_tok.support.options import REQUIRED, Option, collect_options
from korean_tok.support.progress import log

_Function = TypeVar("_Function", bound=Callable[..., Any])

# These keywords hold the data itself. It may be a stream, so it is not converted.
_DATA_IN_MEMORY = (
    *("texts", "corpus_texts", "train_texts", "test_texts", "tune_texts"),
    *("records", "test_records", "parallel_records"),
)


def accepts(*declarations: type | Option) -> Callable[[_Function], _Function]:
    """Make a function public, with the options of these groups as its keywords.

    The options arrive in `**options`, and only those that the caller passed. The function may also
    name an option as a parameter, so that it can be given by position. The declaration still
    gives its type and its explanation, unless the function's own Args section explains it.

    Every argument has been checked against its type by the time that the function runs.
    """
    options = collect_options(*declarations)

    def decorate(function: _Function) -> _Function:
        signature = _build_signature(function, options)
        parameters = signature.parameters
        positional = [p for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
        hidden = {name: _list_hidden_types(p, options.get(name)) for name, p in parameters.items()}

        def check(name: str, value: Any) -> Any:
            if name in _DATA_IN_MEMORY:
                return _check_stream(name, value)
            value = convert_keyword(name, value, parameters[name].annotation, *hidden[name])
            if value is None and name not in options:  # an option finds its own default
                return parameters[name].default
            return value

        @functools.wraps(function)
        def run(*arguments: Any, **keywords: Any) -> Any:
            _check_names(function.__name__, keywords, parameters)
            # Python itself reports an argument too many or too few, when the function is called.
            values = [check(p.name, value) for p, value in zip(positional, arguments, strict=False)]
            values += arguments[len(positional) :]
            keywords = {name: check(name, value) for name, value in keywords.items()}
            try:
                with file_versions.watch_inputs():
                    return function(*values, **keywords)
            except InputError as error:
                _note_keywords(error, options.values())
                raise

        run.__signature__ = signature  # type: ignore[attr-defined]
        run.__annotations__ = {name: p.annotation for name, p in parameters.items()}
        run.__annotations__["return"] = signature.return_annotation
        run.__doc__ = documentation.build_docstring(function, signature, options)
        return cast(_Function, run)

    return decorate


def _build_signature(
    function: Callable[..., Any], options: Mapping[str, Option]
) -> inspect.Signature:
    """Return the function's signature, with a parameter for each option in place of `**options`."""
    written = inspect.signature(function)
    explained = documentation.parse_args_section(function)

    parameters = {}
    for name, parameter in written.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            continue
        if name in options and name not in explained:
            parameter = _annotate(parameter, options[name])
        parameters[name] = parameter

    for keyword, declared in options.items():
        if keyword not in parameters:
            default = None if declared.default == () else declared.default
            parameter = inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=default)
            parameters[keyword] = _annotate(parameter, declared)
    return documentation.ReadableSignature(
        list(parameters.values()), return_annotation=written.return_annotation
    )


def _annotate(parameter: inspect.Parameter, declared: Option) -> inspect.Parameter:
    if parameter.default is None:
        return parameter.replace(annotation=declared.python_type | None)
    return parameter.replace(annotation=declared.python_type)


def _list_hidden_types(parameter: inspect.Parameter, declared: Option | None) -> list[Any]:
    """Return the types that pass an argument's check, whether or not its annotation shows them."""
    types: list[Any] = []
    if parameter.default is not REQUIRED:
        types.append(NoneType)  # it means "not given"
    if parameter.name == "corpus" or (declared and declared.metavar == "CORPUS"):
        # A job that needs text refuses counts itself, in the same words as for a counts file.
        # The import is here because `segment` need not wait for it.
        from korean_tok.corpus.counts_file import Counts

        types += [Counts, Iterable[Counts]]
    return types


def _check_names(function_name: str, names: Iterable[str], known: Mapping[str, Any]) -> None:
    for name in names:
        if name in known:
            continue
        message = f"{function_name}() got an unexpected keyword argument {name!r}"
        # transformers writes `eos_token` for `eos`.
        nearest = difflib.get_close_matches(
            re.sub(r"^(bos|eos|pad)_token$", r"\1", name), known, n=1
        )
        if name == "texts" and (in_memory := [key for key in known if key.endswith("_texts")]):
            message += f". Strings go in {' or '.join(in_memory)}."
        elif nearest == ["texts"]:
            message += ". Did you mean 'texts', for strings? Files go in 'corpus'."
        elif nearest:
            message += f". Did you mean {nearest[0]!r}?"
        else:
            message += f". help(korean_tok.{function_name}) lists its keywords."
        raise TypeError(message)


def _check_stream(name: str, items: Any) -> Any:
    """Texts may be a stream that is larger than memory, so each is checked only when read."""
    can_iterate = isinstance(items, Iterable) or hasattr(items, "__getitem__")
    if items is not None and not can_iterate:
        kind = "dictionaries" if name.endswith("records") else "strings"
        raise InputError(f"{name} cannot be {items!r}. Give a list of {kind}, or another iterable.")
    if name.endswith("texts") and hasattr(items, "iterrows"):  # it would yield its columns' names
        raise InputError(f"{name} cannot be a DataFrame. Give one of its columns.")
    if isinstance(items, str) and os.path.isfile(items):  # noqa: PTH113 - Path fails on a long text
        log.warning("%s is the text itself, so the file %s is not read.", name, items)
    return items


def _note_keywords(error: InputError, options: Iterable[Option]) -> None:
    """Messages name flags. Add a note, which a traceback shows, with the keyword for each."""
    if isinstance(error, KeywordError):  # it names its keyword already
        return
    flags = re.findall(r"--[a-z-]+", str(error))
    pairs = [
        f"{declared.on_flag} is the keyword {declared.keyword}"
        for declared in options
        if declared.on_flag in flags
    ]
    if pairs:
        error.__notes__ = [f"In Python, {' and '.join(pairs)}."]  # add_note needs Python 3.11
