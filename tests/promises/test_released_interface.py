"""Every released flag, keyword, attribute and JSON key is still there.

`tests/stored/interface.json` lists them. Each test describes today's interface in the same form,
and checks that the released one is part of it.
"""

import inspect
import json
import re

import pytest
from support import SAMPLE, write

import korean_tok as kt

GOLD = """학교에\t학교/NNG+에/JKB
간다\t가/VV+ㄴ다/EF

책을\t책/NNG+을/JKO
읽었다\t읽/VV+었/EP+다/EF
"""


@pytest.fixture
def check(pinned, request):
    def check_section(section, today):
        """`today` has a list of names for each command, function or class."""
        with pinned("interface.json") as released:
            if request.config.getoption("--pin"):
                for owner, names in today.items():
                    known = released.setdefault(section, {}).setdefault(owner, [])
                    known += [name for name in names if name not in known]
            lost = {
                owner: sorted(set(names) - set(today.get(owner, ())))
                for owner, names in released[section].items()
            }
            assert {owner: names for owner, names in lost.items() if names} == {}

    return check_section


def public_names(value):
    return [name for name in dir(value) if not name.startswith("_")]


def positions(function):
    """Each argument that may be given by position, as `0:corpus`."""
    parameters = inspect.signature(function).parameters.values()
    names = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and p.name != "self"]
    return [f"{number}:{name}" for number, name in enumerate(names)]


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind is not p.VAR_KEYWORD and p.name != "self"]


def key_paths(value, path=""):
    """The path of each key in some JSON, as `systems[].text.tokens`."""
    found = set()
    if isinstance(value, dict):
        for key, child in value.items():
            inner = f"{path}.{key}".lstrip(".")
            found |= key_paths(child, inner) or {inner}
    elif isinstance(value, list):
        for item in value:
            found |= key_paths(item, f"{path}[]")
    return found


def keys_in(text):
    return sorted(key_paths(json.loads(text)))


def test_flags(cli, check):
    listing = cli("--help").out.partition("Commands:")[2]
    flags, choices = {}, {}
    for command in re.findall(r"(?m)^  ([a-z-]+)", listing):
        rows = re.findall(r"(?m)^  (-\S.*?)(?:  |$)", cli(command, "--help").out)
        flags[command] = [flag for row in rows for flag in re.findall(r"(?<!\w)-[-a-z]+", row)]
        for row in rows:
            if listed := re.fullmatch(r"(--[-a-z]+) (\S+\|\S+)", row):
                choices[f"{command} {listed[1]}"] = listed[2].split("|")
    check("flags", flags)
    check("choices", choices)


def test_functions_and_classes(check):
    functions = {}
    for name in kt.__all__:
        value = getattr(kt, name)
        if inspect.isfunction(value):
            functions[name] = value
        elif inspect.isclass(value):
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if not method.startswith("_"):
                    functions[f"{name}.{method}"] = function
    check("names", {"korean_tok": kt.__all__})
    check("keywords", {name: keywords(function) for name, function in functions.items()})
    check("positions", {name: positions(function) for name, function in functions.items()})


def test_attributes_of_results(check, small, counts):
    morpheme = kt.segment("갔다")[0]
    results = {
        "Tokenizer": [name for name in public_names(small) if name != "document"],
        "Token": public_names(small.tokens[0]),
        "Encoding": public_names(small.tokenize("가")),
        "Counts": public_names(counts),
        "Morpheme": public_names(morpheme),
        "Part": public_names(morpheme.parts[0]),
    }
    endings = ("는", "를", "가", "의", "에서", "로", "와", "도")
    texts = [f"우리 쿠버네티스{ending} {line}" for ending in endings for line in SAMPLE[:5]]
    results["NewWord"] = public_names(kt.discover(texts=texts)[0])
    check("attributes", results)


