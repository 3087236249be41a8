"""An output replaces only an earlier one of its kind, as korean-tok wrote it."""

import json
import os
import shutil
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import SAMPLE, STORED, write

import korean_tok as kt
from korean_tok.support import files

NEW_WORD = [f"우리 쿠버네티스{particle} 본다" for particle in ("는", "를", "가", "의", "로", "와")]
WORD_LIST_HEADER = "# word\ttag\tfrequency\tpresent cut (? is a guess)\texample\n"

# Each command is followed by its output.
FOLDER_COMMANDS = {
    "tokenizer": "train a.txt --method syllable -o",
    "model": "adapt base tok -o",
    "ids": "encode-corpus tok a.txt -o",
}
FILE_COMMANDS = {
    "counts": "count a.txt -o",
    "words": "discover a.txt -o",
    "listing": "vocab tok -o",
    "tiktoken": "export tok --format tiktoken -o",
    "gguf": "export tok --format gguf -o",
    "probe": "probe tok --train a.txt --text g.txt --html",
    **{
        kind: f"compare tok --gold g.txt --{kind}"
        for kind in ("html", "markdown", "csv", "latex", "details")
    },
}


def snapshot(path):
    paths = [Path(path), *Path(path).rglob("*")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def tokenizer(counts):
    return kt.train(counts, vocab_size=300)


@pytest.fixture
def run(cli, tokenizer, tmp_path):
    """Run a command among a corpus, a gold file, a tokenizer and a model of 600 zeros."""
    write(tmp_path / "a.txt", "\n".join([*SAMPLE[:20], *NEW_WORD]))
    write(tmp_path / "g.txt", "학교+에 간다\n책+을 읽+었+다")
    tokenizer.save("tok")
    tokenizer.save("base")
    (tmp_path / "base/korean_tok.json").unlink()
    write(tmp_path / "base/config.json", '{"vocab_size": 300}')
    tensor = {"dtype": "F32", "shape": [300, 2], "data_offsets": [0, 2400]}
    header = json.dumps({"embed_tokens.weight": tensor}).encode()
    weights = struct.pack("<Q", len(header)) + header + bytes(2400)
    write(tmp_path / "base/model.safetensors", weights)
    return lambda command, status=0: cli(*command.split(), status=status).err


def check_refused(run, command, path, message):
    before = snapshot(path)
    error = run(f"{command} {path}", status=2)
    assert message in error and "--overwrite" in error
    assert "Read " not in error, "it was refused only after the work"
    assert snapshot(path) == before


def change_last_byte(path):
    """Keep its size and its time, so that only its content shows the change."""
    status = path.stat()
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("kind", FOLDER_COMMANDS)
def test_a_folder_is_replaced_only_by_its_own_kind(run, kind):
    for _ in range(2):
        run(f"{FOLDER_COMMANDS[kind]} out")
    for other_kind, command in FOLDER_COMMANDS.items():
        if other_kind != kind:
            check_refused(run, command, "out", "out holds another kind of output")


@pytest.mark.parametrize("command", ["prune tok a.txt -o", "extend tok a.txt --add 5 -o"])
def test_a_tokenizer_replaces_a_model_only_when_told_to(run, command):
    run("adapt base tok -o ko")
    check_refused(run, command, "ko", "a model, not a tokenizer")
    run(f"{command} ko --overwrite")
    assert not Path("ko/model.safetensors").exists()
    assert "--overwrite" not in kt.load("ko").record["command"]


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("model", "model.safetensors"),
        ("tokenizer", "tokenizer_config.json"),
        ("ids", "part-00000.parquet"),
    ],
)
def test_a_folder_whose_file_the_user_has_changed_is_kept(run, kind, name):
    command = FOLDER_COMMANDS[kind]
    run(f"{command} out")
    written = snapshot("out")
    os.utime(Path("out", name), (2e9, 2e9))  # a later time alone is no change
    run(f"{command} out")

    change_last_byte(Path("out", name))
    check_refused(run, command, "out", f"{name} differs from what korean-tok wrote")
    run(f"{command} out --overwrite")
    assert snapshot("out") == written


