"""Routes that take files in any format that Onomast reads, and answer with a file."""

import io
import json
import logging
import sys
import threading
import zipfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from logging.handlers import BufferingHandler
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, File, Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response
from pydantic import BaseModel, Field

from onomast.annotator import Annotator
from onomast.api.limits import while_connected
from onomast.api.service import Configured, Service
from onomast.document import Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import Format, FormatOptions, get_format, get_writer, read
from onomast.outputs import FileNames
from onomast.settings import ReplyForm

router = APIRouter(prefix="/files", tags=["Files"])

_INDEX_TYPES = {"csv": ("text/csv", ".csv"), "html": ("text/html", ".html"), "tei": ("application/tei+xml", ".xml")}
FORMATS = "jsonl, inline, html, csv, tei, page, alto, conll, hipe, prodigy or xmi."
# Swagger UI shows a file picker only for this spelling of the schema.
_FILES: dict[str, Any] = {"items": {"type": "string", "format": "binary"}}

_writers_log = logging.getLogger("onomast.formats")


class Upload(BaseModel):
    file: list[UploadFile] = Field(
        description="Text, TEI, PAGE, ALTO, hOCR, JSONL and so on.", json_schema_extra=_FILES
    )
    registers: list[UploadFile | Literal[""]] = Field(
        [], alias="register", description="TEI or CSV registers to link names to.", json_schema_extra=_FILES
    )
    source_format: str = Field("", alias="from", description="The files' format, if not as detected.")
    profile: str = Field("", description="A name from `/v1/profiles`, or a profile's content as TOML or JSON.")

    @cached_property
    def register_sources(self) -> list[Source]:
        return [source_of(file) for file in self.registers if not isinstance(file, str) and file.filename]

    def annotator(self, service: Service) -> Annotator:
        return service.choose(profile=profile_of(self.profile), register=self.register_sources)

    def results(self, options: FormatOptions, to_annotate: bool = False) -> list[Result]:
        sources = map(source_of, self.file)
        return [result for source in sources for result in read(source, self.source_format, options, to_annotate)]


class ModelChoice(Upload):
    context: str = Field("", description="What the source is. Replaces the profile's context.")
    model: str = Field("", description="A name from `/v1/models`.")
    reply: ReplyForm | Literal[""] = ""

    def annotator(self, service: Service) -> Annotator:
        if self.source_format:
            get_format(self.source_format)
        return service.choose(
            self.model, profile_of(self.profile), self.context, self.reply or None, self.register_sources
        )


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


def source_of(upload: UploadFile) -> Source:
    return Source(upload.filename or "upload", upload.file.read())


def profile_of(field: str) -> str | dict[str, Any]:
    """A form field holds a profile's name, or its content."""
    if field.lstrip().startswith("{"):
        try:
            return dict(json.loads(field))
        except (ValueError, RecursionError) as error:
            raise InputError("The profile is not valid JSON.") from error
    return Source("The profile", field.encode()).toml() if "=" in field else field


def results_file(results: Sequence[Result], writer: Format, options: FormatOptions) -> Response:
    """An edition's file has no place for what is lacking in it, so the headers say that."""
    warnings = BufferingHandler(sys.maxsize)
    thread = threading.get_ident()
    warnings.addFilter(lambda record: record.thread == thread)
    _writers_log.addHandler(warnings)
    try:
        response = _written(results, writer, options)
    finally:
        _writers_log.removeHandler(warnings)
    response.headers["Onomast-Unprocessed"] = str(sum(result.unprocessed_characters for result in results))
    if warnings.buffer:
        messages = [record.getMessage()[:300] for record in warnings.buffer[:5]]
        response.headers["Onomast-Warnings"] = json.dumps({"count": len(warnings.buffer), "first": messages})
    return response


def _written(results: Sequence[Result], writer: Format, options: FormatOptions) -> Response:
    assert writer.write
    names = FileNames(writer.suffix)
    if writer.per_document and len(results) != 1:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
            for result in results:
                files.writestr(str(names.take(result.id)), b"".join(writer.write([result], options)))
        return download([archive.getvalue()], "results.zip", "application/zip")
    name = names.take(results[0].id if len(results) == 1 else "results")
    return download(writer.write(results, options), name, writer.media_type)


def download(chunks: Iterable[bytes], name: str | PurePosixPath, media_type: str) -> Response:
    # As an attachment, a user's XML or HTML never runs as a page of this server.
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(PurePosixPath(name).name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(b"".join(chunks), media_type=media_type, headers=headers)
