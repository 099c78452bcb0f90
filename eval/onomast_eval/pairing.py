"""Which predicted name answers which gold name.

nervaluate pairs greedily, in the order given and in quadratic time. Here the best kind of agreement is served first,
so that order plays no part and a poor prediction never uses up a gold name that a better one has earned.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from collections.abc import Set as AbstractSet
from heapq import heappop, heappush
from typing import Literal, NamedTuple

Name = tuple[int, int, str]  # start, end, label
Kind = Literal["correct", "boundary", "label", "label and boundary", "missed", "spurious"]


class Pair(NamedTuple):
    """`kind` says what differs. A missed name has no `predicted`, a spurious one no `gold`."""

    kind: Kind
    gold: Name | None
    predicted: Name | None


def pair_by_label(gold: AbstractSet[Name], predicted: AbstractSet[Name]) -> list[Pair]:
    """For the schemes that ask for the right label."""
    return _pair(gold, predicted, (_label, _bounds, _anything))


def pair_by_bounds(gold: AbstractSet[Name], predicted: AbstractSet[Name]) -> list[Pair]:
    """For the schemes that ignore labels."""
    return _pair(gold, predicted, (_bounds, _anything))


def _pair(
    gold: AbstractSet[Name], predicted: AbstractSet[Name], agreements: Sequence[Callable[[Name], Hashable]]
) -> list[Pair]:
    pairs = [Pair("correct", name, name) for name in gold & predicted]
    missed, spurious = set(gold - predicted), set(predicted - gold)
    for agreement in agreements:
        if not (missed and spurious):
            break
        groups: defaultdict[Hashable, list[tuple[Name, bool]]] = defaultdict(list)
        for is_gold, names in ((True, missed), (False, spurious)):
            for name in names:
                groups[agreement(name)].append((name, is_gold))
        for group in groups.values():
            for expected, found in _overlapping(group) if len(group) > 1 else ():
                pairs.append(Pair(_difference(expected, found), expected, found))
                missed.remove(expected)
                spurious.remove(found)
    pairs += [Pair("missed", name, None) for name in missed]
    pairs += [Pair("spurious", None, name) for name in spurious]
    return pairs


def _overlapping(names: list[tuple[Name, bool]]) -> list[tuple[Name, Name]]:
    """As many (gold, predicted) pairs as can be: the name that ends first takes the partner that ends first."""
    pairs = []
    # Names that have begun and are still free, the first to end on top.
    waiting: list[tuple[int, Name]] = []
    expected: list[tuple[int, Name]] = []

    def settle_until(position: float) -> None:
        while expected and waiting and min(expected[0][0], waiting[0][0]) <= position:
            pairs.append((heappop(expected)[1], heappop(waiting)[1]))
        for begun in (expected, waiting):
            while begun and begun[0][0] <= position:
                heappop(begun)

    for name, is_gold in sorted(names):
        settle_until(name[0])
        heappush(expected if is_gold else waiting, (name[1], name))
    settle_until(float("inf"))
    return pairs


def _difference(gold: Name, predicted: Name) -> Kind:
    if gold[2] == predicted[2]:
        return "boundary"
    return "label" if gold[:2] == predicted[:2] else "label and boundary"


def _label(name: Name) -> Hashable:
    return name[2]


def _bounds(name: Name) -> Hashable:
    return name[:2]


def _anything(_: Name) -> Hashable:
    return None
