"""Times one feature through the library, the command line or HTTP, always in a new process with an empty store."""

import json
import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen

import httpx
import psutil
from benchmarks.features.catalogue import Feature
from benchmarks.features.stand_in import REPLIES
from benchmarks.server import ScriptedServer

from onomast.settings import Settings
from onomast.store import Store

# The caller's settings and keys stay out, and Python keeps its bytecode, as in an installed package.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not re.match("ONOMAST|OPENAI|PYTHONDONT", name)}


@dataclass
class Timing:
    """Seconds for each size, and the peak memory of the process that did the last."""

    seconds: list[float]
    megabytes: float = 0


class Bench:
    """`folders` hold the samples, of which the first only warms up. `cpu` puts CPU time in place of the clock's."""

    def __init__(self, folders: Sequence[Path], cpu: bool) -> None:
        self._folders, self._cpu = folders, cpu

    def library(self, feature: Feature) -> Timing | None:
        if not feature.library:
            return None
        (function, *arguments), timing = feature.library, Timing([])
        clock = "process_time" if self._cpu else "perf_counter"
        with self._process(feature, timing, "benchmarks.features.library", clock, *self._folders) as start:
            output = _finish(start(), json.dumps([function, arguments, feature.runs]))
        timing.seconds = list(map(float, output.split()))[1:]
        return timing

    def cli(self, feature: Feature) -> Timing | None:
        if not feature.command:
            return None
        timing = Timing([])
        clock = (lambda: sum(os.times()[2:4])) if self._cpu else time.perf_counter
        for folder in self._folders[1:]:
            with self._process(feature, timing, "onomast", *feature.command.split(), folder=folder) as start:
                timing.seconds.append(_timed(lambda: _finish(start()), clock, feature.runs))
        return timing

    def http(self, feature: Feature) -> Timing | None:
        if not (route := feature.route):
            return None
        timing = Timing([])
        with self._process(feature, timing, "onomast", "serve", "--port", "0") as start:
            server = start()
            clock = (lambda: sum(psutil.Process(server.pid).cpu_times()[:2])) if self._cpu else time.perf_counter
            try:
                address = next(found[0] for line in server.stderr if (found := re.search(rb"http://[\d.:]+", line)))
                with httpx.Client(base_url=f"{address.decode()}/v1/", timeout=None, trust_env=False) as client:
                    for folder in self._folders:
                        seconds = _timed(lambda at=folder: route(client, at).raise_for_status(), clock, feature.runs)
                        timing.seconds.append(seconds)
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
        del timing.seconds[0]
        return timing

    @contextmanager
    def _process(
        self, feature: Feature, timing: Timing, *command: str | Path, folder: Path | None = None
    ) -> Iterator[Callable[[], Popen[bytes]]]:
        with tempfile.TemporaryDirectory() as home, ScriptedServer(REPLIES[feature.reply]) as model:
            Store(Settings(home=home, store=None)).close()  # users create it once, not on each run
            report = Path(home, "peak")
            environment = _ENVIRONMENT | {
                "PYTHONPATH": str(Path(__file__).parents[2]),
                "NO_PROXY": "127.0.0.1",
                "ONOMAST_HOME": home,
                "ONOMAST_MODEL": feature.model,
                "ONOMAST_BASE_URL": model.url,
                "ONOMAST_REPLY": feature.reply,
            }
            watched = [sys.executable, "-m", "benchmarks.features.watched", report, *command]
            yield lambda: Popen(watched, cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
            timing.megabytes = int(report.read_text()) * 1024 / 10**6


def start_up(*arguments: str) -> float:
    """The fastest of five runs of Python with these arguments."""

    def run() -> None:
        _finish(Popen([sys.executable, *arguments], env=_ENVIRONMENT, stdin=PIPE, stdout=PIPE, stderr=PIPE))

    return min(_timed(run, time.perf_counter, 1) for _ in range(5))


def _timed(work: Callable[[], object], clock: Callable[[], float], runs: int) -> float:
    for _ in range(runs):
        started = clock()
        work()
    return clock() - started


def _finish(process: Popen[bytes], given: str = "") -> bytes:
    output, messages = process.communicate(given.encode())
    if process.returncode or not output:
        raise RuntimeError(f"exit status {process.returncode}: {messages.decode()[-2000:]}")
    return output
