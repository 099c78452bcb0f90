"""What a file format offers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from onomast.document import Box, Entity, Result, Unprocessed
from onomast.errors import TooLargeError
from onomast.files import Source

MAX_OVERLAP = 200

Marked = TypeVar("Marked", Entity, Unprocessed)


@dataclass(frozen=True)
class FormatOptions:
    """`tei_elements` maps a label to its TEI element, with any attributes: `{"SHIP": 'rs type="ship"'}`."""

    tei_elements: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Format:
    """`detect` looks at content and is cheap. A `per_document` writer is given one result per file."""

    name: str
    suffix: str
    media_type: str
    detect: Callable[[Source], bool] | None = None
    read: Callable[[Source, FormatOptions], Iterator[Result]] | None = None
    write: Callable[[Iterable[Result], FormatOptions], Iterator[bytes]] | None = None
    per_document: bool = False


@dataclass(kw_only=True)
class AnnotatedOrigin:
    """The origin of a document from a corpus or an annotation tool: it has its own `names`, and no pages."""

    names: tuple[Entity, ...] = ()

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        return None, ()

    def still_tags(self, result: Result) -> bool:
        """Whether the result is the file's own annotation. A model's that happens to agree with it is not."""
        return not result.run and result.entities == self.names


def limit_overlap(document_id: str, ranges: Iterable[Marked]) -> Iterator[Marked]:
    """Each name holds a copy of its text, so a small file of heaped names could fill the memory."""
    covered = reach = 0
    for marked in ranges:
        covered, reach = covered + marked.end - marked.start, max(reach, marked.end)
        if covered > MAX_OVERLAP * reach:
            raise TooLargeError(f"{document_id} has more than {MAX_OVERLAP} names or passages on top of each other.")
        yield marked
