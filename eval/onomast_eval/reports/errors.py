"""A system's errors, each in its context."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from onomast_eval.pairing import Pair
from onomast_eval.scoring import Scores, touches

_SPACE = re.compile(r"\s+")
_CONTEXT = 60
_LONGEST_PIECE = 160
_HEADINGS = {
    "missed": "Missed",
    "unprocessed": "Missed in unprocessed text",
    "label": "Wrong label",
    "label and boundary": "Wrong label and bounds",
    "boundary": "Wrong bounds",
    "spurious": "Spurious",
}


class Piece(NamedTuple):
    text: str
    in_gold: bool
    in_prediction: bool


class Line(NamedTuple):
    """A line of a concordance."""

    document: str
    offset: int
    before: str
    pieces: list[Piece]
    after: str
    gold: str | None
    predicted: str | None


def concordance(system: Scores) -> dict[str, list[Line]]:
    """The errors under a heading for each kind that occurs, in the order of the text."""
    lines: dict[str, list[Line]] = {kind: [] for kind in _HEADINGS}
    for page in system.pages:
        unprocessed = touches(page.predicted.unprocessed)
        errors = (pair for pair in page.pairs if pair.kind != "correct")
        for pair in sorted(errors, key=lambda pair: pair.gold or pair.predicted or ()):
            kind = "unprocessed" if pair.gold and not pair.predicted and unprocessed(pair.gold) else pair.kind
            lines[kind].append(_line(page.gold.id, page.gold.text, pair))
    return {_HEADINGS[kind]: found for kind, found in lines.items() if found}


def _line(document: str, text: str, pair: Pair) -> Line:
    sides = (pair.gold, pair.predicted)
    cuts = sorted({offset for name in sides if name for offset in name[:2]})

    def pieces() -> Iterator[Piece]:
        for start, end in pairwise(cuts):
            half = _LONGEST_PIECE // 2
            shown = (
                text[start:end]
                if end - start <= 2 * half
                else f"{text[start : start + half]} … {text[end - half : end]}"
            )
            yield Piece(shown, *(name is not None and name[0] <= start < name[1] for name in sides))

    before, after = text[max(cuts[0] - _CONTEXT, 0) : cuts[0]], text[cuts[-1] : cuts[-1] + _CONTEXT]
    labels = (name[2] if name else None for name in sides)
    return Line(document, cuts[0], _SPACE.sub(" ", before), list(pieces()), _SPACE.sub(" ", after), *labels)
