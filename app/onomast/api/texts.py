"""Routes that take a text as JSON."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from onomast.annotator import Annotator
from onomast.api.limits import check_length, while_connected
from onomast.api.service import Configured, Service
from onomast.document import Document, Result
from onomast.formats.jsonl import Record, to_line
from onomast.prompting.messages import Message
from onomast.settings import ReplyForm

router = APIRouter(prefix="/v1", tags=["Texts"])

_LETTER: dict[str, Any] = {
    "text": "Gestern kam Herr Professor Grimm aus Kassel zurück und brachte Nachricht von der Akademie in Göttingen.",
    "context": "A made-up German letter of about 1830.",
}
_LOG = {
    "text": "On Tuesday the brig Albatross left Falmouth for Lisbon.",
    "profile": {"context": "A made-up harbour log of 1790.", "types": {"SHIP": "the name of a ship", "LOC": "a place"}},
}
_REPLY = "Gestern kam <<PER Herr Professor Grimm /PER>> aus <<LOC Cassel /LOC>> zurück und brachte Nachricht von der "
_REPLY += "<<ORG Akademie /ORG>> in <<LOC Göttingen /LOC>>."
_EXAMPLES = Body(
    openapi_examples={
        "letter": {"summary": "A letter", "value": _LETTER},
        "ships": {"summary": "Your own kinds of name", "value": _LOG},
    }
)


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    text: str
    id: str = Field("text", max_length=1000)
    meta: dict[str, JsonValue] = Field(
        {}, description="Comes back unchanged. The model sees `date`, `language` and `title`."
    )
    profile: str | dict[str, Any] | None = Field(
        None, description="A name from `/v1/profiles`, or a profile's content."
    )
    context: str | None = Field(None, description="What the source is. Replaces the profile's context.")
    model: str | None = Field(None, description="A name from `/v1/models`.")

    def document(self) -> Document:
        return Document(self.id, check_length(self.text), self.meta)

    def annotator(self, service: Service, reply: ReplyForm | None = None) -> Annotator:
        return service.choose(self.model, self.profile, self.context, reply)


class TextRequest(Source):
    model_config = ConfigDict(json_schema_extra={"examples": [_LETTER]})

    reply: ReplyForm | None = Field(None, description="The form in which the model answers. `list` costs less.")


class AlignRequest(Source):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": _LETTER["text"], "reply": _REPLY}]})

    reply: str = Field(description="What the model answered, in either form.")


class Part(BaseModel):
    messages: tuple[Message, ...]


class Prompt(BaseModel):
    parts: list[Part] = Field(description="A long text has several.")

    @classmethod
    def of(cls, annotator: Annotator, document: Document) -> Self:
        return cls(parts=[Part(messages=messages) for messages in annotator.prompts(document)])


class Draft(BaseModel):
    context: str


@router.post("/annotate", response_model=Record, summary="Find the names in a text")
async def annotate(body: Annotated[TextRequest, _EXAMPLES], service: Configured, request: Request) -> Response:
    """Check `unprocessed` in the answer: it lists any passage that the model failed on."""
    document = body.document()
    annotator = await run_in_threadpool(body.annotator, service, body.reply)
    return _answer(await while_connected(request, service.recognise(annotator, document)))


@router.post("/prompt", summary="Show the prompt, without calling a model")
def prompt(body: Annotated[TextRequest, _EXAMPLES], service: Configured) -> Prompt:
    return Prompt.of(body.annotator(service, body.reply), body.document())


@router.post("/align", response_model=Record, summary="Place the names of a reply from any chat")
def align(body: AlignRequest, service: Configured) -> Response:
    return _answer(body.annotator(service).align(body.document(), body.reply))


@router.post("/draft", summary="Have the model draft a context for a source")
def draft(body: TextRequest, service: Configured) -> Draft:
    return Draft(context=body.annotator(service).draft_context([body.document()]))


def _answer(result: Result) -> Response:
    return Response(to_line(result), media_type="application/json")
