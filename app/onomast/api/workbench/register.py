"""The workbench's route that finds the register entries that a reviewer may mean."""

import threading
from functools import lru_cache
from heapq import nsmallest
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from onomast.api.service import Configured
from onomast.labels import standard_label
from onomast.linking import Entry, Register
from onomast.linking.finder import Finder
from onomast.linking.spelling import WORD, fold

router = APIRouter(prefix="/workbench", tags=["Workbench"])

_SHOWN = 12


class RegisterEntry(BaseModel):
    id: str
    name: str
    life: str
    description: str


class RegisterAnswer(BaseModel):
    size: int
    entries: list[RegisterEntry]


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


_search = lru_cache(maxsize=4)(RegisterSearch)


@router.get("/register", summary="Search the server's register")
def search_register(
    service: Configured,
    q: Annotated[str, Query(max_length=2000, description="A name, parts of one, or an id.")] = "",
    ref: Annotated[str, Query(max_length=2000, description="In place of `q`: a name's link, to resolve.")] = "",
    label: Annotated[str, Query(max_length=200)] = "PER",
) -> RegisterAnswer:
    """`size` is 0 if the server was started without `--register`."""
    register = service.default.register
    if not register:
        return RegisterAnswer(size=0, entries=[])
    label = standard_label(label)
    found = register.referents(ref, label) if ref else _search(register).find(q, label)
    entries = [RegisterEntry(id=e.id, name=e.name, life=e.life, description=e.description[:300]) for e in found]
    return RegisterAnswer(size=len(register), entries=entries)
