"""What the workbench's routes take and give alike."""

from typing import Annotated, Any

from fastapi import Depends, Path
from pydantic import BaseModel, ConfigDict, Field

from onomast.api.access import Owner
from onomast.api.service import Configured
from onomast.corpus.review.store import Reviews
from onomast.corpus.review.verdicts import Progress, Review

ID_PATTERN = "^[0-9a-f]{32}$"

Id = Annotated[str, Path(pattern=ID_PATTERN)]
ProfileChoice = Annotated[str | dict[str, Any] | None, Field(description="As for `/v1/annotate`.")]


async def _reviews(service: Configured, owner: Owner) -> Reviews:
    return Reviews(service.store, owner)


OwnReviews = Annotated[Reviews, Depends(_reviews)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Saved(BaseModel):
    version: int
    progress: Progress


def saved(review: Review) -> Saved:
    return Saved(version=review.version, progress=review.progress)
