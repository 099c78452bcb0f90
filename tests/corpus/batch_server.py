"""A stand-in for OpenAI's Files and Batch APIs, as its SDK and guide describe them."""

import json
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler

from scripted import ScriptedServer, completion, tag

EXPIRED = {"code": "batch_expired", "message": "This request could not be executed before the window expired."}


def answer_lines(requests, script=tag):
    """The output for a file of requests, in another order. `script` may also return `EXPIRED`."""
    lines = []
    for request in map(json.loads, reversed(requests.splitlines())):
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        answer = script(request["body"]["messages"][-1]["content"])
        answer = completion(answer) if isinstance(answer, str) else answer
        response = None if answer is EXPIRED else {"status_code": answer.status, "body": answer.body}
        lines.append({"custom_id": request["custom_id"], "response": response, "error": None if response else answer})
    return lines


def as_file(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


class BatchServer(ScriptedServer):
    """Batches end at once unless `is_held`. `inputs` records the requests of each batch that was run."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.files, self.batches, self.inputs = {}, {}, []
        self.is_held = self.drops_creation = False
        self.refusal = lambda requests: None
        self._uploads = 0

    def add_file(self, data):
        self._uploads += 1
        self.files[f"file-{self._uploads}"] = data
        return f"file-{self._uploads}"

    def polled(self, batch):
        if batch["status"] == "cancelling":
            batch["status"] = "cancelled"
        if batch["status"] == "in_progress" and not self.is_held:
            data = self.files[batch["input_file_id"]]
            requests = [json.loads(line) for line in data.splitlines()]
            assert len({request["body"]["model"] for request in requests}) == 1
            assert len({request["custom_id"] for request in requests}) == len(requests)
            if refusal := self.refusal(requests):
                batch |= {"status": "failed", "errors": {"data": [refusal]}}
                return batch
            self.inputs.append(requests)
            lines = answer_lines(data, self.script)
            good = [line for line in lines if line["response"] and line["response"]["status_code"] == 200]
            bad = [line for line in lines if line not in good]
            batch["output_file_id"] = self.add_file(as_file(good)) if good else None
            batch["error_file_id"] = self.add_file(as_file(bad)) if bad else None
            batch["status"] = "expired" if any(line["error"] for line in bad) else "completed"
        return batch


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        match self.path.split("/")[2:]:
            case ["files", file_id, "content"]:
                self._send(self.server.files[file_id])
            case ["batches", batch_id]:
                self._send(self.server.polled(self.server.batches[batch_id]))
            case _:
                self._send({"data": list(self.server.batches.values()), "has_more": False})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        match self.path.split("/")[2:]:
            case ["files"]:
                form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
                purpose, data = (part.get_payload(decode=True) for part in form.get_payload())
                assert purpose == b"batch"
                self._send({"id": self.server.add_file(data)})
            case ["batches"]:
                batch = json.loads(body) | {"id": f"batch-{len(self.server.batches)}", "status": "in_progress"}
                assert (batch["endpoint"], batch["completion_window"]) == ("/v1/chat/completions", "24h")
                self.server.batches[batch["id"]] = batch
                if not self.server.drops_creation:
                    self._send(batch)
            case ["batches", batch_id, "cancel"]:
                self.server.batches[batch_id]["status"] = "cancelling"
                self._send(self.server.batches[batch_id])
            case _:
                self.server.bodies.append(body)

    def do_DELETE(self):
        del self.server.files[self.path.rpartition("/")[2]]
        self._send({"deleted": True})

    def _send(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
