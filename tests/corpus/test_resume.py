"""The command runs as a process of its own, against a server on loopback."""

import json
import resource
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from onomast.errors import OnomastError
from onomast.files import write_atomically
from scripted import Answer, api_error, tag

AT_ONCE = 4


def asked(server):
    return Counter(body["messages"][-1]["content"] for body in server.bodies)


def names_by_page(path="out.jsonl"):
    return [len(json.loads(line)["entities"]) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "Ctrl-C"])
def test_only_calls_in_flight_are_repeated(cli, model, pages, launch, tmp_path, stop):
    halfway = threading.Event()

    def script(chunk):
        if len(model.bodies) >= 30:
            halfway.set()
        time.sleep(0.03)
        return tag(chunk)

    model.script = script
    (tmp_path / "out.jsonl").write_text("the last run's output")
    command = ("annotate", pages(80), "-o", "out.jsonl", "--concurrency", AT_ONCE)
    # A shell's background jobs ignore Ctrl-C, and their children inherit that.
    process = launch(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert halfway.wait(60)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert (tmp_path / "out.jsonl").read_text() == "the last run's output"

    assert cli(*command).status == 0
    assert names_by_page() == [4] * 80
    assert len(model.bodies) <= 80 + AT_ONCE
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "pages.jsonl"]


def test_a_full_disk_is_named_and_loses_no_stored_reply(cli, model, pages, launch, tmp_path):
    command = ("annotate", pages(60), "-o", "out.jsonl", "--concurrency", AT_ONCE)
    process = launch(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    message = process.communicate()[1]
    assert (process.returncode, "Free some disk space" in message, "Traceback" in message) == (1, True, False), message
    assert 10 < len(model.bodies) < 60
    assert not (tmp_path / "out.jsonl").exists()

    assert cli(*command).status == 0
    assert names_by_page() == [4] * 60
    assert len(model.bodies) <= 60 + 4 * AT_ONCE  # a few more start while the run winds down


def test_passing_faults_lose_nothing(model, pages, launch, tmp_path):
    faults = [
        lambda: api_error(429, "slow down", {"Retry-After": "0.05"}),
        lambda: api_error(500, "broken"),
        lambda: time.sleep(1.5) or "too late",
        lambda: Answer(0),
        lambda: Answer(200, "<html>a proxy's page</html>"),
    ]

    def script(chunk):
        number = int(chunk.split()[2])
        return faults[number % 5]() if asked(model)[chunk] == 1 else tag(chunk)

    model.script = script
    assert launch("annotate", pages(20), "-o", "out.jsonl", "--timeout", 1, "--concurrency", 20).wait() == 0
    assert names_by_page(tmp_path / "out.jsonl") == [4] * 20


def test_an_outage_ends_the_run_and_the_next_goes_on(cli, model, pages):
    model.script = lambda chunk: tag(chunk) if int(chunk.split()[2]) < 20 else api_error(503, "down")
    command = ("annotate", pages(200), "-o", "out.jsonl", "--retries", 0)
    run = cli(*command)
    assert (run.status, "in a row have failed" in run.err, Path("out.jsonl").exists()) == (1, True, False)

    model.script = tag
    run = cli(*command)
    assert "180 new (18,000 tokens in, 3,600 out), 20 from the store" in run.err
    assert names_by_page() == [4] * 200


def test_two_writers_of_one_file_never_mix(tmp_path):
    def overtaken():
        yield b"first"
        write_atomically(tmp_path / "out", [b"second"])

    with pytest.raises(OnomastError, match="another run"):
        write_atomically(tmp_path / "out", overtaken())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"second"]
