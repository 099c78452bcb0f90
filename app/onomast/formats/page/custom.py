"""The tags that Transkribus keeps in PAGE's `custom` attribute: `person {offset:4; length:6; continued:true;}`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from onomast.formats.xml.parsing import Element

_TAG = re.compile(r"(?<![\w-])([\w-]++)\s*+\{([^{}]*+)\}")
_ESCAPED = re.compile(r"\\u([0-9a-fA-F]{4})")
_NEEDS_ESCAPE = re.compile(r"""[\\"'{}:;\s]""")


class Tag(NamedTuple):
    """`close` is the position of the closing brace in the file."""

    name: str
    properties: Mapping[str, str]
    close: int


def read_tags(element: Element) -> list[Tag]:
    file = element.file
    found = _TAG.finditer(file.text, *(element.value_range("custom") or (0, 0)))
    return [Tag(tag[1], read_properties(file.references.expand(tag[2])), tag.end() - 1) for tag in found]


def read_properties(text: str) -> dict[str, str]:
    pairs = (pair.partition(":") for pair in text.split(";"))
    return {key.strip(): _unescape(value.strip()) for key, colon, value in pairs if colon}


def format_properties(properties: Mapping[str, object]) -> str:
    return " ".join(f"{key}:{_escape(str(value))};" for key, value in properties.items() if value is not None)


def _escape(value: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", value)


def _unescape(value: str) -> str:
    units = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
