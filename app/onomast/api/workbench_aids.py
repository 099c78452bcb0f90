"""The workbench's routes for profile files and for looking into the register."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, File, Query, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel

from onomast.api.service import Configured
from onomast.api.uploads import download, source_of
from onomast.api.workbench import Body, ProfileChoice
from onomast.api.workbench_register import RegisterSearch
from onomast.labels import standard_label
from onomast.prompting.profile_file import commented_profile

router = APIRouter(prefix="/workbench", tags=["Workbench"])

_search = lru_cache(maxsize=4)(RegisterSearch)


class ProfileRequest(Body):
    profile: ProfileChoice = None


class RegisterEntry(BaseModel):
    id: str
    name: str
    life: str
    description: str


class RegisterAnswer(BaseModel):
    size: int
    entries: list[RegisterEntry]


@router.post("/profile/download", response_class=Response, summary="Write a profile as a commented TOML file")
def download_profile(body: ProfileRequest, service: Configured) -> Response:
    profile = service.profile(body.profile) if body.profile else service.default.profile
    portable = profile.changed({"examples": {"files": [], "k": 0}})  # the files are the server's
    return download([commented_profile(portable).encode(errors="replace")], "profile.toml", "application/toml")


@router.post("/profile/read", summary="Read a profile from a TOML file")
def read_profile(
    file: Annotated[UploadFile, File(json_schema_extra={"format": "binary"})], service: Configured
) -> dict[str, Any]:
    """The answer has the form of `/v1/profiles`."""
    return service.profile(source_of(file).toml()).model_dump(mode="json", exclude={"examples"})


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
