"""The web application: which requests it takes, and what it answers to each.

Other programs may rely only on `/api/tokenize`, and on the `name`, `tokens`, `ids` and `offsets` of
each of its `systems`. All else is for the page alone, and may change. Errors are always in English.

The page's files are read when the server starts, so start it again after changing one.
"""

import secrets
import threading
from collections.abc import Sequence
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from korean_tok.analysis.analyser import Analyser
from korean_tok.corpus.decoding import is_damaged
from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.labels import make_labels
from korean_tok.evaluation.system import System, list_typed_labels
from korean_tok.support.errors import InputError, KoreanTokError, check_choice
from korean_tok.support.shipped import read_sample_lines
from korean_tok.support.visible import make_printable
from korean_tok.viewer.rows import describe_text
from korean_tok.viewer.tokens import VocabularyBrowser
from korean_tok.vocabulary.search import ORDERS, Query

MAX_CHARACTERS = 10_000
# JSON may spend 12 bytes on a character, as two escapes. The rest is for what stands around it.
_MAX_REQUEST_BYTES = 12 * MAX_CHARACTERS + 1000
_TOO_LONG = (
    f"the text is longer than {MAX_CHARACTERS:,} characters. Shorten it, or use korean-tok compare."
)
_TRIAL_LINES = 10
# Any web site can point a name of its own at this machine. Only these names are answered.
_LOCAL_HOST_NAMES = ["127.0.0.1", "localhost"]
_HEADERS = {
    # The page may load nothing from elsewhere, and may run no script that is written into it.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def _read_page_files() -> dict[str, bytes]:
    """Read all that will be served, by name, so that no request ever leads to a path."""
    own_files = (files("korean_tok.viewer") / "page").iterdir()
    shared_theme = files("korean_tok.report") / "theme.css"
    return {
        file.name: file.read_bytes()
        for file in [*own_files, shared_theme]
        if PurePath(file.name).suffix in _MEDIA_TYPES
    }


def _describe_systems(systems: Sequence[System]) -> list[dict[str, Any]]:
    labels = make_labels([system.name for system in systems], list_typed_labels(systems))
    return [
        {
            "label": make_printable(label),
            "algorithm": system.tokenizer.algorithm if system.tokenizer else None,
            "vocab_size": system.tokenizer.vocab_size if system.tokenizer else None,
            "needs_mecab": system.needs_mecab,
        }
        for system, label in zip(systems, labels, strict=True)
    ]


def _try_systems(systems: Sequence[System], reference: Analyser) -> None:
    """Load all that the first key would, and refuse now any system that cannot be shown."""
    lines = read_sample_lines()[:_TRIAL_LINES]
    describe_text(lines[0], systems, reference)
    for system in systems:
        system.tokenize(Batch(lines))  # it refuses a function whose pieces are not the text's


def _read_text() -> str:
    """Return the text that the request's JSON holds."""
    try:
        body = request.get_json(force=True, silent=True)
    except RequestEntityTooLarge:
        abort(413, _TOO_LONG)
    text = body.get("text") if isinstance(body, dict) else None
    if not isinstance(text, str):
        raise InputError('the request has no text. Send JSON in UTF-8, such as {"text": "안녕"}.')
    if len(text) > MAX_CHARACTERS:
        abort(413, _TOO_LONG)
    if is_damaged(text):
        raise InputError("the text is not valid Unicode. Remove the broken character from it.")
    return text


def _read_number(name: str) -> int | None:
    value = request.args.get(name, "")
    try:
        return int(value) if value else None
    except ValueError as error:
        raise InputError(f"{name} cannot be {value!r}. Give a whole number.") from error


def _read_query() -> Query:
    return Query(
        search=request.args.get("search", ""),
        script=request.args.get("script", ""),
        min_length=_read_number("min"),
        max_length=_read_number("max"),
        only_suspects=bool(request.args.get("suspects")),
        order=check_choice("order", request.args.get("order", "id"), ORDERS),
    )


def _make_guarded_app() -> Flask:
    """Return an application with no routes yet, which only this machine's own page can use."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=_LOCAL_HOST_NAMES, MAX_CONTENT_LENGTH=_MAX_REQUEST_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin and f"{request.origin}/" != request.host_url:
            abort(403, "only the page of korean-tok view may ask this.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain_refusal(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(KoreanTokError)
    def explain_failure(error: KoreanTokError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 400 if isinstance(error, InputError) else 500

    return app


def create_app(
    systems: Sequence[System], reference: Analyser, *, has_default_systems: bool
) -> Flask:
    """Return the application that shows these systems under the morphemes of `reference`.

    With `has_default_systems`, the page also explains what each of them is.
    """
    app = _make_guarded_app()
    page_files = _read_page_files()
    setup = {
        "server_id": secrets.token_hex(8),  # an open page sees from this that there was a restart
        "max_characters": MAX_CHARACTERS,
        "has_default_systems": has_default_systems,
        "systems": _describe_systems(systems),
    }
    browsers = {
        number: VocabularyBrowser(system.tokenizer, reference)
        for number, system in enumerate(systems)
        if system.tokenizer
    }
    tokenizing = threading.Lock()  # an analyser need not be safe to call from two threads

    _try_systems(systems, reference)

    def get_browser(number: int) -> VocabularyBrowser:
        if number not in browsers:
            abort(404, f"there is no vocabulary with the number {number}.")
        return browsers[number]

    @app.get("/", defaults={"name": "index.html"})
    @app.get("/page/<name>")
    def send_page_file(name: str) -> Response:
        if name not in page_files:
            abort(404)
        return Response(page_files[name], mimetype=_MEDIA_TYPES[PurePath(name).suffix])

    @app.get("/api/setup")
    def send_setup() -> dict[str, Any]:
        return setup

    @app.post("/api/tokenize")
    def tokenize() -> dict[str, Any]:
        text = _read_text()
        with tokenizing:
            return describe_text(text, systems, reference)

    @app.get("/api/systems/<int:number>/tokens")
    def search_tokens(number: int) -> dict[str, Any]:
        return get_browser(number).search(_read_query(), _read_number("page") or 0)

    @app.get("/api/systems/<int:number>/tokens/<int:token_id>")
    def describe_token(number: int, token_id: int) -> dict[str, Any]:
        return get_browser(number).describe_token(token_id)

    return app
