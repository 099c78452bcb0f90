import csv
import io
import json
import subprocess
import sys

import pytest
from lxml import html

from onomast.models.chat import Reply


def test_a_pipe_gets_json_with_a_system_for_each_file(cli, gold, write_pages):
    places = write_pages("places.jsonl", ["LOC"])
    run = cli("eval", gold, "--pred", places, "--pred", gold, "--by", "decade")
    assert run.status == 0
    first, second = run.json()["systems"]
    assert first["name"] == str(places)
    assert {"precision": 1, "recall": 0.5, "correct": 8}.items() <= first["micro"]["strict"].items()
    assert first["per_label"]["PER"]["ent_type"]["missed"] == 8
    assert first["per_page"]["ent_type"]["recall"] == {"mean": 0.5, "sd": 0, "pages": 8}
    assert [group["documents"] for group in first["by"]["decade"].values()] == [4, 4]
    assert second["intervals"]["strict"]["f1"] == {"low": 1, "high": 1}
    (difference,) = run.json()["differences"]
    assert (difference["recall"]["value"], difference["recall"]["clear"]) == (0.5, True)
    assert not difference["precision"]["clear"]


def test_labels_narrow_the_score_and_a_slip_in_them_is_named(cli, gold, write_pages):
    run = cli("eval", gold, "--pred", write_pages("places.jsonl", ["LOC"]), "--labels", "place, PRE")
    assert run.json()["systems"][0]["micro"]["strict"]["f1"] == 1
    assert "No name has the label PRE" in run.err


def test_an_unfinished_review_is_not_taken_for_gold_in_silence(cli, tmp_path):
    (tmp_path / "open.jsonl").write_text(
        json.dumps(
            {
                "text": "Ulm",
                "run": {"review": {"complete": False}},
                "entities": [{"start": 0, "end": 3, "label": "LOC"}],
            }
        )
    )
    run = cli("eval", tmp_path / "open.jsonl", "--pred", tmp_path / "open.jsonl")
    assert "Unfinished reviews in the gold: 1" in " ".join(run.json()["notes"])


def test_missing_documents_are_missed_and_shown(cli, gold, write_pages):
    run = cli("eval", gold, "--pred", write_pages("half.jsonl", pages=range(4)), "--to", "table")
    assert "in 4 documents, with 8 gold names counted as missed" in " ".join(run.out.split())


def test_a_sample_takes_its_predictions_from_a_whole_run(cli, gold):
    assert cli("eval", gold, "--pred", gold, "--sample", 3).json()["systems"][0]["micro"]["strict"]["correct"] == 6


def test_predictions_for_another_text_are_refused(cli, gold, write_pages):
    run = cli("eval", gold, "--pred", write_pages("other.jsonl", text="{person} fuhr nach {place}."))
    assert (run.status, run.out) == (2, "")
    assert "another text" in run.err


@pytest.mark.parametrize(
    "options", [["--to", "pdf"], ["-o", "report.pdf"], ["--by", "genre"], ["--scheme", "kind"], ["--shots", "2"]]
)
def test_bad_options_cost_no_calls(cli, gold, server, options):
    assert cli("eval", gold, "--model", "openai:a", *options).status == 2
    assert not server.prompts


def test_a_report_never_replaces_an_input(cli, gold, server):
    before = gold.read_bytes()
    assert cli("eval", gold, "--model", "openai:a", "--to", "json", "-o", gold).status == 2
    assert (gold.read_bytes(), server.prompts) == (before, [])


def test_each_model_runs_with_each_profile_and_sees_no_gold(cli, gold, server, tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text('context = "A diary."')
    run = cli("eval", gold, "--model", "openai:a", "--model", "openai:b", "--profile", "default", "--profile", profile)
    recalls = {system["name"]: system["micro"]["strict"]["recall"] for system in run.json()["systems"]}
    assert recalls == {f"openai:{m} ({p})": r for m in "ab" for p, r in (("default", 0.5), (profile, 1))}
    assert not any("gold-" in prompt or "<<PER Albrecht" in prompt for prompt in server.prompts)


def test_a_model_is_scored_on_the_types_it_was_asked_for(cli, gold, server, tmp_path):
    (tmp_path / "places.toml").write_text('[types]\nLOC = "a place"')
    run = cli("eval", gold, "--model", "openai:a", "--profile", tmp_path / "places.toml")
    assert run.json()["systems"][0]["micro"]["strict"]["f1"] == 1
    assert "no model was asked for it: PER" in run.err


def test_a_failed_request_is_missed_and_sets_the_exit_status(cli, gold, server):
    server.interfere = lambda prompt: "Fulda" in prompt and Reply(outcome="failed", detail="status 503")
    run = cli("eval", gold, "--model", "openai:a", "--labels", "LOC")
    (system,) = run.json()["systems"]
    assert (run.status, system["micro"]["strict"]["missed"], system["unprocessed"]["gold_names"]) == (3, 1, 1)


def test_users_text_stays_text_in_every_report(cli, tmp_path):
    odd = "=<script>[bold]|\x1b[2J"
    page = {"id": odd, "text": f"{odd} in Ulm an der Donau", "meta": {"paper": odd}}
    start = page["text"].index("Ulm")
    for name, end in (("gold", start + 3), ("run", start + 16)):
        (tmp_path / f"{name}.jsonl").write_text(
            json.dumps(page | {"entities": [{"start": start, "end": end, "label": "LOC"}]})
        )
    outputs = [part for suffix in ("html", "md", "csv", "txt") for part in ("-o", tmp_path / f"report.{suffix}")]
    run = cli("eval", tmp_path / "gold.jsonl", "--pred", tmp_path / "run.jsonl", "--by", "paper", *outputs)
    assert (run.status, run.out) == (0, "")

    tree = html.parse(tmp_path / "report.html")
    assert not tree.xpath("//script | //*[@src] | //*[@href and not(starts-with(@href, '#'))]")
    assert tree.xpath("//*[@class='name']/span/text()") == ["Ulm", " an der Donau"]
    assert tree.xpath("//table[@class='confusion']//td[@class='right']/text()") == ["1"]
    assert r"| =\<script\>\[bold\]\| \[2J |" in (tmp_path / "report.md").read_text("utf-8")
    assert "=<script>[bold]| [2J" in (tmp_path / "report.txt").read_text("utf-8")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "report.csv").read_text("utf-8-sig"))))
    assert {(row["by"], row["group"]) for row in rows} == {("all", ""), ("label", "LOC"), ("paper", f"'{odd}")}


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "html"])
def test_gold_without_names_gives_a_report(cli, write_pages, format):
    blank = write_pages("blank.jsonl", [])
    run = cli("eval", blank, "--pred", blank, "--to", format)
    assert (run.status, "blank.jsonl" in run.out) == (0, True)
    assert "marks no names" in run.out + run.err


def test_scoring_needs_no_extra(gold):
    script = (
        "import atexit, sys; from onomast.cli import main;"
        "atexit.register(lambda: print({'numpy', 'pandas', 'torch', 'openai'} & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "eval", gold, "--pred", gold, "--to", "html"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.endswith(b"set()\n")
