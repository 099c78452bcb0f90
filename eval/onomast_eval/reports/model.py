"""What a report holds, whatever its format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from onomast_eval.comparison import Comparison


class Mark(NamedTuple):
    """A row's point in a plot, with its interval and the single values behind it."""

    value: float
    low: float | None = None
    high: float | None = None
    dots: Sequence[float] = ()


class Row(NamedTuple):
    """`system` is the index of the system that the row is about, if it is one."""

    cells: Sequence[str]
    mark: Mark | None = None
    system: int | None = None


@dataclass(frozen=True)
class Table:
    """The first `text_columns` hold words and the rest numbers. `plot` heads the marks; `signed` ones lie around 0."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Row]
    text_columns: int = 1
    plot: str = ""
    signed: bool = False

    def sparse_rows(self) -> Iterator[Row]:
        """The rows, with a first cell that repeats the one above left blank."""
        above = None
        for row in self.rows:
            first = row.cells[0]
            yield row._replace(cells=("", *row.cells[1:])) if first == above and self.text_columns > 1 else row
            above = first


class Report(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def comparison(self) -> Comparison: ...

    @property
    def notes(self) -> Sequence[str]:
        """What a reader must know before trusting the figures."""

    def tables(self) -> Sequence[Table]: ...

    def data(self) -> Mapping[str, Any]:
        """Everything, unrounded, as JSON values."""

    def records(self) -> Sequence[Mapping[str, Any]]:
        """Unrounded rows with the same keys, for a spreadsheet."""
