"""One system's predictions against the gold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from statistics import fmean, stdev
from typing import NamedTuple

from onomast.document import Result, Unprocessed
from onomast.labels import standard_label
from onomast_eval.counts import SCHEMES, Counts, Measure, Scheme, count, total
from onomast_eval.matching import NO_PREDICTION, match_documents
from onomast_eval.pairing import Kind, Name, Pair, pair_by_bounds, pair_by_label

_standard_label = lru_cache(maxsize=1024)(standard_label)


class Page(NamedTuple):
    """One gold document, scored. `pairs` are those of the strict and ent_type schemes, in no order."""

    gold: Result
    predicted: Result
    pairs: list[Pair]
    counts: Mapping[Scheme, Counts]


class Spread(NamedTuple):
    """Mean and sample standard deviation over the pages on which a measure is defined."""

    mean: float | None
    sd: float | None
    pages: int


class Gaps(NamedTuple):
    """What a system did not process: in how many documents, how much text, and how many gold names lie there."""

    documents: int
    missing_documents: int
    characters: int
    gold_names: int
    reasons: Mapping[str, int]


@dataclass(frozen=True)
class Scores:
    name: str
    pages: Sequence[Page]

    @cached_property
    def micro(self) -> dict[Scheme, Counts]:
        return {scheme: total(page.counts[scheme] for page in self.pages) for scheme in SCHEMES}

    @cached_property
    def per_label(self) -> dict[str, dict[Scheme, Counts]]:
        """Each label as if it were the only one, so that a wrong label is one missed and one spurious name."""
        kinds: defaultdict[str, Counter[Kind]] = defaultdict(Counter)
        for (kind, expected, found), number in self._label_pairs.items():
            if expected and expected == found:
                kinds[expected][kind] += number
                continue
            if expected:
                kinds[expected]["missed"] += number
            if found:
                kinds[found]["spurious"] += number
        return {
            label: {scheme: count(frozenset(kinds[label].items()), scheme) for scheme in SCHEMES}
            for label in sorted(kinds)
        }

    @cached_property
    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """Pairs by gold and predicted label. None stands for no name."""
        cells: Counter[tuple[str | None, str | None]] = Counter()
        for (_, expected, found), number in self._label_pairs.items():
            cells[expected, found] += number
        return cells

    @cached_property
    def kinds(self) -> Counter[Kind]:
        return Counter(pair.kind for page in self.pages for pair in page.pairs)

    @cached_property
    def gaps(self) -> Gaps:
        pages = [page for page in self.pages if page.predicted.unprocessed]
        passages = [passage for page in pages for passage in page.predicted.unprocessed]
        reasons = Counter(passage.reason for passage in passages)
        names = 0
        for page in pages:
            unprocessed = touches(page.predicted.unprocessed)
            names += sum(unprocessed(pair.gold) for pair in page.pairs if pair.gold and not pair.predicted)
        characters = sum(passage.end - passage.start for passage in passages)
        return Gaps(len(pages), reasons[NO_PREDICTION], characters, names, reasons)

    @property
    def unplaced(self) -> int:
        return sum(len(page.predicted.unplaced) for page in self.pages)

    def per_page(self, scheme: Scheme, measure: Measure) -> Spread:
        values = [value for value, defined in self.page_fractions(scheme, measure) if defined]
        return Spread(fmean(values) if values else None, stdev(values) if len(values) > 1 else None, len(values))

    def micro_fractions(self, scheme: Scheme, measure: Measure) -> list[tuple[float, float]]:
        """Each page's share in the numerator and denominator of the micro score."""
        fraction = cache(lambda counts: counts.fraction(measure))
        return [fraction(page.counts[scheme]) for page in self.pages]

    def page_fractions(self, scheme: Scheme, measure: Measure) -> list[tuple[float, float]]:
        """Likewise for the mean over pages."""
        return [(part / whole, 1) if whole else (0, 0) for part, whole in self.micro_fractions(scheme, measure)]

    @cached_property
    def _label_pairs(self) -> Counter[tuple[Kind, str | None, str | None]]:
        return Counter(
            (kind, gold[2] if gold else None, predicted[2] if predicted else None)
            for page in self.pages
            for kind, gold, predicted in page.pairs
        )


def score(
    gold: Iterable[Result],
    predicted: Iterable[Result],
    labels: Collection[str] | None = None,
    name: str = "the system",
) -> Scores:
    """Scores the given labels, or all. Gold documents without predictions count as missed."""
    gold = list(gold)
    wanted = None if labels is None else {standard_label(label) for label in labels}

    def names(result: Result, unannotated: Sequence[Unprocessed]) -> AbstractSet[Name]:
        found: AbstractSet[Name] = names_in(result)
        if wanted is not None:
            found = {name for name in found if name[2] in wanted}
        if unannotated:
            unknown = touches(unannotated)
            found = {name for name in found if not unknown(name)}
        return found

    pages = []
    for truth, result in zip(gold, match_documents(gold, predicted, name), strict=True):
        # Where the gold itself was never annotated, nothing can be called right or wrong.
        expected, found = names(truth, truth.unprocessed), names(result, truth.unprocessed)
        pairs = pair_by_label(expected, found)
        by_label = by_bounds = _tally(pairs)
        if not {"correct", "missed", "spurious"}.issuperset(kind for kind, _ in by_label):
            by_bounds = _tally(pair_by_bounds(expected, found))
        pages.append(Page(truth, result, pairs, _page_counts(by_label, by_bounds)))
    return Scores(name, pages)


def names_in(result: Result) -> frozenset[Name]:
    """With standard labels, and each once."""
    return frozenset({(entity.start, entity.end, _standard_label(entity.label)) for entity in result.entities})


def labels_in(results: Iterable[Result]) -> set[str]:
    return {_standard_label(entity.label) for result in results for entity in result.entities}


def touches(passages: Iterable[Unprocessed]) -> Callable[[Name], bool]:
    """A test of whether a name overlaps any of the passages."""
    ranges = sorted((passage.start, passage.end) for passage in passages)
    starts = [start for start, _ in ranges]
    reach = [0, *accumulate((end for _, end in ranges), max)]
    return lambda name: reach[bisect_left(starts, name[1])] > name[0]


def _tally(pairs: list[Pair]) -> frozenset[tuple[Kind, int]]:
    kinds = [pair.kind for pair in pairs]
    return frozenset([(kind, kinds.count(kind)) for kind in set(kinds)])


def _page_counts(by_label: frozenset[tuple[Kind, int]], by_bounds: frozenset[tuple[Kind, int]]) -> dict[Scheme, Counts]:
    return {scheme: count(by_label if scheme in ("strict", "ent_type") else by_bounds, scheme) for scheme in SCHEMES}
