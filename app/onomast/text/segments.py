"""Cuts a result's text wherever a name or an unprocessed passage starts or ends, for showing it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from onomast.document import Entity, Result, Unprocessed


@dataclass(frozen=True)
class Segment:
    """`entities` cover the segment, outermost first. `ending` are those that end with it, innermost first."""

    text: str
    entities: tuple[Entity, ...]
    ending: tuple[Entity, ...]
    unprocessed: Unprocessed | None


def segments(result: Result) -> Iterator[Segment]:
    ranges: list[Entity | Unprocessed] = [*result.entities, *result.unprocessed]
    starting = defaultdict(list)
    for item in ranges:
        starting[item.start].append(item)
    active: list[Entity | Unprocessed] = []
    for start, end in pairwise(sorted({0, len(result.text), *starting, *(item.end for item in ranges)})):
        active = [item for item in (*active, *starting[start]) if item.end > start]
        entities = tuple(item for item in active if isinstance(item, Entity))
        ending = tuple(entity for entity in reversed(entities) if entity.end == end)
        gap = next((item for item in active if isinstance(item, Unprocessed)), None)
        yield Segment(result.text[start:end], entities, ending, gap)
