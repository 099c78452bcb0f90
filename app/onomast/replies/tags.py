"""The notation `<<TAG … /TAG>>`: its one parser, and its writer."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from onomast.document import Entity, Span
from onomast.labels import standard_label

_NAME = r"[^\W\d_](?:[\w-]|\.(?=\w)){0,39}+"
_MARK = re.compile(
    rf"""
    (?=\ ?[</>])(?:  # saying first how every mark starts triples the speed
      \ ?(?:<<?)?/\ ?(?P<close>{_NAME})\ ?>>?
    | <<\ ?(?P<open>{_NAME})(?:>>|:?(?:\ |(?=\s)|\Z))
    | (?P<bare>\ ?/?>>)
    )""",
    re.VERBOSE,
)
_VISIBLE = re.compile(r"\S")
# What an unclosed tag is taken to mean: the capitalised words that follow, with the particles between them.
_LIKELY_NAME = re.compile(r"\s*\w[\w'’-]*(?:\ (?:(?:von|van|de[rnl]?|du|of|zu|la)\ )*[A-ZÀ-Þ][\w'’-]*)*")


@dataclass(frozen=True)
class Tagged:
    """A text without its tags. `unclosed` holds those of the spans whose end is a guess."""

    text: str
    spans: tuple[Span, ...]
    unclosed: tuple[Span, ...] = ()


def parse(tagged: str, labels: Collection[str] = ()) -> Tagged:
    """Nested and overlapping tags are kept. A tag outside `labels` counts if it is closed, and is text otherwise."""
    known = _by_spelling(*labels)
    marks = list(_MARK.finditer(tagged))
    names = [(mark["open"] or mark["close"] or "").upper() for mark in marks]
    names = [known.get(name) or known.get(standard_label(name), name) for name in names]
    closes = _pair(marks, names, labels)
    paired = closes.keys() | closes.values()

    parts, offsets = [], {}
    position = length = 0
    for index, mark in enumerate(marks):
        if index in paired or (names[index] in labels and (mark["close"] or mark["open"].isupper())):
            parts.append(tagged[position : mark.start()])
            length += len(parts[-1])
            offsets[index], position = length, mark.end()
    text = "".join([*parts, tagged[position:]])

    spans, unclosed = [], []
    for index, start in offsets.items():
        if index in closes:
            spans.append(Span(start, offsets[closes[index]], names[index]))
        elif marks[index]["open"]:
            guess = _LIKELY_NAME.match(text, start, min(offsets.get(index + 1, len(text)), start + 100))
            unclosed.append(Span(start, guess.end() if guess else start, names[index]))
            spans.append(unclosed[-1])
    return Tagged(text, tuple(span for span in spans if _VISIBLE.search(text, span.start, span.end)), tuple(unclosed))


@lru_cache(maxsize=64)
def _by_spelling(*labels: str) -> dict[str, str]:
    return {standard_label(label): label for label in labels} | {label: label for label in labels}


def _pair(marks: list[re.Match[str]], names: list[str], labels: Collection[str]) -> dict[int, int]:
    """For each opening mark that is closed, the index of its closing mark."""
    closes = {}
    waiting = defaultdict(list)
    for index, mark in enumerate(marks):
        if mark["open"]:
            waiting[names[index]].append(index)
        elif mark["close"] and waiting[names[index]]:
            closes[waiting[names[index]].pop()] = index
    # Models also close with a bare ">>" or with the wrong label.
    taken = set(closes.values())
    for index, mark in enumerate(marks[:-1]):
        is_open = mark["open"] and mark["open"].isupper() and names[index] in labels and index not in closes
        if is_open and not marks[index + 1]["open"] and index + 1 not in taken:
            closes[index] = index + 1
    return closes


def render(text: str, spans: Iterable[Span | Entity]) -> str:
    ordered = sorted(spans, key=lambda span: (span.start, -span.end))
    marks = [((span.start, 1, index), f"<<{span.label} ") for index, span in enumerate(ordered)]
    marks += [((span.end, 0, -index), f" /{span.label}>>") for index, span in enumerate(ordered)]
    parts, position = [], 0
    for (offset, _, _), mark in sorted(marks):
        parts += [text[position:offset], mark]
        position = offset
    return "".join([*parts, text[position:]])
