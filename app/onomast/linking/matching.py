"""What the matchers for persons and for other names have in common."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Protocol

from onomast.linking.register import Entry


class Fit(IntEnum):
    SURE = 0  # the name alone is enough, if no other entry fits as well
    PARTIAL = 1  # a part of the entry's name: enough if the document names the entry elsewhere
    DOUBTFUL = 2  # only a model may choose it


class Candidate(NamedTuple):
    """Among equal fits, a lower `cost` is the closer name. `family` is a surname whose presence confirms a forename."""

    entry: Entry
    fit: Fit
    cost: int = 0
    family: str = ""


class Match(NamedTuple):
    """The candidates for a mention, and the spelling keys that tie it to other mentions in its document.

    A mention of one word has `short_keys`. A longer one has `parts`, by which it may be taken up again.
    """

    candidates: tuple[Candidate, ...] = ()
    short_keys: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    sex: str | None = None


class Matcher(Protocol):
    def add(self, entry: Entry) -> None: ...

    def match(self, text: str, sex: str | None, language: str) -> Match:
        """`sex` is what a form of address before the mention says."""


def best_per_entry(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    """Each entry once, the best first."""
    best: dict[Entry, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: (candidate.fit, candidate.cost)):
        best.setdefault(candidate.entry, candidate)
    return tuple(best.values())


def any_sure(candidates: Iterable[Candidate]) -> bool:
    return any(candidate.fit is Fit.SURE for candidate in candidates)
