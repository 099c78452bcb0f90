"""Tokens and sentences for the formats that need them, and names laid onto tokens."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from onomast.document import Entity, Result, Unprocessed, in_text_order
from onomast.formats.table import Table
from onomast.text.chunks import Range, overlapped

_log = logging.getLogger(__name__)

# Combining marks, as in "uͤ", the soft hyphen and the zero-width joiners belong to their word.
_MARKS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f\u00ad\u200c\u200d"
_TOKEN = re.compile(rf"[\w{_MARKS}]+|\S[{_MARKS}]*")
_UNSPACED = re.compile(r"\S+")
# An empty line, or a stop between a capital and a word too long to be a usual abbreviation.
_SENTENCE_END = re.compile(rf"(?<=[\w{_MARKS}]{{4}})\s?[.!?][\"'»«“”)]*(?=\s+[^\sa-zà-ÿſ\d])|\n[^\S\n]*\n")


@dataclass(frozen=True, slots=True)
class Placed:
    """A name on the tokens that it touches, as a half-open range of token numbers."""

    start: int
    end: int
    entity: Entity


def tokenise(result: Result) -> list[Range]:
    """Words and punctuation, or the tokens of the source file, cut wherever a name starts or ends."""
    cuts = {edge for entity in result.entities for edge in (entity.start, entity.end)}
    origin = result.document.origin
    if isinstance(origin, Table):
        cuts.update(start for start, _ in origin.tokens)
    ordered = sorted(cuts)
    tokens: list[Range] = []
    for match in (_UNSPACED if isinstance(origin, Table) else _TOKEN).finditer(result.text):
        start, end = match.span()
        tokens += pairwise([start, *ordered[bisect_right(ordered, start) : bisect_left(ordered, end)], end])
    return tokens


def gaps(text: str, tokens: Sequence[Range]) -> Iterator[str]:
    """The white space after each token."""
    return (text[end:start] for (_, end), (start, _) in pairwise([*tokens, (len(text), len(text))]))


def sentences(text: str, tokens: Sequence[Range], names: Sequence[Placed]) -> list[Range]:
    """Ranges of token numbers. No sentence ends inside a name."""
    starts = [start for start, _ in tokens]
    ends = {bisect_left(starts, match.end()) for match in _SENTENCE_END.finditer(text)}
    for name in names:
        ends.difference_update(range(name.start + 1, name.end))
    return list(pairwise(sorted({0, *ends, len(tokens)})))


def on_tokens(result: Result, tokens: Sequence[Range]) -> list[Placed]:
    return [Placed(*overlapped(tokens, entity.start, entity.end), entity) for entity in in_text_order(result.entities)]


def place(result: Result, tokens: Sequence[Range]) -> list[Placed]:
    """The names for a format that marks tokens alone, with a report of what that changes."""
    every = on_tokens(result, tokens)
    placed = [name for name in every if name.start < name.end]
    report(result, "left out, being only white space", [name for name in every if name.start >= name.end])
    widened = [
        name
        for name in placed
        if tokens[name.start][0] < name.entity.start or tokens[name.end - 1][1] > name.entity.end
    ]
    report(result, "widened to the whole tokens of the source file", widened)
    return placed


def touched(tokens: Sequence[Range], passages: Sequence[Unprocessed]) -> set[int]:
    """The numbers of the tokens that reach into any of the passages."""
    return {index for passage in passages for index in range(*overlapped(tokens, passage.start, passage.end))}


def stack(result: Result, names: Sequence[Placed], depth: int) -> list[list[Placed]]:
    """The names in `depth` columns, outer names first, so that none overlap within a column."""
    columns: list[list[Placed]] = [[] for _ in range(depth)]
    left_out: list[Placed] = []
    for name in names:
        next((column for column in columns if not column or column[-1].end <= name.start), left_out).append(name)
    report(result, "left out for overlapping others (jsonl, prodigy and xmi keep them)", left_out)
    return columns


def report_unprocessed(result: Result, format_name: str) -> None:
    if result.unprocessed:
        missed = result.unprocessed_characters
        _log.warning("%r: %s cannot show that %d characters were not searched.", result.id, format_name, missed)


def report(result: Result, fate: str, names: Sequence[Placed]) -> None:
    if names:
        examples = ", ".join(repr(name.entity.text[:40]) for name in names[:3])
        _log.warning("%r: %d of the names %s, such as %s.", result.id, len(names), fate, examples)