def test_json_keys(cli, check, tmp_path):
    def read(path):
        return (tmp_path / path).read_text("utf-8")

    def printed(*words):
        return keys_in(cli(*words, "--json").out)

    write(tmp_path / "a.txt", "\n".join(SAMPLE[:45]))
    write(tmp_path / "b.txt", "\n".join(SAMPLE[45:]))
    write(tmp_path / "gold.txt", GOLD)
    cli("train", "a.txt", "--mix", "b.txt=0.2", "--dedupe", "--vocab-size", 600, "-o", "t")
    cli("extend", "t", "b.txt", "--add", 20, "-o", "extended")
    cli("prune", "t", "b.txt", "-o", "pruned")
    cli("encode-corpus", "t", "b.txt", "-o", "ids")
    cli("export", "t", "--format", "tiktoken", "-o", "t.tiktoken")
    with_gold = ("--gold", "gold.txt", "--details", "details.jsonl")
    found = {
        "train's korean_tok.json": keys_in(read("t/korean_tok.json")),
        "extend's korean_tok.json": keys_in(read("extended/korean_tok.json")),
        "extend's new_tokens.json": keys_in(read("extended/new_tokens.json")),
        "prune's korean_tok.json": keys_in(read("pruned/korean_tok.json")),
        "encode-corpus's record": keys_in(read("ids/.korean-tok-ids.json")),
        "export's JSON": keys_in(read(next(tmp_path.glob("t.*json")))),
        "compare": printed("compare", "t", "pruned", "--text", "b.txt"),
        "compare --gold": printed("compare", "t", "mecab", "--text", "b.txt", *with_gold),
        "compare --details": keys_in(read("details.jsonl").splitlines()[0]),
        "probe": printed("probe", "t", "pruned", "--train", "a.txt", "--text", "b.txt"),
        "inspect": printed("inspect", "t", "--text", "a.txt"),
        "segment": printed("segment", "학교에 갔다"),
        "encode": printed("encode", "t", "학교에 갔다"),
    }
    for algorithm in ("bpe", "wordpiece", "unigram"):
        found[f"explain {algorithm}"] = printed("explain", algorithm, "ab:2", "abc:1")
    check("json", found)


def test_json_keys_of_tasks(cli, check, tmp_path):
    rows = [f"{text}\t{text.split()[0]}에\t{len(text) % 2}" for text in SAMPLE]
    write(tmp_path / "a.tsv", "\n".join(["text\tquery\tlabel", *rows]))
    found = {
        f"probe --task {task}": keys_in(
            cli("probe", "mecab", "--task", task, "--data", "a.tsv", "--json").out
        )
        for task in ("search", "classify")
    }
    check("json of tasks", found)


def test_json_keys_of_reproduce(cli, check, tmp_path):
    write(tmp_path / "gold.txt", GOLD)
    cli("reproduce", "--offline", "--vocab-size", 600, "--gold", "gold.txt")
    check(
        "json of reproduce",
        {"comparison.json": keys_in((tmp_path / "out/comparison.json").read_bytes())},
    )


@pytest.mark.torch
def test_json_keys_of_models(cli, check, small, counts, tmp_path):
    write(tmp_path / "a.txt", "\n".join(SAMPLE[:45]))
    write(tmp_path / "b.txt", "\n".join(SAMPLE[45:]))
    small.save("t")
    kt.extend(small, counts, add=20).save("extended")
    texts = ("--train", "a.txt", "--text", "b.txt")
    probed = cli("probe", "t", *texts, "--model", "transformer", "--save-model", "m", "--json")
    tuning = ("--tune", "a.txt", "--tune-size", "2KB", "--text", "b.txt")
    adapted = cli("adapt", "m", "extended", "-o", "adapted", *tuning, "--json")
    found = {
        "probe --model transformer": keys_in(probed.out),
        "adapt": keys_in(adapted.out),
        "adapt's korean_tok.json": keys_in((tmp_path / "adapted/korean_tok.json").read_bytes()),
    }
    check("json of models", found)
