"""INCEpTION's external-recommender protocol. It sends no credentials, so these routes exist only when asked for."""

import asyncio
from functools import partial
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from onomast.api.inception.cas import Layer, Suggestions
from onomast.api.limits import MAX_TEXT_CHARACTERS
from onomast.api.service import Configured, Service
from onomast.document import Document, Result
from onomast.errors import BusyError, TooLargeError, require_extra

# INCEpTION gives up after 30 seconds, unless its settings say otherwise.
WAIT_SECONDS = 25
_RUNNING, _KEPT = 8, 64

router = APIRouter(prefix="/inception/{profile}", tags=["INCEpTION"])


class _Document(BaseModel):
    xmi: str


class _Tag(BaseModel):
    tag: str


class _Target(BaseModel):
    type: str
    feature: str


class _Tagset(BaseModel):
    tags: list[_Tag] = []
    targets: list[_Target] = []


class PredictionRequest(BaseModel):
    typeSystem: str
    document: _Document
    metadata: Layer
    tagsets: list[_Tagset] | None = None

    def suggestions(self) -> Suggestions:
        target = _Target(type=self.metadata.layer, feature=self.metadata.feature)
        tags = [tag.tag for tagset in self.tagsets or () if target in tagset.targets for tag in tagset.tags]
        return Suggestions(self.typeSystem, self.document.xmi, self.metadata, tags)


class Prediction(BaseModel):
    document: str


class _Runs:
    """A run outlives the request that began it. INCEpTION asks again whenever somebody opens or edits the document."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[str, str], asyncio.Task[Result]] = {}

    async def result(self, service: Service, profile: str, text: str) -> Result:
        annotator, key = await run_in_threadpool(partial(service.choose, profile=profile)), (profile, text)
        if key not in self._tasks:
            finished = [old for old, task in self._tasks.items() if task.done()]
            if len(self._tasks) - len(finished) >= _RUNNING:
                raise BusyError(f"Onomast is still reading {_RUNNING} other documents. Open this one again later.")
            for old in finished[:-_KEPT]:
                del self._tasks[old]
            self._tasks[key] = asyncio.create_task(service.recognise(annotator, Document("inception", text)))
        task = self._tasks[key]
        if not (await asyncio.wait([task], timeout=WAIT_SECONDS))[0]:
            raise HTTPException(503, "Onomast is still reading this document, and goes on. Open it again in a while.")
        if task.exception() or task.result().unprocessed:
            self._tasks.pop(key, None)
        return task.result()


def add_recommender(app: FastAPI) -> None:
    require_extra("inception", "cassis")
    app.state.inception_runs = _Runs()
    app.include_router(router)


@router.post("/predict", summary="Suggest names in a document of INCEpTION")
async def predict(profile: str, body: PredictionRequest, service: Configured, request: Request) -> Prediction:
    suggestions = await run_in_threadpool(body.suggestions)
    if len(suggestions.text) > MAX_TEXT_CHARACTERS:
        raise TooLargeError(f"The document has more than {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    result = await request.app.state.inception_runs.result(service, profile, suggestions.text)
    # The protocol cannot say that a passage was skipped: it would look like one without names.
    if gaps := result.unprocessed:
        message = f"{result.unprocessed_characters:,} characters were not searched: {gaps[0].reason}."
        raise HTTPException(502, f"{message} Open the document again to retry them.")
    return Prediction(document=await run_in_threadpool(suggestions.xmi, result))


@router.post("/train", status_code=204, summary="Accepted and ignored: Onomast does not learn from INCEpTION")
async def train(profile: str, body: dict[str, Any], service: Configured) -> None:
    service.profile(profile)
