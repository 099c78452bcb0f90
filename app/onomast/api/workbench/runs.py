"""The workbench's routes that find names: with a model of the server, or through any chat."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from functools import partial

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from onomast.annotator import Annotator
from onomast.api.service import Configured, Service
from onomast.api.texts import Draft, Prompt
from onomast.api.workbench.common import Body, Id, OwnReviews, ProfileChoice, Saved, saved
from onomast.corpus.review.runs import run
from onomast.corpus.review.store import Reviews
from onomast.errors import InputError, OnomastError
from onomast.models.stored import replies_for
from onomast.store.replies import User

router = APIRouter(prefix="/v1/workbench/documents/{document_id}", tags=["Workbench"])


class Choice(Body):
    profile: ProfileChoice = None
    model: str | None = Field(None, description="A name from `/v1/models`.")
    examples: int = Field(0, ge=0, le=256, description="How many excerpts of your other reviewed documents to show.")

    def annotator(self, service: Service, reviews: Reviews, document_id: str) -> Annotator:
        annotator = service.choose(self.model, self.profile)
        if not self.examples:
            return annotator
        profile = annotator.profile.changed({"examples": {"k": self.examples}})
        reviewed = list(reviews.complete(but=document_id))
        try:
            return annotator.using(profile, examples=reviewed)
        except InputError as error:
            raise InputError(
                f"Your other reviewed documents do not hold {self.examples} excerpts with names of these types. "
                "Finish more reviews, or lower the number of examples in the profile."
            ) from error


class PastedReply(Choice):
    reply: str = Field(description="The replies to the parts of the prompt, in their order.")


@router.post(
    "/run",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/x-ndjson": {}}}},
    summary="Find the names, and save them as they come",
)
def find_names(document_id: Id, body: Choice, service: Configured, reviews: OwnReviews) -> StreamingResponse:
    """Each line has `share`, `version` and `progress`. The last has the share 1, or else an `error`.

    Close the connection to cancel: what is found stays, and the rest is unprocessed. Verdicts outlast any run.
    """
    document = reviews.document(document_id)
    recognise = partial(service.recognise, body.annotator(service, reviews, document_id), document)

    async def lines() -> AsyncIterator[str]:
        try:
            async for step in run(recognise, reviews, document_id):
                yield f"{json.dumps(asdict(step))}\n"
        except OnomastError as error:
            yield f"{json.dumps({'error': str(error)})}\n"

    return StreamingResponse(lines(), headers={"X-Accel-Buffering": "no"}, media_type="application/x-ndjson")


@router.post("/prompt", summary="Show the prompt, without calling a model")
def prompt(document_id: Id, body: Choice, service: Configured, reviews: OwnReviews) -> Prompt:
    return Prompt.of(body.annotator(service, reviews, document_id), reviews.document(document_id))


@router.post("/reply", summary="Take the names from a chat's reply, as from a run")
def reply(document_id: Id, body: PastedReply, service: Configured, reviews: OwnReviews) -> Saved:
    result = body.annotator(service, reviews, document_id).align(reviews.document(document_id), body.reply)
    if result.unprocessed and not result.entities:
        raise InputError(
            f"No names were taken from this reply: {result.unprocessed[0].reason}. "
            "Copy the chat's whole answer with its own copy button, which keeps the <<marks>>."
        )
    return saved(reviews.change(document_id, lambda review, _: review.searched(result)))


@router.post("/draft", summary="Have the model draft a context from this document")
def draft(document_id: Id, body: Choice, service: Configured, reviews: OwnReviews) -> Draft:
    with replies_for(User(review=document_id)):
        return Draft(context=service.choose(body.model, body.profile).draft_context([reviews.document(document_id)]))
