from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.document import Span
from onomast.models.tagger.words import source_words

np = pytest.importorskip("numpy")
tags = pytest.importorskip("onomast.models.tagger.tags")

LABELS = ["LOC", "PER"]


def decoded(text, chances):
    spans = tags.decode(source_words(text), np.array(chances, dtype=np.float32), LABELS)
    return sorted((text[span.start : span.end], span.label, round(span.confidence, 2)) for span in spans)


def test_a_name_takes_whole_words_and_the_outer_name_wins():
    words = source_words("Goethes Haus in Bad Berka")
    spans = [Span(20, 25, "PER"), Span(0, 6, "PER"), Span(16, 25, "LOC"), Span(7, 8, "LOC")]
    assert tags.encode(words, spans, LABELS) == [3, 0, 0, 1, 2]


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from([None, *LABELS])), min_size=1, max_size=12))
def test_names_come_back_from_their_tags(parts):
    text, spans = "", []
    for length, label in parts:
        spans += [Span(len(text), len(text) + 3 * length - 1, label, 1.0)] if label else []
        text += "ab " * length
    words = source_words(text)
    assert list(tags.decode(words, np.eye(5, dtype=np.float32)[tags.encode(words, spans, LABELS)], LABELS)) == spans


@given(st.integers(0, 10_000))
def test_candidates_never_overlap_nor_cross_a_blank_line(seed):
    text = "a b , c\n\nd e f . g h"
    words = source_words(text)
    chances = np.random.default_rng(seed).dirichlet([0.3] * 5, len(words)).astype(np.float32)
    spans = sorted(tags.decode(words, chances, LABELS), key=lambda span: span.start)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    assert all("\n" not in text[span.start : span.end] and 0 <= span.confidence <= 1 for span in spans)


def test_a_name_keeps_one_label():
    assert decoded("Karl Berlin", [[0, 0, 0, 1, 0], [0, 0, 0.6, 0, 0.4]]) == [("Karl Berlin", "PER", 0.7)]


def test_a_doubtful_name_is_a_candidate_with_its_chance():
    assert decoded("am Arm", [[1, 0, 0, 0, 0], [0.8, 0.2, 0, 0, 0]]) == [("Arm", "LOC", 0.2)]


def test_a_doubtful_neighbour_does_not_widen_a_name():
    assert decoded("Kant kam", [[0, 0, 0, 1, 0], [0.7, 0, 0, 0, 0.3]]) == [("Kant", "PER", 1)]


def test_signs_alone_are_no_name():
    assert decoded("§ !", [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0]]) == []
