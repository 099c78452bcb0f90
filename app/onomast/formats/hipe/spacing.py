"""The white space between the tokens of a HIPE file, as the flags in its MISC column give it."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

_EXACT = "SpacesAfter="


def gap_of(flags: Sequence[str]) -> str:
    for flag in flags:
        if flag.startswith(_EXACT):
            return unquoted(flag)
    folded = [flag.strip().lower() for flag in flags]
    return "\n" if "endofline" in folded else "" if "nospaceafter" in folded else " "


def flags_for(gap: str) -> list[str]:
    flags = ["NoSpaceAfter"] if not gap else ["EndOfLine"] if "\n" in gap or "\r" in gap else []
    return flags if gap_of(flags) == gap else [*flags, _EXACT + quote(gap)]


def unquoted(quoted: str) -> str:
    return "".join(filter(str.isspace, unquote(quoted)))
