"""Finds the place of each name of a list."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from onomast.document import Span, Unplaced
from onomast.replies.listing import END_MARK, Entry
from onomast.replies.reading import Reading
from onomast.replies.search import exact_matches, is_whole, near_matches, resembles
from onomast.text.chunks import Range
from onomast.text.passage import Passage
from onomast.text.prepare import prepare

_NEAR_LINES = 2


def best_fit(passages: Sequence[Passage], entries: Sequence[Entry]) -> Passage:
    """The first of the passages in whose lines most names stand where the list says."""
    names = Counter(
        (entry.line, entry.names.text[span.start : span.end]) for entry in entries for span in entry.names.spans
    )

    def names_in_place(passage: Passage) -> int:
        listed = ((name, times, *passage.line(line)) for (line, name), times in names.items())
        return sum(
            min(passage.text.count(name, start, end + len(name) - 1), times) for name, times, start, end in listed
        )

    best, most = passages[0], -1
    for passage in passages:
        if most < names.total() and (count := names_in_place(passage)) > most:
            best, most = passage, count
    return best


def read_listing(passage: Passage, entries: list[Entry], ended: bool) -> Reading:
    """The numbers are those of our prompt, or of the source's own lines."""
    passage = best_fit([passage.recut, passage], entries)
    placer = _Placer(passage)
    unplaced = []
    for entry in entries:
        cursor = passage.line(entry.line)[0]
        outer: tuple[Span, Range] | None = None
        names = [
            (name, written)
            for name in sorted(entry.names.spans, key=lambda span: (span.start, -span.end))
            if (written := prepare(entry.names.text[name.start : name.end]).text.strip())
        ]
        limits = _limits(passage, entry.line, [written for _, written in names])
        for (name, written), limit in zip(names, limits, strict=True):
            if outer and name.end <= outer[0].end:
                found = placer.place_inside(written, name.label, outer[1], name.start - outer[0].start)
            elif found := placer.place(written, name.label, entry.line, (cursor, limit)):
                outer, cursor = (name, found), found[1]
            if not found:
                unplaced.append(Unplaced(name.label, written))
    spans = tuple(placer.spans)
    if ended:
        return Reading(spans, tuple(unplaced))
    # The last line that has names may have had more.
    last = next((entry.line for entry in reversed(entries) if entry.names.spans), 1)
    reached = passage.line(min(last, len(passage.line_starts)))[0]
    reached = max([reached, *(span.end for span in spans[-1:] if passage.line_at(span.start) == last)])
    missing = ((reached, len(passage.text)),) if any(map(str.isalpha, passage.text[reached:])) else ()
    return Reading(spans, tuple(unplaced), missing, f"the list stops before this text, with no {END_MARK} line")


def _limits(passage: Passage, line: int, names: list[str]) -> list[int]:
    """Before which position each name must start, so that those listed after it still follow it in the line.

    If the line does not hold all of them in that order, the order says nothing.
    """
    start, end = passage.line(line)
    limits, following = [], len(passage.text)
    for name in reversed(names):
        limits.append(min(following, end))
        following = passage.text.rfind(name, start, min(following, end + len(name) - 1))
        if following < 0:
            return [end] * len(names)
    return limits[::-1]


class _Placer:
    """Gives each listed name the best occurrence that no other name has taken."""

    def __init__(self, passage: Passage) -> None:
        self.spans: dict[Span, None] = {}
        self._passage = passage
        self._taken = bytearray(len(passage.text))

    def place(self, name: str, label: str, line: int, in_order: Range) -> Range | None:
        """`in_order` is where the name can start if the list follows the order of the text."""
        text = self._passage.text
        cursor, limit = in_order
        start, end = self._passage.line(line)

        def near() -> Range:
            return self._passage.line(line - _NEAR_LINES)[0], self._passage.line(line + _NEAR_LINES)[1]

        def free(found: Range) -> bool:
            return not any(self._taken[slice(*found)])

        def new(found: Range) -> bool:
            return Span(*found, label) not in self.spans

        def whole(found: Range) -> bool:
            return is_whole(text, found) and (text[slice(*found)] == name or resembles(name, text[slice(*found)]))

        def first(*conditions: Callable[[Range], bool], among: Iterable[Range]) -> Range | None:
            return next((found for found in among if all(holds(found) for holds in conditions)), None)

        def as_written(found: Range) -> bool:
            return text[found[0]] == name[0]

        def by_distance(matches: Iterator[Range]) -> list[Range]:
            return sorted(matches, key=lambda found: max(start - found[0], found[0] - end))

        found = (
            first(free, whole, as_written, among=exact_matches(name, text, cursor, limit))
            or first(free, as_written, among=exact_matches(name, text, cursor, limit) if limit < end else ())
            or first(free, whole, among=exact_matches(name, text, start, end))
            or first(free, as_written, among=exact_matches(name, text, start, end))
            or first(free, whole, among=near_matches(name, text, min(cursor, end), end))
            or first(new, whole, among=exact_matches(name, text, start, end))  # inside a longer name
            or first(free, whole, among=by_distance(exact_matches(name, text, *near())))
            or first(whole, among=exact_matches(name, text, start, end))  # listed twice
            or first(free, whole, among=by_distance(near_matches(name, text, *near())))
            # Some models cannot count lines.
            or first(
                free, whole, as_written, among=by_distance(exact_matches(name, text, max(start - 6000, 0), end + 6000))
            )
        )
        return self._keep(found, label)

    def place_inside(self, name: str, label: str, outer: Range, offset: int) -> Range | None:
        text = self._passage.text
        matches = [*exact_matches(name, text, *outer)] or [*near_matches(name, text, *outer)]
        return self._keep(min(matches, key=lambda found: abs(found[0] - outer[0] - offset), default=None), label)

    def _keep(self, found: Range | None, label: str) -> Range | None:
        if found:
            self.spans[Span(*found, label)] = None
            self._taken[slice(*found)] = b"\1" * (found[1] - found[0])
        return found
