"""A real Ray cluster on loopback, with PostgreSQL as the store. The commands join it by RAY_ADDRESS."""

import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from onomast.corpus.cluster import connected
from scripted import api_error, tag

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page ID="p1" PHYSICAL_IMG_NR="7"><PrintSpace>
<TextBlock ID="b"><TextLine ID="l"><String CONTENT="Kant" HPOS="1" VPOS="2" WIDTH="3" HEIGHT="4"/></TextLine>
</TextBlock>
</PrintSpace></Page></Layout></alto>"""


@pytest.fixture(scope="module")
def cluster():
    psutil = pytest.importorskip("psutil")
    pytest.importorskip("pyarrow")
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv("RAY_ADDRESS", raising=False)
        with connected():
            import ray

            environment.setenv("RAY_ADDRESS", ray.get_runtime_context().gcs_address)
            yield psutil.Process()


def results(path):
    records = [json.loads(line) for line in Path(path).read_text().splitlines()]
    for record in records:
        record["run"]["usage"] = {name: n for name, n in record["run"]["usage"].items() if "reused" not in name}
    return records


def test_the_cluster_listens_on_loopback_and_has_no_api_server(cluster):
    processes = cluster.children(recursive=True)
    hosts = {link.laddr.ip for process in processes for link in process.net_connections() if link.status == "LISTEN"}
    assert hosts and hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert not any("dashboard.py" in " ".join(process.cmdline()) for process in processes)


def test_results_equal_those_of_one_process_though_a_worker_is_killed(cluster, postgresql, cli, model, pages, launch):
    halfway, killed = threading.Event(), threading.Event()

    def script(chunk):
        if len(model.bodies) > 40:
            halfway.set()
            killed.wait(60)
        return tag(chunk)

    Path("page.xml").write_text(ALTO)
    Path("register.csv").write_text("id,name,type\nP1,Kant,person\n")
    Path("examples.inline.txt").write_text(tag("Goethe kam nach Weimar."))
    command = ["annotate", pages(150), "page.xml", "--register", "register.csv", "--concurrency", 4]
    command += ["--examples", "examples.inline.txt", "--shots", 1]
    model.script = script
    process = launch(*command, "-o", "ray.jsonl", "--engine", "ray", "--workers", 2)
    assert halfway.wait(180)
    time.sleep(0.3)
    port = model.server_port
    worker = next(
        child
        for child in cluster.children(recursive=True)
        if any(link.raddr and link.raddr.port == port for link in child.net_connections())
    )
    os.kill(worker.pid, signal.SIGKILL)
    killed.set()
    assert process.wait(180) == 0, process.stderr.read()
    assert 151 < len(model.bodies) <= 151 + 4
    assert "Goethe" in model.bodies[0]["messages"][0]["content"]

    assert cli(*command, "-o", "alone.jsonl", "--no-cache").status == 0
    assert results("ray.jsonl") == results("alone.jsonl")
    assert results("ray.jsonl")[-1]["entities"][0].keys() >= {"boxes", "page"}
    assert results("ray.jsonl")[0]["entities"][0]["ref"] == "P1"


def test_a_workers_error_is_one_message(cluster, model, pages, launch):
    model.script = lambda _: api_error(401, "bad key")
    process = launch("annotate", pages(1), "--engine", "ray", "-o", "out.jsonl")
    message = process.communicate(timeout=180)[1]
    assert (process.returncode, "Traceback" in message) == (1, False), message
    assert message.splitlines()[-1].startswith(f"Error: {model.url} refused the API key")
