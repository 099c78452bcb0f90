from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.models.tagger.windows import MARGIN, WIDTH, batches, windows
from onomast.models.tagger.words import MAX_PIECES, PARAGRAPH_END, modernised, source_words

SOURCES = st.text(st.sampled_from("abZ é\u0364ſ¬-\n\r\t.,<>/_\xad\u200c北😀1") | st.characters(), max_size=80)


@pytest.mark.parametrize(
    ("source", "forms"),
    [
        ("Wien, 3. Mai", ["Wien", ",", "3", ".", "Mai"]),
        ("nach Ber¬\r\nlin", ["nach", "Berlin"]),
        ("reiste vonBerlin", ["reiste", "von", "Berlin"]),
        ("McKay", ["McKay"]),
        ("Tu\u0364bingen", ["Tu\u0364bingen"]),
        ("在北京", ["在", "北", "京"]),
        ("Ulm . . . . 17", ["Ulm", ".", "17"]),
        ("\n\nUlm\n\n\nBonn\nTrier", ["Ulm", PARAGRAPH_END, "Bonn", "Trier"]),
    ],
)
def test_words(source, forms):
    assert [word.form for word in source_words(source)] == forms


def test_a_broken_word_keeps_its_source_range():
    source = "Auf\u200clage in Tü¬\nbingen."
    assert [source[word.start : word.end] for word in source_words(source)][2] == "Tü¬\nbingen"


@given(SOURCES)
def test_words_are_in_order_and_miss_no_letter(source):
    words = source_words(source)
    assert all(0 <= word.start < word.end <= len(source) for word in words)
    assert all(one.end <= other.start for one, other in pairwise(words))
    covered = {index for word in words for index in range(word.start, word.end)}
    assert covered >= {index for index, character in enumerate(source) if character.isalnum()}


@pytest.mark.parametrize(
    ("form", "modern"), [("Auguſt", "August"), ("Tu\u0364bingen", "Tübingen"), ("PARIS", "Paris"), ("SBB", "SBB")]
)
def test_modernised(form, modern):
    assert modernised(form) == modern


@given(st.lists(st.integers(1, MAX_PIECES), max_size=60), st.integers(1, 15), st.integers(WIDTH // 2, WIDTH))
def test_windows_keep_each_word_once_and_give_it_context(sizes, repeats, width):
    words = [(number,) * size for number, size in enumerate(sizes * repeats)]
    cut = list(windows(words, width))
    assert [window.words[index] for window in cut for index in window.kept] == words
    assert all(window.size <= width + 2 for window in cut)
    assert all(window.kept.start > 0 for window in cut[1:])
    assert all(sum(map(len, window.words[window.kept.stop :])) >= min(MARGIN, 1) for window in cut[:-1])


def test_batches_hold_each_window_once_and_stay_within_their_size():
    cut = [window for length in (3, 700, 40, 41, 250) for window in windows([(1,)] * length)]
    batched = list(batches(enumerate(cut), 512))
    assert sorted(index for batch in batched for index, _ in batch) == list(range(len(cut)))
    assert all(len(batch) * max(window.size for _, window in batch) <= 512 for batch in batched)
