"""UIMA CAS XMI, as INCEpTION imports and exports it. Its offsets count UTF-16 units."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import layers, tokens
from onomast.formats.base import Format, FormatOptions
from onomast.formats.xml.encoding import root_tag
from onomast.formats.xml.parsing import parse_tree
from onomast.formats.xml.splicing import NOT_IN_XML, escape_value, format_attributes
from onomast.text.utf16 import Utf16

_log = logging.getLogger(__name__)

_XMI = "http://www.omg.org/XMI"
_ID = f"{{{_XMI}}}id"
_SOFA, _VIEW = "{http:///uima/cas.ecore}Sofa", "{http:///uima/cas.ecore}View"
_TYPE_TAG = re.compile(r"\{http:///([\w/]+)\.ecore\}(\w+)")
_POSITION = (_ID, "sofa", "begin", "end")
_DKPRO = "http:///de/tudarmstadt/ukp/dkpro/core/api"
_OPENING = f"""<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="{_XMI}" xmlns:cas="http:///uima/cas.ecore" xmlns:tcas="http:///uima/tcas.ecore"
    xmlns:segmentation="{_DKPRO}/segmentation/type.ecore"
    xmlns:ner="{_DKPRO}/ner/type.ecore" xmi:version="2.0">
  <cas:NULL xmi:id="0"/>
"""


def detect(source: Source) -> bool:
    return root_tag(source)[0] == "XMI" or is_type_system(source)


def is_type_system(source: Source) -> bool:
    """Whether this is the TypeSystem.xml that lies beside exported documents."""
    return root_tag(source)[0] == "typeSystemDescription"


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    if is_type_system(source):
        raise InputError(f"{source.name} is a UIMA type system and holds no text. Give the .xmi file beside it.")
    root = parse_tree(source)
    sofa = next((sofa for sofa in root.iterchildren(_SOFA) if sofa.get("sofaID") == "_InitialView"), None)
    if sofa is None or sofa.get("sofaString") is None:
        raise _fault(source, root, "this is not a UIMA CAS with a text: it has no initial cas:Sofa.")
    document = Document(source.name, sofa.get("sofaString", ""), _meta(root))
    marks = list(_marks(source, root, sofa))
    declared: frozenset[str] = frozenset()
    if source.path and any(mark.layer != layers.NAMED_ENTITY for mark in marks):
        declared = _name_types(source.path.parent, source.path.parent.stat().st_mtime_ns)
    yield Result(document, layers.names(document, marks, declared))


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    """dkpro-cassis writes the same in twenty times the time, and the tests load the output with it."""
    for result in results:
        tokens.report_unprocessed(result, "XMI")
        text, replaced = NOT_IN_XML.subn(" ", result.text)
        if replaced:
            _log.warning("%r: XML cannot hold %d control characters; each became a space.", result.id, replaced)
        units = Utf16(text).to_units
        lines = [
            f'  <{tag} xmi:id="{number}" sofa="1" begin="{units(start)}" end="{units(end)}"{features}/>\n'
            for number, (tag, start, end, features) in enumerate(_annotations(result, text), 2)
        ]
        members = " ".join(map(str, range(2, len(lines) + 2)))
        sofa = f'xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="{escape_value(text)}"'
        closing = f'  <cas:Sofa {sofa}/>\n  <cas:View sofa="1" members="{members}"/>\n</xmi:XMI>\n'
        yield from (part.encode() for part in (_OPENING, "".join(lines), closing))


def _annotations(result: Result, text: str) -> Iterator[tuple[str, int, int, str]]:
    """The tag, range and further attributes of each."""
    if language := _features(language=result.document.meta.get("language")):
        yield "tcas:DocumentAnnotation", 0, len(text), language
    ranges = [(start, end) for start, end in tokens.tokenise(result) if text[start:end].strip()]
    for start, end in ranges:
        yield "segmentation:Token", start, end, ""
    for first, last in tokens.sentences(text, ranges, tokens.on_tokens(result, ranges)):
        yield "segmentation:Sentence", ranges[first][0], ranges[last - 1][1], ""
    for entity in result.entities:
        yield "ner:NamedEntity", entity.start, entity.end, _features(value=entity.label, identifier=entity.ref)


def _features(**values: object) -> str:
    return format_attributes({name: str(value) for name, value in values.items() if value})


def _fault(source: Source, element: Any, message: str) -> InputError:
    return source.fault(element.sourceline, message)


def _meta(root: etree._Element) -> dict[str, str]:
    languages = (
        element.get("language") for element in root.iterchildren("{*}DocumentMetaData", "{*}DocumentAnnotation")
    )
    return next(({"language": code} for code in languages if code and code != "x-unspecified"), {})


def _marks(source: Source, root: etree._Element, sofa: etree._Element) -> Iterator[layers.Mark]:
    """The annotations that may be names. A file reads the same with its own type system, another project's or none."""
    units, sofa_id = Utf16(sofa.get("sofaString", "")), sofa.get(_ID)
    views = (view for view in root.iterchildren(_VIEW) if view.get("sofa") == sofa_id)
    members = {member for view in views for member in view.get("members", "").split()}
    for element in root.iterchildren(etree.Element):
        layer = _name_layer(element.tag)
        if layer and "end" in element.attrib and element.get("sofa") == sofa_id:
            begin, end = element.get("begin", "0"), element.get("end", "")
            are_numbers = begin.isdecimal() and end.isdecimal() and len(begin + end) < 30
            if not (found := are_numbers and units.exact_range(int(begin), int(end))):
                raise _fault(source, element, f"{begin[:20]}-{end[:20]} is not a range of the text in UTF-16 units.")
            if element.get(_ID) in members:  # a deleted annotation may stay in the file
                features = {str(key): str(value) for key, value in element.items() if key not in _POSITION and value}
                yield layers.Mark(layer, *found, features)


@lru_cache(maxsize=1024)
def _name_layer(tag: str) -> str | None:
    """The type of an element, if it may be a name."""
    parts = _TYPE_TAG.fullmatch(tag)
    layer = f"{parts[1].replace('/', '.')}.{parts[2]}" if parts else "uima.cas.TOP"
    return layer if layers.may_hold_names(layer) else None


@lru_cache(maxsize=16)
def _name_types(folder: Path, changed: int) -> frozenset[str]:
    """The types that a type system in the folder derives from NamedEntity. `changed` only renews the cache."""
    subtypes = defaultdict(list)
    for path in sorted(folder.glob("*.xml")):
        if "typesystem" in path.name.lower() and is_type_system(source := Source.open(path)):
            for description in parse_tree(source).iter("{*}typeDescription"):
                name, supertype = (description.findtext(f"{{*}}{key}", "").strip() for key in ("name", "supertypeName"))
                subtypes[supertype].append(name)
    found = [layers.NAMED_ENTITY]
    for name in found:
        found += subtypes.pop(name, ())
    return frozenset(found)


FORMAT = Format("xmi", ".xmi", "application/vnd.xmi+xml", detect, read, write, per_document=True)
