"""Cuts annotated documents into short examples, and chooses k of them."""

import math
import random
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from onomast.document import Result, Span
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast.prompting.profile import ExampleSettings
from onomast.replies.listing import render_listing
from onomast.replies.tags import render
from onomast.settings import ReplyForm
from onomast.text.chunks import split, stripped
from onomast.text.passage import Passage
from onomast.text.prepare import prepare

SHORTEST, LONGEST = 200, 500


@dataclass(frozen=True)
class Example:
    passage: Passage
    spans: tuple[Span, ...]

    def shown(self, reply: ReplyForm) -> tuple[str, str]:
        """The text and its answer, as the model sees them."""
        if reply == "list":
            return self.passage.recut.numbered(), render_listing(self.passage.recut, self.spans)
        return self.passage.text, render(self.passage.text, self.spans)


class ExamplePool:
    """For one seed, the examples for a smaller k are among those for a larger k."""

    def __init__(self, results: Iterable[Result], labels: Sequence[str], settings: ExampleSettings) -> None:
        self._k = settings.k
        excerpts = [example for result in results for example in _excerpts(result, labels)] if self._k else []
        pool = list({example.passage.text: example for example in excerpts}.values())
        if len(pool) < self._k:
            raise InputError(
                f"{self._k} examples were asked for, but the example files hold {len(pool)} excerpts with "
                f"names of type {', '.join(labels)}. Give more annotated files, in the profile or with --examples."
            )
        random.Random(settings.seed).shuffle(pool)
        full_length = [example for example in pool if len(example.passage.text) >= SHORTEST]
        self._balanced = _balanced(full_length, self._k)
        short = [example for example in pool if len(example.passage.text) < SHORTEST]
        self._balanced += _balanced(short, self._k - len(self._balanced))
        self._pool = full_length if len(full_length) >= self._k else pool
        self._postings: dict[str, list[int]] = defaultdict(list)
        if settings.selection == "similar":
            for index, example in enumerate(self._pool):
                for stem in _stems(example.passage.text):
                    self._postings[stem].append(index)

    def choose(self, chunk: str) -> Sequence[Example]:
        if not self._postings:
            return self._balanced
        scores = [0.0] * len(self._pool)
        for stem in sorted(_stems(chunk) & self._postings.keys()):
            rarity = math.log(len(self._pool) / len(self._postings[stem]))
            for index in self._postings[stem]:
                scores[index] += rarity
        # The most similar example comes last, next to the text.
        return [self._pool[index] for index in reversed(nlargest(self._k, range(len(scores)), key=scores.__getitem__))]


def _excerpts(result: Result, labels: Sequence[str]) -> Iterator[Example]:
    """The excerpts that hold names, cut no name, and were read whole."""
    wanted = {standard_label(label): label for label in labels}
    prepared = prepare(result.text)
    passage = Passage.of(result.text, prepared)
    names = [
        Span(*stripped(passage.text, (prepared.from_source(entity.start), prepared.from_source(entity.end))), label)
        for entity in result.entities
        if (label := wanted.get(standard_label(entity.label)))
    ]
    names = sorted((name for name in names if name.start < name.end), key=lambda name: name.start)
    unread = [(prepared.from_source(gap.start), prepared.from_source(gap.end)) for gap in result.unprocessed]
    reach = 0
    for piece in split(passage.text, LONGEST):
        start, end = stripped(passage.text, piece)
        first, last = (bisect_left(names, position, key=lambda name: name.start) for position in piece)
        starts_in_name = reach > start
        reach = max([reach, *(name.end for name in names[first:last])])
        if first < last and not starts_in_name and reach <= end and not any(a < end and start < b for a, b in unread):
            spans = tuple(Span(name.start - start, name.end - start, name.label) for name in names[first:last])
            yield Example(passage.part(start, end), spans)


def _balanced(pool: list[Example], k: int) -> list[Example]:
    """Takes, k times, the excerpt that best evens out the types: among the next few with the type shown least."""
    by_label = defaultdict(list)
    for example in pool:
        for label in {span.label for span in example.spans}:
            by_label[label].append(example)
    chosen: list[Example] = []
    shown: Counter[str] = Counter()
    while len(chosen) < min(k, len(pool)):
        rarest = min((label for label in sorted(by_label) if by_label[label]), key=shown.__getitem__)
        best = max(
            by_label[rarest][:4],
            key=lambda example: sum(span.label == rarest for span in example.spans) / len(example.spans),
        )
        chosen.append(best)
        shown.update(span.label for span in best.spans)
        for label in {span.label for span in best.spans}:
            by_label[label].remove(best)
    return chosen


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"\w{3,}", text.lower())}
