"""A project's own list of persons, places and organisations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

_SCHEME = re.compile(r"^https?://(?:www\.|sws\.)?")


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """`names` starts with the preferred name. An entry without a `label` can stand for a name of any type.

    `born` is the earliest year of birth that the register allows, and `died` the latest year of death.
    """

    id: str
    label: str | None
    names: tuple[str, ...]
    description: str = ""
    life: str = ""
    born: int | None = None
    died: int | None = None
    sex: str | None = None
    uris: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.names[0]


class Register:
    """Entries that repeat an id and a name, as the lists in the back of several letters do, are joined."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        repeats: dict[tuple[str | None, str, str], list[Entry]] = {}
        for entry in entries:
            repeats.setdefault((entry.label, entry.id, entry.name), []).append(entry)
        self._entries = list(map(join, repeats.values()))
        self._by_pointer = {(entry.label, _address(uri)): entry for entry in self._entries for uri in entry.uris}
        self._by_pointer |= {(entry.label, _address(entry.id)): entry for entry in self._entries}

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _resolve(self, pointer: str, label: str) -> Entry | None:
        """The entry meant by `P1`, `#P1`, `persons.xml#P1`, `psn:P1`, a URI ending in the id, or an authority URI."""
        address = _address(pointer)
        keys = [address]
        # The number at the end of an authority URI is not the project's own number.
        if not (last := re.split("[#/:]", address)[-1]).isdigit() or "/" not in address or "#" in address:
            keys.append(last)
        found = (self._by_pointer.get((kind, key)) for key in keys for kind in (label, None))
        return next(filter(None, found), None)

    def referents(self, ref: str, label: str) -> list[Entry]:
        """The entries that a `ref` points to. It may hold several pointers, to one entry or to several."""
        if entry := self._by_pointer.get((label, ref)) or self._by_pointer.get((None, ref)):
            return [entry]
        return list(dict.fromkeys(filter(None, (self._resolve(pointer, label) for pointer in ref.split()))))


def join(entries: Sequence[Entry]) -> Entry:
    """One entry with the names of all, and each fact from the first that has it."""
    if len(entries) == 1:
        return entries[0]
    dated = next((entry for entry in entries if entry.life), entries[0])
    return replace(
        dated,
        names=tuple(dict.fromkeys(name for entry in entries for name in entry.names)),
        description=next((entry.description for entry in entries if entry.description), ""),
        sex=next((entry.sex for entry in entries if entry.sex), None),
        uris=tuple(dict.fromkeys(uri for entry in entries for uri in entry.uris)),
    )


def _address(pointer: str) -> str:
    return _SCHEME.sub("", pointer).rstrip("/")
