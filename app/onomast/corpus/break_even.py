"""Which way to annotate is cheapest: each has a fixed cost, and a cost for every page."""

from collections.abc import Sequence
from dataclasses import dataclass

PAGE = 6_000


@dataclass(frozen=True)
class Effort:
    """The user's own time. `wage` is for an hour, in the currency of the prices."""

    wage: float
    hand_minutes: float
    check_minutes: float
    llm_hours: float
    tagger_hours: float


@dataclass(frozen=True)
class Way:
    name: str
    fixed: float
    per_page: float

    def total(self, pages: float) -> float:
        return self.fixed + self.per_page * pages


def ways(effort: Effort, llm_price_per_page: float) -> list[Way]:
    """A tagger runs on the user's own computer, so only checking its output costs anything."""
    checking = effort.wage * effort.check_minutes / 60
    return [
        Way("by hand", 0, effort.wage * effort.hand_minutes / 60),
        Way("an LLM", effort.wage * effort.llm_hours, checking + llm_price_per_page),
        Way("a trained tagger", effort.wage * effort.tagger_hours, checking),
    ]


def cheapest_from(ways: Sequence[Way]) -> dict[str, float]:
    """The number of pages from which each way is the cheapest. A way that never is, is left out."""
    best = min(ways, key=lambda way: (way.fixed, way.per_page))
    starts = {best.name: 0.0}
    while rivals := [way for way in ways if way.per_page < best.per_page]:
        crossings = {way: (way.fixed - best.fixed) / (best.per_page - way.per_page) for way in rivals}
        best = min(rivals, key=lambda way: (crossings[way], way.per_page))
        starts[best.name] = crossings[best]
    return starts
