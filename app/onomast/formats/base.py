"""What a file format offers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from onomast.document import Result
from onomast.files import Source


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
