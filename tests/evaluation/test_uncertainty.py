import random

import pytest

from onomast.document import Document
from onomast.errors import InputError
from onomast_eval.groups import group_by
from onomast_eval.uncertainty import Difference, Resampler, allow_for_many


def documents(number):
    return [Document(str(index), f"text {index}") for index in range(number)]


def test_intervals_hold_the_truth_and_noise_is_seldom_a_gain():
    generator, resampler = random.Random(0), Resampler(documents(14))
    held = clear = 0
    for _ in range(100):
        pages = [(generator.randint(3, 40), generator.betavariate(8, 2)) for _ in range(14)]
        one, other = ([(sum(generator.random() < p for _ in range(n)), n) for n, p in pages] for _ in "ab")
        estimate = resampler.estimate(one)
        held += estimate.low <= 0.8 <= estimate.high
        clear += resampler.difference(one, other).clear
    assert held >= 90
    assert clear <= 8


def test_pairing_finds_a_small_steady_gain_among_uneven_pages():
    resampler = Resampler(documents(12))
    before = [(2 + 7 * index, 100) for index in range(12)]
    after = [(part + 2, whole) for part, whole in before]
    assert resampler.estimate(after).low < resampler.estimate(before).value
    difference = resampler.difference(after, before)
    assert difference.clear
    assert difference[:3] == pytest.approx((0.02, 0.02, 0.02))


def test_a_system_does_not_differ_from_itself():
    fractions = [(index, 10) for index in range(8)]
    assert Resampler(documents(8)).difference(fractions, fractions) == (0, 0, 0, 1)


def test_the_order_of_documents_plays_no_part():
    fractions = [(index, 10 + index % 3) for index in range(9)]
    assert Resampler(documents(9)).estimate(fractions) == Resampler(documents(9)[::-1]).estimate(fractions[::-1])


def test_many_documents_give_the_binomial_interval():
    estimate = Resampler(documents(10_000)).estimate([(index % 2, 1) for index in range(10_000)])
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * 0.005, rel=0.15)


def test_too_few_documents_give_no_interval():
    resampler = Resampler(documents(3))
    assert resampler.estimate([(1, 2)] * 3) == (0.5, None, None)
    assert not resampler.difference([(2, 2)] * 3, [(0, 2)] * 3).clear


def test_holm():
    corrected = allow_for_many([Difference(1, 1, 1, p) for p in (0.04, 0.01, 0.03)])
    assert [difference.p for difference in corrected] == pytest.approx([0.06, 0.03, 0.06])
    assert [difference.clear for difference in corrected] == [False, True, False]


DATED = [Document("a", "", {"date": date, "Paper": "Bote"}) for date in ("1898-10-15", "3. Mai 1890", 1901, "")]


def test_groups_by_period_and_by_any_key():
    assert group_by(DATED, "decade") == {"1890–1899": [0, 1], "1900–1909": [2], "unknown": [3]}
    assert group_by(DATED, "paper") == {"Bote": [0, 1, 2, 3]}


def test_an_unknown_key_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="Paper, century, date, decade, document, year"):
        group_by(DATED, "genre")
