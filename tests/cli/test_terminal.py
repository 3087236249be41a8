"""The command as a process: its pipes, its progress, its signals and its start-up."""

import errno
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from korean_tok.cli import arguments, main, printing, terminal
from korean_tok.support import progress

HEAVY = {"numpy", "numba", "pyarrow", "tokenizers", "sentencepiece", "_mecab", "fsspec", "regex"}


def test_a_pipe_is_answered_line_by_line():
    command = [sys.executable, "-m", "korean_tok", "segment"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("학교\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode() == "학교/NNG\n"


def test_importing_and_help_are_light():
    script = (
        "import sys, korean_tok.cli\n"
        "try: korean_tok.cli.main(['--help'])\n"
        "except SystemExit: print('modules:', *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    shown, modules = printed.split("modules:")
    assert "reproduce" in shown
    assert HEAVY.isdisjoint(modules.split())


def test_json_keeps_korean_and_escapes_what_a_terminal_obeys():
    assert printing.format_json("가\x9b\u2028") == '"가\\u009b\\u2028"'


def test_a_progress_line():
    # 20 MB in 10 s is 2 MB/s, so the other 60 MB take 30 s.
    done = 20_000_000
    total = 80_000_000
    assert terminal.format_progress(done, total, 10, in_bytes=True) == (
        "25%, 20 MB at 2.0 MB/s, 30 s left"
    )
    assert terminal.format_progress(done, None, 10, in_bytes=True) == "20 MB at 2.0 MB/s"
    assert terminal.format_progress(done, total, 10, in_bytes=False) == "25%, 30 s left"


def test_progress_is_logged_only_now_and_then(capsys, monkeypatch):
    now = [0]
    monkeypatch.setattr(terminal.time, "monotonic", lambda: now[0])
    with terminal.attach(), progress.track_stage("Reading", 100) as advance:
        for now[0] in (10, 20, 40, 50):
            advance(25)
    # Only at 40 s had more than 30 s passed. 75 took 40 s, so the other 25 take 13 s.
    assert capsys.readouterr().err == "Reading: 75%, 13 s left\n"


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "is_terminal", lambda stream: True)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with terminal.attach(), progress.track_stage("Reading", 100, in_bytes=True) as advance:
        advance(50)
    assert "50/100 bytes" in capsys.readouterr().err


def test_notices_are_shown_only_while_a_command_runs(capsys):
    with terminal.attach():
        progress.log.info("a fact")
        progress.log.warning("a doubt")
    progress.log.info("too late")
    assert capsys.readouterr().err == "a fact\nwarning: a doubt\n"


def test_sigterm_unwinds_the_command():
    previous = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit) as stop, terminal.attach():
            handler = signal.getsignal(signal.SIGTERM)
            handler(signal.SIGTERM, None)
        assert stop.value.code == 143
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTERM, previous)


def test_shards_are_kept_beside_the_output_unless_a_folder_is_named(tmp_path):
    output = tmp_path.resolve() / "counts"
    assert arguments.add_default_work_dir(output, {}) == {"work_dir": f"{output}.partial"}
    assert arguments.add_default_work_dir(output, {"work_dir": "w"}) == {"work_dir": "w"}


@pytest.mark.parametrize("failing_call", ["write", "flush"])
def test_a_closed_pipe_as_windows_reports_it_is_a_quiet_exit(tmp_path, capsys, failing_call):
    def fail(*given):
        raise OSError(errno.EINVAL, "Invalid argument")

    with (tmp_path / "pipe").open("w") as file, pytest.MonkeyPatch.context() as patch:
        calls = {"write": len, "flush": lambda: None, failing_call: fail}
        patch.setattr(sys, "stdout", SimpleNamespace(fileno=file.fileno, **calls))
        main(["segment", "학교"])
    assert capsys.readouterr().err == ""
