"""The matchers of a register, one for each type of name."""

from collections.abc import Iterable
from functools import lru_cache

from onomast.linking.matching import Match, Matcher
from onomast.linking.persons import PersonMatcher
from onomast.linking.places import PlaceMatcher
from onomast.linking.register import Entry
from onomast.linking.spelling import tidy

# Longer mentions are descriptions or sentences.
MAX_NAME_LENGTH = 200


class Finder:
    """A matcher is built when its type of name is first asked for."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = list(entries)
        self._matchers: dict[str, Matcher] = {}
        self.match = lru_cache(maxsize=20_000)(self._match)

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)
        for label, matcher in self._matchers.items():
            if entry.label in (label, None):
                matcher.add(entry)
        self.match.cache_clear()

    def _match(self, label: str, text: str, sex: str | None = None, language: str = "") -> Match:
        name = tidy(text)
        return self._matcher(label).match(name, sex, language) if len(name) <= MAX_NAME_LENGTH else Match()

    def _matcher(self, label: str) -> Matcher:
        if label not in self._matchers:
            matcher = PersonMatcher() if label == "PER" else PlaceMatcher(geographic=label == "LOC")
            for entry in self._entries:
                if entry.label in (label, None):
                    matcher.add(entry)
            self._matchers[label] = matcher
        return self._matchers[label]
