import json
import subprocess
import sys
from pathlib import Path

import pytest

from onomast import load_profile
from scripted import api_error, tag


@pytest.fixture(autouse=True)
def scripted_model(server, monkeypatch, tmp_path, clean_environment):
    monkeypatch.setenv("ONOMAST_MODEL", "openai:any")
    monkeypatch.setenv("ONOMAST_BASE_URL", server.url)
    monkeypatch.setenv("ONOMAST_RETRIES", "0")
    (tmp_path / "letter.txt").write_bytes("Kant in\r\nKönigsberg".encode("cp1252"))


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def test_a_pipe_gets_jsonl(cli):
    run = cli("annotate", "letter.txt")
    result = json.loads(run.out)
    assert (run.status, result["format"], result["id"], result["text"]) == (0, 1, "letter.txt", "Kant in\r\nKönigsberg")
    assert [entity["text"] for entity in result["entities"]] == ["Kant", "Königsberg"]


def test_a_terminal_gets_the_text_without_its_control_characters(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli("annotate", "-", stdin=b"Kant \x1b[2J[bold]").out
    assert "[PER]" in out
    assert "\x1b[2J" not in out
    assert "[bold]" in out


def test_an_empty_text_gives_an_empty_result(cli):
    run = cli("annotate", "-")
    assert (run.status, json.loads(run.out)["entities"]) == (0, [])


def test_the_suffix_of_the_output_chooses_the_format(cli):
    assert cli("annotate", "letter.txt", "-o", "new/out.xml").status == 0
    assert "</persName>" in Path("new/out.xml").read_text()


def test_a_bad_file_does_not_stop_a_folder_and_equal_names_stay_apart(cli):
    write(
        {
            "in/a/x.txt": b"Ulm",
            "in/b/x.txt": b"Bonn",
            "in/b/x.md": b"Wien",
            "in/scan.png": b"\0\1\0\0",
            "in/.hidden": b"",
        }
    )
    run = cli("annotate", "in", "--to", "tei", "-o", "in/out")
    assert (run.status, "scan.png" in run.err) == (3, True)
    assert cli("annotate", "in", "--to", "tei", "-o", "in/out").status == 3
    assert sorted(str(path) for path in Path("in/out").rglob("*.xml")) == [
        "in/out/a/x.xml",
        "in/out/b/x-2.xml",
        "in/out/b/x.xml",
    ]


def test_an_id_cannot_lead_out_of_the_output_folder(cli):
    write({"in.jsonl": b'{"id": "../../up", "text": "Ulm"}\n{"id": "/root", "text": "Ulm"}'})
    assert cli("convert", "in.jsonl", "--to", "tei", "-o", "out").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["root.xml", "up.xml"]


@pytest.mark.parametrize("command", [["annotate"], ["prompt"], ["align", "letter.txt"], ["convert"], ["index"]])
def test_the_profile_is_never_overwritten(cli, command):
    Path("mine.toml").write_text('context = "Letters"')
    run = cli(*command, "letter.txt", "--profile", "mine.toml", "-o", "mine.toml")
    assert (run.status, Path("mine.toml").read_text()) == (2, 'context = "Letters"')


def test_a_folder_with_the_name_of_a_built_in_profile_is_no_input(cli):
    for _ in range(2):
        assert cli("annotate", "letter.txt", "--profile", "letters", "-o", "letters/names.jsonl").status == 0


@pytest.mark.parametrize(("name", "beginning"), [("out.tei", "<?xml"), ("out.HTM", "<!DOCTYPE html>"), ("out", "{")])
def test_the_suffix_chooses_the_format(cli, name, beginning):
    assert cli("convert", "letter.txt", "-o", name).status == 0
    assert Path(name).read_text("utf-8").startswith(beginning)


@pytest.mark.parametrize("output", ["letter.txt", "link.txt", "."])
def test_an_input_is_never_overwritten(cli, output):
    before = Path("letter.txt").read_bytes()
    Path("link.txt").symlink_to("letter.txt")
    run = cli("annotate", "letter.txt", "--to", "text", "-o", output)
    assert (run.status, "never overwrites" in run.err, Path("letter.txt").read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt"], "absent.txt"),
        (["letter.txt", "--to", "word"], "no format 'word'"),
        (["letter.txt", "--to", "hocr"], "does not write"),
        (["letter.txt", "--model", "gpt-4o"], "KIND:NAME"),
        (["letter.txt", "--profile", "maps"], "no profile"),
        (["letter.txt", "--votes", "0"], "votes"),
        (["letter.txt", "--shots", "4"], "example"),
        (["letter.txt", "--base-url", "localhost:1"], "address"),
        (["letter.txt", "-", "--to", "tei"], "folder"),
    ],
)
def test_bad_usage_is_named_before_any_call(cli, server, arguments, message):
    run = cli("annotate", *arguments)
    assert (run.status, run.out, server.bodies) == (2, "", [])
    assert message in run.err


def test_a_fatal_fault_leaves_no_output(cli, server):
    server.script = lambda _: api_error(401, "no")
    assert (cli("annotate", "letter.txt", "-o", "out.jsonl").status, Path("out.jsonl").exists()) == (1, False)


def test_unprocessed_text_shows_in_the_status(cli, server):
    server.script = lambda _: api_error(500, "broken")
    run = cli("annotate", "letter.txt", "--to", "inline")
    assert (run.status, run.out, "unprocessed" in run.err) == (3, "Kant in\r\nKönigsberg", True)


def test_marks_in_a_plain_source_stay_unless_it_is_called_inline(cli):
    write({"a.txt": b"<<PER Faust /PER>> in Ulm", "a.inline.txt": b"<<PER Faust /PER>> in Ulm"})
    assert json.loads(cli("annotate", "a.txt").out)["text"] == "<<PER Faust /PER>> in Ulm"
    assert cli("annotate", "a.inline.txt", "--to", "inline").out == "Faust in <<LOC Ulm /LOC>>"


def test_prompt_and_align_call_no_model(cli, server):
    shown = cli("prompt", "letter.txt", "--context", "A made-up note").out
    assert "A made-up note" in shown
    reply = tag(shown.strip().splitlines()[-1])
    assert cli("align", "letter.txt", "-", "--to", "inline", stdin=reply.encode()).out == tag("Kant in\r\nKönigsberg")
    assert not server.bodies


def test_init_drafts_a_context_and_keeps_an_existing_profile(cli, server):
    server.script = lambda _: '<think>Hm.</think>A "short" note.'
    write({"other.txt": b"Goethe"})
    assert cli("init", "--from", "letter.txt", "other.txt").status == 0
    assert load_profile("profile.toml").context == 'A "short" note.'
    assert all(name in server.bodies[0]["messages"][0]["content"] for name in ("Königsberg", "Goethe"))
    assert cli("init").status == 2


def test_the_library_and_the_help_load_nothing_heavy():
    script = (
        "import sys, onomast.cli; onomast.cli.build_app(); light = set(sys.modules); from onomast import Annotator;"
        "print(*light & {'pydantic', 'lxml'}, *set(sys.modules) & {'torch', 'pandas', 'numpy', 'openai', 'ollama'})"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("option", [(), ("-", "--profile"), ("-", "--register"), ("-", "-o")])
def test_a_name_that_no_file_can_have_is_bad_usage(cli, option):
    assert cli("convert", *option, "x" * 300, stdin=b"Kant").status == 2


def test_a_request_that_was_never_sent_is_no_new_reply(cli, server):
    run = cli("annotate", "-", "--model", "openai:any", "--base-url", server.url, "--stored-only", stdin=b"Kant")
    assert (run.status, "new" in run.err) == (3, False)
