"""One tool with one setting on one corpus."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.peers.contenders import Contender
from benchmarks.peers.oracle import Oracle
from benchmarks.server import ScriptedServer

from onomast import Result, load_profile

TYPES = load_profile("default").wording()["types"]
# Made up. LangExtract needs an example, so each tool gets this one.
EXAMPLE = (
    "Yesterday Professor Grimm came back from Kassel with news of the Royal Academy.",
    [("PER", "Professor Grimm"), ("LOC", "Kassel"), ("ORG", "Royal Academy")],
)


@dataclass(frozen=True)
class Run:
    """`start_up` and `cpu` are CPU seconds, and `wall` is the time on the clock that `cpu` took."""

    names: list[list[tuple[int, int, str]]]
    start_up: float
    cpu: float
    wall: float
    requests: list[dict[str, Any]] = field(repr=False)


class Trial:
    def __init__(self, contender: Contender, settings: dict[str, Any], folder: Path, gold: Sequence[Result]) -> None:
        self._python, self._gold = contender.python(folder), gold
        documents = [{"text": result.text, "language": result.document.meta["language"]} for result in gold]
        self._job = {"module": contender.module, "settings": settings, "documents": documents}
        # The first run makes the replies, so that later ones do not wait for them.
        self._reply = cache(partial(contender.answer, Oracle(gold)))
        self.first = self.run()

    def run(self, delay: float = 0) -> Run:
        def script(prompt: str) -> str:
            time.sleep(delay)
            return self._reply(prompt)

        with ScriptedServer(script) as server, tempfile.TemporaryDirectory() as home:
            report = Path(home, "report.json")
            job = self._job | {
                "url": server.url,
                "port": server.server_port,
                "home": home,
                "types": TYPES,
                "example": EXAMPLE,
            }
            # No key, proxy or setting of the caller reaches a tool.
            environment = {"PATH": os.environ["PATH"], "HOME": home, "OPENAI_API_KEY": "none", "OMP_NUM_THREADS": "1"}
            command = [self._python, "-m", "benchmarks.peers.child", report]
            done = subprocess.run(command, input=json.dumps(job), env=environment, capture_output=True, text=True)
            if done.returncode:
                raise SystemExit(f"{job['module']} failed with {job['settings']}:\n{done.stderr[-3000:]}")
            return Run(**json.loads(report.read_text()), requests=server.bodies)

    def errors(self) -> tuple[int, int]:
        """The gold names that are not on their exact range with their type, and the marks that are no gold name."""
        missed = wrong = 0
        for gold, names in zip(self._gold, self.first.names, strict=True):
            wanted = {_compared(gold.text, name.start, name.end, name.label) for name in gold.entities}
            found = {_compared(gold.text, *name) for name in names}
            missed, wrong = missed + len(wanted - found), wrong + len(found - wanted)
        return missed, wrong

    def texts(self) -> tuple[list[str], list[str]]:
        """What was sent, and what was received. Servers differ on whether a JSON schema counts; here it does not."""
        chats = [[message["content"] for message in body["messages"]] for body in self.first.requests]
        return [content for chat in chats for content in chat], [self._reply(chat[-1]) for chat in chats]


def _compared(text: str, start: int, end: int, label: str) -> tuple[int, int, str]:
    """Where the gold marks only the first half of a broken word, it is right with or without the hyphen."""
    return start, end - text.startswith(("-\n", "¬\n"), end - 1), label
