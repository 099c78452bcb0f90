"""Writes an index of names as a table, a web page or a TEI register."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from onomast.errors import InputError
from onomast.formats.csv import write_table
from onomast.formats.tei.vocabulary import NAMESPACE
from onomast.formats.xml.splicing import escape, format_attributes
from onomast.linking.facts import ACTIVE
from onomast.linking.index import Index, IndexEntry, UniqueIds, sort_key
from onomast.linking.tei_register import OWN_ID_TYPE
from onomast.rendering import render_html

_COLUMNS = ("id", "type", "name", "variants", "count", "documents", "pages", "context", "linked")
_CONTEXT_LINES_IN_TABLE = 5
_MAX_CELL = 32_000  # Excel holds 32,767 characters
_TITLES = {"PER": "Persons", "LOC": "Places", "ORG": "Organisations"}
_ELEMENTS = {
    "PER": ("listPerson", "person", "persName"),
    "LOC": ("listPlace", "place", "placeName"),
    "ORG": ("listOrg", "org", "orgName"),
}
_XML_ID = re.compile(r"[A-Za-zÀ-ÖØ-öø-ÿ_][A-Za-zÀ-ÖØ-öø-ÿ0-9_.-]*")
_TEI_START = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{namespace}">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Index of names</title></titleStmt>
      <publicationStmt><p>Unpublished.</p></publicationStmt>
      <sourceDesc><p>Made by Onomast. Documents read: {documents}.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
"""


def write_index(index: Index, format: str) -> Iterator[bytes]:
    return _WRITERS[index_format(format)](index)


def index_format(name: str) -> str:
    if name.lower() not in _WRITERS:
        raise InputError(f"An index cannot be written as '{name}'. Choose one of: {', '.join(_WRITERS)}.")
    return name.lower()


def _write_csv(index: Index) -> Iterator[bytes]:
    return write_table(_COLUMNS, map(_row, index.entries))


def _row(entry: IndexEntry) -> tuple[str | int, ...]:
    pages = entry.pages
    lines = dict.fromkeys(one.before + one.text + one.after for one in entry.occurrences)
    return (
        entry.id,
        entry.label,
        entry.name,
        _cell(entry.variants),
        len(entry.occurrences),
        _cell(pages),
        _cell(f"{document}: {', '.join(found)}" for document, found in pages.items() if found),
        _cell(list(lines)[:_CONTEXT_LINES_IN_TABLE]),
        "yes" if entry.linked else "no",
    )


def _cell(values: Iterable[str]) -> str:
    cell = " | ".join(values)
    if len(cell) <= _MAX_CELL:
        return cell
    kept = cell[:_MAX_CELL].rpartition(" | ")[0]
    return f"{kept} | … {cell.count(' | ') - kept.count(' | ')} more"


def _write_html(index: Index) -> Iterator[bytes]:
    sections = [
        (_TITLES.get(label, label), len(entries), [(letter, list(run)) for letter, run in groupby(entries, _letter)])
        for label, entries in index.sections.items()
    ]
    yield render_html("onomast.linking", "index.html", index=index, sections=sections).encode()


def _letter(entry: IndexEntry) -> str:
    first = "".join(sort_key(entry.name)[0])[:1].upper()
    # Scripts without capitals have too many signs for an alphabet bar.
    return first if first.isupper() else "#"


def _write_tei(index: Index) -> Iterator[bytes]:
    yield _TEI_START.format(namespace=NAMESPACE, documents=index.documents).encode()
    ids, used = UniqueIds(entry.id for entry in index.entries), set()
    for label, entries in index.sections.items():
        list_name, entry_name, _ = _ELEMENTS.get(label, ("list", "item", ""))
        kind = None if label in _ELEMENTS else re.sub(r"[^\w.-]", "_", label) or "other"
        yield f"      <{list_name}{format_attributes({'type': kind})}>\n".encode()
        for entry in entries:
            is_usable = _XML_ID.fullmatch(entry.id) and entry.id not in used
            xml_id = entry.id if is_usable else ids.make(f"{label} {entry.name}")
            used.add(xml_id)
            content = "".join(f"          {line}\n" for line in _tei_lines(entry, xml_id))
            yield f'        <{entry_name} xml:id="{xml_id}">\n{content}        </{entry_name}>\n'.encode()
        yield f"      </{list_name}>\n".encode()
    if not index.entries:
        yield b"      <p>No names.</p>\n"
    yield b"    </body>\n  </text>\n</TEI>\n"


def _tei_lines(entry: IndexEntry, xml_id: str) -> Iterator[str]:
    name = _ELEMENTS[entry.label][2] if entry.label in _ELEMENTS else "name"
    source = entry.source
    yield _element(name, entry.name, type="pref")
    for variant in dict.fromkeys([*(source.names if source else ()), *entry.variants]):
        if variant != entry.name:
            yield _element(name, variant, type="variant")
    if source and entry.label == "PER":
        birth, _, death = source.life.partition("–")
        is_active = source.life.startswith(ACTIVE)
        dates = {"floruit": source.life.removeprefix(ACTIVE)} if is_active else {"birth": birth, "death": death}
        yield from (_element(tag, text) for tag, text in {**dates, "sex": source.sex}.items() if text)
    if xml_id != entry.id:
        yield _element("idno", entry.id, type=OWN_ID_TYPE)
    if source:
        yield from (_element("idno", uri, type="URI") for uri in source.uris)
        if source.description:
            yield _element("note", source.description)
    yield f'<listBibl type="mentions" n="{len(entry.occurrences)}">'
    for one in entry.occurrences:
        page = _element("citedRange", one.page, unit="page") if one.page else ""
        quote = f"<quote>{escape(one.before)}<hi>{escape(one.text)}</hi>{escape(one.after)}</quote>"
        yield f"  <bibl>{_element('idno', one.document, type='document')}{page}<note>{quote}</note></bibl>"
    yield "</listBibl>"


def _element(name: str, text: str, **attributes: str) -> str:
    return f"<{name}{format_attributes(attributes)}>{escape(text)}</{name}>"


_WRITERS = {"csv": _write_csv, "html": _write_html, "tei": _write_tei}
