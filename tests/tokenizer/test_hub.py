"""Fetching from the Hugging Face hub, which a server on loopback stands in for."""

import hashlib
import json
import pickle
import socket
import time

import pytest
from huggingface_hub import constants, file_download, hf_hub_url
from support import serving

import korean_tok as kt
from korean_tok.support import hub as hub_files

COMMIT = "a" * 40
CONFIG = json.dumps({"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|end|>"}).encode()
END_ID = 10  # of `<|end|>`, which only the config knows


class FakeHub:
    """Serves the same `files` for every repository, and records what is asked.

    `statuses` has, for a file or a repository, the answers to give first. None there means the
    usual answer.
    """

    def __init__(self):
        self.files = {}
        self.statuses = {}
        self.requests = []

    def answer(self, path):
        if f"/tree/{COMMIT}/" in path:
            folder = path.partition("?")[0].rpartition("/")[2]
            names = [name for name in self.files if name.startswith(f"{folder}/")]
            entries = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names]
            return json.dumps(entries).encode() if entries else 404
        if "/resolve/" not in path:  # the client makes other requests for its own purposes
            return 404
        repo, _, rest = path.removeprefix("/").partition("/resolve/")
        revision, _, name = rest.partition("/")
        self.requests.append((repo, revision, name))
        statuses = self.statuses.get(name) or self.statuses.get(repo)
        status = statuses.pop(0) if statuses else None
        if status:
            return status
        if name not in self.files:
            return 404
        content = self.files[name]
        return content, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(content).hexdigest()}


@pytest.fixture(autouse=True)
def pauses(monkeypatch, tmp_path):
    """Give the client an empty cache, and record its pauses instead of waiting through them."""
    monkeypatch.setenv("HF_TOKEN", "dummy")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def point_client_at(address, monkeypatch):
    # The client reads HF_ENDPOINT only when it is imported.
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    # Older clients keep a copy of their own.
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    assert hf_hub_url("me/ko", "file").startswith(address), "the client would ask the real hub"


@pytest.fixture(scope="module")
def running_server():
    fake = FakeHub()
    with serving(fake.answer) as address:
        yield fake, address


@pytest.fixture
def server(running_server, bert, monkeypatch):
    fake, address = running_server
    fake.files = bert.files() | {"tokenizer_config.json": CONFIG}
    fake.statuses = {}
    fake.requests = []
    point_client_at(address, monkeypatch)
    return fake


