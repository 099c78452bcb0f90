"""The list form: line numbers with their names, as in `7 PER Kant | Herder | LOC Ulm`, and an end mark.

Marks around each name would cost as many tokens as the names themselves, but a list that has them is read too.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby

from onomast.document import Span
from onomast.replies.tags import Tagged, parse, render
from onomast.text.passage import Passage, without_bars

END_MARK = "END"
END_LINE = re.compile(rf"(?:^|(?<=>>))[^\w\n]{{0,9}}{END_MARK}E?[^\w\n]{{0,9}}$", re.MULTILINE | re.IGNORECASE)
_NUMBER = re.compile(
    r"^[^\w\n<]{0,9}(?:(?:line|zeile) )?(\d{1,7})(?:[-–]\d+)?\b[^\w\n<]*", re.MULTILINE | re.IGNORECASE
)
_NUMBERED_WORD = re.compile(r"(?<!\d)(\d{1,7})(?:[-–]\d+)?\W+(?=(\w+))")
_ANY_LABEL = "[A-Z]{3,40}"
_DECORATION = '*|`" '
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


def numbered_words(source: str) -> set[tuple[int, str]]:
    """Each number of the source with the word after it. A copy of an index has numbered lines, but is no list."""
    return {(int(number), word) for number, word in _NUMBERED_WORD.findall(source)}


def with_marks(reply: str, labels: Collection[str], source: str) -> str:
    """Puts marks around the names of a list, so that one parser reads every reply."""
    if "<<" in reply:
        return reply
    known = "|".join(map(re.escape, labels))
    typed = re.compile(rf"({known}|{_ANY_LABEL})(?::? +|:?$)")
    separator = re.compile(rf" \||\| |[|,](?= *(?:{known}):? )|;(?= *(?:{known}|{_ANY_LABEL}):? )")
    lines, own = reply.split("\n"), cache(partial(numbered_words, source))
    rows = {
        index: (int(number[1]), [item.strip() for item in separator.split(line[number.end() :].rstrip(";| \r"))])
        for index, line in enumerate(lines)
        if (number := _NUMBER.match(line)) and " ".join(line.split()) not in source
    }

    def starts_with_type(line: int, items: list[str]) -> bool:
        start = typed.match(items[0])
        return start is not None and items != [start[0]] and (start[1] in labels or (line, start[1]) not in own())

    if not any(starts_with_type(*row) for row in rows.values()):
        return reply
    label = _NO_LABEL
    for index, (line, items) in rows.items():
        if len(items) == 1 and not starts_with_type(line, items) and not _may_be_name(items[0], source):
            continue
        names = []
        for item in items:
            start = typed.match(item)
            # "HERR MEYER" is a name with no type of its own, if the source says so.
            if start and (start[1] in labels or (item != start[0] and item not in source)):
                label, item = start[1], item[start.end() :]
            names += [render(name, [Span(0, len(name), label)]) for name in _names_in(item, source) if name]
        is_last = index == len(lines) - 1  # with no end mark after it, a name may be only half written
        lines[index] = " ".join([str(line), *names[: len(names) - is_last]])
    return "\n".join(lines)


def _may_be_name(item: str, source: str) -> bool:
    """Whether a line with no type goes on with that of the line before, and is no remark or copy."""
    words = item.split()
    return 0 < len(words) <= _MOST_WORDS and not words[-1].islower() and item in source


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
