"""Runs one tool in that tool's environment. The job comes as JSON on standard input; names and times go to a file.

A module in `tools` has `start(job)`, which returns a function from documents to their names.
"""

import importlib
import json
import sys
import time
from pathlib import Path


def confine(port: int) -> None:
    """From now on, Python refuses to look up or reach anything but this port on loopback."""

    def check(event: str, arguments: tuple) -> None:
        if event.startswith("socket.") and event not in ("socket.__new__", "socket.bind", "socket.gethostname"):
            host, *rest = arguments[1] if event in ("socket.connect", "socket.sendto") else arguments
            if host not in ("127.0.0.1", b"127.0.0.1") or rest[:1] != [port]:
                raise PermissionError(f"The benchmark allows only its own server, not {event} for {host!r}.")

    sys.addaudithook(check)


def main(report: Path) -> None:
    job = json.load(sys.stdin)
    confine(job["port"])
    annotate = importlib.import_module(f"benchmarks.peers.tools.{job['module']}").start(job)
    # Tools load some parts on first use, so the first document counts as start-up.
    first, *rest = job["documents"]
    names = annotate([first])
    started, start_up = time.perf_counter(), time.process_time()
    names += annotate(rest)
    times = {"start_up": start_up, "cpu": time.process_time() - start_up, "wall": time.perf_counter() - started}
    report.write_text(json.dumps({"names": names, **times}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
