"""The fields of requests that upload files."""

import json
from functools import cached_property
from typing import Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, Field

from onomast.annotator import Annotator
from onomast.api.service import Service
from onomast.document import Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import FormatOptions, get_format, read
from onomast.settings import ReplyForm

FORMATS = "jsonl, inline, html, csv, tei, page, alto, conll, hipe, prodigy or xmi."
# Swagger UI shows a file picker only for this spelling of the schema.
_FILES: dict[str, Any] = {"items": {"type": "string", "format": "binary"}}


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
