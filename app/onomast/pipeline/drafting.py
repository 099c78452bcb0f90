"""Has a model describe a source from a few excerpts, as a first draft of a profile's context."""

from collections.abc import Iterable

from onomast.document import Document
from onomast.errors import InputError, OnomastError
from onomast.models.chat import ChatModel, Request
from onomast.prompting.messages import Message
from onomast.prompting.templates import render_prompt
from onomast.replies.reply import answer_of
from onomast.text.chunks import split
from onomast.text.prepare import prepare

_EXCERPTS = 4
_EXCERPT_LENGTH = 600


async def draft_context(model: ChatModel, documents: Iterable[Document], language: str) -> str:
    pieces = [
        (document, piece)
        for document in documents
        for piece in split(document.text, _EXCERPT_LENGTH)
        if document.text[slice(*piece)].strip()
    ]
    if not pieces:
        raise InputError("There is no text to draft a context from.")
    excerpts = []
    for index in sorted({len(pieces) * share // _EXCERPTS for share in range(_EXCERPTS)}):
        document, (start, end) = pieces[index]
        facts = ", ".join(str(document.meta[key])[:200] for key in ("title", "date") if document.meta.get(key))
        excerpts.append(f"({facts}) " * bool(facts) + prepare(document.text[start:end]).text.strip())
    prompt = render_prompt(language, "draft", excerpts=excerpts)
    reply = await model.complete(Request((Message("user", prompt),), max_tokens=300))
    draft = " ".join(answer_of(reply.text).split())
    if reply.outcome == "cut":
        draft = draft[: draft.rfind(". ") + 1] or draft
    if not draft or reply.outcome not in ("complete", "cut"):
        reply.discard()
        raise OnomastError(f"The model gave no draft: {reply.detail or 'its reply is empty'}.")
    return draft
