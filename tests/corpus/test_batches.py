import json
import time
from pathlib import Path

import pytest

from corpus.batch_server import EXPIRED, BatchServer, answer_lines, as_file
from scripted import api_error, completion, tag

LONG = "Brief {}. " + "Kant blieb den Winter über zu Hause und las. " * 20
EXPORT = ("--export-requests", "requests.jsonl")


@pytest.fixture
def server(monkeypatch, clean_environment):
    monkeypatch.setenv("ONOMAST_MODEL", "openai:any")
    with BatchServer() as running:
        monkeypatch.setenv("ONOMAST_BASE_URL", running.url)
        yield running
        assert not running.bodies, "nothing may be asked at the full price"


def names(run):
    return [len(json.loads(line)["entities"]) for line in run.out.splitlines()]


def sizes(server):
    return [len(requests) for requests in server.inputs]


def answer_offline(script=tag):
    Path("answers.jsonl").write_bytes(as_file(answer_lines(Path("requests.jsonl").read_bytes(), script)))


def test_a_batch_gives_the_results_once_and_leaves_nothing_with_the_provider(cli, server, pages, any_store):
    for _ in range(2):
        run = cli("annotate", pages(5), "--batch")
        assert (run.status, names(run), sizes(server), server.files) == (0, [4] * 5, [5], {})


@pytest.mark.parametrize("way", ["collect", "import"])
def test_answers_are_filed_under_the_model_that_was_asked_for(cli, server, pages, any_store, way):
    cli("annotate", pages(2), *EXPORT)
    if way == "collect":
        cli("batch", "submit", "requests.jsonl")
        cli("batch", "collect", "--wait")
    else:
        answer_offline()
        cli("batch", "import", "answers.jsonl")
        cli("annotate", pages(2), *EXPORT)
    assert "replies: 2" in cli("store", "delete", "replies", "--model", "openai:any", "--yes").err


def test_expired_failed_cut_and_oversized_lines_are_asked_again(cli, server, pages):
    faults = {
        "Brief 0": EXPIRED,
        "Brief 1": api_error(500, "broken"),
        "Brief 2": completion(tag(LONG.format(2)[:500]), "length"),
        "Brief 3": api_error(400, "too long", code="context_length_exceeded"),
        "Brief 4": "I cannot help with that.",
    }
    server.script = lambda chunk: faults.pop(chunk[:7], None) or tag(chunk)
    run = cli("annotate", pages(7, LONG), "--batch")
    assert (run.status, names(run), sizes(server)) == (0, [20] * 7, [7, 6])  # two halves are equal


def test_a_line_that_keeps_failing_ends_as_unprocessed(cli, server, pages):
    server.script = lambda chunk: api_error(400, "odd") if "Tag 1" in chunk else tag(chunk)
    run = cli("annotate", pages(3), "--batch")
    assert (run.status, names(run), sizes(server)) == (3, [4, 0, 4], [3, 1, 1, 1])
    assert "odd" in run.err


def test_a_parameter_that_the_model_rejects_is_dropped(cli, server, pages):
    rejected = api_error(400, "Unsupported value", param="temperature", code="unsupported_value")
    server.script = lambda chunk: rejected if "temperature" in server.inputs[-1][0]["body"] else tag(chunk)
    assert (names(cli("annotate", pages(2), "--batch")), sizes(server)) == ([4, 4], [2, 2])


def test_batches_keep_to_the_limits_on_requests_and_bytes(cli, server, pages, monkeypatch):
    monkeypatch.setattr("onomast.corpus.batches.MAX_REQUESTS", 4)
    cli("annotate", pages(10), "--batch")
    assert sizes(server) == [4, 4, 2]
    monkeypatch.setattr("onomast.corpus.batches.MAX_BYTES", 2 * len(json.dumps(server.inputs[0][0])) + 100)
    cli("annotate", pages(15), "--batch")
    assert sizes(server)[3:] == [2, 2, 1]


def test_a_small_queue_gets_smaller_batches(cli, server, pages):
    server.refusal = lambda requests: len(requests) > 3 and {"code": "token_limit_exceeded", "message": "Too many."}
    assert (names(cli("annotate", pages(8), "--batch")), sizes(server)) == ([4] * 8, [2, 2, 2, 2])


def test_a_batch_that_fails_whole_ends_the_run(cli, server, pages):
    server.refusal = lambda _: {"code": "model_not_found", "message": "No such model."}
    run = cli("annotate", pages(2), "--batch")
    assert (run.status, "No such model" in run.err, len(server.batches)) == (1, True, 1)


def test_a_killed_run_takes_up_its_batch(cli, server, pages, launch):
    server.is_held = True
    process = launch("annotate", pages(3), "--batch")
    assert "Submitted 3 requests" in process.stderr.readline()
    process.kill()
    server.is_held = False
    assert (names(cli("annotate", "pages.jsonl", "--batch")), sizes(server)) == ([4] * 3, [3])


def test_a_batch_whose_creation_was_not_confirmed_is_found(cli, server, pages):
    server.drops_creation = True
    assert cli("annotate", pages(3), "--batch").status == 1
    assert (names(cli("annotate", pages(3), "--batch")), len(server.batches)) == ([4] * 3, 1)


def test_a_budget_holds_for_batches(cli, server, pages):
    run = cli("annotate", pages(60), "--batch", "--budget", 2, "--input-price", 1000, "--output-price", 1000)
    assert (run.status, "Stopped at the budget" in run.err) == (1, True)
    assert 1 < sum(sizes(server)) * 0.06 <= 2


