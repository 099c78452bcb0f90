"""Our own format: one JSON object per document, which is also the body of the API's answers."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from math import isfinite
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from onomast.document import Box, Document, Entity, Result, Unplaced, Unprocessed, in_text_order
from onomast.errors import InputError
from onomast.files import BOM, MAX_FILE_BYTES, Source, too_large
from onomast.formats.base import Format, FormatOptions, limit_overlap
from onomast.labels import standard_label
from onomast.settings import explain

VERSION = 1
_BETWEEN_OBJECTS = re.compile(rf"[\s,\[\]{BOM}]*")
_LINE_SEPARATORS = re.compile("[\x85\u2028\u2029]")
_LONGEST_LITERAL = len(r"\ud835\udd04")
# NaN and infinity, however they are spelt, could not be written back as JSON.
_DECODER = json.JSONDecoder(
    parse_constant=lambda _: None, parse_float=lambda digits: number if isfinite(number := float(digits)) else None
)
_number_as_text = BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class EntityRecord(BaseModel):
    start: int = Field(description="In Unicode code points of `text`.")
    end: int = Field(description="The first position after the name.")
    label: Label
    text: str | None = None
    confidence: float | None = Field(None, ge=0, le=1, description="A measured probability or share of votes.")
    ref: str | None = Field(None, description="The entry of the register.")
    page: Annotated[str | None, _number_as_text] = None
    boxes: tuple[Box, ...] = ()


class Record(BaseModel):
    """A text with its names. Every character was either searched, or lies in an `unprocessed` range."""

    format: int = VERSION
    id: Annotated[str | None, _number_as_text] = None
    text: str
    meta: dict[str, Any] | None = None
    entities: list[EntityRecord] | None = None
    unprocessed: list[Unprocessed] = []
    unplaced: list[Unplaced] = []
    run: dict[str, Any] = {}


def to_record(result: Result) -> dict[str, Any]:
    return {
        "format": VERSION,
        "id": result.id,
        "text": result.text,
        "meta": dict(result.document.meta),
        "entities": [
            {
                "start": entity.start,
                "end": entity.end,
                "label": entity.label,
                "text": entity.text,
                "confidence": entity.confidence and round(entity.confidence, 4),
                "ref": entity.ref,
                **({"page": entity.page} if entity.page is not None else {}),
                **({"boxes": [asdict(box) for box in entity.boxes]} if entity.boxes else {}),
            }
            for entity in result.entities
        ],
        "unprocessed": [asdict(gap) for gap in result.unprocessed],
        "unplaced": [asdict(name) for name in result.unplaced],
        "run": dict(result.run),
    }


def to_line(result: Result) -> bytes:
    line = json.dumps(to_record(result), ensure_ascii=False, default=str)
    # Some readers split lines at these, and backslashreplace spells half characters as JSON does.
    line = _LINE_SEPARATORS.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
    return f"{line}\n".encode(errors="backslashreplace")


def from_record(values: Mapping[str, Any], default_id: str) -> Result:
    """Raises ValueError with the cause."""
    if isinstance(values.get("format"), int) and values["format"] > VERSION:
        raise ValueError(f"format {values['format']} is from a newer Onomast; this one reads format {VERSION}")
    try:
        record = Record.model_validate(values)
    except ValidationError as error:
        raise ValueError(explain(error)) from error
    # A plain field beside the text, such as "date", is metadata too.
    loose = {key: value for key, value in values.items() if key not in Record.model_fields}
    meta = {key: value for key, value in loose.items() if isinstance(value, str | int | float)} | (record.meta or {})
    document = Document(record.id or default_id, record.text, meta)
    entities = in_text_order(limit_overlap(document.id, _entities(record, document)))
    if any(not 0 <= gap.start <= gap.end <= len(record.text) for gap in record.unprocessed):
        raise ValueError("an unprocessed range lies outside the text")
    unprocessed = tuple(limit_overlap(document.id, record.unprocessed))
    return Result(document, entities, unprocessed, tuple(record.unplaced), record.run)


def _entities(record: Record, document: Document) -> Iterator[Entity]:
    for given in record.entities or ():
        label = given.label if record.run else standard_label(given.label)
        entity = document.entity(given.start, given.end, label, given.confidence, given.ref)
        if given.text not in (None, entity.text):
            raise ValueError(f"the text at {given.start}-{given.end} is {entity.text[:60]!r}, not {given.text!r:.60}")
        is_located = given.page is not None or given.boxes
        yield replace(entity, page=given.page, boxes=given.boxes) if is_located else entity


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each JSON object with its line. Objects may also be indented, or stand in one array."""
    blocks = source.text_blocks()
    text, position, line = "", 0, 1
    while True:
        gap = _BETWEEN_OBJECTS.match(text, position)
        assert gap
        start = gap.end()
        start_line = line + len(re.findall(r"\r\n?|\n", gap[0]))
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # The object may go on in the next block. Reading as much again keeps the cost of a long one linear.
            if _is_cut_short(error, text) and (more := _at_least(len(text) - position, blocks)):
                text, position = text[position:] + more, 0
                if len(text) - len(more) > MAX_FILE_BYTES:
                    raise too_large(f"{source.name}, line {start_line}: the object") from error
                continue
            if start == len(text):
                return
            cause = getattr(error, "msg", "too deep or too long")
            raise source.fault(start_line, f"not valid JSON ({cause}).") from error
        if not isinstance(value, dict):
            raise source.fault(start_line, 'expected an object such as {"text": "…"}.')
        yield start_line, value
        position, line = end, start_line + text.count("\n", start, end)


def _is_cut_short(error: Exception, text: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(text) - _LONGEST_LITERAL
    )


def _at_least(length: int, blocks: Iterator[str]) -> str:
    taken = []
    for block in blocks:
        taken.append(block)
        if (length := length - len(block)) < 0:
            break
    return "".join(taken)


def _detect(source: Source) -> bool:
    if source.name.lower().endswith((".jsonl", ".ndjson", ".json")):
        return True
    try:
        return bool(re.match(rf'[\s{BOM}]*+\[?\s*+\{{\s*"', source.text)) and "text" in next(objects(source))[1]
    except InputError:
        return False


def _read(source: Source, options: FormatOptions) -> Iterator[Result]:
    for number, (line, values) in enumerate(objects(source), 1):
        if "text" not in values:
            raise source.fault(line, 'the object has no "text". Of all JSON formats, Onomast reads jsonl and prodigy.')
        try:
            yield from_record(values, f"{source.name}#{number}")
        except (ValueError, InputError) as error:
            raise source.fault(line, f"{str(error).rstrip('.')}.") from error


def _write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    return map(to_line, results)


FORMAT = Format("jsonl", ".jsonl", "application/x-ndjson", _detect, _read, _write)
