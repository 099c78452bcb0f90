"""Writing XML: text that stays text, and insertions that leave every byte of the file in place."""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from onomast.errors import InputError, OnomastError
from onomast.formats.xml.merging import AGENT
from onomast.formats.xml.parsing import Element, XmlFile, check_well_formed

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_TEXT = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord("\r"): "&#13;"}
_IN_ATTRIBUTE = {**_IN_TEXT, ord('"'): "&quot;", ord("'"): "&apos;", ord("\n"): "&#10;", ord("\t"): "&#9;"}


class Insertion(NamedTuple):
    position: int
    markup: str


def xml_characters(text: str) -> str:
    """The text with U+FFFD for each character that XML cannot hold. lxml refuses those."""
    return NOT_IN_XML.sub("\ufffd", text)


def escape(text: str) -> str:
    return xml_characters(text).translate(_IN_TEXT)


def escape_value(value: str) -> str:
    return xml_characters(value).translate(_IN_ATTRIBUTE)


_escape_short = lru_cache(maxsize=1024)(escape_value)  # labels and agents recur


def format_attributes(attributes: Mapping[str, str | None]) -> str:
    """Each attribute that has a value, with a space before it."""
    return "".join(f' {name}="{_escape_short(value)}"' for name, value in attributes.items() if value)


def qualified(prefix: str, name: str) -> str:
    return f"{prefix}:{name}" if prefix else name


def fresh_ids(file: XmlFile) -> Iterator[str]:
    taken = set(re.findall(rf"{AGENT}-\d+", file.text))
    return (name for number in itertools.count(1) if (name := f"{AGENT}-{number}") not in taken)


def extend_attribute(element: Element, name: str, value: str) -> Insertion:
    """Adds to the space-separated value of an attribute, or adds the attribute."""
    if found := element.value_range(name):
        start, end = found
        return Insertion(end, (" " if end > start else "") + escape_value(value))
    is_empty_tag = element.content_start == element.end
    return Insertion(element.content_start - (2 if is_empty_tag else 1), format_attributes({name: value}))


def splice(file: XmlFile, insertions: Iterable[Insertion]) -> bytes:
    """The file with the insertions, those at one position in the order given. Raises unless that is safe to write."""
    ordered = sorted(insertions, key=attrgetter("position"))
    if not ordered:
        return file.source.data
    output = bytearray()
    inserted = array("Q")  # the first and last byte of each insertion, in turn
    position = 0
    for insertion in ordered:
        output += file.text[position : insertion.position].encode(file.codec)
        inserted.append(len(output))
        output += insertion.markup.encode(file.codec, "xmlcharrefreplace")
        inserted.append(len(output))
        position = insertion.position
    output += file.text[position:].encode(file.codec)
    _check(file, output, inserted)
    return bytes(output)


def _check(file: XmlFile, output: bytearray, inserted: Sequence[int]) -> None:
    refusal = f"{file.source.name} was not written: with the names added,"
    restored = bytearray()
    for start, end in zip(itertools.chain([0], inserted[1::2]), itertools.chain(inserted[::2], [None]), strict=True):
        restored += output[start:end]
    if restored != file.source.data:
        raise OnomastError(f"{refusal} its {file.codec} bytes would change. Save it in UTF-8, or write jsonl.")
    try:
        check_well_formed(file.source, output.decode(file.codec))
    except InputError as error:
        raise OnomastError(f"{refusal} it would not be well-formed. Write jsonl instead. ({error})") from error
