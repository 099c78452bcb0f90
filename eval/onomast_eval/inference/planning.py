"""How large a gold sample must be for a wanted interval, judged from a pilot."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from onomast.errors import InputError
from onomast_eval.inference.cells import Floats
from onomast_eval.inference.debiasing import Group, Study
from onomast_eval.inference.equations import FitError
from onomast_eval.inference.estimators import critical_value
from onomast_eval.inference.review import Reviewed


class Advice(NamedTuple):
    """A margin is half of the widest DSL interval, now and as expected at the advised size."""

    size: int
    pilot_margin: float
    margin: float


def advise(study: Study, reviewed: Reviewed, wanted: float) -> Advice:
    """The smallest sample whose margin is expected to be within the wanted one. Intercepts count only if alone."""
    frame, pilot = reviewed.frame, len(reviewed.gold)
    projections = {}
    for group in study.groups():
        if isinstance(group, str):
            raise InputError(group)
        projections[group.name] = _projection(study, group)

    def margin(size: int) -> float:
        probabilities = frame.probabilities(size)
        return max(project(probabilities) for project in projections.values())

    sizes = range(pilot, len(frame.results) + 1)
    needed = bisect_left(sizes, True, key=lambda size: margin(size) <= wanted)
    if needed == len(sizes):
        certain = frame.probabilities(sizes[-1])
        widest = max(projections, key=lambda name: projections[name](certain))
        raise InputError(
            f"Even with every document reviewed, the margin{f' for {widest}' if widest else ''} would be about "
            f"±{margin(sizes[-1]):.3g}, because the documents themselves vary. "
            "Ask for a wider one or, for a figure about this corpus alone, give --finite."
        )
    return Advice(sizes[needed], margin(pilot), margin(sizes[needed]))


def _projection(study: Study, group: Group) -> Callable[[Floats], float]:
    """The group's margin as a function of all documents' probabilities."""
    try:
        fit = study.fit(group, "dsl")
    except FitError as error:
        raise InputError(f"The pilot is too small{f' for {group.name}' if group.name else ''}: {error}.") from error
    sample = group.sample
    terms = [index for index, term in enumerate(sample.rows.terms) if term != "Intercept"] or [0]
    pilot = sample.probability[sample.gold]
    # A gold row stands for 1/π rows, each of which adds (1 − π')/π' times its squared error, π · shift.
    errors = pilot[:, None] * fit.shifts[:, terms] ** 2
    now = ((1 - pilot) / pilot) @ errors
    variance, from_sampling = fit.errors[terms] ** 2, fit.sampling_variance[terms]

    def project(probabilities: Floats) -> float:
        planned = probabilities[group.at]
        then = ((1 - planned[sample.gold]) / planned[sample.gold]) @ errors
        left = np.divide(then, now, out=np.zeros_like(now), where=now > 0)
        expected = np.maximum(variance - from_sampling, 0) + from_sampling * left
        freedom = fit.freedom[terms] * planned.sum() / sample.probability.sum()
        return float(np.max(critical_value(freedom) * np.sqrt(expected)))

    return project
