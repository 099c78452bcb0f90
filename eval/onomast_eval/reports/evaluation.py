"""The report of `onomast eval`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from onomast_eval.comparison import Comparison
from onomast_eval.counts import MEASURES, Counts, Measure
from onomast_eval.pairing import Kind
from onomast_eval.reports import data
from onomast_eval.reports.model import Mark, Row, Table
from onomast_eval.reports.wording import MEASURE_NAMES, SCHEME_MEANINGS, STAR_MEANING, interval, mean_and_sd, starred

_MAIN: tuple[Measure, ...] = ("precision", "recall", "f1")
_MAIN_HEADER = ("Prec.", "Recall", "F1")


@dataclass(frozen=True)
class EvaluationReport:
    comparison: Comparison
    notes: Sequence[str] = ()
    title: str = "Evaluation"

    def tables(self) -> list[Table]:
        differences = [self._differences()] if self.comparison.contrasts else []
        groups = map(self._groups, self.comparison.by)
        return [self._micro(), *differences, self._pages(), self._labels(), *groups, self._errors()]

    def data(self) -> dict[str, Any]:
        return data.describe(self.comparison)

    def records(self) -> list[dict[str, Any]]:
        return list(data.records(self.comparison))

    def _micro(self) -> Table:
        def rows() -> Iterator[Row]:
            for scheme in SCHEME_MEANINGS:
                for index, system in enumerate(self.comparison.systems):
                    counts, f1 = system.micro[scheme], self.comparison.estimate(system, scheme, "f1")
                    cells = (scheme, system.name, *_main(counts), interval(f1), f"{counts.f2:.3f}")
                    yield Row(cells, Mark(*f1), index)

        meanings = "; ".join(f"{scheme}, {meaning}" for scheme, meaning in SCHEME_MEANINGS.items())
        note = f"What counts as correct: {meanings}. F2 weighs recall more than precision."
        header = ("Scheme", "System", *_MAIN_HEADER, "F1, 95%", "F2")
        return Table("Scores over all names", note, header, list(rows()), text_columns=2, plot="F1")

    def _differences(self) -> Table:
        rows = []
        for system, reference, gaps in self.comparison.contrasts:
            f1 = gaps["f1"]
            cells = (reference, system, *(starred(gaps[measure]) for measure in _MAIN), interval(f1))
            rows.append(Row(cells, Mark(f1.value, f1.low, f1.high), self._index(system)))
        header = ("From", "To", *(f"{heading} " for heading in _MAIN_HEADER), "F1, 95%")
        note = f"Paired over documents. {STAR_MEANING}"
        return Table("Differences", note, header, rows, text_columns=2, plot="Difference in F1", signed=True)

    def _index(self, name: str) -> int:
        return [system.name for system in self.comparison.systems].index(name)

    def _pages(self) -> Table:
        rows = []
        for index, system in enumerate(self.comparison.systems):
            spreads = {measure: system.per_page(self.comparison.scheme, measure) for measure in MEASURES}
            dots = {round(f1, 3) for f1, defined in system.page_fractions(self.comparison.scheme, "f1") if defined}
            mark = Mark(spreads["f1"].mean or 0, dots=sorted(dots))
            rows.append(Row((system.name, *map(mean_and_sd, spreads.values())), mark, index))
        note = "Mean ± standard deviation, each document being one page."
        return Table("Per page", note, ("System", *MEASURE_NAMES.values()), rows, plot="F1 of each page")

    def _labels(self) -> Table:
        rows = []
        for label in self.comparison.labels:
            for index, system in enumerate(self.comparison.systems):
                if schemes := system.per_label.get(label):
                    counts = schemes[self.comparison.scheme]
                    numbers = (f"{number:,}" for number in (counts.possible, counts.actual, counts.correct))
                    rows.append(Row((label, system.name, *numbers, *_main(counts)), Mark(counts.f1), index))
        header = ("Label", "System", "Gold", "Found", "Correct", *_MAIN_HEADER)
        return Table("Per label", "", header, rows, text_columns=2, plot="F1")

    def _groups(self, key: str) -> Table:
        rows = []
        for value, system, documents, micro, f1 in self.comparison.breakdowns[key]:
            counts = micro[self.comparison.scheme]
            cells = (value, system, f"{documents:,}", f"{counts.possible:,}", *_main(counts), interval(f1))
            rows.append(Row(cells, Mark(*f1), self._index(system)))
        header = (key.capitalize(), "System", "Docs", "Gold", *_MAIN_HEADER, "F1, 95%")
        return Table(f"By {key}", "", header, rows, text_columns=2, plot="F1")

    def _errors(self) -> Table:
        rows = [
            Row((system.name, *(f"{system.kinds[kind]:,}" for kind in get_args(Kind))), system=index)
            for index, system in enumerate(self.comparison.systems)
        ]
        header = ("System", "Right", "Bounds", "Label", "Both", "Missed", "Spurious")
        note = "Bounds, Label and Both say what is wrong with a name that overlaps a gold name."
        return Table("Kinds of error", note, header, rows)


def _main(counts: Counts) -> list[str]:
    return [f"{counts.value(measure):.3f}" for measure in _MAIN]