def test_a_released_model_is_judged_by_the_time_of_its_weights(run):
    run("adapt base tok -o ko")
    record = json.loads(Path("ko/korean_tok.json").read_bytes())
    del record["hashes"]
    for seconds_later, status in ((-1, 0), (0, 0), (1, 2)):
        write(Path("ko/korean_tok.json"), json.dumps(record))
        os.utime("ko/korean_tok.json", (1e9, 1e9))
        os.utime("ko/model.safetensors", (1e9, 1e9 + seconds_later))
        run("adapt base tok -o ko", status=status)
    check_refused(run, FOLDER_COMMANDS["tokenizer"], "ko", "a model, not a tokenizer")


def test_released_tokenizers_counts_and_word_lists_are_replaced(run, tokenizer):
    shutil.copytree(STORED / "1", "old")
    for name in ("polyglot", "jamo", "mecab-vocab", "with-mecab"):
        tokenizer.save(f"old/{name}")
    run("count a.txt -o old/counts.parquet")

    released = WORD_LIST_HEADER + "갓생\tNNG\t7\t# 갓+생\t… 요즘 갓생을 산다 …\n"
    run(f"discover a.txt -o {write(Path('words.tsv'), released)}")
    write(Path("words.tsv"), released + "내단어\n")
    check_refused(run, FILE_COMMANDS["words"], "words.tsv", "differs from what")


@pytest.mark.parametrize("kind", FILE_COMMANDS)
def test_a_file_is_replaced_only_by_its_own_kind(run, kind):
    command = FILE_COMMANDS[kind]
    write(Path("out"), "내 메모")
    check_refused(run, command, "out", "that korean-tok wrote")
    run(f"{command} out --overwrite")
    run(f"{command} out")
    for other_kind, other_command in FILE_COMMANDS.items():
        if other_kind != kind:
            check_refused(run, other_command, "out", "out is a")


def test_an_empty_file_or_folder_may_be_written(run):
    Path("folder").mkdir()
    run(f"{FOLDER_COMMANDS['tokenizer']} folder")
    run(f"count a.txt -o {write(Path('file'), '')}")


def test_a_file_that_only_looks_like_ours_is_kept(run):
    pq.write_table(pa.table({"word": ["학교"], "count": [1]}), "table")
    check_refused(run, FILE_COMMANDS["counts"], "table", "not a counts file")
    write(Path("ranks"), "IQ== 0\nIg== 1\n")
    check_refused(run, FILE_COMMANDS["tiktoken"], "ranks", "not a tiktoken export")

    write(Path("ko.json"), '{"pat_str": "mine"}')
    assert "ko.json is not" in run("export tok --format tiktoken -o ko", status=2)

    run("export tok --format gguf -o gguf")
    content = Path("gguf").read_bytes()
    write(Path("gguf"), content[:8] + struct.pack("<Q", 1) + content[16:])  # it has a tensor
    check_refused(run, FILE_COMMANDS["gguf"], "gguf", "not a GGUF vocabulary")

    run("compare tok --gold g.txt --markdown md --latex tex")
    report = Path("md").read_text("utf-8")
    check_refused(
        run, FILE_COMMANDS["markdown"], write(Path("md"), f"메모\n\n{report}"), "not a Markdown"
    )
    for document in (report.replace("###", "메모\n\n###", 1), f"{report}\n내 생각\n"):
        check_refused(run, FILE_COMMANDS["markdown"], write(Path("md"), document), "differs")
    write(Path("tex"), Path("tex").read_bytes().replace(b"caption{", b"caption{My "))
    check_refused(run, FILE_COMMANDS["latex"], "tex", "differs")

    # A report from before there were checksums.
    released = report.split("\n", 2)[2].replace("metrics:2", "metrics:1")
    check_refused(run, FILE_COMMANDS["markdown"], write(Path("md"), f"메모\n\n{released}"), "not a")
    write(Path("md"), released)
    run("compare tok --gold g.txt --markdown md")


