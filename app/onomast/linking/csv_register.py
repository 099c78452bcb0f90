"""Reads a register from a table, as spreadsheets save it."""

import logging
import re
from collections.abc import Iterator

from onomast.errors import InputError
from onomast.files import Source
from onomast.labels import standard_label
from onomast.linking import facts, lexicon
from onomast.linking.register import Entry, join
from onomast.linking.spelling import fold, tidy
from onomast.sheets import read_sheet

_log = logging.getLogger(__name__)

# Headings without case, accents, spaces and punctuation. Where several columns match, the earlier pattern wins.
_HEADINGS = {
    "id": (
        "(?:xml|person(?:en)?|place|orts?|org|register|entity|project|projekt)?id",
        "key|schlu?e?ssel|identifier|identifiant|identifikator|kennung|sigle|code",
        "ref|nr|nummer|number|no|numero|lfdnr",
        "uri|url|gnd(?:id|nr|nummer)?|wikidata(?:id)?|qid|viaf|geonames(?:id)?",
    ),
    "name": (
        "(?:full|preferred|pref|main|standard|haupt|voller|vollstandiger|bevorzugter)?name|nom|naam|nome|nombre",
        "(?:pers|person|personen|place|orts|org|organi[sz]ation)name|ansetzung(?:sform)?|lemma|heading|preflabel",
        "person|personne|place|ort|lieu|organi[sz]ation|institution|korperschaft|bezeichnung",
        "label|title|titel",
    ),
    "surname": ("surname|lastname|familyname|nachname|familienname|zuname|nomdefamille|achternaam|cognome",),
    "forename": ("forenames?|firstnames?|givennames?|vornamen?|prenoms?|voornaam|voornamen",),
    "type": ("(?:entity|entitats)?type?|kind|art|category|kategorie|categorie|class|klasse", "label"),
    "birth": (
        "born|birth(?:date|year)?|(?:date|year)ofbirth|geb(?:oren)?|geburt(?:sdatum|sjahr)?|(?:datede)?naissance",
    ),
    "death": ("died|death(?:date|year)?|(?:date|year)ofdeath|gest(?:orben)?|tod|(?:todes|sterbe)(?:datum|jahr)|deces",),
    "life": ("dates|life(?:dates|span)?|lebensdaten|daten|years",),
    "sex": ("sex|gender|geschlecht|sexe",),
}
_VARIANTS = re.compile(
    "variant|alias|^alt(?:ernat|name|label|$)|synonym|(?:other|andere|weitere)(?:name|form|spell|schreib)|schreibweise"
    "|spelling|pseudonym|aka$|alsoknown|geburtsname|maidenname|namensform|nebenform"
)
_DESCRIPTION = re.compile(
    "description|beschreibung|notes?$|notiz|anmerkung|bemerkung|comment|kommentar|occupation|beruf|profession|region"
    "|country|land$|pays$"
)
_TYPES = {
    "PER": re.compile("pers(?:on(?:s|en|ne|nes)?|name|onen?name)?|people|persoon"),
    "LOC": re.compile("place(?:s|name)?|ort(?:e|sname)?|lieux?|locations?|plaats(?:en)?|settlement|geografikum"),
    "ORG": re.compile("org(?:s|name|ani[sz]ation(?:s|en)?)?|institution(?:s|en)?|koe?rperschaft(?:en)?"),
}
_DAY_COUNT = re.compile(r"\d{5}")
_LIST_MARKS = re.compile(r"[|;\n]")


