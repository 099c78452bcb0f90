"""Numbers, truth values and gaps as people write them in tables."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]
DecimalMark = Literal[".", ","]

MISSING = frozenset(["", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "null", "\\n", "k.a.", "k. a."])
# These can name a category, but never a number.
MISSING_NUMBER = MISSING | {"none", ".", "-", "–", "—", "?"}
_TRUTH_VALUES = {
    **dict.fromkeys(["true", "t", "yes", "y", "wahr", "ja", "vrai", "oui"], "1"),
    **dict.fromkeys(["false", "f", "no", "n", "falsch", "nein", "faux", "non"], "0"),
}
_STAND_INS = _TRUTH_VALUES | dict.fromkeys(MISSING_NUMBER, "nan")
_SPACES = " \u00a0\u202f\u2009'’"
MARKS: tuple[DecimalMark, ...] = (".", ",")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]++|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})++)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*+)?+|[{decimal}][0-9]+)"
    return re.compile(rf"[-+−]?{digits}(?:e[-+]?[0-9]+|\s?%)?|nan")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def number_spellings(cells: Iterable[str]) -> list[str]:
    """The cells with truth values as 1 and 0, and gaps as `nan`."""
    return [_STAND_INS.get(cell, cell) for cell in map(str.lower, cells)]


def readable(spellings: list[str], mark: DecimalMark) -> Flags:
    return np.fromiter(map(bool, map(_NUMBER[mark].fullmatch, spellings)), bool)


def possible_marks(spellings: list[str]) -> list[DecimalMark]:
    """Those under which every spelling is a number."""
    return [mark for mark in MARKS if all(map(_NUMBER[mark].fullmatch, spellings))]


def to_numbers(spellings: list[str], mark: DecimalMark) -> Floats:
    """The spellings must all be readable under the mark."""
    plain = "\n".join(spellings)
    for separator in _SPACES + ("," if mark == "." else "."):
        plain = plain.replace(separator, "")
    plain = plain.replace(",", ".").replace("−", "-").replace("%", "e-2")
    return np.array(plain.split("\n"), dtype=float)