def test_a_word_list_that_the_user_has_edited_is_kept(run):
    run("discover a.txt -o words.tsv")
    header, row = Path("words.tsv").read_text("utf-8").splitlines(keepends=True)
    assert kt.segment("쿠버네티스를", user_dict="words.tsv")[0].text == "쿠버네티스"
    for edited in (header, header + row + "갓생\n", header + row.replace("\t", "\tX", 1)):
        write(Path("words.tsv"), edited)
        check_refused(run, FILE_COMMANDS["words"], "words.tsv", "differs from what")


def test_reproduce_keeps_a_users_page(run):
    command = "reproduce a.txt --vocab-size 300 --offline -o out"
    write(Path("out/comparison.html"), "<p>내 것</p>")
    assert "comparison.html is not" in run(command, status=2)
    run(f"{command} --overwrite")
    run(command)


@pytest.mark.extra
def test_a_saved_probe_is_a_model(run):
    command = "probe tok --train a.txt --text g.txt --model transformer --save-model"
    shutil.copytree("tok", "out")
    check_refused(run, command, "out", "a tokenizer, not a model")
    run(f"{command} out --overwrite --html page")
    run(f"{command} out --html page")
    change_last_byte(Path("out/model.safetensors"))
    check_refused(run, command, "out", "differs from what")


def test_the_save_methods_take_overwrite(run, counts, tokenizer):
    run("adapt base tok -o ko")
    with pytest.raises(kt.InputError, match=r"a model, not a tokenizer.*overwrite=True"):
        kt.load("ko").save("ko")
    with pytest.raises(kt.InputError, match=r"not a counts file.*overwrite=True"):
        counts.save("a.txt")
    tokenizer.save("ko", overwrite=True)
    counts.save("a.txt", overwrite=True)
    assert not Path("ko/model.safetensors").exists()

    saved = kt.count("a.txt")
    saved.save("a.txt")
    assert saved.to_arrow() == counts.to_arrow()


def test_overwrite_with_nothing_to_write_is_refused(run):
    assert "writes none" in run("compare tok --overwrite", status=2)


def test_overwrite_spares_the_files_of_a_loaded_input(run):
    run("count a.txt -o counts")
    loaded = kt.load("tok")
    before = snapshot(".")
    for call, arguments, keywords in (
        (kt.export, (loaded, "tok/tokenizer"), {"format": "tiktoken"}),
        (kt.vocab, (loaded,), {"output": "tok/tokenizer.json"}),
        (kt.encode_corpus, (loaded, "a.txt", "tok"), {}),
        (kt.adapt, ("base", loaded, "tok"), {}),
        (kt.adapt, ("base", "tok", "base"), {}),
        (kt.probe, ({"a": loaded}, "a.txt"), {"model": "transformer", "save_model": "tok"}),
        (kt.discover, (kt.count("counts"), "counts"), {}),
    ):
        with pytest.raises(kt.InputError, match="would be overwritten"):
            call(*arguments, **keywords)
        with pytest.raises(kt.InputError, match="is an input"):
            call(*arguments, **keywords, overwrite=True)
    assert snapshot(".") == before


def test_overwrite_spares_the_working_directory(run, tokenizer):
    with pytest.raises(kt.InputError, match="working directory"):
        tokenizer.save(Path.cwd(), overwrite=True)
    os.chdir("base")
    with pytest.raises(kt.InputError, match="working directory"):
        tokenizer.save("..", overwrite=True)


def test_a_folder_may_hold_nested_files(run):
    nested = kt.load("tok")
    nested.companions["templates/tools.jinja"] = b"{{ tools }}"
    for _ in range(2):
        nested.save("out")
    assert Path("out/templates/tools.jinja").read_bytes() == b"{{ tools }}"
    assert "templates/tools.jinja" in kt.load("out").record["files"]

    write(Path("out/templates/mine.jinja"), "내 것")
    check_refused(run, FOLDER_COMMANDS["tokenizer"], "out", "holds templates/mine.jinja")


