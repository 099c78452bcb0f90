"""The workbench's routes for profile files."""

from typing import Annotated, Any

from fastapi import APIRouter, File, UploadFile
from fastapi.responses import Response

from onomast.api.downloads import download
from onomast.api.forms import source_of
from onomast.api.service import Configured
from onomast.api.workbench.common import Body, ProfileChoice
from onomast.prompting.profile_file import commented_profile

router = APIRouter(prefix="/v1/workbench", tags=["Workbench"])


class ProfileRequest(Body):
    profile: ProfileChoice = None


@router.post("/profile/download", response_class=Response, summary="Write a profile as a commented TOML file")
def download_profile(body: ProfileRequest, service: Configured) -> Response:
    # The example files are the server's.
    portable = service.profile(body.profile or None).changed({"examples": {"files": [], "k": 0}})
    return download([commented_profile(portable).encode(errors="replace")], "profile.toml", "application/toml")


@router.post("/profile/read", summary="Read a profile from a TOML file")
def read_profile(
    file: Annotated[UploadFile, File(json_schema_extra={"format": "binary"})], service: Configured
) -> dict[str, Any]:
    """The answer has the form of `/v1/profiles`."""
    return service.profile(source_of(file).toml()).model_dump(mode="json", exclude={"examples"})
