"""Routes that say what this server offers."""

from typing import Any

from fastapi import APIRouter, HTTPException

from onomast.api.service import Configured
from onomast.prompting.profile import Profile

router = APIRouter(tags=["Server"])


@router.get("/health", summary="Whether the server is up")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/models", summary="The models on offer, the default first")
async def models(service: Configured) -> list[str]:
    return list(service.annotators)


@router.get("/profiles", summary="The profiles on offer, the default first")
async def profiles(service: Configured) -> list[dict[str, Any]]:
    offered = sorted(service.profiles.values(), key=lambda profile: profile.name != service.default.profile.name)
    return [_public(profile) for profile in offered]


@router.get("/profiles/{name}", summary="One profile")
async def profile(name: str, service: Configured) -> dict[str, Any]:
    if name not in service.profiles:
        raise HTTPException(404, f"There is no such profile. Choose one of: {', '.join(service.profiles)}.")
    return _public(service.profiles[name])


def _public(profile: Profile) -> dict[str, Any]:
    return profile.model_dump(mode="json", exclude={"examples": {"files"}})
