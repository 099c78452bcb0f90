"""Finds the register entries that a reviewer may mean."""

import threading
from heapq import nsmallest

from onomast.linking import Entry, Register
from onomast.linking.finder import Finder
from onomast.linking.spelling import WORD, fold

_SHOWN = 12


class RegisterSearch:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._finder = Finder(register)
        self._building = threading.Lock()
        self._words = [(entry, " ".join(["", *WORD.findall(fold(" ".join(entry.names)))])) for entry in register]

    def find(self, query: str, label: str) -> list[Entry]:
        """An entry with this id, then those that the linker would weigh, then those whose words begin like this."""
        beginnings = [f" {word}" for word in WORD.findall(fold(query))]
        of_type = [(entry, words) for entry, words in self._words if entry.label in (label, None)]
        if not (beginnings and of_type):
            return []
        with self._building:
            candidates = [candidate.entry for candidate in self._finder.match(label, query).candidates]
        alike = (entry for entry, words in of_type if all(beginning in words for beginning in beginnings))
        shortest = nsmallest(_SHOWN, alike, key=lambda entry: len(entry.name))
        return list(dict.fromkeys([*self._register.referents(query, label), *candidates, *shortest]))[:_SHOWN]
