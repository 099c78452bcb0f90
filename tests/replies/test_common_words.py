import random

import pytest

from onomast.replies.common_words import common_runs


@pytest.mark.parametrize("seed", range(3))
def test_a_long_copy_keeps_its_words_when_passages_are_changed_dropped_and_moved(seed):
    chance = random.Random(seed)
    ours = [f"w{chance.randrange(3000)}" for _ in range(20_000)]
    kept = [*range(4000), *range(17_000, 18_000), *range(6000, 17_000), *range(18_000, 20_000)]
    theirs = [ours[index] if chance.random() > 0.1 else "changed" for index in kept]

    pairs = [(a + step, b + step) for a, b, size in common_runs(ours, theirs) for step in range(size)]

    assert all(ours[a] == theirs[b] for a, b in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))
    in_place = {(a, b) for b, a in enumerate(kept) if theirs[b] != "changed" and not 17_000 <= a < 18_000}
    assert len(in_place - set(pairs)) <= 5
