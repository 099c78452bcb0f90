"""A document's names with a reviewer's verdicts, and what a correction or a new run makes of them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from onomast.document import Document, Entity, Result, Span, Unplaced, Unprocessed, in_text_order
from onomast.errors import InputError, OnomastError
from onomast.labels import standard_label
from onomast.settings import explain

Key = tuple[int, int, str]
Author = Literal["file", "model", "reviewer"]
# A name whose type or extent was corrected is "replaced" by a new one, so that no later run brings it back.
Verdict = Literal["open", "accepted", "rejected", "replaced"]
Ranged = TypeVar("Ranged", "Name", Unprocessed)

NOT_SEARCHED = "no model has searched it yet"


class ConflictError(OnomastError):
    pass


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    label: str
    author: Author
    verdict: Verdict = "open"
    confidence: float | None = None
    ref: str | None = None

    @property
    def key(self) -> Key:
        return self.start, self.end, self.label

    @property
    def stands(self) -> bool:
        return self.verdict in ("open", "accepted")

    @property
    def is_pending(self) -> bool:
        """What the file itself marks needs no verdict."""
        return self.verdict == "open" and self.author == "model"


@dataclass(frozen=True)
class Standing:
    """A name that does not exist counts as open."""

    verdict: Verdict = "open"
    ref: str | None = None

    def describes(self, name: Name | None) -> bool:
        if name is None or name.verdict == "open":
            return self.verdict == "open"
        return (self.verdict, self.ref) == (name.verdict, name.ref)


@dataclass(frozen=True)
class Change:
    start: int
    end: int
    label: str
    before: Standing
    after: Standing


@dataclass(frozen=True)
class Progress:
    """`searched` says whether a model has run, and `unprocessed` counts the characters that it has not read."""

    names: int
    pending: int
    searched: bool
    unprocessed: int
    complete: bool


@dataclass(frozen=True)
class Review:
    """`finished` is the reviewer's word that they have read the whole text."""

    names: tuple[Name, ...] = ()
    unprocessed: tuple[Unprocessed, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    run: Mapping[str, Any] = field(default_factory=dict)
    finished: bool = False
    version: int = 0

    @classmethod
    def begin(cls, result: Result, machine_marked: Mapping[Key, float | None] | None = None) -> Self:
        """Takes up the record of an earlier review. `machine_marked` lists a model's work in the file's own markup."""
        run = {key: value for key, value in result.run.items() if key != "review"}
        # Of a name that is marked twice, the linked one counts.
        entities = sorted(result.entities, key=lambda entity: bool(entity.ref))
        names = {name.key: name for name in _names(entities, "model" if result.run else "file")}
        for key, confidence in (machine_marked or {}).items():
            names[key] = replace(names[key], author="model", confidence=confidence)
        record = _read_record(result)
        if record.complete:
            names = {key: replace(name, verdict="accepted") for key, name in names.items()}
        for name in record.decisions:
            # Where the names were edited after the export, they count and the record does not.
            if 0 <= name.start < name.end <= len(result.text) and name.stands == (name.key in names):
                names[name.key] = replace(name, ref=names.get(name.key, name).ref)
        return cls(_in_order(names.values()), result.unprocessed, result.unplaced, run, record.complete)

    @property
    def progress(self) -> Progress:
        pending = sum(name.is_pending for name in self.names)
        complete = self.finished and not pending
        return Progress(
            names=sum(name.stands for name in self.names),
            pending=pending,
            searched=bool(self.run),
            unprocessed=0 if complete else sum(gap.end - gap.start for gap in self.unprocessed),
            complete=complete,
        )

    def corrected(self, changes: Sequence[Change], finished: bool | None, length: int) -> Self:
        """All changes or none. Sending the same ones twice does no harm."""
        names = {name.key: name for name in self.names}
        by_key = {(change.start, change.end, change.label): change for change in changes}
        for start, end, _ in by_key:
            if not 0 <= start < end <= length:
                raise InputError(f"{start}-{end} is not a range of this text of {length:,} characters.")
        as_expected = all(change.before.describes(names.get(key)) for key, change in by_key.items())
        if not as_expected and not all(change.after.describes(names.get(key)) for key, change in by_key.items()):
            raise ConflictError("Somebody has corrected this name in the meantime. Load the document again.")
        for key, change in by_key.items():
            name = replace(names.pop(key, Name(*key, "reviewer")), verdict=change.after.verdict, ref=change.after.ref)
            if (name.author, name.verdict) != ("reviewer", "open"):
                names[key] = name
        finished = self.finished if finished is None else finished
        return replace(self, names=_in_order(names.values()), finished=finished)

    def searched(self, result: Result) -> Self:
        """A run replaces the pending names of the passages that it has read, and nothing else."""
        known = {name.key for name in self.names}
        settled = [name for name in self.names if not name.is_pending]
        rivals = Overlaps([name for name in settled if name.stands])
        gaps = Overlaps(result.unprocessed)
        found = [
            name
            for name in _names(result.entities, "model")
            if name.key in known or not _has_other_reading(name, rivals)
        ]
        fresh = Overlaps(found)
        unread = (
            name
            for name in self.names
            if name.is_pending and any(gaps.near(name)) and not _has_other_reading(name, fresh)
        )
        names = {name.key: name for name in (*unread, *found, *settled)}
        return replace(
            self,
            names=_in_order(names.values()),
            unprocessed=result.unprocessed,
            unplaced=result.unplaced,
            run=result.run,
        )

    def result(self, document: Document) -> Result:
        """The names that stand. `run["review"]` records the verdicts, with the confidence that the model had."""
        progress = self.progress
        entities = (
            document.entity(*name.key, name.confidence if name.verdict == "open" else None, name.ref)
            for name in self.names
            if name.stands
        )
        decisions = [vars(name) for name in self.names if not name.is_pending]
        run = {
            **self.run,
            "review": {"complete": progress.complete, "pending": progress.pending, "decisions": decisions},
        }
        if progress.complete:
            return Result(document, in_text_order(entities), run=run)
        is_unread = not self.run and document.text.strip() and all(name.author == "reviewer" for name in self.names)
        unprocessed = (Unprocessed(0, len(document.text), NOT_SEARCHED),) if is_unread else self.unprocessed
        return Result(document, in_text_order(entities), unprocessed, self.unplaced, run)


@dataclass(frozen=True)
class _Record:
    complete: bool = False
    decisions: tuple[Name, ...] = ()


_RECORD = TypeAdapter(_Record)


def _read_record(result: Result) -> _Record:
    try:
        return _RECORD.validate_python(result.run.get("review") or {})
    except ValidationError as error:
        raise InputError(f"The record of the review of {result.id} is damaged. {explain(error)[:300]}") from error


class Overlaps(Generic[Ranged]):
    def __init__(self, ranges: Iterable[Ranged]) -> None:
        self._ranges: list[Ranged] = sorted(ranges, key=lambda item: item.start)
        self._reach = list(accumulate((item.end for item in self._ranges), max))

    def near(self, name: Name | Span) -> Iterator[Ranged]:
        """The ranges that overlap the name."""
        first = bisect_left(self._reach, name.start + 1)
        last = bisect_left(self._ranges, name.end, key=lambda item: item.start)
        return (self._ranges[index] for index in range(first, last) if self._ranges[index].end > name.start)


def _has_other_reading(name: Name, others: Overlaps[Name]) -> bool:
    return any(_is_other_reading(name, other) for other in others.near(name))


def _is_other_reading(name: Name, other: Name) -> bool:
    """Of two names that overlap, only one of another type can lie within the other."""
    inside = other.start <= name.start and name.end <= other.end
    around = name.start <= other.start and other.end <= name.end
    return inside == around or standard_label(name.label) == standard_label(other.label)


def _names(entities: Iterable[Entity], author: Author) -> list[Name]:
    return [Name(e.start, e.end, e.label, author, confidence=e.confidence, ref=e.ref) for e in entities]


def _in_order(names: Iterable[Name]) -> tuple[Name, ...]:
    return tuple(sorted(names, key=lambda name: (name.start, -name.end, name.label)))
