"""The workbench's route for searching the register."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from onomast.api.service import Configured
from onomast.corpus.review.register_search import RegisterSearch
from onomast.labels import standard_label

router = APIRouter(prefix="/v1/workbench", tags=["Workbench"])


class RegisterEntry(BaseModel):
    id: str
    name: str
    life: str
    description: str


class RegisterAnswer(BaseModel):
    size: int
    entries: list[RegisterEntry]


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
