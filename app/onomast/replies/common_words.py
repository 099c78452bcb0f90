"""Finds the runs of words that a text and its copy share, at a cost that grows with their length."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from rapidfuzz.distance import Indel, Levenshtein

_LANDMARK_WORDS = 6
_LANDMARK_STEP = 300
_LARGEST_TABLE_IN_ONE_GO = 25_000_000
_LARGEST_TABLE = 400_000_000


def common_runs(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each run starts on either side, and its length."""
    landmarks = _landmarks(ours, theirs) if len(ours) * len(theirs) > _LARGEST_TABLE_IN_ONE_GO else []
    for (a, b), (a_end, b_end) in pairwise([(0, 0), *landmarks, (len(ours), len(theirs))]):
        # Indel suits a reply with a preamble and a cut, but its table grows with the square of the length.
        # With a hint, Levenshtein fills only a band of it, as wide as the texts differ.
        is_small = (a_end - a) * (b_end - b) < _LARGEST_TABLE
        editops = Indel.editops if is_small else partial(Levenshtein.editops, score_hint=64)
        for run in editops(ours[a:a_end], theirs[b:b_end]).as_matching_blocks()[:-1]:
            yield a + run.a, b + run.b, run.size


def _landmarks(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """Places at which both sides can be cut: the middles of phrases that each has once, and in the same order."""
    our_places, their_places = _unique_phrases(ours), _unique_phrases(theirs)
    shared = [(place, their_places[phrase]) for phrase, place in our_places.items() if phrase in their_places]
    pairs = shared[_LANDMARK_STEP::_LANDMARK_STEP]
    order = [place for _, place in pairs]
    in_order = Indel.editops(order, sorted(order)).as_matching_blocks()
    return [pair for run in in_order for pair in pairs[run.a : run.a + run.size]]


def _unique_phrases(words: Sequence[str]) -> dict[int, int]:
    """By the phrase's hash, which takes far less memory than the phrase."""
    phrases = [*map(hash, zip(*(words[skip:] for skip in range(_LANDMARK_WORDS)), strict=False))]
    counts = Counter(phrases)
    return {phrase: place for place, phrase in enumerate(phrases, _LANDMARK_WORDS // 2) if counts[phrase] == 1}
