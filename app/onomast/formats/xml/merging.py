"""Which found names are added to a file that may already mark some."""

import logging
from collections.abc import Iterable, Sequence

from onomast.document import Entity, Span

AGENT = "onomast"
UNTYPED = "NAME"
# What the editors call a person, place or organisation is settled. A title or a date may still hold a name.
_SETTLED = {"PER", "LOC", "ORG", UNTYPED}

logger = logging.getLogger(__name__)


def additions(found: Iterable[Entity], marked: Sequence[Span], file_name: str) -> list[Entity]:
    """The found names that double none of the marked ones and nest cleanly, outer before inner."""
    waiting = sorted(marked, key=lambda span: -span.start)
    near: list[Span] = []
    added: list[Entity] = []
    around: list[Entity] = []
    for entity in sorted(found, key=lambda entity: (entity.start, -entity.end, -(entity.confidence or 0))):
        while waiting and waiting[-1].start < entity.end:
            near.append(waiting.pop())
        near = [span for span in near if span.end > entity.start]
        if any(_doubles(entity, span) for span in near):
            continue
        while around and around[-1].end <= entity.start:
            around.pop()
        if around and (around[-1].end < entity.end or (around[-1].start, around[-1].end) == (entity.start, entity.end)):
            if around[-1].label != entity.label or around[-1].end != entity.end:
                report_unwritten(file_name, entity, f"it overlaps {around[-1].text!r}")
            continue
        around.append(entity)
        added.append(entity)
    return added


def new_links(found: Iterable[Entity]) -> dict[Span, str]:
    """The link that each found name offers to a marked name of the same range and label."""
    return {Span(entity.start, entity.end, entity.label): entity.ref for entity in found if entity.ref}


def report_unwritten(file_name: str, entity: Entity, reason: str) -> None:
    logger.warning("%s: %s %r is not marked in the file, because %s.", file_name, entity.label, entity.text, reason)


def _doubles(entity: Entity, span: Span) -> bool:
    if span.start >= entity.end:
        return False
    inside = span.start <= entity.start and entity.end <= span.end
    around = entity.start <= span.start and span.end <= entity.end
    return entity.label == span.label or inside == around or (inside and span.label in _SETTLED)
