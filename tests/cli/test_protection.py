"""No command writes over a file that it reads."""

from pathlib import Path

import pytest

FILES = {
    "letter.txt": "Kant kam nach Ulm.",
    "reply.txt": "<<PER Kant /PER>> kam nach Ulm.",
    "mine.toml": '[examples]\nk = 1\nfiles = ["of-profile.txt"]\n',
    "of-profile.txt": "<<PER Goethe /PER>> kam nach <<LOC Weimar /LOC>>.",
    "of-option.txt": "<<PER Schiller /PER>> kam nach <<LOC Jena /LOC>>.",
    "register.csv": "id,name,type\nP1,Kant,person\n",
}
COMMANDS = {
    "annotate": "letter.txt --model openai:any --base-url URL --examples of-option.txt --register register.csv",
    "align": "letter.txt reply.txt --register register.csv",
    "convert": "reply.txt --register register.csv",
    "index": "reply.txt --register register.csv",
    "prompt": "letter.txt --examples of-option.txt",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_whatever_a_command_reads_is_refused_as_its_output(cli, server, monkeypatch, command):
    for name, text in FILES.items():
        Path(name).write_text(text)
    monkeypatch.setenv("ONOMAST_PROFILE", "mine.toml")
    arguments = COMMANDS[command].replace("URL", server.url).split()
    for name in [*FILES.keys() & arguments, "mine.toml", "of-profile.txt"]:
        run = cli(command, *arguments, "-o", name)
        assert (run.status, "never overwrites" in run.err) == (2, True), name
        assert Path(name).read_text() == FILES[name]
    assert server.bodies == []
