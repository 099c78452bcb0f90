"""The list form, from the numbered lines to the placed names. All texts are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator, InputError
from onomast.document import Span
from onomast.replies.listing import render_listing
from onomast.replies.reply import read_reply
from onomast.text.lines import LONGEST_LINE
from onomast.text.passage import Passage
from scripted import found, tag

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
        ("בְּרֵאשִׁית בָּרָא אֱלֹהִים", "1 בְּרֵאשִׁית בָּרָא אֱלֹהִים"),
        ("Он шёл на юг и на север.", "1 Он шёл на юг и на север."),
    ],
)
def test_a_line_ends_with_its_paragraph_or_before_a_capitalised_word_comes_again(text, numbered):
    assert Passage(text).recut.numbered() == numbered


def test_a_type_holds_until_the_next_one():
    passage = Passage("Kant, Cotta, Ulm, Grimm")
    names = [Span(0, 4, "PER"), Span(6, 11, "PER"), Span(13, 16, "LOC"), Span(18, 23, "PER")]
    assert render_listing(passage, names) == "1 PER Kant | Cotta | LOC Ulm | PER Grimm\nEND"


@pytest.mark.parametrize("reply", ["1 PER Kant; Cotta\nEND", "1 PER Kant | PER Cotta\nEND", "1 PER Kant|Cotta\nEND"])
def test_names_may_be_parted_in_other_ways(reply):
    assert found(aligned("Kant schrieb an Cotta.", reply)) == [("PER", "Kant"), ("PER", "Cotta")]


@pytest.mark.parametrize("reply", ["1 PER Kant\n2 LOC Bath\nEND", "2 PER Kant\n3 LOC Bath\nEND"])
def test_a_list_may_count_the_lines_of_the_prompt_or_of_the_source(reply):
    source = "Ein Bath am Morgen\nnahm Kant, und\nreiste nach Bath."
    assert [entity.start for entity in aligned(source, reply).entities] == [source.index("Kant"), source.rindex("Bath")]


LETTER = "Es kam Kant.\n\nDann kam Cotta aus Ulm.\n\nEs regnete."


@pytest.mark.parametrize("second", ["Cotta | LOC Ulm", "Cotta\n2 LOC Ulm"])
@pytest.mark.parametrize("third", ["", "3 none", "3 -", "3 PER"])
def test_a_type_holds_into_the_next_line(second, third):
    result = aligned(LETTER, f"1 PER Kant\n2 {second}\n{third}\nEND")
    assert (found(result), result.unplaced) == ([("PER", "Kant"), ("PER", "Cotta"), ("LOC", "Ulm")], ())


def test_a_name_that_never_got_a_type_is_reported():
    result = aligned(LETTER, "1 Kant\n2 LOC Ulm\nEND")
    assert (found(result), [name.text for name in result.unplaced]) == ([("LOC", "Ulm")], ["Kant"])


@pytest.mark.parametrize("item", ["Es regnete.", "regnete"])
def test_a_line_with_no_type_that_looks_like_no_name_is_reported(item):
    result = aligned(LETTER, f"1 PER Kant\n3 {item}\nEND")
    assert (found(result), [name.text for name in result.unplaced]) == ([("PER", "Kant")], [item])


@pytest.mark.parametrize(
    ("source", "rows", "names"),
    [
        ("Leſſing", "2 Lessing", ["Leſſing"]),
        ("JOHANN | MVLLER, Cotta", "2 JOHANN ¦ MULLER | Cotta", ["JOHANN | MVLLER", "Cotta"]),
        ("1782 Cotta", "2 Cotta", ["Cotta"]),
        ("Cotta und Grimm", "2 Cotta, Grimm", ["Cotta", "Grimm"]),
        ("Loc Dinh", "2 Loc Dinh", ["Loc Dinh"]),
        ("Faust und Werther", "2 WORK_OF_ART Faust | Werther", []),
    ],
)
def test_a_name_without_its_type_is_told_from_a_type(source, rows, names):
    result = aligned(f"Es kam Kant.\n\n{source}", f"1 PER Kant\n{rows}\nEND")
    assert found(result) == [("PER", name) for name in ["Kant", *names]]


@pytest.mark.parametrize("row", ["2 **LOC** Bonn", "2 Loc Bonn", "2 LOC\n2 Bonn", "LOC Bonn", "- LOC: Bonn"])
def test_a_type_may_be_written_in_other_ways(row):
    result = aligned("Kant reiste.\n\nNach Bonn.\n\nNach Trier.", f"1 PER Kant\n{row}\n3 Trier\nEND")
    assert found(result) == [("PER", "Kant"), ("LOC", "Bonn"), ("LOC", "Trier")]


LONG = "Da kam Göthe. " + "es regnete den ganzen tag und nichts geschah. " * 200 + "Goethe traf Cotta in Weimar."


def test_a_slip_in_the_first_pasted_list_does_not_cost_the_later_ones():
    result = aligned(LONG, "1 PER Goethe\nEND\n7 PER Goethe | Cotta | LOC Weimar\nEND\nI hope this helps!")
    assert [entity.text for entity in result.entities][-3:] == ["Goethe", "Cotta", "Weimar"]


def test_one_pasted_list_may_answer_all_parts():
    last = len(Passage(LONG).recut.line_starts)
    result = aligned(LONG, f"1 PER Göthe\n{last} PER Goethe | Cotta | LOC Weimar\nEND")
    assert (len(result.entities), result.unprocessed) == (4, ())


def test_more_lists_than_prompts_are_refused():
    with pytest.raises(InputError, match="2 lists, but the source makes 1 prompt"):
        aligned(LETTER, "1 PER Kant\nEND\n1 PER Cotta\nEND")


def test_a_pasted_copy_of_a_long_source_with_the_word_ende_is_no_list():
    source = f"Kant kam heim.\n\nENDE\n\n{LONG}"
    result = aligned(source, tag(source))
    assert (len(result.entities), result.unprocessed) == (4, ())


def test_a_name_that_comes_often_survives_line_numbers_that_are_one_too_low():
    result = aligned("Es kam Kant.\n\nEs aß Kant.\n\nEs ging Kant.", "0 PER Kant\n1 PER Kant\n2 PER Kant\nEND")
    assert found(result) == [("PER", "Kant")] * 3


@pytest.mark.parametrize(("parts", "remark"), [(100, ""), (3, "Here is the list that you asked for. " * 5)])
def test_pasted_lists_stay_lists_however_much_else_stands_between_them(parts, remark):
    source = "\n\n".join(["Kant blieb den ganzen Winter über daheim und schrieb."] * parts)
    with Annotator(chunk_size=60) as annotator:
        result = annotator.align(source, f"{remark}\n1 PER Kant\nEND\n" * parts)
    assert (len(result.entities), result.unprocessed) == (parts, ())
