"""What a command shows on a real terminal."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

pty = pytest.importorskip("pty")


@pytest.fixture
def screen(tmp_path):
    def run(*arguments):
        ours, theirs = pty.openpty()
        command = [sys.executable, "-m", "onomast", *arguments]
        environment = os.environ | {"TERM": "dumb"}
        with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            shown = b""
            with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
                while part := terminal.read(4096):
                    shown += part
        return shown.decode()

    return run


@pytest.mark.parametrize("to", ["inline", "text", "tei"])
def test_the_summary_has_a_line_of_its_own(screen, tmp_path, to):
    (tmp_path / "a.txt").write_text("<<PER Kant /PER>> kam")
    assert screen("convert", "a.txt", "--to", to).splitlines()[-1] == "1 name in 1 document."


@pytest.mark.parametrize(
    "command", [("convert", "--to", "inline"), ("convert", "--to", "csv", "-o", "-"), ("index",), ("prompt",)]
)
def test_a_source_does_not_drive_the_terminal(screen, tmp_path, command):
    record = '{"text": "Ka\\u001b[2J\\u009bnt", "entities": [{"start": 0, "end": 9, "label": "PER"}]}'
    (tmp_path / "a.jsonl").write_text(record)
    shown = screen(*command, "a.jsonl")
    assert "[2J" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_pipe_gets_the_text_as_it_is(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"<<PER Kant /PER>>\r\n\x0ckam")
    assert cli("convert", "a.txt", "--to", "inline").out == "<<PER Kant /PER>>\r\n\x0ckam"
