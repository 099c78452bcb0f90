"""Prodigy tasks, one on each line, as `db-out` writes them and `ner.manual` and `spans.manual` load them."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from onomast.document import Document, Entity, Result, Unprocessed, in_text_order
from onomast.errors import InputError
from onomast.files import BOM, Source
from onomast.formats import tokens
from onomast.formats.base import AnnotatedOrigin, Format, FormatOptions, limit_overlap
from onomast.formats.jsonl import Label, objects
from onomast.formats.table import encode_lines
from onomast.labels import standard_label
from onomast.settings import explain
from onomast.text.chunks import Range

_log = logging.getLogger(__name__)

# A quotation mark inside a JSON string is escaped, so this matches keys alone.
_PRODIGY_KEY = re.compile(r'[{,]\s*"(?:spans|_input_hash|_task_hash)"\s*:')
_FIRST_OBJECT = re.compile(rf'[\s{BOM}]*+(?:(?:#|//|```).*+\s*+)?(?:\[\s*+)?(\{{\s*+"[^\r\n]*)')


class _Span(BaseModel):
    start: int
    end: int
    label: Label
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


@dataclass
class _Original(AnnotatedOrigin):
    """A task as it was read, with keys that only Prodigy cares for."""

    task: dict[str, Any]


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
    for count, (line, values) in enumerate(objects(source), 1):
        try:
            task = _Task.model_validate(values)
        except ValidationError as error:
            raise source.fault(line, f"not a Prodigy task. {explain(error)[:300]}") from error
        if task.answer in {"reject", "ignore"}:
            skipped.append(line)
        else:
            yield _result(source, line, task, f"{source.name}#{count}", values)
    if skipped:
        message = "%r: left out the tasks answered 'ignore' or 'reject' (%d, the first on line %d)."
        _log.warning(message, source.name, len(skipped), skipped[0])


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    for result in results:
        origin = result.document.origin
        task = origin.task if isinstance(origin, _Original) and origin.still_tags(result) else _task(result)
        yield encode_lines([json.dumps(task, default=str)])


def _result(source: Source, line: int, task: _Task, default_id: str, values: dict[str, Any]) -> Result:
    spans = [span for span in task.spans or () if span.answer == "accept"]
    parts: list[_Span | Unprocessed] = [*spans, *task.unprocessed]
    for part in parts:
        if not 0 <= part.start < part.end <= len(task.text):
            raise source.fault(line, f"{part.start}-{part.end} is not a range of its {len(task.text)} characters.")
    entities = (
        Entity(span.start, span.end, standard_label(span.label), task.text[span.start : span.end], ref=span.kb_id)
        for span in spans
    )
    names = in_text_order(limit_overlap(default_id, entities))
    for span in spans:
        if span.text is not None and span.text != (found := task.text[span.start : span.end]):
            raise source.fault(line, f"the span {span.text[:40]!r} has the offsets of {found[:40]!r}.")
    name = default_id if task.id is None else str(task.id)
    try:
        document = Document(name, task.text, task.meta or {}, _Original(values, names=names))
    except InputError as error:
        raise source.fault(line, str(error)) from error
    return Result(document, names, tuple(limit_overlap(default_id, task.unprocessed)))


def _task(result: Result) -> dict[str, Any]:
    text = result.text
    passages = [asdict(passage) for passage in result.unprocessed if passage.start < passage.end]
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
        **({"unprocessed": passages} if passages else {}),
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
