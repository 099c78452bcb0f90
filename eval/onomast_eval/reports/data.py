"""A comparison as plain values, for JSON and CSV."""

from collections.abc import Iterator, Mapping
from typing import Any

from onomast.document import total_usage
from onomast_eval.comparison import Comparison
from onomast_eval.counts import MEASURES, SCHEMES, Counts, Scheme
from onomast_eval.scoring import Scores
from onomast_eval.uncertainty import LEVEL, RESAMPLES, Difference

_EXTRA_COLUMNS = [f"{measure}_{part}" for measure in MEASURES for part in ("low", "high", "page_mean", "page_sd")]


def describe(comparison: Comparison) -> dict[str, Any]:
    return {
        "systems": [describe_system(comparison, system) for system in comparison.systems],
        "differences": [
            {"system": system, "reference": reference} | {key: describe_difference(gap) for key, gap in gaps.items()}
            for system, reference, gaps in comparison.contrasts
        ],
        **describe_gold(comparison),
    }


def describe_gold(comparison: Comparison) -> dict[str, Any]:
    return {
        "documents": len(comparison.systems[0].pages),
        "labels": comparison.labels,
        "scheme": comparison.scheme,
        "bootstrap": {"level": LEVEL, "resamples": RESAMPLES},
    }


def describe_difference(difference: Difference) -> dict[str, Any]:
    return {**difference._asdict(), "clear": difference.clear}


def records(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """One row for each system, part of the gold and scheme."""
    for system in comparison.systems:
        parts = [("all", "", system.micro), *(("label", label, micro) for label, micro in system.per_label.items())]
        for key, groups in comparison.breakdowns.items():
            parts += [(key, group.value, group.micro) for group in groups if group.system == system.name]
        for by, value, micro in parts:
            for scheme, counts in micro.items():
                record = {"system": system.name, "by": by, "group": value, "scheme": scheme, **_counts(counts)}
                record |= dict.fromkeys([*_EXTRA_COLUMNS, "unprocessed_characters"])
                if micro is system.micro:
                    record |= dict(zip(_EXTRA_COLUMNS, _extras(comparison, system, scheme), strict=True))
                    record["unprocessed_characters"] = system.gaps.characters
                yield record


def _extras(comparison: Comparison, system: Scores, scheme: Scheme) -> Iterator[float | None]:
    for measure in MEASURES:
        estimate, spread = comparison.estimate(system, scheme, measure), system.per_page(scheme, measure)
        yield from (estimate.low, estimate.high, spread.mean, spread.sd)


def describe_system(comparison: Comparison, system: Scores) -> dict[str, Any]:
    def bounds(scheme: Scheme) -> dict[str, Any]:
        estimates = {measure: comparison.estimate(system, scheme, measure) for measure in MEASURES}
        return {measure: {"low": low, "high": high} for measure, (_, low, high) in estimates.items()}

    runs = [page.predicted.run for page in system.pages]
    return {
        "name": system.name,
        "micro": _schemes(system.micro),
        "intervals": {scheme: bounds(scheme) for scheme in SCHEMES},
        "per_page": {
            scheme: {measure: system.per_page(scheme, measure)._asdict() for measure in MEASURES} for scheme in SCHEMES
        },
        "per_label": {label: _schemes(micro) for label, micro in system.per_label.items()},
        "by": {
            key: {
                group.value: {"documents": group.documents, "micro": _schemes(group.micro), "f1": group.f1._asdict()}
                for group in groups
                if group.system == system.name
            }
            for key, groups in comparison.breakdowns.items()
        },
        "confusion": [
            {"gold": gold, "predicted": predicted, "count": system.confusion[gold, predicted]}
            for gold, predicted in sorted(system.confusion, key=str)
        ],
        "unprocessed": system.gaps._asdict(),
        "unplaced": system.unplaced,
        "usage": total_usage(run.get("usage", {}) for run in runs),
    }


def _schemes(micro: Mapping[Scheme, Counts]) -> dict[str, Any]:
    return {scheme: _counts(counts) for scheme, counts in micro.items()}


def _counts(counts: Counts) -> dict[str, Any]:
    measures: dict[str, float] = {measure: counts.value(measure) for measure in MEASURES}
    return {**measures, **counts._asdict(), "possible": counts.possible, "actual": counts.actual}
