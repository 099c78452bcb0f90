"""Documents grouped by their metadata."""

import re
from collections import defaultdict
from collections.abc import Sequence

from onomast.document import Document
from onomast.errors import InputError

UNKNOWN = "unknown"
_YEAR = re.compile(r"(?<!\d)\d{4}")
_PERIODS = {"year": 1, "decade": 10, "century": 100}


def group_by(documents: Sequence[Document], key: str) -> dict[str, list[int]]:
    """The documents' indexes under each value of a metadata key, of a period of their date, or of `document`."""
    groups = defaultdict(list)
    for index, document in enumerate(documents):
        groups[_value(document, key.casefold())].append(index)
    if set(groups) == {UNKNOWN}:
        keys = {"document", *(name for document in documents for name in document.meta)}
        if any(_value(document, "year") != UNKNOWN for document in documents):
            keys.update(_PERIODS)
        raise InputError(f"The gold documents have no '{key}'. Break the scores down by: {', '.join(sorted(keys))}.")
    return {value: groups[value] for value in sorted(groups, key=lambda value: (value == UNKNOWN, value))}


def _value(document: Document, key: str) -> str:
    meta = {name.casefold(): value for name, value in document.meta.items() if value not in (None, "")}
    if key in meta:
        return str(meta[key])
    if key == "document":
        return document.id
    if key in _PERIODS and (year := _YEAR.search(str(meta.get("date", meta.get("year"))))):
        first = int(year[0]) // _PERIODS[key] * _PERIODS[key]
        return year[0] if key == "year" else f"{first:04}–{first + _PERIODS[key] - 1:04}"
    return UNKNOWN