@pytest.fixture
def unplug(monkeypatch):
    """A function that points the client at a loopback port where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield lambda: point_client_at(f"http://127.0.0.1:{reserved.getsockname()[1]}", monkeypatch)


def test_companions_come_from_the_commit_of_the_main_file(server):
    assert kt.load("me/ko").encode("<|end|>") == [END_ID]
    revisions = {revision for _, revision, name in server.requests if name != "tokenizer.json"}
    assert revisions == {COMMIT}


def test_a_folder_of_companions_is_fetched_whole(server, caplog):
    server.files["templates/tools.jinja"] = b"{{ tools }}"
    path = hub_files.fetch(["me/ko"], ["tokenizer.json"], ["templates/", "none/"], offline=False)
    assert (path.parent / "templates/tools.jinja").read_bytes() == b"{{ tools }}"
    assert not caplog.text


def test_the_first_main_file_that_exists_is_taken(server, llama_bytes):
    server.files = {"tokenizer.model": llama_bytes, "vocab.txt": b"[UNK]\n"}
    assert kt.load("me/ko").vocab_size == 267


def test_a_server_error_is_not_absence_and_a_partial_cache_is_completed(server, caplog):
    server.statuses = {"tokenizer_config.json": [503] * 20}
    with pytest.raises(kt.InputError, match=r"answered 503 for tokenizer_config\.json"):
        kt.load("me/ko")

    server.statuses = {}
    server.requests = []
    assert kt.load("me/ko", offline=True).encode("<|end|>") != [END_ID]
    assert "me/ko: the cache does not say whether it has tokenizer_config.json" in caplog.text
    assert server.requests == []

    assert kt.load("me/ko").encode("<|end|>") == [END_ID]
    assert kt.load("me/ko", offline=True).encode("<|end|>") == [END_ID]


def test_a_404_after_the_file_was_found_is_not_absence(server):
    server.statuses = {"tokenizer_config.json": [None, 404]}  # to the HEAD, and then to the GET
    with pytest.raises(kt.InputError, match=r"download of tokenizer_config\.json failed"):
        kt.load("me/ko")


@pytest.mark.extra  # it needs a recent client: version 0.34 retries only a 429
def test_a_passing_error_is_retried_by_the_client(server):
    server.statuses = {"tokenizer.json": [503], "tokenizer_config.json": [503, 503, 502]}
    assert kt.load("me/ko").encode("<|end|>") == [END_ID]


@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "misspelt"), (403, "access was refused"), (429, "Wait a few minutes")],
)
def test_a_refusal_names_its_cause(server, status, advice):
    server.statuses = {"tokenizer.json": [status] * 20}
    with pytest.raises(kt.InputError, match=f"could be downloaded from the hub: me/ko: .*{advice}"):
        kt.load("me/ko")


def test_a_403_means_gated_only_if_the_hub_says_so(server):
    def read_error(answer):
        server.statuses = {"tokenizer.json": [answer] * 20}
        with pytest.raises(kt.InputError) as raised:
            kt.load("me/ko")
        return str(raised.value)

    assert "gated" not in read_error(403)
    assert "it is gated" in read_error((403, {"X-Error-Code": "GatedRepo"}))


def test_a_complete_cache_needs_no_network(server, unplug, tmp_path, pauses, caplog):
    kt.load("me/ko")
    # The real hub's 404 has headers on which the client marks a file as absent, like this.
    absent = tmp_path / "hub/models--me--ko/.no_exist" / COMMIT
    absent.mkdir(parents=True)
    for name in {name for _, _, name in server.requests} - server.files.keys():
        (absent / name).touch()
    unplug()
    assert kt.load("me/ko").encode("<|end|>") == [END_ID]
    assert kt.load("me/ko", offline=True).encode("<|end|>") == [END_ID]
    assert pauses == []
    assert caplog.text == ""


def test_a_partial_cache_loads_with_no_network_and_no_wait(server, unplug, pauses, caplog):
    kt.load("me/ko")
    unplug()
    assert kt.load("me/ko").encode("<|end|>") == [END_ID]
    assert "whether it has special_tokens_map.json, added_tokens.json" in caplog.text
    assert pauses == []


def test_offline_with_an_empty_cache(server):
    with pytest.raises(kt.InputError, match="is in the cache: offline, and not in the cache"):
        kt.load("me/ko", offline=True)
    assert server.requests == []


@pytest.mark.parametrize("name", ["koalpaca", "polyglot-ko"])
def test_the_names_that_reproduce_loads_do_not_wait_for_a_dead_network(unplug, pauses, name):
    unplug()
    with pytest.raises(kt.InputError, match=r"out of reach.*set KOREAN_TOK_DATA") as raised:
        kt.load(name)
    assert pauses == []
    # A caller's process pool sends the error back in this way.
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_name_that_no_mirror_has_says_how_to_supply_it(server, cli):
    message = cli("encode", "koalpaca", "가", status=2).err
    assert "beomi/KoAlpaca-llama-1-7b has no such files" in message
    assert "KOREAN_TOK_DATA to a folder that holds tokenizers/llama/tokenizer.model" in message
    assert message.count("\n") == 1


def test_mirrors_are_tried_in_turn_and_a_cached_one_first(server):
    def fetch():
        return hub_files.fetch(["me/gated", "me/open"], ["tokenizer.json"], [], offline=False)

    server.statuses = {"me/gated": [401]}
    assert "models--me--open" in fetch().parts
    server.requests = []
    assert "models--me--open" in fetch().parts
    assert server.requests == []
