"""Names as one tag per word, and back. Tag 0 is outside a name; label n begins with 2n + 1 and goes on with 2n + 2."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from onomast.document import Span
from onomast.models.tagger.words import PARAGRAPH_END, Word
from onomast.text.chunks import overlapped

Chances = NDArray[np.float32]

# The least chance at which a word is still considered as part of a name.
FLOOR = 0.02
_DOUBT = 0.1


def tag_count(labels: Sequence[str]) -> int:
    return 2 * len(labels) + 1


def encode(words: Sequence[Word], spans: Iterable[Span], labels: Sequence[str]) -> list[int]:
    """A name takes every word that it touches. Of names that share a word, the first and longest is kept."""
    tags = [0] * len(words)
    taken = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        first, last = overlapped(words, span.start, span.end)
        if taken <= first < last:
            begin = 2 * labels.index(span.label) + 1
            tags[first:last] = [begin] + [begin + 1] * (last - first - 1)
            taken = last
    return tags


def decode(words: Sequence[Word], chances: Chances, labels: Sequence[str]) -> Iterator[Span]:
    """Every candidate name, with the mean chance that its words have its label. None crosses a blank line."""
    possible = (chances[:, 0] <= 1 - FLOOR) & np.array([word.form != PARAGRAPH_END for word in words], dtype=bool)
    for is_possible, group in groupby(range(len(words)), possible.__getitem__):
        if is_possible:
            places = list(group)
            stretch = slice(places[0], places[-1] + 1)
            yield from _candidates(words[stretch], chances[stretch], labels)


def _candidates(words: Sequence[Word], chances: Chances, labels: Sequence[str]) -> Iterator[Span]:
    """The likeliest names, then doubtful ones in the gaps: so a threshold never moves a name's edges."""
    scores = np.log(np.maximum(chances, 1e-9))
    taken = np.zeros(len(words), dtype=bool)
    for outside_weight in (1, _DOUBT, FLOOR):
        scores[:, 0] = np.log(np.maximum(chances[:, 0] * outside_weight, 1e-9))
        for start, end, label in _names(_best_tags(scores)):
            if not taken[start:end].any() and any(word.form[0].isalnum() for word in words[start:end]):
                taken[start:end] = True
                chance = chances[start:end, 2 * label + 1 : 2 * label + 3].sum(axis=1).mean()
                yield Span(words[start].start, words[end - 1].end, labels[label], min(float(chance), 1))
        if taken.all():
            return


def _best_tags(scores: Chances) -> list[int]:
    """Viterbi's search, in which a name goes on only after a word with the same label."""
    going_on = np.arange(2, scores.shape[1], 2)
    best = scores[0].astype(np.float64)
    best[going_on - 1] = np.logaddexp(best[going_on - 1], best[going_on])
    best[going_on] = -np.inf
    sources = []
    for row in scores[1:]:
        source = np.full(len(row), best.argmax())
        source[going_on] = going_on - (best[going_on - 1] > best[going_on])
        best = best[source] + row
        sources.append(source)
    tags = [int(best.argmax())]
    for source in reversed(sources):
        tags.append(int(source[tags[-1]]))
    return tags[::-1]


def _names(tags: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    for start, tag in enumerate(tags):
        if tag % 2:
            end = start + 1
            while end < len(tags) and tags[end] == tag + 1:
                end += 1
            yield start, end, tag // 2
