"""Routes that say what this server offers."""

from typing import Any, get_args

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from onomast.api.access import Owner
from onomast.api.service import Configured
from onomast.corpus.jobs import Jobs, State
from onomast.prompting.profile import Profile

router = APIRouter(prefix="/v1", tags=["Server"])
open_router = APIRouter(tags=["Server"])


@open_router.get("/v1/health", summary="Whether the server is up; needs no key")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@open_router.get("/metrics", response_class=Response, summary="Metrics for Prometheus")
def metrics(service: Configured, _: Owner) -> Response:
    counts = Jobs(service.store).count_by_state()
    for state in get_args(State):
        service.metrics.jobs.labels(state).set(counts.get(state, 0))
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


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
