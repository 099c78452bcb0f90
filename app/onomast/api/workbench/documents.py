"""The workbench's routes for files, documents and corrections."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, File, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel, Field

from onomast.api.downloads import results_file
from onomast.api.forms import FORMATS, profile_of, source_of
from onomast.api.service import Configured, Service
from onomast.api.workbench.common import ID_PATTERN, Body, Id, OwnReviews, ProfileChoice, Saved, saved
from onomast.corpus.review.export import Difference, Export
from onomast.corpus.review.store import ListedFile, Reviews, review_record
from onomast.corpus.review.verdicts import Change, Name, Standing
from onomast.document import Unplaced, Unprocessed
from onomast.formats import FormatOptions, get_writer

router = APIRouter(prefix="/v1/workbench", tags=["Workbench"])

_DIFFERENCES_SHOWN = 200


class NewFile(BaseModel):
    file: UploadFile = Field(description="In any format that Onomast reads.", json_schema_extra={"format": "binary"})
    source_format: str = Field("", alias="from", description="The file's format, if not as detected.")
    profile: str = Field("", description="Its `tei` table says which further elements are names.")


class DocumentText(BaseModel):
    id: str
    text: str


class ReviewState(BaseModel):
    """Offsets count Unicode code points. `version` rises by one with each correction and each step of a run."""

    names: list[Name]
    unprocessed: list[Unprocessed]
    unplaced: list[Unplaced]
    run: dict[str, Any]
    finished: bool
    version: int


class NameChange(Body):
    start: int
    end: int
    label: str = Field(min_length=1, max_length=200)
    before: Standing = Field(Standing(), description="The name as you last saw it. A new name counts as open.")
    after: Standing


class Correction(Body):
    changes: list[NameChange] = Field([], max_length=200_000)
    finished: bool | None = Field(None, description="Whether the reviewer has read the whole text.")


class Download(Body):
    documents: list[Annotated[str, Field(pattern=ID_PATTERN)]] = Field(min_length=1)
    to: str = Field("jsonl", description=FORMATS)
    profile: ProfileChoice = None

    def export(self, service: Service, reviews: Reviews) -> Export:
        return Export(reviews.with_originals(self.documents), get_writer(self.to), _options(service, self.profile))


class Differences(BaseModel):
    count: int
    first: Sequence[Difference]


@router.post("/files", status_code=201, summary="Keep a file for review, with the names that it marks")
def add_file(form: Annotated[NewFile, File()], service: Configured, reviews: OwnReviews) -> ListedFile:
    return reviews.add(source_of(form.file), form.source_format, _options(service, profile_of(form.profile)))


@router.get("/files", summary="Your files and their documents, the oldest first")
def list_files(reviews: OwnReviews) -> list[ListedFile]:
    return reviews.files()


@router.delete("/files/{file_id}", status_code=204, summary="Delete a file with its documents, corrections and replies")
def delete_file(file_id: Id, reviews: OwnReviews) -> None:
    reviews.delete(file_id)


@router.get("/documents/{document_id}", response_model=DocumentText, summary="The text of a document")
def document_text(document_id: Id, reviews: OwnReviews) -> Response:
    document = reviews.document(document_id)
    return _answer({"id": document.id, "text": document.text})


@router.get("/documents/{document_id}/review", response_model=ReviewState, summary="Its names and their verdicts")
def review(document_id: Id, reviews: OwnReviews) -> Response:
    return _answer(review_record(reviews.review(document_id)))


@router.patch("/documents/{document_id}/review", summary="Accept, reject, add or link names")
def correct(document_id: Id, body: Correction, reviews: OwnReviews) -> Saved:
    """A name is known by its range and label. To change those, mark it `replaced` and accept a new one.

    If a name is no longer as `before` says, the answer is 409 and nothing is saved.
    """
    changes = [Change(**dict(change)) for change in body.changes]
    return saved(reviews.change(document_id, lambda review, length: review.corrected(changes, body.finished, length)))


@router.post("/download", response_class=Response, summary="Write documents with their corrections")
def download(body: Download, service: Configured, reviews: OwnReviews) -> Response:
    """Names without a verdict are included. In `jsonl`, `run.review` records the verdicts."""
    export = body.export(service, reviews)
    return results_file(export.results, export.writer, export.options)


@router.post("/download/check", response_model=Differences, summary="Where that file would differ from the review")
def check_download(body: Download, service: Configured, reviews: OwnReviews) -> Response:
    differences = list(body.export(service, reviews).differences())
    return _answer({"count": len(differences), "first": list(map(asdict, differences[:_DIFFERENCES_SHOWN]))})


def _options(service: Service, profile: str | dict[str, Any] | None) -> FormatOptions:
    return FormatOptions(service.profile(profile or None).tei)


def _answer(content: object) -> Response:
    """Spares thousands of names a second validation, and a label with half a character in it does no harm."""
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json")
