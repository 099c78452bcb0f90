"""One HTML file that needs nothing else: tables, SVG plots, confusion matrices and every error in context."""

from math import ceil
from typing import NamedTuple

from onomast.rendering import render_html
from onomast_eval.reports.errors import concordance
from onomast_eval.reports.model import Report, Table
from onomast_eval.reports.wording import summary

_F1_CONTOURS = (0.2, 0.4, 0.6, 0.8)
_CURVE_STEPS = 30


class Axis(NamedTuple):
    low: float
    high: float

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * quarter / 4 for quarter in range(5)]

    def place(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.1f}%"


def render(report: Report) -> str:
    comparison = report.comparison
    points = [
        [comparison.estimate(system, comparison.scheme, measure) for measure in ("recall", "precision")]
        for system in comparison.systems
    ]
    return render_html(
        "onomast_eval.reports",
        "report.html",
        title=report.title,
        summary=summary(comparison),
        notes=report.notes,
        tables=[(table, _axis(table)) for table in report.tables()],
        systems=comparison.systems,
        scheme=comparison.scheme,
        labels=comparison.labels,
        points=points,
        contours={f1: _contour(f1) for f1 in _F1_CONTOURS},
        concordances=[concordance(system) for system in comparison.systems],
    )


def _axis(table: Table) -> Axis:
    if not table.signed:
        return Axis(0, 1)
    reach = max((abs(value or 0) for row in table.rows if row.mark for value in row.mark[:3]), default=0)
    limit = max(ceil(reach * 10), 1) / 10
    return Axis(-limit, limit)


def _contour(f1: float) -> list[tuple[float, float]]:
    """The (recall, precision) points with one F1, from the top edge to the right edge."""
    least = f1 / (2 - f1)
    recalls = (least + (1 - least) * (step / _CURVE_STEPS) ** 2 for step in range(_CURVE_STEPS + 1))
    return [(recall, f1 * recall / (2 * recall - f1)) for recall in recalls]
