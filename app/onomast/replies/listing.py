"""The list form: line numbers with their names, as in `7 PER Kant | Herder | LOC Ulm`, and an end mark.

Marks around each name would cost as many tokens as the names themselves, but a list that has them is read too.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from onomast.document import Span
from onomast.replies.tags import Tagged, parse, render
from onomast.text.passage import Passage, without_bars

END_MARK = "END"
END_LINE = re.compile(rf"(?:^|(?<=>>))[^\w\n]{{0,9}}{END_MARK}E?[^\w\n]{{0,9}}$", re.MULTILINE | re.IGNORECASE)
_NUMBER = re.compile(
    r"^[^\w\n<]{0,9}(?:(?:line|zeile) )?(\d{1,7})(?:[-–]\d+)?\b[^\w\n<]*", re.MULTILINE | re.IGNORECASE
)
_ANY_LABEL = "[A-Z][A-Z_]{2,39}"
_NOTHING = re.compile(r"\W*+(?:none|no names?|n/a|keine(?: namen)?)?\W*", re.IGNORECASE)
_DECORATION = '*`" '
_IN_BETWEEN = re.compile("[,;(]")
_NO_LABEL = "UNTYPED"
_MOST_WORDS = 8


@dataclass(frozen=True)
class Entry:
    line: int
    names: Tagged


def render_listing(passage: Passage, spans: Iterable[Span]) -> str:
    def named(span: Span) -> str:
        return " ".join(without_bars(passage.text[span.start : span.end]).split())

    lines = []
    in_order = sorted(spans, key=lambda span: (span.start, -span.end))
    for line, in_line in groupby(in_order, key=lambda span: passage.line_at(span.start)):
        runs = groupby(in_line, key=lambda span: span.label)
        lines.append(f"{line} " + " | ".join(f"{label} {' | '.join(map(named, run))}" for label, run in runs))
    return "\n".join([*lines, END_MARK])


def with_marks(reply: str, labels: Collection[str], source: str) -> str:
    """Puts marks around the names of a list, so that one parser reads every reply."""
    if "<<" in reply:
        return reply
    notation, lines = _Notation(labels, source), reply.split("\n")
    if not any(map(notation.shows_a_list, lines)):
        return reply
    label = _NO_LABEL
    for index, line in enumerate(lines):
        number = _NUMBER.match(line)
        items = notation.items(line[number.end() if number else 0 :].lstrip("- "))
        if not items or not (number or items[0][0] in labels):
            continue
        if len(items) == 1 and not items[0][0] and not _looks_like_a_name(items[0][1]):
            names = [_marked(items[0][1], _NO_LABEL)]  # perhaps a remark or a copy, but it must not vanish
        else:
            names = []
            for own_label, listed in items:
                label = own_label or label
                names += [_marked(name, label) for name in _names_in(listed, source) if name]
        is_last = index == len(lines) - 1  # with no end mark after it, a name may be only half written
        lines[index] = " ".join([*(number.groups() if number else ()), *names[: len(names) - is_last]])
    return "\n".join(lines)


class _Notation:
    """Tells the types in a list from the names. "HERR MEYER" is a name if the source has the word "HERR"."""

    def __init__(self, labels: Collection[str], source: str) -> None:
        self._labels, self._source = labels, source
        known = "|".join(map(re.escape, labels))
        self._type = re.compile(rf"[*`]*((?i:{known})|{_ANY_LABEL})[*`:]*(?: +|$)")
        sure = "|".join(re.escape(label) for label in labels if label not in source) or "(?!)"
        self._separator = re.compile(rf"\||,(?= *(?:{known}):? )|;(?= *(?:{known}|{_ANY_LABEL}):? )| (?=(?:{sure}):? )")

    def shows_a_list(self, line: str) -> bool:
        items = self.items(line[number.end() :]) if (number := _NUMBER.match(line)) else []
        is_typed = bool(items and items[0][0]) and any(listed for _, listed in items)
        return is_typed and " ".join(line.split()) not in self._source

    def items(self, listed: str) -> list[tuple[str, str]]:
        """Each item's own type, which may be empty, and the rest of it."""
        items = (item.strip() for item in self._separator.split(listed.rstrip("; \r")))
        return [self._typed(item) for item in items if not _NOTHING.fullmatch(item)]

    def _typed(self, item: str) -> tuple[str, str]:
        start = self._type.match(item)
        if start and (start[1] in self._labels or start[1] not in self._words):
            return start[1].upper(), item[start.end() :]
        return "", item

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"\w+", self._source))


def _looks_like_a_name(item: str) -> bool:
    words = item.split()
    return len(words) <= _MOST_WORDS and not words[-1].islower() and item[-1] not in ".!?。！？"


def _marked(name: str, label: str) -> str:
    return render(name, [Span(0, len(name), label)])


def _undecorated(name: str, source: str) -> str:
    """A name without the Markdown or quotes around it. A mark at one end only may be its own: `Verein „Hansa"`."""
    bare = name.strip(_DECORATION)
    return name if name != bare and name[0] != name[-1] and name in source else bare


def _names_in(listed: str, source: str) -> list[str]:
    """Models also write `LOC Bonn, Ulm` for two names, and `PER Kant (philosopher)` for one."""
    listed = _undecorated(listed, source)
    if not _IN_BETWEEN.search(listed) or listed in source:
        return [listed]
    names = re.split("[,;] ", listed.partition(" (")[0])
    return names if all(name in source for name in names) else [listed]


def entries_of(reply: str, labels: Collection[str]) -> list[Entry]:
    numbers = list(_NUMBER.finditer(reply))
    ends = [number.start() for number in numbers[1:]] + [len(reply)]
    return [
        Entry(int(number[1]), parse(reply[number.end() : end], labels))
        for number, end in zip(numbers, ends, strict=False)
    ]
