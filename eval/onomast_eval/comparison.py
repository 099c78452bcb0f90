"""Several systems on the same gold: their scores with intervals, and their differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from onomast_eval.counts import Counts, Measure, Scheme
from onomast_eval.groups import group_by
from onomast_eval.scoring import Scores
from onomast_eval.uncertainty import Difference, Estimate, Resampler, allow_for_many

COMPARED: tuple[Measure, ...] = ("precision", "recall", "f1")


class Contrast(NamedTuple):
    system: str
    reference: str
    differences: dict[Measure, Difference]


class Group(NamedTuple):
    """One system on the documents that share a value."""

    value: str
    system: str
    documents: int
    micro: dict[Scheme, Counts]
    f1: Estimate


@dataclass(frozen=True)
class Comparison:
    """`scheme` is the one in which differences, groups and reports go into detail. `by` holds metadata keys."""

    systems: Sequence[Scores]
    scheme: Scheme = "ent_type"
    by: Sequence[str] = ()

    @property
    def labels(self) -> list[str]:
        return sorted({label for system in self.systems for label in system.per_label})

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler([page.gold.document for page in self.systems[0].pages])

    def estimate(self, system: Scores, scheme: Scheme, measure: Measure) -> Estimate:
        return self.resampler.estimate(system.micro_fractions(scheme, measure))

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Each system against each that comes before it, in micro scores."""
        pairs = list(combinations(self.systems, 2))
        differences = {
            measure: allow_for_many(
                [
                    self.resampler.difference(
                        system.micro_fractions(self.scheme, measure), reference.micro_fractions(self.scheme, measure)
                    )
                    for reference, system in pairs
                ]
            )
            for measure in COMPARED
        }
        return [
            Contrast(system.name, reference.name, {measure: differences[measure][index] for measure in COMPARED})
            for index, (reference, system) in enumerate(pairs)
        ]

    @cached_property
    def breakdowns(self) -> dict[str, list[Group]]:
        return {key: list(self._groups(key)) for key in self.by}

    def _groups(self, key: str) -> Iterator[Group]:
        documents = [page.gold.document for page in self.systems[0].pages]
        for value, indexes in group_by(documents, key).items():
            resampler = Resampler([documents[index] for index in indexes])
            for system in self.systems:
                part = Scores(system.name, [system.pages[index] for index in indexes])
                f1 = resampler.estimate(part.micro_fractions(self.scheme, "f1"))
                yield Group(value, system.name, len(indexes), part.micro, f1)
