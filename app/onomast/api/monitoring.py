"""Logs and metrics. Neither ever holds a source's text, a file's name or a key."""

import json
import logging
import time
import traceback
from datetime import UTC, datetime
from http import HTTPMethod
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onomast.document import Result

_FIELDS = ("job", "method", "route", "status", "seconds")
_SECONDS = (0.01, 0.05, 0.1, 0.5, 1, 5, 15, 60, 300)

_log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.jobs = Gauge("onomast_jobs", "Jobs in the store", ["state"], registry=self.registry)
        self.requests = Histogram(
            "onomast_request_seconds",
            "HTTP requests",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self._work = Counter("onomast_work", "What the models have done", ["model", "unit"], registry=self.registry)

    def count(self, model: str, result: Result) -> None:
        amounts = {
            "documents": 1,
            "characters": len(result.text),
            "unprocessed_characters": result.unprocessed_characters,
            "names": len(result.entities),
            **result.run.get("usage", {}),
        }
        for unit, amount in amounts.items():
            self._work.labels(model, unit).inc(amount)


class Observed:
    """Logs and times each request under its route's pattern, since the real path is the caller's text."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noted)
        finally:
            seconds = round(time.perf_counter() - started, 4)
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(method, route, status).observe(seconds)
            _log.info("Request", extra={"method": method, "route": route, "status": status, "seconds": seconds})


class JsonLines(logging.Formatter):
    """Leaves out a message's arguments and an exception's message, either of which may quote a source."""

    def format(self, record: logging.LogRecord) -> str:
        is_own_words = record.name.startswith("uvicorn")
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": (record.getMessage() if is_own_words else str(record.msg)).strip(),
            **{field: getattr(record, field) for field in _FIELDS if hasattr(record, field)},
        }
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            line["error"] = record.exc_info[0].__name__
            line["at"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-8:]]
        return json.dumps(line)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    for name in ("onomast", "uvicorn"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
