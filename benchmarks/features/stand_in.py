"""A model that costs next to no time: to it, every long word with a capital is a person."""

import re

from onomast import Annotator, Document, Result
from onomast.document import Span

_NAME = re.compile(r"\b[A-Z][a-z]{6,}\b")


def marked(document: Document) -> Result:
    return Result(document, document.entities(Span(*name.span(), "PER") for name in _NAME.finditer(document.text)))


def inline_reply(chunk: str) -> str:
    """It also modernises one spelling, as models do, so that the copy has to be aligned."""
    return _NAME.sub(r"<<PER \g<0> /PER>>", chunk).replace("ey", "ei")


def list_reply(numbered: str) -> str:
    lines = ((line.partition(" ")[0], _NAME.findall(line)) for line in numbered.split("\n"))
    return "".join(f"{number} PER {' | '.join(names)}\n" for number, names in lines if names) + "END"


REPLIES = {"inline": inline_reply, "list": list_reply}


def pasted_reply(text: str, form: str) -> str:
    with Annotator(reply=form) as annotator:
        return "\n\n".join(REPLIES[form](messages[-1].content) for messages in annotator.prompts(text))
