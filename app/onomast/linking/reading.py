"""Register files, told apart by their content."""

from collections.abc import Iterable
from pathlib import Path

from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.xml.encoding import root_tag
from onomast.linking import csv_register, tei_register
from onomast.linking.register import Entry, Register


def read_register(sources: Iterable[Source | Path | str]) -> Register:
    """One register from TEI and CSV files. A folder stands for the XML files and tables in it."""
    entries: list[Entry] = []
    for source in sources:
        found = _entries(source) if isinstance(source, Source) else _entries_at(Path(source))
        if not found:
            raise InputError(
                f"{source.name if isinstance(source, Source) else source} holds no register entries. "
                "Each person, place or org needs a name and an id (in TEI, an xml:id)."
            )
        entries += found
    return Register(entries)


def _entries_at(path: Path) -> list[Entry]:
    if not path.is_dir():
        return _entries(Source.open(path))
    files = (file for file in sorted(path.rglob("[!.~]*")) if file.suffix.lower() in (".xml", ".csv", ".tsv", ".xlsx"))
    return [entry for file in files for entry in _entries(Source.open(file, str(file.relative_to(path))))]


def _entries(source: Source) -> list[Entry]:
    reader = tei_register if root_tag(source)[0] else csv_register
    return list(reader.read_entries(source))
