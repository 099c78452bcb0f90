"""Figures and findings in words, shared by all reports."""

from collections.abc import Iterator

from onomast.wording import plural
from onomast_eval.comparison import Comparison
from onomast_eval.counts import Measure, Scheme
from onomast_eval.scoring import Spread
from onomast_eval.uncertainty import MIN_DOCUMENTS, Difference, Estimate

NO_VALUE = "–"
MEASURE_NAMES: dict[Measure, str] = {"precision": "Precision", "recall": "Recall", "f1": "F1", "f2": "F2"}
SCHEME_MEANINGS: dict[Scheme, str] = {
    "ent_type": "an overlap and the right label",
    "strict": "the right bounds and label",
    "exact": "the right bounds",
    "partial": "the right bounds, or half a point for an overlap",
}
STAR_MEANING = "A star means p < 0.05, allowing for the number of rows. Any other difference may be noise."
NO_GOLD_NAMES = "The gold marks no names. If it should, name its format with --from."
_SHOWN_REASONS = 3


def interval(estimate: Estimate | Difference) -> str:
    if estimate.low is None:
        return NO_VALUE
    if isinstance(estimate, Difference):
        return f"{estimate.low:+.3f} to {estimate.high:+.3f}"
    return f"{estimate.low:.3f}–{estimate.high:.3f}"


def mean_and_sd(spread: Spread) -> str:
    if spread.mean is None:
        return NO_VALUE
    return f"{spread.mean:.2f}" + ("" if spread.sd is None else f" ±{spread.sd:.2f}")


def starred(difference: Difference) -> str:
    return f"{difference.value:+.3f}{'*' if difference.clear else ' '}"


def summary(comparison: Comparison) -> str:
    first, scheme = comparison.systems[0], comparison.scheme
    return (
        f"{plural(len(first.pages), 'document')}, {plural(first.micro[scheme].possible, 'gold name')}. "
        f"Labels: {', '.join(comparison.labels) or 'none'}. "
        f"Where no scheme is named it is {scheme}, which asks for {SCHEME_MEANINGS[scheme]}."
    )


def cautions(comparison: Comparison) -> Iterator[str]:
    for system in comparison.systems:
        gaps = system.gaps
        if gaps.documents:
            reasons = sorted(gaps.reasons, key=lambda reason: (-gaps.reasons[reason], reason))[:_SHOWN_REASONS]
            yield (
                f"{system.name}: {plural(gaps.characters, 'character')} unprocessed in "
                f"{plural(gaps.documents, 'document')}, with {plural(gaps.gold_names, 'gold name')} counted as missed "
                f"({'; '.join(reason.rstrip('.') for reason in reasons)})."
            )
        if system.unplaced:
            yield f"{system.name}: {plural(system.unplaced, 'name')} in the replies but not in the source, not scored."
    pages = comparison.systems[0].pages
    if unannotated := sum(bool(page.gold.unprocessed) for page in pages):
        yield f"In {plural(unannotated, 'document')} the gold marks text as unprocessed. That text is not scored."
    if not any(page.gold.entities for page in pages):
        yield NO_GOLD_NAMES
    elif unasked := [label for label in comparison.labels if not _in_gold(comparison, label)]:
        yield f"The gold has no {', '.join(unasked)}, so all such predictions are wrong. --labels leaves them out."
    if len(pages) < MIN_DOCUMENTS:
        yield f"Intervals need {MIN_DOCUMENTS} documents or more. With fewer, any difference may be noise."


def _in_gold(comparison: Comparison, label: str) -> bool:
    counts = comparison.systems[0].per_label.get(label)
    return bool(counts and counts["strict"].possible)
