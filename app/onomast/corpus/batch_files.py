"""Requests and answers as files in OpenAI's batch format, which vLLM's `run-batch` reads and writes too.

A line's `custom_id` is its key in the store, so answers can be imported in any order, at any time, on any machine.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Final

from onomast.files import Source, json_line
from onomast.formats.jsonl import objects
from onomast.models.chat import Reply
from onomast.models.complaints import Complaint
from onomast.models.openai import read_completion
from onomast.models.stored import encode_reply
from onomast.store import Store
from onomast.store.replies import get_reply, put_replies

ROUTE: Final = "/v1/chat/completions"
_KEY = re.compile(r"[0-9a-f]{64}")
_REPLIES_IN_A_TRANSACTION = 200


@dataclass
class Answers:
    """What came of some answer files. A request that `failed` is not stored, so the next round asks it again."""

    stored: int = 0
    usage: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    rejected_parameters: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        causes = "".join(f" Most often: {cause}" for cause, _ in self.failed.most_common(1))
        return f"Replies stored: {self.stored:,}. Requests that failed: {self.failed.total():,}.{causes}"


def request_line(key: str, body: Mapping[str, Any]) -> bytes:
    return json_line({"custom_id": key, "method": "POST", "url": ROUTE, "body": body})


def open_requests(source: Source, store: Store) -> Iterator[tuple[str, bytes]]:
    """The model and the line of each request in an exported file that has no stored reply yet."""
    seen = set()
    for line, values in objects(source):
        key, body = _key(source, line, values), values.get("body")
        if not isinstance(body, dict) or not isinstance(body.get("model"), str):
            raise source.fault(line, "this is not a request. Give the file that --export-requests wrote.")
        if key not in seen and get_reply(store, key) is None:
            seen.add(key)
            yield body["model"], request_line(key, body)


def import_answers(source: Source, store: Store, answers: Answers, model: str | None = None) -> None:
    """Whatever precedes a broken line is stored, since a job that was cut off leaves such a file.

    `model` is the name that was asked for, if it is known. The answers may give another, such as a dated one.
    """
    entries = _entries(source, answers, model)
    while _store_some(islice(entries, _REPLIES_IN_A_TRANSACTION), store):
        pass


def _store_some(entries: Iterable[tuple[str, str, bytes]], store: Store) -> int:
    taken = []
    try:
        for entry in entries:
            taken.append(entry)
    finally:
        put_replies(store, taken)
    return len(taken)


def _entries(source: Source, answers: Answers, model: str | None) -> Iterator[tuple[str, str, bytes]]:
    for line, values in objects(source):
        key = _key(source, line, values)
        if not values.keys() & {"response", "error"}:
            raise source.fault(line, "this is not an answer. Give the batch's output, not its requests.")
        response = values["response"] if isinstance(values.get("response"), dict) else {}
        body = response["body"] if isinstance(response.get("body"), dict) else response  # as older vLLM has it
        reply = _reply(response.get("status_code") or 0, body, values.get("error"), answers)
        if reply.outcome == "failed":
            answers.failed[reply.detail] += 1
        else:
            answers.stored += 1
            answers.usage.update(reply.usage)
            yield (
                key,
                "".join(filter(str.isprintable, f"openai:{model or body.get('model') or '?'}")),
                encode_reply(reply),
            )


def _reply(status: int, body: Mapping[str, Any], error: object, answers: Answers) -> Reply:
    if error := error or body.get("error"):
        complaint = Complaint.of(status if isinstance(status, int) else 0, error)
        answers.rejected_parameters.update(filter(None, [complaint.rejected_parameter]))
        return complaint.lasting_reply() or Reply(outcome="failed", detail=complaint.detail)
    try:
        return read_completion(body)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return Reply(outcome="failed", detail="the answer holds no chat completion")


def _key(source: Source, line: int, values: Mapping[str, Any]) -> str:
    if not _KEY.fullmatch(key := str(values.get("custom_id"))):
        raise source.fault(line, "its custom_id is not one that Onomast gave. Keep those of --export-requests.")
    return key
