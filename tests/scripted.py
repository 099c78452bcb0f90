"""Stand-ins for models: one in this process, and a server that speaks OpenAI's and Ollama's protocols.

All texts in the tests are made up.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from onomast.models.chat import Limits, Reply

NAMES = {
    "PER": ("Carl August", "Goethe", "Kant", "Cotta", "Leibniz", "Grimm"),
    "LOC": ("Weimar", "Berlin", "Potsdam", "Ulm", "Bonn", "Trier", "Königsberg", "Tübingen", "Kassel", "Wien"),
    "ORG": ("Akademie",),
}
_LABELS = {name: label for label, names in NAMES.items() for name in names}
_NAME = re.compile("|".join(_LABELS))


def tag(text):
    """The inline reply of a model that knows just the NAMES."""
    return _NAME.sub(lambda name: f"<<{_LABELS[name[0]]} {name[0]} /{_LABELS[name[0]]}>>", text)


def listing(numbered):
    """The same model's reply in the list form."""
    lines = ((line.split()[0], _typed(line)) for line in numbered.split("\n"))
    return "\n".join([*(f"{number} {names}" for number, names in lines if names), "END"])


def _typed(line):
    return " | ".join(f"{_LABELS[name]} {name}" for name in _NAME.findall(line))


def found(result):
    return [(entity.label, entity.text) for entity in result.entities]


class ScriptedModel:
    """`script` turns the last message into a reply, as a string or a `Reply`."""

    def __init__(self, script=tag, window=None, chunk_size=6000):
        self.identity = {"model": "scripted"}
        self.requests = []
        self._script = script
        self._limits = Limits(window, chunk_size)

    @property
    def chunks(self):
        return [request.messages[-1].content for request in self.requests]

    async def limits(self):
        return self._limits

    async def complete(self, request):
        self.requests.append(request)
        reply = self._script(request.messages[-1].content)
        return Reply(reply) if isinstance(reply, str) else reply

    async def aclose(self):
        pass


@dataclass
class Answer:
    """A raw answer of the server. Status 0 drops the connection."""

    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Answer(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


def ollama_chat(content, **fields):
    body = {"message": {"role": "assistant", "content": content}, "done": True, "done_reason": "stop"}
    return Answer(200, body | {"prompt_eval_count": 100, "eval_count": 20} | fields)


def api_error(status, message, headers=None, **fields):
    return Answer(status, {"error": {"message": message, **fields}}, headers or {})


class ScriptedServer(ThreadingHTTPServer):
    """Set `script`: it gets the last message, and returns the content of the reply or an `Answer`.

    `bodies` and `headers` record the chat requests. `routes` holds the answers for other paths.
    """

    request_queue_size = 256

    def __init__(self, script=tag):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.bodies, self.headers, self.routes = [], [], {}
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients that time out leave broken pipes."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.routes.get(self.path, Answer(404, {"error": "not found"})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        wrap = {"/v1/chat/completions": completion, "/api/chat": ollama_chat}.get(self.path)
        if not wrap:
            return self.do_GET()
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        answer = self.server.script(body["messages"][-1]["content"])
        return self._send(wrap(answer) if isinstance(answer, str) else answer)

    def _send(self, answer):
        if not answer.status:
            self.close_connection = True
            return
        data = json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
