"""Reads a reply that repeats the text with marks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from onomast.document import Span, Unplaced
from onomast.replies.alignment import Alignment
from onomast.replies.reading import Reading
from onomast.replies.search import exact_matches, is_whole, near_matches, resembles, to_word_edges
from onomast.replies.tags import Tagged
from onomast.text.chunks import Range, stripped
from onomast.text.prepare import prepare

_WINDOW_MARGIN = 40
_LONGEST_WINDOW = 6_000
_LOOP_SAMPLE = 200
_EDGE_PUNCTUATION = ",.;:!?\"'“”„«»()[]"
_WORD = re.compile(r"[^\W\d_]+")


def read_inline(text: str, reply: Tagged, cut: bool) -> Reading:
    prepared = prepare(reply.text)
    copy = prepared.text
    names = [
        Span(*stripped(copy, (prepared.from_source(span.start), prepared.from_source(span.end))), span.label)
        for span in reply.spans
    ]
    if cut or len(copy) > 1.5 * len(text):
        copy = _without_loop(copy, text)
    names = [name for name in names if name.end <= len(copy) and any(map(str.isalnum, copy[name.start : name.end]))]
    readings = [_read_copy(text, copy, names, cut)]
    if readings[0].unplaced and len(copy) > 1.7 * len(text):
        # The model may have quoted the text, or tried twice, before its answer.
        length = len(text) + len(text) // 20 + 10
        for low in (len(copy) - length, names[-1].end - length, 0):
            low = max(low, 0)
            high = low + length if low == 0 else len(copy)
            inside = [name for name in names if low <= name.start and name.end <= high]
            shifted = [replace(name, start=name.start - low, end=name.end - low) for name in inside]
            readings.append(_read_copy(text, copy[low:high], shifted, cut))

    def merit(reading: Reading) -> tuple[int, int, int]:
        # A name that the source has, but that found no place, belongs to another try.
        return len(reading.spans), -len(reading.missing), -sum(name.text in text for name in reading.unplaced[:100])

    return max(readings, key=merit)


def _without_loop(copy: str, text: str) -> str:
    """A model that is stuck repeats one line to the end. In a register, that would pass for the lines that follow."""
    sample = copy[-min(_LOOP_SAMPLE, len(copy) // 3 + 1) :]
    earlier = copy.rfind(sample, 0, len(copy) - 1)
    if earlier < 0 or sample in text:
        return copy
    period = len(copy) - len(sample) - earlier
    while earlier and copy[earlier - 1] == copy[earlier - 1 + period]:
        earlier -= 1
    return copy[: earlier + period] if len(copy) - earlier >= 3 * period else copy


def _read_copy(text: str, copy: str, names: list[Span], cut: bool) -> Reading:
    alignment = Alignment(text, copy)
    spans: dict[Span, str] = {}
    left = []
    for name in names:
        if found := _aligned(text, copy, name, alignment):
            spans[Span(*found, name.label)] = copy[name.start : name.end]
        else:
            left.append(name)

    lost = []
    trusted = len(text)
    starts = {span.start for span in spans}
    for name in left:
        written = copy[name.start : name.end]
        room = alignment.room(name.start, name.end)
        if found := _searched(text, written, room, starts):
            spans[Span(*found, name.label)] = written
            starts.add(found[0])
        else:
            lost.append(Unplaced(name.label, written))
            if cut and room[0]:  # a reply that invents names and never ends has lost its place
                trusted = min(trusted, room[0])

    placed = {Unplaced(span.label, written) for span, written in spans.items()}
    missing = [gap for gap in _gaps(alignment) if _may_hold_a_name(text, gap) or (cut and gap[1] == len(text))]
    if trusted < len(text):
        missing = [*((start, min(end, trusted)) for start, end in missing if start < trusted), (trusted, len(text))]
        spans = {span: written for span, written in spans.items() if span.end <= trusted}
    same = sum(block.length for block in alignment.blocks if block.equal)
    if not spans and same < 0.6 * (len(text) if len(text) < 200 else min(len(text), len(copy))):
        missing = [(0, len(text))]  # this is no copy, and what it shares with the source is chance
    unplaced = tuple(name for name in lost if name not in placed)
    return Reading(tuple(spans), unplaced, tuple(missing), "the reply leaves this text out" if missing else "")


def _aligned(text: str, copy: str, name: Span, alignment: Alignment) -> Range | None:
    blocks = alignment.within(name.start, name.end)
    if not blocks:
        return None
    written = copy[name.start : name.end]
    start, end = stripped(text, (blocks[0].source, blocks[-1].source + blocks[-1].length))
    while start < end and text[start] in _EDGE_PUNCTUATION and written[0].isalnum():
        start += 1
    while start < end and text[end - 1] in _EDGE_PUNCTUATION and written[-1].isalnum():
        end -= 1
    start, end = stripped(text, (start, end))
    if start == end:
        return None
    low, high = alignment.room(name.start, name.end)
    if low < start and text[start - 1].isalpha() and not written[0].isalnum():
        start -= 1  # an initial that the reply dropped
    # Where the reply's name begins or ends a word, a letter that was matched across that edge is the name's own.
    if not copy[name.start - 1 : name.start].isalnum() and not text[start - 2 : start - 1].isalnum():
        low = min(low, start - 1)
    if not copy[name.end : name.end + 1].isalnum() and not text[end + 1 : end + 2].isalnum():
        high = max(high, end + 1)
    start, end = to_word_edges(text, (start, end), low, high)
    if len(written) > end - start:  # of a line that the reply has twice, each copy may have got half of the name
        whole = exact_matches(written, text, max(end - len(written), 0), start + 1)
        start, end = next((match for match in whole if is_whole(text, match)), (start, end))
    return (start, end) if resembles(written, text[start:end]) else None


def _searched(text: str, written: str, room: Range, taken: set[int]) -> Range | None:
    low, high = max(room[0] - _WINDOW_MARGIN, 0), min(room[1] + _WINDOW_MARGIN, room[0] + _LONGEST_WINDOW)
    for search in (exact_matches, near_matches):
        found = [match for match in search(written, text, low, high) if match[0] not in taken and is_whole(text, match)]
        if found := [match for match in found if resembles(written, text[slice(*match)])]:
            return min(found, key=lambda match: (max(room[0] - match[0], match[1] - room[1], 0), match[0]))
    return None


def _gaps(alignment: Alignment) -> Iterator[Range]:
    """What the copy leaves out. Gaps that only a few chance letters separate are one gap."""
    current: Range | None = None
    for start, end in alignment.left_out():
        if current and start - current[1] <= 2 and max(end - start, current[1] - current[0]) > 2:
            current = current[0], end
            continue
        if current:
            yield current
        current = start, end
    if current:
        yield current


def _may_hold_a_name(text: str, gap: Range) -> bool:
    """A model that drops a stray letter or a small word has still read the passage."""
    words = _WORD.findall(text, *gap)
    return sum(map(len, words)) >= 12 or any(
        not word[0].islower() and len(word) >= (3 if word[0].isupper() else 2) for word in words
    )
