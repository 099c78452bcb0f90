"""The index of names of a collection."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from onomast.document import Entity, Result
from onomast.labels import USUAL_LABELS
from onomast.linking.context import context_of
from onomast.linking.deciding import Mention, mention_of
from onomast.linking.finder import Finder
from onomast.linking.grouping import Gatherer, Group, heading, linked_groups
from onomast.linking.register import Entry, Register
from onomast.linking.spelling import WORD, fold, tidy

_CONTEXT = 60


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A mention with its context line, which is `before + text + after`."""

    document: str
    page: str | None
    before: str
    text: str
    after: str


@dataclass(frozen=True)
class IndexEntry:
    """`id` is the project's own if the entry is `linked`, else made from the name. `source` is from the register."""

    id: str
    label: str
    name: str
    linked: bool
    occurrences: tuple[Occurrence, ...]
    source: Entry | None = None

    @property
    def variants(self) -> dict[str, int]:
        """The forms in the documents and how often each occurs, the most frequent first."""
        return dict(Counter(occurrence.text for occurrence in self.occurrences).most_common())

    @property
    def pages(self) -> dict[str, list[str]]:
        """The documents, each with its pages where the file has any."""
        pages: dict[str, dict[str | None, None]] = defaultdict(dict)
        for occurrence in self.occurrences:
            pages[occurrence.document][occurrence.page] = None
        return {document: sorted(filter(None, found), key=_padded) for document, found in pages.items()}


@dataclass(frozen=True)
class Index:
    """Persons, places, organisations and then other types, each in alphabetical order.

    `incomplete` lists the documents that have passages which were not searched for names.
    """

    entries: tuple[IndexEntry, ...]
    documents: int
    incomplete: tuple[str, ...] = ()

    @property
    def sections(self) -> dict[str, list[IndexEntry]]:
        sections: dict[str, list[IndexEntry]] = {}
        for entry in self.entries:
            sections.setdefault(entry.label, []).append(entry)
        return sections


_Found = tuple[tuple[int, int], Mention, Occurrence]  # with the numbers of its document and of the entity in it


def build_index(results: Iterable[Result], register: Register | None = None) -> Index:
    """Names with the same ref form one entry. Others are linked to the register, or else grouped by their spelling."""
    register = register or Register([])
    finder = Finder(register)
    found: dict[Group, list[_Found]] = defaultdict(list)
    waiting: list[tuple[Result, dict[int, _Found]]] = []
    incomplete, documents = [], 0
    for documents, result in enumerate(results, 1):
        unlinked = {}
        for at, groups in enumerate(linked_groups(result, register, finder)):
            item = (
                (documents, at),
                mention_of(result.text, result.entities[at]),
                _occurrence(result, result.entities[at]),
            )
            for group in groups:
                found[group].append(item)
            if not groups and item[2].text:
                unlinked[at] = item
        if unlinked:
            waiting.append((replace(result, document=replace(result.document, origin=None)), unlinked))
        if result.unprocessed:
            incomplete.append(result.id)
    gatherer = Gatherer(
        (mention for _, unlinked in waiting for _, mention, _ in unlinked.values()),
        ((group, dict.fromkeys(item[2].text for item in items)) for group, items in found.items() if not group.entry),
    )
    for result, unlinked in waiting:
        for at, group in enumerate(gatherer.groups(result)):
            if at in unlinked:
                found[group].append(unlinked[at])
    entries = sorted((_entry(group, items, gatherer) for group, items in found.items()), key=_place_in_index)
    return Index(tuple(_with_ids(entries)), documents, tuple(incomplete))


def _occurrence(result: Result, entity: Entity) -> Occurrence:
    return Occurrence(result.id, entity.page, *context_of(result.text, entity, _CONTEXT))


def _entry(group: Group, items: list[_Found], gatherer: Gatherer) -> IndexEntry:
    _, mentions, occurrences = zip(*sorted(items, key=lambda item: item[0]), strict=True)
    forms = Counter(gatherer.uninflected(group.label, occurrence.text) for occurrence in occurrences)
    first_line = " ".join([*occurrences[0].before.split()[-3:], occurrences[0].text])
    name = group.entry.name if group.entry else heading(group.label, forms, mentions, first_line)
    return IndexEntry(group.ref or "", group.label, name or group.ref or "", bool(group.ref), occurrences, group.entry)


def sort_key(name: str) -> tuple[tuple[str, ...], ...]:
    """Word by word and surname first, ignoring case, accents and punctuation. Numbers go by their value."""
    parts = fold(tidy(name)).partition(",")[::2]
    return tuple(tuple(WORD.findall(_padded(part))) for part in parts)


def _padded(text: str) -> str:
    """Sorts page 9v before page 10r."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text)


def _place_in_index(entry: IndexEntry) -> tuple[int, str, tuple[tuple[str, ...], ...], str, str]:
    section = USUAL_LABELS.index(entry.label) if entry.label in USUAL_LABELS else len(USUAL_LABELS)
    return section, entry.label, sort_key(entry.name), entry.name, entry.id


def _with_ids(entries: Sequence[IndexEntry]) -> Iterable[IndexEntry]:
    ids = UniqueIds(entry.id for entry in entries)
    return [entry if entry.id else replace(entry, id=ids.make(f"{entry.label} {entry.name}")) for entry in entries]


class UniqueIds:
    """Makes ids that XML accepts, such as `per-goethe-johann`."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._uses = Counter[str]()

    def make(self, name: str) -> str:
        stem = "-".join(word for word in WORD.findall(fold(name)) if word.isascii())[:60]
        stem = made = stem if stem[:1].isalpha() else f"id-{stem}"
        while made in self._taken:
            self._uses[stem] += 1
            made = f"{stem}-{self._uses[stem] + 1}"
        self._taken.add(made)
        return made
