"""Routes that take files in any format that Onomast reads, and answer with a file."""

from typing import Annotated, Literal

from fastapi import APIRouter, File, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response
from pydantic import Field

from onomast.api.downloads import download, results_file
from onomast.api.forms import FORMATS, ModelChoice, Upload
from onomast.api.limits import while_connected
from onomast.api.service import Configured
from onomast.formats import get_writer

router = APIRouter(prefix="/v1/files", tags=["Files"])

_INDEX_TYPES = {"csv": ("text/csv", ".csv"), "html": ("text/html", ".html"), "tei": ("application/tei+xml", ".xml")}


class Conversion(Upload):
    to: str = Field("jsonl", description=FORMATS)


class Annotation(ModelChoice, Conversion):
    pass


class Indexing(Upload):
    to: Literal["csv", "html", "tei"] = "csv"


@router.post("/annotate", response_class=Response, summary="Find the names in files")
async def annotate(form: Annotated[Annotation, File()], service: Configured, request: Request) -> Response:
    """With `to=tei`, `page` or `alto`, you get your own file back with the names marked; several come as a ZIP file.

    The header `Onomast-Unprocessed` counts the characters that the model failed on, and `Onomast-Warnings` tells of
    names that the format cannot hold.
    """
    writer = get_writer(form.to)
    annotator = await run_in_threadpool(form.annotator, service)
    documents = [result.document for result in await run_in_threadpool(form.results, annotator.format_options, True)]
    results = await while_connected(request, service.recognise_all(annotator, documents))
    return await run_in_threadpool(results_file, results, writer, annotator.format_options)


@router.post("/convert", response_class=Response, summary="Write files in another format, with the names they mark")
def convert(form: Annotated[Conversion, File()], service: Configured) -> Response:
    annotator = form.annotator(service)
    results = [annotator.link(result) for result in form.results(annotator.format_options)]
    return results_file(results, get_writer(form.to), annotator.format_options)


@router.post("/index", response_class=Response, summary="Make the index of the names that files mark")
def index(form: Annotated[Indexing, File()], service: Configured) -> Response:
    from onomast.linking import build_index, write_index

    annotator = form.annotator(service)
    names = build_index(map(annotator.link, form.results(annotator.format_options)), annotator.register)
    media_type, suffix = _INDEX_TYPES[form.to]
    return download(write_index(names, form.to), f"index{suffix}", media_type)
