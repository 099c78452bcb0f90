"""Dates and sex, as registers write them."""

import re
from typing import NamedTuple

_YEAR = re.compile(r"(?<!\d)\d{4}(?=(?:\d{4})?(?!\d))")
_EARLY_YEAR = re.compile(r"(?<![\d./])\d{1,3}(?![\d./]|th|st|nd|rd)")
_BEFORE_CHRIST = re.compile(r"^-\d|\bv\.? ?(?:Chr|u\. ?Z)|\bB\.?C|\bav\.? J", re.IGNORECASE)
_BEFORE = re.compile(r"\b(?:vor|before|avant|ante)\b", re.IGNORECASE)
_AFTER = re.compile(r"\b(?:nach|after|après|post)\b(?! Chr)", re.IGNORECASE)
_ABOUT = re.compile(r"\b(?:ca?|um|circa|about|vers)\b|[?~]", re.IGNORECASE)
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
    return [-int(year) if _BEFORE_CHRIST.search(text) else int(year) for year in found]


def life(birth: str, death: str, active: str = "") -> Life:
    """The widest span of life that the dates allow."""
    births, deaths, on_record = years(birth), years(death), years(active)
    born = min(births) - _slack(birth, _BEFORE) if births else None
    died = max(deaths) + _slack(death, _AFTER) if deaths else None
    if known := births + deaths + on_record:
        born = min(known) - (100 if deaths else _UNRECORDED) if born is None else born
        died = max(known) + (100 if births else _UNRECORDED) if died is None else died
    return Life(f"{_shown(birth, births)}–{_shown(death, deaths)}" if births or deaths else active, born, died)


def sex(value: str) -> str | None:
    return next((name for name, values in _SEXES.items() if value.strip().lower() in values), None)


def _slack(date: str, open_end: re.Pattern[str]) -> int:
    return _OPEN if open_end.search(date) else _VAGUE if _ABOUT.search(date) else 0


def _shown(date: str, found: list[int]) -> str:
    """A full date as its year; a vague one in the register's own words."""
    if not found or any(pattern.search(date) for pattern in (_BEFORE_CHRIST, _BEFORE, _AFTER, _ABOUT)):
        return date
    return "/".join(map(str, dict.fromkeys(found)))
