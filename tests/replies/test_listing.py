"""The list form, from the numbered lines to the placed names. All texts are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator
from onomast.document import Span
from onomast.replies.listing import render_listing
from onomast.replies.reply import read_reply
from onomast.text.lines import LONGEST_LINE
from onomast.text.passage import Passage
from scripted import found

LABELS = ("PER", "LOC")
WORDS = ["Bath", "BATH", "Рим", "Carl Bath", "HERR MEYER", "Mad ; Bonn", "Jo | Kant", "und", "ging.", "aus,", "\n\n"]


def aligned(source, reply):
    with Annotator() as annotator:
        return annotator.align(source, reply)


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([None, *LABELS])), min_size=1, max_size=200))
def test_a_right_list_puts_every_name_on_its_own_occurrence(words):
    text, names = "Es", []
    for word, label in words:
        text += " " + word
        if label and word[0].isupper():
            names.append(Span(len(text) - len(word), len(text), label))
    passage = Passage(text)
    reading = read_reply(passage, render_listing(passage.recut, names), LABELS)
    assert (list(reading.spans), reading.unplaced, reading.missing) == (names, (), ())


@given(st.lists(st.sampled_from([*WORDS, "孔子生於魯國" * 100, "und so " * 100]), max_size=40).map(" ".join))
def test_the_numbered_lines_hold_the_whole_text_and_are_not_too_long(text):
    lines = [line.partition(" ")[2] for line in Passage(text).recut.numbered().split("\n")]
    assert "".join("".join(lines).split()) == "".join(text.replace("|", "¦").split())
    assert max(map(len, lines)) <= LONGEST_LINE


@pytest.mark.parametrize(
    ("text", "numbered"),
    [
        ("Ein Bad tut gut, sagt man in Bad Ems.", "1 Ein Bad tut gut,\n2 sagt man in Bad Ems."),
        ("Von Baden-Baden nach Ulm.\n\nEnde", "1 Von Baden-Baden nach Ulm.\n2 Ende"),
        ("Он шёл на юг и на север.", "1 Он шёл на юг и на север."),
    ],
)
def test_a_line_ends_with_its_paragraph_or_before_a_capitalised_word_comes_again(text, numbered):
    assert Passage(text).recut.numbered() == numbered


def test_a_type_holds_until_the_next_one():
    passage = Passage("Kant, Cotta, Ulm, Grimm")
    names = [Span(0, 4, "PER"), Span(6, 11, "PER"), Span(13, 16, "LOC"), Span(18, 23, "PER")]
    assert render_listing(passage, names) == "1 PER Kant | Cotta | LOC Ulm | PER Grimm\nEND"


@pytest.mark.parametrize("reply", ["1 PER Kant; Cotta\nEND", "1 PER Kant | PER Cotta\nEND", "1 PER Kant| Cotta\nEND"])
def test_names_may_be_parted_in_other_ways(reply):
    assert found(aligned("Kant schrieb an Cotta.", reply)) == [("PER", "Kant"), ("PER", "Cotta")]


@pytest.mark.parametrize("reply", ["1 PER Kant\n2 LOC Bath\nEND", "2 PER Kant\n3 LOC Bath\nEND"])
def test_a_list_may_count_the_lines_of_the_prompt_or_of_the_source(reply):
    source = "Ein Bath am Morgen\nnahm Kant, und\nreiste nach Bath."
    assert [entity.start for entity in aligned(source, reply).entities] == [source.index("Kant"), source.rindex("Bath")]


LETTER = "Es kam Kant.\n\nDann kam Cotta aus Ulm.\n\nEs regnete."


@pytest.mark.parametrize("second", ["Cotta | LOC Ulm", "Cotta\n2 LOC Ulm"])
@pytest.mark.parametrize("third", ["", "3 none", "3 -", "3 Es regnete.", "3 PER"])
def test_a_type_holds_into_the_next_line(second, third):
    result = aligned(LETTER, f"1 PER Kant\n2 {second}\n{third}\nEND")
    assert (found(result), result.unplaced) == ([("PER", "Kant"), ("PER", "Cotta"), ("LOC", "Ulm")], ())


def test_a_name_that_never_got_a_type_is_reported():
    result = aligned(LETTER, "1 Kant\n2 LOC Ulm\nEND")
    assert (found(result), [name.text for name in result.unplaced]) == ([("LOC", "Ulm")], ["Kant"])
