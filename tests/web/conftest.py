import asyncio
import json
import re
import shutil
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import uvicorn

from onomast import Annotator
from onomast.api import Service, create_app
from scripted import ScriptedModel, tag

LETTER = Path(__file__).with_name("letter.xml")


class HeldModel(ScriptedModel):
    """Answers by `script`. A chunk with the word HALT waits for `released`."""

    def __init__(self):
        super().__init__(lambda text: self.script(text), chunk_size=400)
        self.script = tag
        self.released, self.cancelled = threading.Event(), threading.Event()

    async def complete(self, request):
        try:
            while "HALT" in request.messages[-1].content and not self.released.is_set():
                await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            self.cancelled.set()
            raise
        return await super().complete(request)


class Workbench:
    """A running server, and its API in a few words."""

    def __init__(self, url, http):
        self.url, self.http = url, http

    def add(self, content, name="probe.txt", **fields):
        """Returns the ids of the documents."""
        response = self.http.post("/v1/workbench/files", files={"file": (name, content)}, data=fields)
        assert response.status_code == 201, response.text
        return [document["id"] for document in response.json()["documents"]]

    def post(self, document, action, **body):
        return self.http.post(f"/v1/workbench/documents/{document}/{action}", json=body)

    def run(self, document, **body):
        return [json.loads(line) for line in self.post(document, "run", **body).raise_for_status().iter_lines()]

    def review(self, document):
        return self.http.get(f"/v1/workbench/documents/{document}/review").json()

    def text(self, document):
        return self.http.get(f"/v1/workbench/documents/{document}").json()["text"]

    def names(self, document):
        text = self.text(document)
        return [(text[n["start"] : n["end"]], n["label"], n["verdict"]) for n in self.review(document)["names"]]

    def decide(self, document, *decisions, before="open", finished=None):
        """Each decision is (words, label, verdict) with an optional link, for the first place of those words."""
        text = self.text(document)
        changes = [
            {
                "start": text.index(words),
                "end": text.index(words) + len(words),
                "label": label,
                "before": {"verdict": before},
                "after": dict(zip(("verdict", "ref"), after, strict=False)),
            }
            for words, label, *after in decisions
        ]
        body = {"changes": changes, "finished": finished}
        return self.http.patch(f"/v1/workbench/documents/{document}/review", json=body)

    def download(self, *documents, to="jsonl", **body):
        return self.http.post("/v1/workbench/download", json={"documents": documents, "to": to, **body})

    def differences(self, *documents, to):
        found = self.http.post("/v1/workbench/download/check", json={"documents": documents, "to": to}).json()
        return [(difference["text"], difference["label"], difference["problem"]) for difference in found["first"]]


@pytest.fixture
def model():
    return HeldModel()


@pytest.fixture
def start(model):
    """Starts a real server on a port of its own."""
    with ExitStack() as stack:

        def start_server(inception=False, **settings):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(Service([Annotator(model, **settings)]), inception)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return Workbench(url, stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False)))

        yield start_server


@pytest.fixture
def bench(start):
    return start()


@pytest.fixture
def letter():
    return LETTER.read_text("utf-8")


@pytest.fixture
def register(tmp_path):
    path = tmp_path / "register.csv"
    path.write_text(
        'id,type,name,birth\nP1,person,"Grimm, Jacob",1785\nP2,person,"Grimm, Wilhelm",1786\nL1,place,Ulm,\n'
    )
    return path


# Playwright keeps an event loop running in this thread, so it must end before the tests of other modules begin.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a tab. A script's error, a breach of the security policy or a request to another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:

        def open_tab(bench, document=None):
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", lambda line: re.search("Policy|Trusted", line.text) and faults.append(line.text))
            page.on("request", lambda request: bench.url in request.url or faults.append(request.url))
            page.goto(f"{bench.url}/#/documents/{document}" if document else bench.url)
            if document:
                page.wait_for_selector(".text")
            return page

        yield open_tab
    assert not faults
