"""What is known about a stretch of prepared text, and how pieces and votes add up."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from onomast.document import Document, Result, Span, Unplaced, Unprocessed, total_usage
from onomast.replies.reading import Reading
from onomast.text.chunks import Range, stripped
from onomast.text.offsets import MappedText

_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class Findings:
    spans: tuple[Span, ...] = ()
    unprocessed: tuple[Unprocessed, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    usage: Mapping[str, int] = field(default_factory=dict)

    def result(self, document: Document, prepared: MappedText, run: Mapping[str, Any]) -> Result:
        """The findings in the offsets of the source."""
        spans = {Span(*prepared.to_source(span.start, span.end), span.label, span.confidence) for span in self.spans}
        gaps: list[Unprocessed] = []
        for gap in sorted(self.unprocessed, key=lambda gap: gap.start):
            start, end = prepared.to_source(gap.start, gap.end)
            if gaps and gaps[-1].reason == gap.reason and not _WORD.search(document.text, gaps[-1].end, start):
                start = gaps.pop().start
            gaps.append(Unprocessed(start, end, gap.reason))
        return Result(
            document, document.entities(spans), tuple(gaps), self.unplaced, {**run, "usage": dict(self.usage)}
        )


def within(reading: Reading, text: str, offset: int, piece: Range) -> Findings:
    """The part of a reading that concerns a piece of `text`. The passage read starts at `offset`."""
    start, end = piece
    spans = (replace(span, start=span.start + offset, end=span.end + offset) for span in reading.spans)
    gaps = (stripped(text, (max(a + offset, start), min(b + offset, end))) for a, b in reading.missing)
    return Findings(
        tuple(span for span in spans if span.start < end and start < span.end),
        tuple(Unprocessed(a, b, reading.fault) for a, b in gaps if any(map(str.isalnum, text[a:b]))),
        reading.unplaced,
    )


def joined(parts: Sequence[Findings]) -> Findings:
    """Pieces overlap at their seams. Of two sightings of one name there, the longer stays."""
    sightings = [(span, index) for index, part in enumerate(parts) for span in part.spans]
    spans = []
    for cluster in _clusters(sightings):
        kept: list[tuple[Span, int]] = []
        for span, index in sorted(cluster, key=lambda sighting: sighting[0].start - sighting[0].end):
            if not any(index != other_index and _is_same_name(span, other) for other, other_index in kept):
                kept.append((span, index))
        spans += [span for span, _ in kept]
    return Findings(
        tuple(spans),
        tuple(gap for part in parts for gap in part.unprocessed),
        tuple(dict.fromkeys(name for part in parts for name in part.unplaced)),
        total_usage(part.usage for part in parts),
    )


def voted(samples: Sequence[Findings], threshold: float) -> Findings:
    """A name's confidence is the share of the samples that found it, among those that read its passage."""
    spans = []
    for cluster in _clusters([(span, index) for index, sample in enumerate(samples) for span in sample.spans]):
        counts = Counter(replace(span, confidence=None) for span, _ in cluster)
        kept: list[Span] = []
        left = cluster
        for span in sorted(counts, key=lambda span: (-counts[span], span.start - span.end)):
            # Each sample gives its closest sighting, so a name nested in another keeps its own votes.
            closest = {
                index: other
                for other, index in sorted(left, key=lambda sighting: -_distance(span, sighting[0]))
                if other.label == span.label and _overlap(span, other)
            }
            if not any(_distance(span, other) == 0 for other in closest.values()):
                continue
            left = [(other, index) for other, index in left if closest.get(index) is not other]
            unread = {
                index for index, sample in enumerate(samples) if any(_overlap(span, g) for g in sample.unprocessed)
            }
            share = len(closest) / (len(samples) - len(unread - closest.keys()))
            if share >= threshold and not any(_distance(span, other) == 0 for other in kept):
                kept.append(replace(span, confidence=share))
        spans += kept
    gaps = samples[0].unprocessed
    for sample in samples[1:]:
        gaps = tuple(
            Unprocessed(max(gap.start, other.start), min(gap.end, other.end), gap.reason)
            for gap in gaps
            for other in sample.unprocessed
            if _overlap(gap, other)
        )
    return replace(joined([replace(sample, spans=()) for sample in samples]), spans=tuple(spans), unprocessed=gaps)


def _clusters(sightings: Iterable[tuple[Span, int]]) -> list[list[tuple[Span, int]]]:
    """Groups between which no span overlaps, so that comparing spans stays local."""
    clusters: list[list[tuple[Span, int]]] = []
    reach = 0
    for sighting in sorted(sightings, key=lambda sighting: sighting[0].start):
        if sighting[0].start >= reach:
            clusters.append([])
        clusters[-1].append(sighting)
        reach = max(reach, sighting[0].end)
    return clusters


def _overlap(first: Span | Unprocessed, second: Span | Unprocessed) -> bool:
    return first.start < second.end and second.start < first.end


def _distance(first: Span, second: Span) -> int:
    return abs(first.start - second.start) + abs(first.end - second.end)


def _is_same_name(first: Span, second: Span) -> bool:
    return _distance(first, second) == 0 or (first.label == second.label and _overlap(first, second))