def read_entries(source: Source) -> Iterator[Entry]:
    """Rows that repeat an id add their names to it."""
    sheet = read_sheet(source, _rate_as_header)
    if not _rate_as_header(sheet.header):
        raise InputError(
            f"{source.name} is not a register: it is not TEI, and no row of it names an id column and a name column. "
            "Start the table with a row such as: id,name,type,variants"
        )
    headings = list(map(_heading, sheet.header))
    columns = _columns(headings)
    variants = [at for at, heading in enumerate(headings) if _VARIANTS.search(heading)]
    descriptions = [at for at, heading in enumerate(headings) if _DESCRIPTION.match(heading)]
    default_label = _label_of_table(source, headings, columns)
    entries: dict[tuple[str | None, str], list[Entry]] = {}
    for line, written in sheet.rows:
        row = [cell.strip() for cell in written]
        if len("".join(row)) == 1:
            continue  # a letter of the alphabet, as a heading
        if not any(row[1:]):
            _log.warning("%s, line %d: %r is left out, as it is not a whole entry.", source.name, line, row[0][:80])
            continue
        cells = {role: tidy(row[at]) for role, at in columns.items()}
        if all(_heading(row[at]) == headings[at] for at in columns.values()):
            continue  # the header again
        label = _label(cells.get("type", ""), default_label)
        names = [*_main_names(cells), *(name for at in variants for name in _split(row[at], label))]
        if not cells["id"] or not names:
            raise source.fault(line, f"the row has no {'name' if cells['id'] else 'id'}. Fill it in or delete the row.")
        dates = _dates(cells)
        if days := next(filter(_DAY_COUNT.fullmatch, dates), None):
            raise source.fault(line, f"{days} is a spreadsheet's count of days. Format the column as dates.")
        life = facts.life(*dates)
        entry = Entry(
            cells["id"],
            label,
            tuple(dict.fromkeys(names)),
            description="; ".join(tidy(row[at]) for at in descriptions if row[at]),
            life=life.text,
            born=life.born,
            died=life.died,
            sex=facts.sex(cells.get("sex", "")),
            uris=tuple(uri for cell in row if cell.startswith(("http://", "https://")) for uri in cell.split()),
        )
        entries.setdefault((label, entry.id), []).append(entry)
    return map(join, entries.values())


def _rate_as_header(cells: list[str]) -> int:
    columns = _columns(list(map(_heading, cells)))
    return len(columns) if "id" in columns and columns.keys() & {"name", "surname"} else 0


def _heading(cell: str) -> str:
    return re.sub(r"\(.*|[\W_]", "", fold(cell))


def _columns(headings: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for role, patterns in _HEADINGS.items():
        found = (at for pattern in patterns for at, heading in enumerate(headings) if re.fullmatch(pattern, heading))
        if (at := next((at for at in found if at not in columns.values()), None)) is not None:
            columns[role] = at
    return columns


def _standard_type(word: str) -> str | None:
    return next((label for label, pattern in _TYPES.items() if pattern.fullmatch(word)), None)


def _label(cell: str, of_table: str | None) -> str | None:
    """In a table of persons, "mythical" is a kind of person. In a mixed one, "ship" is a type of its own."""
    if (label := _standard_type(fold(cell)) or standard_label(cell)) in _TYPES:
        return label
    return of_table or ("LOC" if lexicon.plain(cell) in lexicon.PLACE_KINDS else label or None)


def _label_of_table(source: Source, headings: list[str], columns: dict[str, int]) -> str | None:
    """What the headings or else the file's name say, such as `Ortsname` or `orte.csv`."""
    if "type" not in columns and columns.keys() & {"surname", "forename", "birth", "sex"}:
        return "PER"
    words = [headings[columns["name"]]] if "name" in columns else []
    in_file_name = re.findall("[a-z]+", re.sub("register|verzeichnis|liste?|index", " ", fold(source.name)))
    for hints in (words, [word.replace("orts", "ort") for word in in_file_name]):
        if len(labels := set(map(_standard_type, hints)) - {None}) == 1:
            return labels.pop()
    return None


def _main_names(cells: dict[str, str]) -> list[str]:
    name, forename = cells.get("name", ""), cells.get("forename", "")
    if "surname" in cells:
        names = [name, ", ".join(filter(None, (cells["surname"], forename)))]
    else:  # German lists head the surname "Name"
        names = [", ".join(filter(None, (name, forename))) if forename not in name.split(",")[-1] else name]
    return list(filter(None, names))


def _split(cell: str, label: str | None) -> list[str]:
    """A comma parts variants only where it cannot be the one in "Goethe, Johann"."""
    parts = _LIST_MARKS.split(cell)
    if len(parts) == 1:
        by_comma = [part.strip() for part in cell.split(",")]
        if label in ("LOC", "ORG") or all(" " in part for part in by_comma):
            parts = [cell, *by_comma]
    return list(filter(None, map(tidy, parts)))


def _dates(cells: dict[str, str]) -> tuple[str, str]:
    birth, *death = re.split(r"\s*[–—]\s*|\s+-\s+|(?<=\d{4})-(?=\d{4}|$)", cells.get("life", ""), maxsplit=1)
    return cells.get("birth") or (birth if death else ""), cells.get("death") or "".join(death)
