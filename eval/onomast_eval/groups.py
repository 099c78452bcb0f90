"""Documents grouped by their metadata."""

import re
from collections import defaultdict
from collections.abc import Sequence

from onomast.document import Document
from onomast.errors import InputError

UNKNOWN = "unknown"
_YEAR = re.compile(r"(?<!\d)\d{4}")
_PERIODS = {"year": 1, "decade": 10, "century": 100}


def values_of(documents: Sequence[Document], key: str) -> list[str] | None:
    """Each document's value of a metadata key, of a period of its date, or of `document`. None if all lack it."""
    values = [_value(document, key.casefold()) for document in documents]
    return None if set(values) <= {UNKNOWN} else values


def known_keys(documents: Sequence[Document]) -> list[str]:
    """Those that `values_of` can answer."""
    periods = _PERIODS if values_of(documents, "year") else ()
    return sorted({"document", *periods, *(key for document in documents for key in document.meta)})


def group_by(documents: Sequence[Document], key: str) -> dict[str, list[int]]:
    """The documents' indexes under each of their values."""
    if (values := values_of(documents, key)) is None:
        keys = ", ".join(known_keys(documents))
        raise InputError(f"The gold documents have no '{key}'. Break the scores down by: {keys}.")
    groups = defaultdict(list)
    for index, value in enumerate(values):
        groups[value].append(index)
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