def test_submit_poll_and_collect_by_hand(cli, server, pages):
    server.is_held = True
    cli("annotate", pages(3), *EXPORT)
    assert [cli("batch", "submit", "requests.jsonl").out for _ in range(2)] == ["batch-0\n", ""]
    assert cli("batch", "status").out.split() == ["batch-0", "any", "in_progress"]
    assert cli("batch", "collect").status == 3
    server.is_held = False
    assert cli("batch", "collect", "--wait").status == 0
    assert cli("batch", "submit", "requests.jsonl").out == ""
    assert names(cli("annotate", "pages.jsonl", *EXPORT)) == [4] * 3


def test_cancelling_a_batch_ends_the_run_that_waits(cli, server, pages, monkeypatch):
    server.is_held = True
    monkeypatch.setattr(time, "sleep", lambda _: cli("batch", "cancel"))
    run = cli("annotate", pages(1), "--batch")
    assert (run.status, "cancelled" in run.err, len(server.batches)) == (1, True, 1)


def test_the_file_route_takes_rounds_and_no_server(cli, server, pages):
    command = ("annotate", pages(3, LONG), "-o", "out.jsonl", *EXPORT)
    assert (cli(*command).status, Path("out.jsonl").exists()) == (0, False)
    answer_offline(lambda chunk: "" if "Brief 1" in chunk else tag(chunk))
    assert cli("batch", "import", "answers.jsonl").status == 0
    cli(*command)
    assert len(Path("requests.jsonl").read_text().splitlines()) == 2
    answer_offline()
    cli("batch", "import", "answers.jsonl")
    assert (cli(*command).status, Path("requests.jsonl").read_text(), server.batches) == (0, "", {})
    assert [len(json.loads(line)["entities"]) for line in Path("out.jsonl").read_text().splitlines()] == [20] * 3


@pytest.mark.parametrize("error", ["too long", {"message": "too long"}, {"error": {"message": "too long"}}])
def test_errors_are_read_as_vllm_writes_them(cli, server, pages, error):
    cli("annotate", pages(1, LONG), *EXPORT)
    key = json.loads(Path("requests.jsonl").read_text())["custom_id"]
    Path("answers.jsonl").write_bytes(as_file([{"custom_id": key, "response": {"status_code": 400}, "error": error}]))
    cli("batch", "import", "answers.jsonl")
    assert "2 requests" in cli("annotate", "pages.jsonl", *EXPORT).err


def test_an_answer_may_be_the_bare_completion(cli, server, pages):
    cli("annotate", pages(1), *EXPORT)
    (line,) = answer_lines(Path("requests.jsonl").read_bytes())
    cli("batch", "import", "-", stdin=as_file([line | {"response": line["response"]["body"]}]))
    assert names(cli("annotate", "pages.jsonl", "--stored-only")) == [4]


@pytest.mark.parametrize("odd", [r'"model": "\ud800"', '"usage": {"prompt_tokens": 1e999}'])
def test_odd_values_in_an_answer_stop_no_import(cli, odd):
    body = f'{{"choices": [{{"message": {{"content": "Ulm"}}}}], {odd}}}'
    line = f'{{"custom_id": "{"a" * 64}", "response": {body}}}'
    assert "Replies stored" in cli("batch", "import", "-", stdin=line.encode()).err


def test_a_cut_off_answer_file_gives_what_it_has(cli, server, pages):
    cli("annotate", pages(3), *EXPORT)
    answer_offline()
    Path("answers.jsonl").write_bytes(Path("answers.jsonl").read_bytes()[:-30])
    run = cli("batch", "import", "answers.jsonl")
    assert (run.status, "line 3" in run.err) == (2, True)
    assert names(cli("annotate", "pages.jsonl", "--stored-only")) == [0, 4, 4]


def test_the_wrong_file_is_named(cli, server, pages):
    cli("annotate", pages(1), *EXPORT)
    answer_offline()
    assert "not an answer" in cli("batch", "import", "requests.jsonl").err
    assert "not a request" in cli("batch", "submit", "answers.jsonl").err
    assert "custom_id" in cli("batch", "import", "pages.jsonl").err


@pytest.mark.parametrize(
    "options",
    [
        ("--batch", *EXPORT),
        ("--batch", "--no-cache"),
        ("--batch", "--model", "ollama:any"),
        ("--batch", "-"),
        ("--batch", "--engine", "ray"),
        ("--export-requests", "pages.jsonl"),
        (*EXPORT, "-o", "requests.jsonl"),
    ],
)
def test_what_cannot_work_is_refused(cli, server, pages, options):
    before = pages(1).read_bytes()
    assert cli("annotate", "pages.jsonl", *options, stdin=b"Kant").status == 2
    assert (server.batches, Path("pages.jsonl").read_bytes()) == ({}, before)


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.inline.txt").write_text(tag("Kant schrieb aus Königsberg."), "utf-8")
    return "gold.inline.txt"


def test_eval_sends_one_batch_for_each_model(cli, server, gold):
    run = cli("eval", gold, "--model", "openai:a", "--model", "openai:b", "--batch", "--to", "json")
    assert [system["micro"]["strict"]["f1"] for system in json.loads(run.out)["systems"]] == [1, 1]
    assert sizes(server) == [1, 1]


def test_ablate_exports_the_whole_grid(cli, server, gold):
    Path("grid.toml").write_text("vary.language = ['en', 'de']")
    assert cli("ablate", "grid.toml", gold, *EXPORT).out == ""
    answer_offline()
    assert "stored: 2" in cli("batch", "import", "answers.jsonl").err
    assert [row["recall_mean"] for row in json.loads(cli("ablate", "grid.toml", gold, *EXPORT).out)["rows"]] == [1, 1]
