"""The white space between the tokens of a HIPE file, as the flags in its MISC column give it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

_EXACT = "SpacesAfter="
# These corpora flag the last word of a line NoSpaceAfter, and mostly not EndOfLine.
_WITHOUT_LINE_ENDS = ("newseye", "ajmc")
# NewsEye also cuts a word where a name ends: Wien|er.
_ENDING = re.compile("e[rs]?|s|ische?[mnrs]?")


def read_gaps(words: Sequence[str], flags: Iterable[Sequence[str]], dataset: object) -> Iterator[str]:
    """The white space after each word."""
    return map(_gap, flags, _lost_line_ends(words, dataset))


def gap_flags(words: Sequence[str], gaps: Iterable[str], dataset: object) -> list[list[str]]:
    """For each word, the flags from which `read_gaps` gives its gap back."""
    return list(map(_flags, gaps, _lost_line_ends(words, dataset)))


def unquoted(quoted: str) -> str:
    return "".join(filter(str.isspace, unquote(quoted)))


def _gap(flags: Sequence[str], ends_line: bool) -> str:
    for flag in flags:
        if flag.startswith(_EXACT):
            return unquoted(flag)
    folded = [flag.strip().lower() for flag in flags]
    return "\n" if "endofline" in folded else "" if "nospaceafter" in folded and not ends_line else " "


def _flags(gap: str, ends_line: bool) -> list[str]:
    flags = ["NoSpaceAfter"] if not gap else ["EndOfLine"] if "\n" in gap or "\r" in gap else []
    return flags if _gap(flags, ends_line) == gap else [*flags, _EXACT + quote(gap)]


def _lost_line_ends(words: Sequence[str], dataset: object) -> list[bool]:
    """For each word, whether NoSpaceAfter could only mean that its line ends."""
    if dataset not in _WITHOUT_LINE_ENDS:
        return [False] * len(words)
    return [_stand_apart(word, following) for word, following in pairwise([*words, ""])]


def _stand_apart(word: str, following: str) -> bool:
    if word[-1].isalnum():
        return following[:1].isalnum() and not _ENDING.fullmatch(following)
    return word[-1] in ".,;:!?" and following[:1].isalpha()
