import pytest
from hypothesis import given
from hypothesis import strategies as st
from nervaluate import Evaluator

from onomast.document import Document, Result, Span, Unprocessed
from onomast_eval import score
from onomast_eval.counts import SCHEMES, Counts

TEXT = "x" * 80
spans = st.builds(lambda a, n, label: (a, a + n, label), st.integers(0, 30), st.integers(1, 9), st.sampled_from("AB"))
tangles = st.lists(spans, max_size=8, unique=True)


def page(names, text=TEXT, id="page", **fields):
    document = Document(id, text)
    return Result(document, tuple(document.entity(*name) for name in names), **fields)


def micro(gold, predicted, **options):
    return score([page(gold)], [page(predicted)], **options).micro


def by_nervaluate(gold, predicted):
    sides = [[[{"start": a, "end": b - 1, "label": c} for a, b, c in names]] for names in (gold, predicted)]
    return Evaluator(*sides, tags=["A", "B"], loader="dict").evaluate()


def test_neighbours_do_not_overlap():
    assert set(micro([(0, 5, "LOC")], [(5, 9, "LOC")]).values()) == {Counts(missed=1, spurious=1)}


@pytest.mark.parametrize("poor", [(0, 9, "PER"), (0, 9, "LOC"), (5, 7, "LOC")])
def test_a_poor_prediction_does_not_use_up_the_gold_name(poor):
    assert set(micro([(5, 9, "LOC")], [poor, (5, 9, "LOC")]).values()) == {Counts(correct=1, spurious=1)}


def test_each_scheme_takes_the_prediction_that_suits_it():
    scores = micro([(5, 9, "LOC")], [(5, 9, "PER"), (4, 9, "LOC")])
    assert [scores[scheme].correct for scheme in ("strict", "exact", "ent_type")] == [0, 1, 1]


def test_a_label_that_the_gold_lacks_is_spurious_unless_left_out():
    gold, predicted = [(0, 4, "pers")], [(0, 4, "PER"), (6, 9, "SHIP")]
    assert micro(gold, predicted)["strict"] == Counts(correct=1, spurious=1)
    assert micro(gold, predicted, labels=["person"])["strict"] == Counts(correct=1)


def test_a_name_marked_twice_is_one_name():
    assert micro([(0, 4, "A")], [(0, 4, "A")] * 2)["strict"] == Counts(correct=1)


def test_measures():
    counts = Counts(correct=1, partial=1, missed=2, spurious=1)
    assert (counts.precision, counts.recall) == (0.5, 0.375)
    assert counts.f1 == pytest.approx(2 * 0.5 * 0.375 / 0.875)
    assert counts.f2 == pytest.approx(5 * 0.5 * 0.375 / (4 * 0.5 + 0.375))


def test_page_means_leave_out_pages_where_the_measure_is_undefined():
    gold = [page([], id="blank"), page([(0, 4, "A")], id="found"), page([(0, 4, "A")], id="lost")]
    scores = score(gold, [page([], id="blank"), gold[1], page([], id="lost")])
    assert scores.per_page("strict", "recall") == (0.5, pytest.approx(0.5**0.5), 2)
    assert scores.per_page("strict", "precision") == (1, None, 1)


def test_unprocessed_text_is_missed_and_shown():
    gold = page([(0, 4, "A"), (50, 54, "A"), (10, 14, "A")])
    scores = score([gold], [page([(0, 4, "A")], unprocessed=(Unprocessed(40, 80, "refused"),))])
    assert scores.micro["strict"] == Counts(correct=1, missed=2)
    assert scores.gaps == (1, 0, 40, 1, {"refused": 1})


def test_text_that_the_gold_never_annotated_is_not_scored():
    gold = page([(0, 4, "A")], unprocessed=(Unprocessed(40, 80, "skipped"),))
    assert score([gold], [page([(0, 4, "A"), (50, 54, "A")])]).micro["strict"] == Counts(correct=1)


@given(tangles, tangles, st.randoms())
def test_tangled_names(gold, predicted, random):
    scores = score([page(gold)], [page(predicted)])
    assert scores.micro == micro(random.sample(gold, len(gold)), random.sample(predicted, len(predicted)))
    assert scores.micro["strict"].correct == len(set(gold) & set(predicted))
    assert {(counts.possible, counts.actual) for counts in scores.micro.values()} == {(len(gold), len(predicted))}
    for scheme in ("strict", "ent_type"):
        assert sum(label[scheme].correct for label in scores.per_label.values()) == scores.micro[scheme].correct
    assert all(g[0] < p[1] and p[0] < g[1] for _, g, p in scores.pages[0].pairs if g and p)
    if gold:
        exact_first = sorted(predicted, key=lambda name: (name not in gold, name))
        assert scores.micro["ent_type"].correct >= by_nervaluate(gold, exact_first)["overall"]["ent_type"].correct


@given(st.lists(st.tuples(st.none() | spans, st.none() | spans), min_size=1, max_size=8))
def test_agrees_with_nervaluate_where_no_names_compete(slots):
    gold, predicted = (
        [(50 * n + slot[side][0], 50 * n + slot[side][1], slot[side][2]) for n, slot in enumerate(slots) if slot[side]]
        for side in (0, 1)
    )
    scores = score([page(gold, "x" * 400)], [page(predicted, "x" * 400)])
    theirs = by_nervaluate(gold, predicted)
    for ours, expected in [(scores.micro, theirs["overall"])] + [
        (scores.per_label[label], results) for label, results in theirs["entities"].items()
    ]:
        for scheme in SCHEMES:
            for field in (*Counts._fields, "precision", "recall", "f1"):
                assert getattr(ours[scheme], field) == pytest.approx(getattr(expected[scheme], field))


def test_a_chain_of_overlaps_under_one_long_name_is_paired_in_full():
    document = Document("long", "x" * 100_010)
    gold = document.entities(Span(start, start + 4, "A") for start in range(0, 100_000, 5))
    shifted = [Span(start + 3, start + 7, "A") for start in range(0, 100_000, 5)]
    predicted = document.entities([*shifted, Span(0, 100_010, "B")])
    assert score([Result(document, gold)], [Result(document, predicted)]).micro["ent_type"] == (20_000, 0, 0, 0, 1)
