"""Which found names are added to a file that may already mark some."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from onomast.document import Document, Entity, Result, Span, in_text_order
from onomast.formats.base import limit_overlap
from onomast.labels import USUAL_LABELS, standard_label

AGENT = "onomast"
UNTYPED = "NAME"
# What the editors call a person, place or organisation is settled. A title or a date may still hold a name.
_SETTLED = {*USUAL_LABELS, UNTYPED}

_log = logging.getLogger(__name__)


class Marked(Protocol):
    """A name that a file marks."""

    @property
    def span(self) -> Span: ...

    @property
    def ref(self) -> str | None: ...


Name = TypeVar("Name", bound=Marked)


def additions(
    found: Iterable[Entity],
    marked: Iterable[Marked],
    file_name: str,
    has_place: Callable[[Entity], bool] = lambda _: True,
) -> Iterator[Entity]:
    """The found names that double none of the marked ones and nest cleanly, outer before inner."""
    waiting = sorted((name.span for name in marked), key=lambda span: -span.start)
    near: list[Span] = []
    around: list[Entity] = []
    for entity in sorted(trimmed(found), key=lambda entity: (entity.start, -entity.end, -(entity.confidence or 0))):
        while waiting and waiting[-1].start < entity.end:
            near.append(waiting.pop())
        near = [span for span in near if span.end > entity.start]
        if any(_doubles(entity, span) for span in near):
            continue
        while around and around[-1].end <= entity.start:
            around.pop()
        outer = around[-1] if around else None
        if outer and (outer.end < entity.end or (outer.start, outer.end) == (entity.start, entity.end)):
            if (outer.label, outer.end) != (entity.label, entity.end):
                _report(file_name, entity, f"it overlaps {outer.text!r}")
        elif has_place(entity):
            around.append(entity)
            yield entity
        else:
            _report(file_name, entity, "no element may stand at its place")


def trimmed(found: Iterable[Entity]) -> Iterator[Entity]:
    """The names as a file marks them: with a standard label, and without white space around them."""
    for entity in found:
        text, label = entity.text.strip(), standard_label(entity.label)
        if (text, label) == (entity.text, entity.label):
            yield entity
        elif text:
            start = entity.start + entity.text.index(text)
            yield replace(entity, start=start, end=start + len(text), text=text, label=label)


def new_links(found: Iterable[Entity], marked: Sequence[Name]) -> Iterator[tuple[Name, str]]:
    """Each marked name without a link, with the link of a found name of the same range and label."""
    links = {Span(name.start, name.end, name.label): name.ref for name in trimmed(e for e in found if e.ref)}
    linked = {name.span for name in marked if name.ref}
    for name in marked:
        if name.span not in linked and (link := links.get(name.span)):
            yield name, link


def as_result(document: Document, marked: Iterable[Marked]) -> Result:
    names = (document.entity(name.span.start, name.span.end, name.span.label, ref=name.ref) for name in marked)
    return Result(document, in_text_order(limit_overlap(document.id, names)))


def _report(file_name: str, entity: Entity, reason: str) -> None:
    _log.warning("%s: %s %r is not marked in the file, because %s.", file_name, entity.label, entity.text, reason)


def _doubles(entity: Entity, span: Span) -> bool:
    if span.start >= entity.end:
        return False
    inside = span.start <= entity.start and entity.end <= span.end
    around = entity.start <= span.start and span.end <= entity.end
    return entity.label == span.label or inside == around or (inside and span.label in _SETTLED)
