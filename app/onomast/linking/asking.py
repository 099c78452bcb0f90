"""Lets a chat model choose between entries. It can pick one of them or none, and never invent an id."""

import re
from collections.abc import Sequence

from onomast.document import Document, Entity
from onomast.linking.context import context_of
from onomast.linking.register import Entry
from onomast.models.chat import Request
from onomast.prompting.messages import Message
from onomast.prompting.templates import render_prompt
from onomast.replies.reply import answer_of

MAX_OPTIONS = 12
_CONTEXT = 400
# The answer is one number, but some models reason first.
_MAX_TOKENS = 1024
_ANSWER = re.compile(r"(?:(?:answer|antwort|entry|eintrag|number|nummer|nr)\W*)?(?P<answer>\S+?)", re.IGNORECASE)


def question(document: Document, entity: Entity, options: Sequence[Entry], language: str) -> Request:
    before, name, after = context_of(document.text, entity, _CONTEXT)
    prompt = render_prompt(
        language,
        "link",
        before=before,
        name=name,
        after=after,
        options=options,
        title=str(document.meta.get("title") or ""),
        date=str(document.meta.get("date") or ""),
    )
    return Request((Message("user", prompt),), _MAX_TOKENS)


def read_answer(reply: str, options: Sequence[Entry]) -> int | None:
    """The number of the chosen option, 0 for none of them, or None if the last line is no answer."""
    lines = [line.strip(" \t*`.\"'") for line in answer_of(reply).splitlines()]
    match = _ANSWER.fullmatch(next(filter(None, reversed(lines)), ""))
    numbers = {entry.id: number for number, entry in enumerate(options, 1)}
    numbers |= {str(number): number for number in range(len(options) + 1)}
    return numbers.get(match["answer"]) if match else None
