"""Annotated documents made fit to learn from, and split into a part to train on and a part to score on."""

import hashlib
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from onomast.document import Document, Entity, Result, Span, in_text_order
from onomast.text.chunks import split

Name = TypeVar("Name", bound=Span | Entity)

_SHORTEST_PASSAGE = 300
_LONGEST_PASSAGE = 2000


def outermost(names: Iterable[Name]) -> list[Name]:
    """Of names that overlap, the first and longest."""
    kept: list[Name] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.start >= kept[-1].end:
            kept.append(name)
    return kept


def with_labels(result: Result, labels: Collection[str]) -> Result:
    return replace(result, entities=tuple(entity for entity in result.entities if entity.label in labels))


def searched_parts(result: Result) -> Iterator[Result]:
    """The passages that were searched for names: in the others, a lack of names means nothing."""
    ranges, position = [], 0
    for gap in sorted(result.unprocessed, key=lambda gap: gap.start):
        ranges.append((position, gap.start))
        position = max(position, gap.end)
    return _excerpts(result, [*ranges, (position, len(result.text))])


def passages(result: Result, size: int) -> Iterator[Result]:
    """The document in passages of about `size` characters, cut between names."""
    names = outermost(result.entities)
    starts = [name.start for name in names]
    cuts = [0]
    for _, cut in split(result.text, size):
        before = bisect_left(starts, cut)
        cuts.append(max(cut, names[before - 1].end) if before else cut)
    return _excerpts(result, pairwise(cuts))


def hold_out(results: Sequence[Result], share: float, seed: int) -> tuple[list[Result], list[Result]]:
    """What to train on, and about `share` of the text to score on. Equal texts fall on the same side.

    Whole documents are held out if enough are short, since the passages of one document repeat its names. The last
    names of a label always stay in training.
    """
    if not share:
        return list(results), []
    wanted = share * sum(len(result.text) for result in results)
    if sum(len(result.text) for result in results if len(result.text) <= wanted) < 3 * wanted:
        size = min(max(int(wanted / 2), _SHORTEST_PASSAGE), _LONGEST_PASSAGE)
        results = [passage for result in results for passage in passages(result, size)]
    by_text: dict[bytes, list[Result]] = {}
    for result in results:
        by_text.setdefault(hashlib.sha256(result.text.encode(errors="replace")).digest(), []).append(result)
    groups = [group for _, group in sorted(by_text.items())]
    random.Random(seed).shuffle(groups)
    training: list[Result] = []
    held: list[Result] = []
    left = Counter(entity.label for result in results for entity in result.entities)
    for group in groups:
        size = sum(len(result.text) for result in group)
        labels = Counter(entity.label for result in group for entity in result.entities)
        if size <= 2 * wanted and all(count < left[label] for label, count in labels.items()):
            held += group
            wanted -= size
            left -= labels
        else:
            training += group
    return training, held


def _excerpts(result: Result, ranges: Iterable[tuple[int, int]]) -> Iterator[Result]:
    entities = in_text_order(result.entities)
    starts = [entity.start for entity in entities]
    for start, end in ranges:
        if text := result.text[start:end].rstrip():
            name = result.id if len(text) == len(result.text.rstrip()) else f"{result.id}@{start}"
            document = Document(name, text, result.document.meta)
            inside = entities[bisect_left(starts, start) : bisect_left(starts, start + len(text))]
            spans = (Span(entity.start - start, min(entity.end - start, len(text)), entity.label) for entity in inside)
            yield Result(document, document.entities(spans))
