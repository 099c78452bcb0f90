"""Reads the entries of TEI `listPerson`, `listPlace` and `listOrg`, wherever in a file they stand."""

import logging
import re
from collections.abc import Container, Iterator

from onomast.files import Source
from onomast.formats.tei.reading import breaks_word
from onomast.formats.tei.vocabulary import MILESTONES
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.labels import standard_label
from onomast.linking import facts
from onomast.linking.register import Entry
from onomast.linking.spelling import tidy

_log = logging.getLogger(__name__)

# Carries an id that XML does not allow as `xml:id`, in the registers that Onomast writes.
OWN_ID_TYPE = "register-id"

_LABELS = {"person": "PER", "personGrp": "PER", "place": "LOC", "org": "ORG"}
_NAMES = {
    "PER": ("persName", "name"),
    "LOC": ("placeName", "geogName", "name"),
    "ORG": ("orgName", "name"),
}
# Without a name of its own, a place goes by the narrowest of these.
_PLACE_PARTS = ("district", "settlement", "region", "country", "bloc", "label", "head")
_PREFERRED = re.compile(r"pref|reg|main|primary|standard|haupt|norm|index|sort|canonical|authori[sz]ed", re.IGNORECASE)
_ASIDES = {"note", "idno", "ptr", "link", "linkGrp", "del", "geo", "location", "bibl", "listBibl", "certainty"}
_NAME_PARTS = {"surname", "forename", "addName", "roleName", "genName", "nameLink", "name", "settlement", "geogFeat"}
_DESCRIPTIONS = ("occupation", "desc", "note", "p", "trait", "state", "affiliation")
_URI = re.compile(r"https?://\S+")
# No XML holds a NUL, so it can stand for a line end within a word. Sachsen-|Weimar keeps its hyphen.
_WORD_BREAK = re.compile(r"(?:[-¬]\s*+(?=\0\s*+[a-zß-ÿ])|(?<!\s)\s*+)\0\s*+")


def read_entries(source: Source) -> Iterator[Entry]:
    root = XmlFile(source).root
    without_id = []
    for element, label in _entry_elements(root):
        names, entry_id = _names(element, label), _id(element)
        if names and not entry_id:
            without_id.append(element)
        elif names:
            life = facts.life(_date(element, "birth"), _date(element, "death"), _date(element, "floruit"))
            yield Entry(
                entry_id,
                label,
                names,
                description="; ".join(filter(None, _descriptions(element))),
                life=life.text,
                born=life.born,
                died=life.died,
                sex=_sex(element),
                uris=_uris(element),
            )
    if without_id:
        line, count = without_id[0].line, len(without_id)
        _log.warning("%s, line %d: entries without an xml:id are left out (%d in all).", source.name, line, count)


def _entry_elements(root: Element) -> Iterator[tuple[Element, str]]:
    for element in (root, *root.descendants(*_LABELS, "list")):
        if element.name in _LABELS:
            yield element, _LABELS[element.name]
        elif element.name == "list" and (kind := element.get("type")):
            yield from ((item, standard_label(kind)) for item in element.all("item") if item.all("name"))


def _id(element: Element) -> str:
    numbers = [(idno.get("type"), _text(idno)) for idno in element.all("idno")]
    own = (number for kind, number in numbers if kind == OWN_ID_TYPE)
    if found := next(own, "") or element.get("xml:id", "id", "key"):
        return found
    others = [number for _, number in numbers if not _URI.match(number)]
    pointers = [*element.get("sameAs", "corresp", "ref", "source").split(), *_uris(element)]
    return next(filter(None, (*others, *pointers, element.get("n"))), "")


def _names(element: Element, label: str) -> tuple[str, ...]:
    found = element.all(*_NAMES.get(label, ("name",)))
    if not found and label == "LOC":
        found = next(filter(None, map(element.all, _PLACE_PARTS)), [])
    found.sort(key=lambda name: not _PREFERRED.match(name.get("type", "subtype")))
    names = [form for name in found for form in _forms(name)]
    return tuple(dict.fromkeys(name for name in names if name and not _URI.match(name)))


def _forms(name: Element) -> list[str]:
    """The name as a register sorts it, then the maiden names, pseudonyms and nicknames inside it."""
    if regular := name.all("reg"):
        return [_text(regular[0]), *(_text(other) for other in name.all("orig", "addName"))]
    if (inner := name.all(name.name)) and not _text(name, without={name.name}):
        return [form for element in inner for form in _forms(element)]
    surnames, added = name.all("surname"), [_text(element) for element in name.all("addName")]
    if not surnames:
        return [_text(name)] if not name.all("forename") else [_text(name, without={"addName"}), *added]
    rest = _text(name, without={"surname", "addName"}).strip(" ,")
    by_kind: dict[str, list[str]] = {}
    for surname in surnames:
        kind = surname.get("type").lower()
        is_former = any(word in kind for word in ("birth", "maiden", "geb", "alt", "var", "former"))
        by_kind.setdefault(kind if is_former else "", []).append(_text(surname))
    whole = [" ".join(parts).strip(" ,") for _, parts in sorted(by_kind.items())]
    return [", ".join(filter(None, (surname, rest))) for surname in whole] + added


def _text(element: Element, without: Container[str] = ()) -> str:
    return tidy(_WORD_BREAK.sub("", "".join(_pieces(element, without))))


def _pieces(element: Element, without: Container[str]) -> Iterator[str]:
    position = element.content_start
    for child in element.children:
        yield element.file.text_between(position, child.start)
        position = child.end
        is_passed_over = element.name == "choice" and child.name in ("abbr", "sic", "orig")
        if child.name in _ASIDES or child.name in without or is_passed_over:
            continue
        if child.name in MILESTONES:
            yield "\0" if breaks_word(child) else " "
        # Parts of a name often stand with no space between them.
        space = " " if child.name in _NAME_PARTS or child.name in ("p", "item") else ""
        yield from (space, *_pieces(child, without), space)
    yield element.file.text_between(position, element.content_end)


def _date(element: Element, name: str) -> str:
    event = element.first(name)
    if event is None:
        return ""
    for holder in (event, *event.all("date")):
        start, end = holder.get("notBefore", "from", "notBefore-iso"), holder.get("notAfter", "to", "notAfter-iso")
        if exact := holder.get("when", "when-iso"):
            return exact
        if start or end:
            return _period(start, end)
    return _text(event.first("date") or event, without={"placeName", "settlement"})


def _period(start: str, end: str) -> str:
    if start and end:
        return start if start == end else f"{start} – {end}"
    return f"after {start}" if start else f"before {end}"


def _sex(element: Element) -> str | None:
    values = [value for child in element.all("sex", "gender") for value in (child.get("value"), _text(child))]
    return next(filter(None, map(facts.sex, (element.get("sex", "gender"), *values))), None)


def _descriptions(element: Element) -> Iterator[str]:
    yield from map(_text, element.all(*_DESCRIPTIONS))
    for location in element.all("location"):
        yield from map(_text, location.all("placeName", *_PLACE_PARTS))
    if element.all("placeName"):
        yield from map(_text, element.all("region", "country"))


def _uris(element: Element) -> tuple[str, ...]:
    pointers = [value for name, value in element.attributes.items() if name in ("source", "sameAs", "corresp", "ref")]
    pointers += [idno.text for idno in element.all("idno")]
    pointers += [name.get("ref") for name in element.all("persName", "placeName", "orgName")]
    return tuple(dict.fromkeys(_URI.findall(" ".join(pointers))))