def texts_that_write(path):
    yield "학교에 간다"
    write(Path(path), "내 메모")


def test_a_file_that_appears_during_the_run_is_kept(run):
    for call, output, path in (
        (kt.count, "counts", "counts"),
        (kt.discover, "words", "words"),
        (lambda **keywords: kt.encode_corpus("tok", **keywords), "ids", "ids/notes.txt"),
    ):
        with pytest.raises(kt.InputError, match="would be overwritten"):
            call(texts=texts_that_write(path), output=output)
        assert Path(path).read_text("utf-8") == "내 메모"


def test_only_our_own_files_go_from_the_work_folder(run):
    kt.count(texts=texts_that_write("work/notes.txt"), work_dir="work")
    assert list(Path("work").iterdir()) == [Path("work/notes.txt")]

    with pytest.raises(kt.InputError, match="largest size"):
        kt.train(texts=texts_that_write("failed/notes.txt"), work_dir="failed")
    assert list(Path("failed").iterdir()) == [Path("failed/notes.txt")]

    write(Path("stopped", files.SHARDS, "0" * 32), "a shard")
    kt.count(texts=["가"], work_dir=write(Path("stopped/notes.txt"), "내 메모").parent)
    assert list(Path("stopped").iterdir()) == [Path("stopped/notes.txt")]

    Path("empty").mkdir()
    kt.count(texts=["가"], work_dir="empty")
    kt.count(texts=["가"], work_dir="new")
    assert Path("empty").exists() and not Path("new").exists()


def test_our_outputs_in_a_corpus_are_left_out_and_counted(run):
    shutil.copy("a.txt", write(Path("corpus/README.md"), "이것도 글이다").parent)
    read = "Read 27 texts"
    for number, (kind, command) in enumerate(FILE_COMMANDS.items()):
        command = command.replace("a.txt", "corpus").replace("--gold", "--text corpus --gold")
        for _ in range(2 if kind in ("counts", "words") else 1):
            run(f"{command} corpus/{number}.tsv")
    for command in (
        "compare tok --text corpus",
        "compare tok --text corpus/*",
        "probe tok --train corpus --text g.txt",
        "encode-corpus tok corpus -o ids",
        "train corpus --vocab-size 300 -o out",
        "segment --corpus corpus",
    ):
        summary = run(command)
        assert read in summary and "Skipped 12 korean-tok outputs" in summary
    assert "is a counts file" in run("compare tok --text corpus --text corpus/0.tsv", status=2)


def test_the_counts_of_other_text_are_left_out_only_where_text_is_needed(run, counts):
    shutil.copy("g.txt", write(Path("corpus/a.txt"), "").parent)
    counts.save("corpus/other.parquet")
    assert "1 korean-tok output" in run("compare tok --text corpus")
    assert kt.count("corpus").texts == counts.texts + 2


def test_the_runs_own_log_is_no_part_of_its_corpus(run, tmp_path):
    log = write(tmp_path / "corpus/log.txt", "지난 기록")
    shutil.copy("g.txt", "corpus")
    saved_descriptor = os.dup(2)
    with log.open("ab") as stream:
        os.dup2(stream.fileno(), 2)
        try:
            assert kt.count("corpus").texts == 2
        finally:
            os.dup2(saved_descriptor, 2)
            os.close(saved_descriptor)


@pytest.mark.parametrize(
    "command",
    [
        *FOLDER_COMMANDS.values(),
        *FILE_COMMANDS.values(),
        "reproduce -o",
        "count a.txt -o c --work-dir",
    ],
)
def test_a_loop_of_links_is_one_line(run, command):
    Path("loop").symlink_to("loop")
    for path in ("loop", "loop/inner"):
        error = run(f"{command} {path}", status=2)
        assert error.startswith(f"error: {path} leads into a loop") and error.count("\n") == 1
