"""What the TEI header tells about the source: title, date, language and correspondents."""

from collections.abc import Iterator
from typing import Any

from onomast.formats.xml.parsing import Element

_DATE_ATTRIBUTES = ("when", "when-iso", "notBefore", "notBefore-iso", "from", "from-iso", "notAfter", "to", "value")


def read_meta(root: Element) -> dict[str, Any]:
    header = root.first("teiHeader")
    if header is None:
        return {}
    dates = (date.get(*_DATE_ATTRIBUTES) or _folded(date) for date in _dates(header))
    meta = {
        "title": _title(header),
        "date": next(filter(None, dates), ""),
        "language": next(filter(None, _languages(root, header)), ""),
        "correspondents": [
            _folded(name)
            for action in header.descendants("correspAction")
            for name in action.all("persName", "orgName", "name")
        ],
    }
    return {key: value for key, value in meta.items() if value}


def _folded(element: Element) -> str:
    return " ".join(element.text.split())


def _title(header: Element) -> str:
    statement = header.first("fileDesc", "titleStmt")
    titles = statement.all("title") if statement else []
    own = [title for title in titles if title.get("level") == "a" or title.get("type") == "main"]
    return next(map(_folded, own or titles), "")


def _dates(header: Element) -> Iterator[Element]:
    """Best first. The dates on which the file itself was published or revised say nothing of the source."""
    for action in header.descendants("correspAction"):
        if action.get("type") == "sent":
            yield from action.all("date")
    for creation in header.descendants("creation"):
        yield from creation.descendants("date")
    yield from header.descendants("origDate")
    for description in header.descendants("sourceDesc"):
        yield from description.descendants("date")


def _languages(root: Element, header: Element) -> Iterator[str]:
    for path in (("text", "body"), ("text",)):
        if element := root.first(*path):
            yield element.get("xml:lang", "lang")
    for language in header.descendants("language"):
        yield language.get("ident", "id")
    for language in header.descendants("textLang"):
        yield language.get("mainLang")
    yield root.get("xml:lang", "lang")
