"""Documents and the names found in them. Offsets are half-open and count Unicode code points."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from onomast.errors import InputError

META_FOR_MODELS = ("title", "date", "language")


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled range of some text."""

    start: int
    end: int
    label: str
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle on the page image, in the unit of the source file."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Entity:
    """A name in a document. `text` is always the document's `text[start:end]`."""

    start: int
    end: int
    label: str
    text: str
    confidence: float | None = None
    ref: str | None = None
    page: str | None = None
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True, slots=True)
class Unprocessed:
    """A passage that was not searched for names."""

    start: int
    end: int
    reason: str


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A name that a reply holds and the source lacks."""

    label: str
    text: str


class Origin(Protocol):
    """What a reader keeps of a file, so that its writer can give the same file back."""

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        """The page on which a range of the text starts, and its boxes, as far as the file tells."""


@dataclass(frozen=True)
class Document:
    """A source text. The `meta` keys `date`, `language` and `title` are shown to the model."""

    id: str
    text: str
    meta: Mapping[str, Any] = field(default_factory=dict)
    origin: Origin | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        try:
            self.text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"{self.id} has half a character (a lone surrogate) at position {error.start}.") from error

    def entity(
        self, start: int, end: int, label: str, confidence: float | None = None, ref: str | None = None
    ) -> Entity:
        if not 0 <= start < end <= len(self.text):
            raise ValueError(f"{start}-{end} is not a range of a text of {len(self.text)} characters")
        page, boxes = self.origin.locate(start, end) if self.origin else (None, ())
        return Entity(start, end, label, self.text[start:end], confidence, ref, page, boxes)

    def entities(self, spans: Iterable[Span]) -> tuple[Entity, ...]:
        return in_text_order(self.entity(s.start, s.end, s.label, s.confidence) for s in spans)


@dataclass(frozen=True)
class Result:
    """A document with its names: those a recogniser found, or those its file already marks."""

    document: Document
    entities: tuple[Entity, ...] = ()
    unprocessed: tuple[Unprocessed, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    run: Mapping[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def unprocessed_characters(self) -> int:
        return sum(gap.end - gap.start for gap in self.unprocessed)


@runtime_checkable
class Recogniser(Protocol):
    """Finds names. Callers run many `recognise` calls at once, which lets a model batch them."""

    async def recognise(self, document: Document) -> Result: ...

    async def aclose(self) -> None: ...


def in_text_order(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """By start, with an outer name before the names inside it."""
    return tuple(sorted(entities, key=lambda entity: (entity.start, -entity.end, entity.label)))


def review_of(result: Result) -> Mapping[str, Any] | None:
    review = result.run.get("review")
    return review if isinstance(review, Mapping) else None


def is_reviewed(result: Result) -> bool:
    """Whether its review was finished. Without a record of one, a result that was read whole counts as corrected."""
    review = review_of(result)
    return not result.unprocessed if review is None else bool(review.get("complete"))


def total_usage(usages: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for usage in usages:
        total.update(usage)
    return dict(total)
