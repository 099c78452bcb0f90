"""Dates and sex, as registers write them."""

import re
from typing import NamedTuple

_YEAR = re.compile(r"(?<!\d)\d{4}(?=(?:\d{4})?(?!\d))")
# One or two digits are a year only alone or with their era: not in "May 3" or "21-7-14".
_ERA = r" ?(?:[vn]\. ?(?:Chr|u)|B\.?C|A\.?D|a[vp]r?\. ?J)"
_EARLY_YEAR = re.compile(rf"(?<!\d)\d{{3}}(?!\d)|(?<![\d./])\d\d?(?={_ERA})|^\d\d?$")
_LAST_YEAR = 2200  # higher numbers are of another calendar, or a spreadsheet's count of days
_BEFORE_CHRIST = re.compile(r"^-\d|\bv\.? ?(?:Chr|u\. ?Z)|\bB\.?C|\bav\.? J", re.IGNORECASE)
_BEFORE = re.compile(r"\b(?:vor|before|avant|ante)\b", re.IGNORECASE)
_AFTER = re.compile(r"\b(?:nach|after|après|post)\b(?! Chr)", re.IGNORECASE)
_ABOUT = re.compile(r"\b(?:ca?|um|circa|about|vers)\b|[?~]", re.IGNORECASE)
ACTIVE = "fl. "
_SEXES = {
    "male": ("m", "male", "männlich", "mann", "man", "masculin", "homme", "1"),
    "female": ("f", "w", "female", "weiblich", "frau", "woman", "féminin", "femme", "2"),
}
# Years by which a life may reach beyond a vague date, and beyond the years in which someone is on record.
_VAGUE, _OPEN, _UNRECORDED = 10, 50, 70


class Life(NamedTuple):
    text: str
    born: int | None
    died: int | None


def years(text: str) -> list[int]:
    """The years in a date of any common form, negative before Christ."""
    if not text:
        return []
    found = _YEAR.findall(text) or _EARLY_YEAR.findall(text)[-1:]
    sign = -1 if _BEFORE_CHRIST.search(text) else 1
    return [sign * int(year) for year in found if int(year) <= _LAST_YEAR]


def life(birth: str, death: str, active: str = "") -> Life:
    """The widest span of life that the dates allow."""
    births, deaths, on_record = years(birth), years(death), years(active)
    born = min(births) - _slack(birth, _BEFORE) if births else None
    died = max(deaths) + _slack(death, _AFTER) if deaths else None
    if known := births + deaths + on_record:
        born = min(known) - (100 if deaths else _UNRECORDED) if born is None else born
        died = max(known) + (100 if births else _UNRECORDED) if died is None else died
    return Life(
        f"{_shown(birth, births)}–{_shown(death, deaths)}" if births or deaths else active and ACTIVE + active,
        born,
        died,
    )


def sex(value: str) -> str | None:
    return next((name for name, values in _SEXES.items() if value.strip().lower() in values), None)


def _slack(date: str, open_end: re.Pattern[str]) -> int:
    return _OPEN if open_end.search(date) else _VAGUE if _ABOUT.search(date) else 0


def _shown(date: str, found: list[int]) -> str:
    """A full date as its year; a vague one in the register's own words."""
    if not found or any(pattern.search(date) for pattern in (_BEFORE_CHRIST, _BEFORE, _AFTER, _ABOUT)):
        return date
    return "/".join(map(str, dict.fromkeys(found)))
