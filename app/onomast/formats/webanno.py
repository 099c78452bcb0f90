"""WebAnno TSV 3, as INCEpTION exports it. Its offsets count UTF-16 units."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from onomast.document import Document, Result
from onomast.files import BOM, Source
from onomast.formats import layers
from onomast.formats.base import Format, FormatOptions
from onomast.formats.table import numbered_lines
from onomast.text.chunks import Range
from onomast.text.utf16 import Utf16

_log = logging.getLogger(__name__)

_FORMAT_LINE = re.compile(rf"[\s{BOM}]*#FORMAT=WebAnno TSV (\d*)", re.IGNORECASE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(\S+)")
_POSITION = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,10})-(\d{1,10})\t")
_STACKED = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|(.))")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_MAX_PADDING = 10_000_000


@dataclass(frozen=True)
class _Layer:
    name: str
    features: list[str]
    column: int


class _Unit(NamedTuple):
    """The row of a token, or of a part of the token with the same `token` number."""

    line: int
    token: str
    is_part: bool
    start: int
    end: int
    cells: list[str]

    @property
    def spellings(self) -> tuple[str, ...]:
        """Older versions escape the token, and newer ones do not."""
        token = self.cells[2]
        return (token, _unescape(token)) if "\\" in token else (token,)


@dataclass
class _Sentence:
    lines: list[str] = field(default_factory=list)
    units: list[_Unit] = field(default_factory=list)


def detect(source: Source) -> bool:
    return bool(_FORMAT_LINE.match(source.text))


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    version = _FORMAT_LINE.match(source.text)
    if not version or version[1] != "3":
        raise source.fault(1, "expected #FORMAT=WebAnno TSV 3. Export the document again as WebAnno TSV v3.3.")
    span_layers, sentences = _parse(source)
    text, placed = _join(source, sentences)
    document = Document(source.name, text)
    marks = (mark for layer in span_layers if layers.may_hold_names(layer.name) for mark in _marks(layer, placed))
    yield Result(document, layers.names(document, marks))


def _unescape(text: str) -> str:
    plain = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else _CONTROLS.get(match[2], match[2]), text)
    # Version 3.1 and older write a character outside the BMP as two escapes.
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if "\\u" in text else plain


def _parse(source: Source) -> tuple[list[_Layer], list[_Sentence]]:
    span_layers, sentences, width = [], [_Sentence()], 3
    for number, line in numbered_lines(source.text):
        if layer := _LAYER.match(line):
            if sentences[0].units:
                raise source.fault(number, "a layer is declared after the first token. Keep one export in each file.")
            name, *features = layer[2].split("|")
            if layer[1] == "SP":
                span_layers.append(_Layer(name, features or [""], width))
            width += len(features) or 1
        elif line.startswith("#Text="):
            if sentences[-1].units:
                sentences.append(_Sentence())
            sentences[-1].lines.append(_unescape(line.removeprefix("#Text=").rstrip("\t")))
        elif line.strip() and not line.startswith("#"):
            position, cells = _POSITION.match(line), line.rstrip("\t ").split("\t")
            if not position or not sentences[-1].lines:
                raise source.fault(number, "expected a #Text= line, then rows with a number, offsets and a token.")
            if len(cells) != width:
                raise source.fault(number, f"expected {width} columns parted by tabs, found {len(cells)}.")
            unit = _Unit(number, position[1], bool(position[2]), int(position[3]), int(position[4]), cells)
            sentences[-1].units.append(unit)
    return span_layers, [sentence for sentence in sentences if sentence.units]


def _join(source: Source, sentences: list[_Sentence]) -> tuple[str, list[tuple[_Unit, Range]]]:
    """The text, and each row's range in it. The format does not record what stood between two sentences."""
    parts: list[str] = []
    placed: list[tuple[_Unit, Range]] = []
    length = reached = padding = 0
    for sentence in sentences:
        first = sentence.units[0]
        gap = first.start - reached if first.start >= reached else 1
        padding += gap
        if padding > _MAX_PADDING:
            raise source.fault(first.line, f"the offset {first.start} lies far past the text before it.")
        text = "\n".join(sentence.lines)
        if len(ranges := _ranges(text, sentence.units)) < len(sentence.units):
            text = _from_tokens(source, sentence.units, _MAX_PADDING - padding)
            padding += text.count(" ")
            ranges = _ranges(text, sentence.units)
        if len(ranges) < len(sentence.units):
            misfit = sentence.units[len(ranges)]
            raise source.fault(misfit.line, f"{misfit.cells[2][:40]!r} is not at {misfit.cells[1]} in the text.")
        shift = length + gap
        placed += zip(sentence.units, ((shift + start, shift + end) for start, end in ranges), strict=True)
        parts += ["\n" * gap, text]
        length, reached = shift + len(text), first.start + Utf16(text).length
    return "".join(parts), placed


def _ranges(text: str, units: list[_Unit]) -> list[Range]:
    """Where the rows stand in their sentence, up to the first one that does not fit."""
    offsets, origin = Utf16(text), units[0].start
    ranges = []
    for unit in units:
        found = offsets.exact_range(unit.start - origin, unit.end - origin)
        if not found or text[found[0] : found[1]] not in unit.spellings:
            break
        ranges.append(found)
    return ranges


def _from_tokens(source: Source, units: list[_Unit], room: int) -> str:
    """The sentence as its rows have it, for files in which a script has changed the #Text= line."""
    parts, reached = [], units[0].start
    for unit in (unit for unit in units if not unit.is_part):
        token = next((t for t in unit.spellings if Utf16(t).length == unit.end - unit.start), None)
        if token is None or unit.start < reached or unit.start - units[0].start > room:
            raise source.fault(unit.line, f"the offsets {unit.cells[1]} do not fit {unit.cells[2][:40]!r}.")
        parts += [" " * (unit.start - reached), token]
        reached = unit.end
    _log.warning(
        "%r, line %d: the tokens differ from the #Text= line, and are taken instead.", source.name, units[0].line
    )
    return "".join(parts)


def _marks(layer: _Layer, placed: list[tuple[_Unit, Range]]) -> Iterator[layers.Mark]:
    # A slot feature takes two columns, its role and its target, and neither is a label.
    slots = {index + step for index, name in enumerate(layer.features) if name.startswith("ROLE_") for step in (0, 1)}
    columns = {name: layer.column + index for index, name in enumerate(layer.features) if index not in slots}
    found: dict[str | tuple[int, int], tuple[dict[str, str], dict[str, Range]]] = {}
    unmarked = ["_"] * len(layer.features)
    for unit, extent in placed:
        if unit.cells[layer.column : layer.column + len(unmarked)] == unmarked:
            continue
        stacks = (
            _STACKED.findall(unit.cells[column]) if unit.cells[column] != "_" else [] for column in columns.values()
        )
        for height, values in enumerate(zip_longest(*stacks, fillvalue=("*", ""))):
            number = next((number for _, number in values if number), None)
            features = {
                name: _unescape(value) for name, (value, _) in zip(columns, values, strict=True) if value != "*"
            }
            # The row of a part follows its token's, and narrows a mark that stands on both.
            found.setdefault(number or (unit.line, height), (features, {}))[1][unit.token] = extent
    for features, extents in found.values():
        starts, ends = zip(*extents.values(), strict=True)
        yield layers.Mark(layer.name, min(starts), max(ends), features)


FORMAT = Format("webanno", ".tsv", "text/tab-separated-values", detect, read)
