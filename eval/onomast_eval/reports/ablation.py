"""The report of `onomast ablate`, in the columns of NER4all's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from onomast_eval.comparison import Comparison
from onomast_eval.counts import Measure
from onomast_eval.grid import Grid
from onomast_eval.reports import data
from onomast_eval.reports.model import Mark, Row, Table
from onomast_eval.reports.wording import MEASURE_NAMES, NO_VALUE, STAR_MEANING, interval, mean_and_sd, starred
from onomast_eval.scoring import Scores
from onomast_eval.uncertainty import Difference, allow_for_many

_MEASURES: tuple[Measure, ...] = ("recall", "precision", "f1")


@dataclass(frozen=True)
class AblationReport:
    """The comparison's systems are the grid's cells, in order, and then any baselines."""

    grid: Grid
    comparison: Comparison
    notes: Sequence[str] = ()

    @property
    def title(self) -> str:
        return self.grid.title

    def tables(self) -> list[Table]:
        return [self._means(), self._noise()]

    def data(self) -> dict[str, Any]:
        systems = [data.describe_system(self.comparison, system) for system in self.comparison.systems]
        described = {"title": self.title, "reference": self._reference.name, "rows": self.records()}
        return {**described, "systems": systems, **data.describe_gold(self.comparison)}

    def records(self) -> list[dict[str, Any]]:
        records = []
        for index, system in enumerate(self.comparison.systems):
            record: dict[str, Any] = {"system": system.name}
            keys = self.grid.cells[index].keys if index < len(self.grid.cells) else {}
            record |= {key: keys.get(key) for key in self.grid.cells[0].keys}
            for measure in _MEASURES:
                mean, sd, _ = system.per_page(self.comparison.scheme, measure)
                record |= {f"{measure}_mean": mean, f"{measure}_sd": sd}
                record[f"{measure}_impact"] = self._impact(system, measure)
            difference = data.describe_difference(self._differences.get(index, Difference(0)))
            record |= {f"f1_difference_{part}": value for part, value in difference.items()}
            record["micro_f1"] = system.micro[self.comparison.scheme].f1
            records.append(record | {"unprocessed_characters": system.gaps.characters})
        return records

    @property
    def _reference(self) -> Scores:
        return self.comparison.systems[self.grid.reference]

    @cached_property
    def _differences(self) -> dict[int, Difference]:
        """In mean F1 per page, for every system but the reference."""
        fractions = [system.page_fractions(self.comparison.scheme, "f1") for system in self.comparison.systems]
        others = [index for index in range(len(fractions)) if index != self.grid.reference]
        reference = fractions[self.grid.reference]
        differences = [self.comparison.resampler.difference(fractions[index], reference) for index in others]
        return dict(zip(others, allow_for_many(differences), strict=True))

    def _impact(self, system: Scores, measure: Measure) -> float | None:
        mean, reference = (
            scores.per_page(self.comparison.scheme, measure).mean for scores in (system, self._reference)
        )
        return 100 * (mean / reference - 1) if mean is not None and reference else None

    def _keys(self, index: int) -> list[str]:
        if index < len(self.grid.cells):
            return self.grid.cells[index].shown
        return [self.comparison.systems[index].name, *[""] * (len(self.grid.columns) - 1)]

    def _means(self) -> Table:
        rows = []
        for index, system in enumerate(self.comparison.systems):
            cells = self._keys(index)
            for measure in _MEASURES:
                impact = self._impact(system, measure)
                cells.append(mean_and_sd(system.per_page(self.comparison.scheme, measure)))
                cells.append(NO_VALUE if impact is None else f"{impact:+.2f}%" if impact else "0.00%")
            f1 = self.comparison.resampler.estimate(system.page_fractions(self.comparison.scheme, "f1"))
            rows.append(Row(cells, Mark(*f1), index))
        header = [*self.grid.columns, *(part for measure in _MEASURES for part in (MEASURE_NAMES[measure], "Impact"))]
        note = f"Mean ± standard deviation. Impact is the mean's relative change from {self._reference.name}."
        return Table("Per page", note, header, rows, len(self.grid.columns), plot="Mean F1")

    def _noise(self) -> Table:
        rows = []
        for index, system in enumerate(self.comparison.systems):
            cells = [*self._keys(index), f"{system.micro[self.comparison.scheme].f1:.3f}"]
            if gap := self._differences.get(index):
                cells += [starred(gap), interval(gap)]
                rows.append(Row(cells, Mark(gap.value, gap.low, gap.high), index))
            else:
                rows.append(Row([*cells, "reference", ""], Mark(0), index))
        header = [*self.grid.columns, "Micro F1", "Difference", "95%"]
        note = f"The difference in mean F1 from the reference, paired over documents. {STAR_MEANING}"
        return Table("Gain or noise", note, header, rows, len(self.grid.columns), plot="Difference", signed=True)
