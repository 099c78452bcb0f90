"""Estimates with what a reader must know about them, as text, JSON or CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from onomast.files import json_line
from onomast.formats.csv import write_table
from onomast.wording import columns

METHOD_NAMES = {
    "naive": "naive",
    "gold": "gold only",
    "ppi": "PPI",
    "dsl": "DSL",
    "bayes": "Bayes",
    "mle": "max. likelihood",
}


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound the 95% interval. `group` holds the values of the `by` columns."""

    method: str
    term: str
    estimate: float
    low: float
    high: float
    se: float
    group: str | None = None
    details: Mapping[str, float] = field(default_factory=dict)

    def record(self) -> dict[str, Any]:
        values = asdict(self)
        return {key: value for key, value in (values | values.pop("details")).items() if key != "details"}


@dataclass(frozen=True)
class Findings:
    """`comparison` holds estimates that are shown beside the others. `failures` says why some are missing."""

    title: str
    scale: str
    facts: Mapping[str, Any]
    estimates: Sequence[Estimate]
    comparison: Sequence[Estimate] = ()
    warnings: Sequence[str] = ()
    failures: Sequence[str] = ()

    def side_by_side(self) -> dict[tuple[str, str | None], list[Estimate]]:
        """The methods' estimates for each term and group."""
        rows: dict[tuple[str, str | None], list[Estimate]] = {}
        for estimate in (*self.estimates, *self.comparison):
            rows.setdefault((estimate.term, estimate.group), []).append(estimate)
        return rows

    def json(self) -> Iterator[bytes]:
        data = {
            "estimates": [estimate.record() for estimate in self.estimates],
            **({"comparison": [estimate.record() for estimate in self.comparison]} if self.comparison else {}),
            "scale": self.scale,
            **self.facts,
            "warnings": self.warnings,
            "failures": self.failures,
        }
        yield json_line(data, indent=2)

    def csv(self) -> Iterator[bytes]:
        records = [estimate.record() for estimate in (*self.estimates, *self.comparison)]
        header = list(dict.fromkeys(key for record in records for key in record))
        return write_table(header, ([record.get(key) for key in header] for record in records))

    def text(self) -> str:
        rows = []
        for (term, group), estimates in self.side_by_side().items():
            decimals = _decimals(estimates)
            for index, estimate in enumerate(estimates):
                value, low, high = (f"{x:z,.{decimals}f}" for x in (estimate.estimate, estimate.low, estimate.high))
                rows.append(
                    {
                        "group": "" if index else group or "",
                        "term": "" if index else term,
                        "method": METHOD_NAMES[estimate.method],
                        self.scale: value,
                        "95% interval": f"{low} to {high}",
                        **_shown_details(estimate.details, decimals, with_rows=bool(group) and not index),
                    }
                )
        titles = dict.fromkeys(title for row in rows for title, cell in row.items() if cell)
        header = sorted(titles, key=lambda title: title != "group")
        lines = [header, *([row.get(title, "") for title in header] for row in rows)]
        return "\n".join([self.title, "", *columns(lines, header.index(self.scale)), ""])


def _shown_details(details: Mapping[str, float], decimals: int, with_rows: bool) -> dict[str, str]:
    shown = {}
    if "odds" in details:
        shown["odds"] = "{odds:.{0}g} ({odds_low:.{0}g} to {odds_high:.{0}g})".format(max(decimals, 3), **details)
    if "r_hat" in details:
        shown |= {"R-hat": f"{details['r_hat']:.3f}", "ESS": f"{details['ess']:,.0f}"}
    if "gold_rows" in details and with_rows:
        shown["gold rows"] = "{gold_rows:,} of {rows:,}".format_map(details)
    return shown


def _decimals(estimates: Sequence[Estimate]) -> int:
    """Enough to show two digits of the smallest standard error."""
    errors = [estimate.se for estimate in estimates if estimate.se > 1e-9 * abs(estimate.estimate)]
    return min(max(1 - math.floor(math.log10(min(errors, default=0.01))), 0), 12)
