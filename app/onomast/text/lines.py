"""Cuts a text into the lines that a model sees numbered, when it is asked for a list.

Every number in the reply costs tokens, so lines are long. But no capitalised word stands twice in one, so that a number
and a name point to one place.
"""

import re

from onomast.text.chunks import last_break

LONGEST_LINE = 500
_PARAGRAPH = re.compile(r"[^\n]+")
_MARKS = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0670\u0900-\u0963\u0981-\u0eff]"  # accents and vowel signs are not \w
# Passing over Latin lower case here is much faster than in Python.
_WORD = re.compile(rf"[^\W\d_a-zß-ÿ][^\W\d_]*+(?:{_MARKS}++[^\W\d_]*+)*")


def line_starts(text: str) -> tuple[int, ...]:
    starts = []
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        while start < end:
            starts.append(start)
            start = _line_end(text, start, end)
    return (0, *starts[1:])


def _line_end(text: str, start: int, paragraph_end: int) -> int:
    limit = min(start + LONGEST_LINE, paragraph_end)
    ends: dict[str, int] = {}
    for word in _WORD.finditer(text, start, limit):
        if word[0][0].islower() or len(word[0]) == 1:  # "J. J. Rousseau" stays together
            continue
        spelling = word[0].lower()
        # With no space between them, the two are one word: "Baden-Baden".
        if spelling in ends and (space := text.rfind(" ", ends[spelling], word.start())) >= 0:
            return last_break(text, max(ends[spelling], (start + space) // 2), space + 1)
        ends[spelling] = word.end()
    return limit if limit == paragraph_end else last_break(text, start + LONGEST_LINE // 2, limit)
