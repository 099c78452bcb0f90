"""Replication packages. All texts are made up."""

import hashlib
import itertools
import json
import zipfile

import pytest

from onomast.document import Span
from onomast.models.baseline import Baseline
from onomast_eval.replication import running
from scripted import tag

TEI = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>Kant in Kö<lb break="no"/>nigsberg</p></body></text></TEI>'
)


@pytest.fixture
def model(server, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "a.txt").write_text("Goethe kam nach Weimar und schrieb an Cotta in Tübingen.", "utf-8")
    (tmp_path / "texts" / "b.xml").write_text(TEI, "utf-8")
    return "--model", "openai:made-up", "--base-url", server.url


@pytest.fixture
def packed(cli, model):
    done = cli("reproduce", "pack", "texts", *model, "--context", "Letters of 1800", "-o", "run.zip")
    assert done.status == 0, done.err


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(("text", "status"), [({}, 2), ("\ud800", 1)])
def test_a_reply_that_is_no_proper_text_gives_a_message(cli, packed, tmp_path, text, status):
    files = contents(tmp_path / "run.zip")
    replies = (json.loads(line) | {"text": text} for line in files["replies.jsonl"].splitlines())
    files["replies.jsonl"] = "\n".join(map(json.dumps, replies)).encode()
    manifest = json.loads(files["manifest.json"])
    manifest["sha256"]["replies.jsonl"] = hashlib.sha256(files["replies.jsonl"]).hexdigest()
    with zipfile.ZipFile(tmp_path / "edited.zip", "w") as archive:
        for name, data in (files | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    assert cli("reproduce", "replay", "edited.zip").status == status


def test_a_finished_run_is_packed_from_the_store(cli, model, server):
    cli("annotate", "texts", *model, "-o", "published.jsonl")
    asked = len(server.bodies)
    assert cli("reproduce", "pack", "texts", *model, "--results", "published.jsonl", "-o", "run.zip").status == 0
    assert len(server.bodies) == asked
    server.script = lambda text: text
    done = cli("reproduce", "pack", "texts", *model, "--no-cache", "--results", "published.jsonl", "-o", "other.zip")
    assert done.status == 1
    assert "differs from published.jsonl" in done.err


def test_a_package_holds_the_run_and_no_secret(cli, model, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    (tmp_path / "gold.inline.txt").write_text(tag("Leibniz war in Berlin."))
    (tmp_path / "own.toml").write_text('context = "Letters of 1800"\n[examples]\nfiles = ["gold.inline.txt"]\nk = 1')
    cli("reproduce", "pack", "texts", *model, "--profile", tmp_path / "own.toml", "-o", "run.zip")
    files = contents(tmp_path / "run.zip")
    manifest = json.loads(files["manifest.json"])
    assert manifest["model"]["model"] == "openai:made-up"
    assert {"onomast", "openai", "python"} <= manifest["versions"].keys()
    assert files["inputs/2-b.xml"] == TEI.encode()
    assert b"Letters of 1800" in files["prompts.jsonl"]
    assert b"<<PER Goethe /PER>>" in files["replies.jsonl"]
    for secret in ("sk-made-up", server.root, str(tmp_path)):
        assert secret.encode() not in b"".join(files.values())
    (tmp_path / "gold.inline.txt").unlink()
    assert cli("reproduce", "replay", "run.zip").status == 0


def test_replay_needs_no_model_and_ignores_the_environment(cli, packed, server, tmp_path, monkeypatch):
    asked = len(server.bodies)
    for name, value in {
        "CONTEXT": "other",
        "SHOTS": "3",
        "CHUNK_SIZE": "50",
        "MODEL": "nonsense",
        "VOTES": "2",
    }.items():
        monkeypatch.setenv(f"ONOMAST_{name}", value)
    done = cli("reproduce", "replay", "run.zip", "--to", "tei", "-o", "out")
    assert "2 documents with 6 names from 2 replies: identical" in done.err
    assert ">Kant</persName>" in (tmp_path / "out" / "b.xml").read_text("utf-8")
    assert len(server.bodies) == asked


def test_replay_is_exact_for_an_erratic_model(cli, model, server, tmp_path):
    """Equal documents, votes, replies that must be asked for again, and a register."""
    moods = itertools.cycle([tag, lambda text: "No.", tag, lambda text: text, lambda text: tag(text[:30])])
    server.script = lambda text: next(moods)(text)
    (tmp_path / "texts" / "c.txt").write_bytes((tmp_path / "texts" / "a.txt").read_bytes())
    (tmp_path / "people.csv").write_text("id,name,type\np1,Goethe,person\n")
    options = ("--votes", 3, "--no-cache", "--register", "people.csv")
    assert cli("reproduce", "pack", "texts", *model, *options, "-o", "run.zip").status in (0, 3)
    done = cli("reproduce", "replay", "run.zip", "--to", "jsonl")
    assert done.status == 0, done.err
    recorded = contents(tmp_path / "run.zip")["results.jsonl"].decode()
    assert done.out == recorded
    assert "p1" in recorded


def test_rerun_reports_epsilon_reproducibility(cli, packed, model, server):
    asked = len(server.bodies)
    same = cli("reproduce", "rerun", "run.zip", *model)
    assert same.status == 0
    assert "ε-reproducible: every count is within 1%" in same.out
    assert server.bodies[asked:] in (server.bodies[:asked], server.bodies[:asked][::-1])

    server.script = lambda text: tag(text).replace("<<PER Cotta /PER>>", "Cotta")
    changed = cli("reproduce", "rerun", "run.zip", *model, "--temperature", 1, "--to", "json")
    report = json.loads(changed.out)
    assert (changed.status, report["reproducible"], report["identical_documents"]) == (1, False, 1)
    assert report["counts"]["PER"] == {"recorded": 3, "rerun": 2, "change": pytest.approx(-1 / 3)}
    assert report["span_f1"]["strict"] == pytest.approx(10 / 11)
    assert report["changes"] == ["Changed temperature: 0.0 to 1.0."]
    assert cli("reproduce", "rerun", "run.zip", *model, "--epsilon", 0.4).status == 0


def test_a_package_cannot_choose_a_model_or_server(cli, packed, model, server, tmp_path):
    asked = len(server.bodies)
    assert "name it with --model" in cli("reproduce", "rerun", "run.zip", "--base-url", server.url).err
    zipfile.ZipFile(tmp_path / "run.zip").extractall(tmp_path / "run")
    manifest = json.loads((tmp_path / "run" / "manifest.json").read_bytes())
    manifest["settings"]["base_url"] = server.url
    (tmp_path / "run" / "manifest.json").write_text(json.dumps(manifest))
    assert "can hold only" in cli("reproduce", "rerun", "run", *model).err
    assert len(server.bodies) == asked


def test_a_changed_or_damaged_package_is_refused(cli, packed, tmp_path):
    zipfile.ZipFile(tmp_path / "run.zip").extractall(tmp_path / "run")
    assert cli("reproduce", "replay", "run").status == 0
    (tmp_path / "run" / "replies.jsonl").write_text("")
    assert "replies.jsonl in run has changed" in cli("reproduce", "replay", "run").err
    (tmp_path / "cut.zip").write_bytes((tmp_path / "run.zip").read_bytes()[:-200])
    for path, message in {"cut.zip": "damaged", "texts": "lacks manifest.json", "none.zip": "Cannot read"}.items():
        done = cli("reproduce", "replay", path)
        assert done.status == 2
        assert message in done.err


def test_a_model_without_replies_is_checked_by_a_rerun(cli, model, monkeypatch):
    def load(settings):
        return Baseline(settings.model, lambda: lambda text: [Span(0, text.index(" "), "PER")])

    monkeypatch.setattr(running, "load_model", load)
    assert cli("reproduce", "pack", "texts", "--model", "tagger:historic", "-o", "run.zip").status == 0
    replayed = cli("reproduce", "replay", "run.zip", "--to", "inline")
    assert "<<PER Kant /PER>>" in replayed.out
    assert "gives no replies" in replayed.err
    assert "2 of 2 documents have exactly the same names" in cli("reproduce", "rerun", "run.zip").out
