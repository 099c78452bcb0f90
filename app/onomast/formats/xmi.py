"""UIMA CAS XMI, as INCEpTION imports and exports it. dkpro-cassis converts its UTF-16 offsets."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from onomast.document import Document, Result
from onomast.errors import InputError, require_extra
from onomast.files import Source
from onomast.formats import layers, tokens
from onomast.formats.base import Format, FormatOptions
from onomast.formats.xml.encoding import root_tag
from onomast.formats.xml.parsing import parse_tree

_log = logging.getLogger(__name__)

_XMI = "http://www.omg.org/XMI"
_ID = f"{{{_XMI}}}id"
_SOFA, _VIEW = "{http:///uima/cas.ecore}Sofa", "{http:///uima/cas.ecore}View"
_TYPE_TAG = re.compile(r"\{http:///([\w/]+)\.ecore\}(\w+)")
_POSITION = (_ID, "sofa", "begin", "end")
_SEGMENTATION = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def detect(source: Source) -> bool:
    return root_tag(source)[0] == "XMI" or is_type_system(source)


def is_type_system(source: Source) -> bool:
    """Whether this is the TypeSystem.xml that lies beside exported documents."""
    return root_tag(source)[0] == "typeSystemDescription"


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    if is_type_system(source):
        raise InputError(f"{source.name} is a UIMA type system and holds no text. Give the .xmi file beside it.")
    require_extra("inception", "cassis")
    root = parse_tree(source)
    sofa = next((sofa for sofa in root.iterchildren(_SOFA) if sofa.get("sofaID") == "_InitialView"), None)
    if sofa is None or sofa.get("sofaString") is None:
        raise _fault(source, root, "this is not a UIMA CAS with a text: it has no initial cas:Sofa.")
    document = Document(source.name, sofa.get("sofaString", ""), _meta(root))
    marks = _marks(source, root, sofa)
    declared: frozenset[str] = frozenset()
    if source.path and any(mark.layer != layers.NAMED_ENTITY for mark in marks):
        declared = _name_types(source.path.parent, source.path.parent.stat().st_mtime_ns)
    yield Result(document, layers.names(document, marks, declared))


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    require_extra("inception", "cassis")
    import cassis

    types = _dkpro_types()
    token, sentence = types.get_type(f"{_SEGMENTATION}.Token"), types.get_type(f"{_SEGMENTATION}.Sentence")
    name = types.get_type(layers.NAMED_ENTITY)
    for result in results:
        tokens.report_unprocessed(result, "XMI")
        text, replaced = _NOT_IN_XML.subn(" ", result.text)
        if replaced:
            _log.warning("%r: XML cannot hold %d control characters; each became a space.", result.id, replaced)
        language = _attribute(result.document.meta.get("language"))
        cas = cassis.Cas(types, sofa_string=text, sofa_mime="text", document_language=language)
        ranges = [(start, end) for start, end in tokens.tokenise(result) if text[start:end].strip()]
        cas.add_all(token(begin=start, end=end) for start, end in ranges)
        for first, last in tokens.sentences(text, ranges, tokens.on_tokens(result, ranges)):
            cas.add(sentence(begin=ranges[first][0], end=ranges[last - 1][1]))
        for entity in result.entities:
            label, ref = _attribute(entity.label), _attribute(entity.ref)
            cas.add(name(begin=entity.start, end=entity.end, value=label, identifier=ref))
        yield cas.to_xmi(pretty_print=True).encode()


def _fault(source: Source, element: Any, message: str) -> InputError:
    return source.fault(element.sourceline, message)


def _meta(root: etree._Element) -> dict[str, str]:
    languages = (
        element.get("language") for element in root.iterchildren("{*}DocumentMetaData", "{*}DocumentAnnotation")
    )
    return next(({"language": code} for code in languages if code and code != "x-unspecified"), {})


def _attribute(value: object) -> str | None:
    return _NOT_IN_XML.sub(" ", str(value)) if value else None


@cache
def _dkpro_types() -> Any:
    import cassis

    return cassis.load_dkpro_core_typesystem()


def _marks(source: Source, root: etree._Element, sofa: etree._Element) -> list[layers.Mark]:
    """The annotations that may be names.

    cassis needs a type for every element, and drops or fails on the others. So it is given these alone, with types made
    for them, and a file reads the same with its own type system, another project's or none.
    """
    import cassis

    units = sofa.get("sofaString", "").encode("utf-16-le")
    types, pruned = cassis.TypeSystem(), etree.Element(f"{{{_XMI}}}XMI")
    features: dict[str, dict[str, str]] = {}
    for element in root.iterchildren(etree.Element):
        tag = _TYPE_TAG.fullmatch(element.tag)
        layer = f"{tag[1].replace('/', '.')}.{tag[2]}" if tag else "uima.cas.TOP"
        if layers.may_hold_names(layer) and "end" in element.attrib and element.get("sofa") == sofa.get(_ID):
            position = {key: element.get(key, "0") for key in _POSITION}
            _check(source, element, units)
            if not types.contains_type(layer):
                types.create_type(layer)
            etree.SubElement(pruned, element.tag, position)
            values = ((str(key), str(value)) for key, value in element.items())
            features[position[_ID]] = {key: value for key, value in values if key not in _POSITION and value}
    views = (view for view in root.iterchildren(_VIEW) if view.get("sofa") == sofa.get(_ID))
    members = [member for view in views for member in view.get("members", "").split() if member in features]
    etree.SubElement(pruned, _SOFA, {key: sofa.get(key, "1") for key in (_ID, "sofaNum", "sofaID", "sofaString")})
    etree.SubElement(pruned, _VIEW, sofa=sofa.get(_ID, "1"), members=" ".join(dict.fromkeys(members)))
    try:
        cas = cassis.load_cas_from_xmi(io.BytesIO(etree.tostring(pruned, encoding="UTF-8")), types, trusted=True)
        return [layers.Mark(a.type.name, a.begin, a.end, features[str(a.xmiID)]) for a in cas.select_all_annotations()]
    except (ValueError, KeyError) as error:
        raise _fault(source, sofa, f"the ids of this CAS are not valid ({error}).") from error


def _check(source: Source, element: etree._Element, units: bytes) -> None:
    """cassis would only warn of an offset that is not in the text, and then use it."""
    begin, end = element.get("begin", "0"), element.get("end", "")
    if begin.isdecimal() and end.isdecimal() and len(begin + end) < 30 and int(begin) <= int(end) <= len(units) // 2:
        following = (int.from_bytes(units[2 * edge : 2 * edge + 2], "little") for edge in (int(begin), int(end)))
        if not any(0xDC00 <= unit <= 0xDFFF for unit in following):
            return
    raise _fault(source, element, f"{begin[:20]}-{end[:20]} is not a range of the text in UTF-16 units.")


@lru_cache(maxsize=16)
def _name_types(folder: Path, changed: int) -> frozenset[str]:
    """The types that a type system in the folder derives from NamedEntity. `changed` only renews the cache."""
    import cassis

    found: set[str] = set()
    for path in sorted(folder.glob("*.xml")):
        if "typesystem" in path.name.lower() and is_type_system(source := Source.open(path)):
            safe = etree.tostring(parse_tree(source), encoding="unicode")
            try:
                types = cassis.load_typesystem(safe)
            except Exception as error:  # cassis does not check its input, and fails in any way
                raise InputError(f"{path} is not a valid UIMA type system. Mend it or move it away.") from error
            if types.contains_type(layers.NAMED_ENTITY):
                found.update(derived.name for derived in types.get_type(layers.NAMED_ENTITY).descendants)
    return frozenset(found)


FORMAT = Format("xmi", ".xmi", "application/vnd.xmi+xml", detect, read, write, per_document=True)
