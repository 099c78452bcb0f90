import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.text.passage import Passage
from onomast.text.prepare import prepare

MESSY = st.lists(
    st.sampled_from(["Ber", "lin", "ſ", "𝔄", "京", " ", "\t", "\n", "\r\n", "-", "¬", "\xad", "\u200b", "."])
)


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("Ber¬\nlin", "Berlin"),
        ("Ber-\r\n  lin", "Berlin"),
        ("Ber⸗\rlin", "Berlin"),
        ("Ber\xad\nlin", "Berlin"),
        ("BER-\nLIN", "BERLIN"),
        ("Sachsen-\nWeimar", "Sachsen-Weimar"),
        ("Nord-\nund Ostsee", "Nord- und Ostsee"),
        ("1914-\n1918", "1914- 1918"),
        ("eins \t zwei\ndrei\r\n \r\nvier", "eins zwei drei\n\nvier"),
        ("Auf\u200clage", "Auflage"),
        ("Berlin " + ". " * 120 + "17", "Berlin ... 17"),
    ],
)
def test_the_model_reads_joined_words_and_folded_space(source, read):
    assert prepare(source).text == read


@given(MESSY.map("".join))
def test_every_letter_maps_to_itself_and_back(source):
    prepared = prepare(source)
    letters = [index for index, character in enumerate(prepared.text) if character.isalpha()]
    positions = [prepared.to_source(index, index + 1)[0] for index in letters]
    assert positions == [index for index, character in enumerate(source) if character.isalpha()]
    assert [prepared.from_source(position) for position in positions] == letters


def test_lines_keep_the_numbers_of_the_source():
    source = "\n\nvon Ber¬\nlin nach\n\nWien\n"
    prepared = prepare(source)
    passage = Passage.of(source, prepared)
    assert passage.part(2, len(prepared.text)).numbered() == "3 von Berlin\n4 nach\n6 Wien"
    assert passage.part(prepared.text.index("nach"), len(prepared.text)).numbered() == "1 nach\n3 Wien"


def test_a_name_that_ends_with_a_dot_does_not_take_the_row_of_dots_after_it():
    prepared = prepare("Kant jun. . . . . . . . . . 12")
    assert (prepared.text, prepared.to_source(0, len("Kant jun."))) == ("Kant jun... 12", (0, len("Kant jun.")))


def test_a_column_of_dashes_is_shortened_like_a_row():
    """Otherwise only the reply's copy of it would be, and text would seem to be left out."""
    assert prepare("Ulm\r\n" + "-\r\n" * 20 + "1790").text == "Ulm --- 1790"
