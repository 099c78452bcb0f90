"""Prodigy tasks, one on each line, as `db-out` writes them and `ner.manual` and `spans.manual` load them."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from onomast.document import Box, Document, Entity, Result, Unprocessed, in_text_order
from onomast.files import Source
from onomast.formats import tokens
from onomast.formats.base import Format, FormatOptions
from onomast.formats.table import Range, encode_lines, numbered_lines
from onomast.labels import standard_label
from onomast.settings import explain

_log = logging.getLogger(__name__)

# A quotation mark inside a JSON string is escaped, so this matches keys alone.
_PRODIGY_KEY = re.compile(r'[{,]\s*"(?:spans|_input_hash|_task_hash)"\s*:')
_NEXT_IN_ARRAY = re.compile(r"[^\s,]")
_FIRST_OBJECT = re.compile(r'\s*+(?:(?:#|//|```).*+\s*+)?(?:\[\s*+)?(\{\s*+"[^\r\n]*)')


class _Span(BaseModel):
    start: int
    end: int
    label: str = Field(min_length=1)
    text: str | None = None
    answer: str = "accept"
    kb_id: str | None = None


class _Task(BaseModel):
    text: str
    id: str | int | None = None
    meta: dict[str, Any] | None = None
    spans: list[_Span] | None = None
    answer: str | None = None
    unprocessed: list[Unprocessed] = []


@dataclass(frozen=True)
class _Line:
    """A task as it was read, with keys that only Prodigy cares for."""

    text: str
    names: tuple[Entity, ...]

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        return None, ()


def detect(source: Source) -> bool:
    first = _FIRST_OBJECT.match(source.text)
    if not first:
        return False
    with suppress(ValueError):  # a broken first line is for the reader to name
        if "entities" in from_json(first[1], allow_partial=True):
            return False
    return bool(_PRODIGY_KEY.search(source.text))


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    skipped = []
    for number, line in _tasks(source):
        try:
            task = _Task.model_validate_json(line)
        except ValidationError as error:
            raise source.fault(number, f"not a Prodigy task. {explain(error)[:300]}") from error
        if task.answer in {"reject", "ignore"}:
            skipped.append(number)
        else:
            yield _result(source, number, line, task)
    if skipped:
        message = "%r: left out the tasks answered 'ignore' or 'reject' (%d, the first on line %d)."
        _log.warning(message, source.name, len(skipped), skipped[0])


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    for result in results:
        origin = result.document.origin
        if isinstance(origin, _Line) and not result.run and result.entities == origin.names:
            yield encode_lines([origin.text])
        else:
            yield encode_lines([json.dumps(_task(result), ensure_ascii=False, default=str)])


def _tasks(source: Source) -> Iterator[tuple[int, str]]:
    """Each task's JSON and the line it starts on. Prodigy also loads a file that is one array of tasks."""
    text = source.text
    if not text.lstrip().startswith("["):
        yield from ((number, line) for number, line in numbered_lines(text) if line.strip())
        return
    position, number = text.index("[") + 1, 1 + text.count("\n", 0, text.index("["))
    while (found := _NEXT_IN_ARRAY.search(text, position)) and found[0] != "]":
        number += text.count("\n", position, found.start())
        try:
            task, position = json.JSONDecoder().raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            raise source.fault(number, f"not valid JSON ({error}).") from error
        yield number, json.dumps(task)
        number += text.count("\n", found.start(), position)
    if not found or text[found.end() :].strip():
        raise source.fault(number, "the array of tasks is cut short, or has text after its end.")


def _result(source: Source, number: int, line: str, task: _Task) -> Result:
    spans = [span for span in task.spans or () if span.answer == "accept"]
    parts: list[_Span | Unprocessed] = [*spans, *task.unprocessed]
    for part in parts:
        if not 0 <= part.start < part.end <= len(task.text):
            raise source.fault(number, f"{part.start}-{part.end} is not a range of its {len(task.text)} characters.")
    names = in_text_order(
        Entity(span.start, span.end, standard_label(span.label), task.text[span.start : span.end], ref=span.kb_id)
        for span in spans
    )
    for span in spans:
        if span.text is not None and span.text != (found := task.text[span.start : span.end]):
            raise source.fault(number, f"the span {span.text[:40]!r} has the offsets of {found[:40]!r}.")
    name = f"{source.name}#{number}" if task.id is None else str(task.id)
    return Result(Document(name, task.text, task.meta or {}, _Line(line, names)), names, tuple(task.unprocessed))


def _task(result: Result) -> dict[str, Any]:
    text = result.text
    ranges = list(_with_white_space(result))
    spans = [
        {
            "start": name.entity.start,
            "end": name.entity.end,
            "label": name.entity.label,
            "text": name.entity.text,
            "token_start": name.start,
            "token_end": name.end - 1,
            **({"score": name.entity.confidence} if name.entity.confidence is not None else {}),
            **({"kb_id": name.entity.ref} if name.entity.ref else {}),
        }
        for name in tokens.on_tokens(result, ranges)
    ]
    return {
        "id": result.id,
        "text": text,
        "meta": dict(result.document.meta),
        "tokens": [
            {"text": text[start:end], "start": start, "end": end, "id": number, "ws": bool(gap)}
            for number, ((start, end), gap) in enumerate(zip(ranges, tokens.gaps(text, ranges), strict=True))
        ],
        "spans": spans,
        **({"unprocessed": [asdict(passage) for passage in result.unprocessed]} if result.unprocessed else {}),
    }


def _with_white_space(result: Result) -> Iterator[Range]:
    """As in spaCy, a token takes one following space with it, and all other white space makes tokens of its own."""
    position, last = 0, len(result.text)
    for start, end in [*tokens.tokenise(result), (last, last)]:
        if position and result.text.startswith(" ", position, start):
            position += 1
        yield from (piece for piece in ((position, start), (start, end)) if piece[0] < piece[1])
        position = end


FORMAT = Format("prodigy", ".jsonl", "application/jsonl", detect, read, write)
