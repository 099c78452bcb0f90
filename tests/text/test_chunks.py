from hypothesis import given
from hypothesis import strategies as st

from onomast.text.chunks import split, with_margins


@given(st.text("ab .,\n京", max_size=300), st.integers(1, 60))
def test_pieces_tile_the_text_within_the_size(text, size):
    pieces = [text[start:end] for start, end in split(text, size)]
    assert "".join(pieces) == text
    assert all(0 < len(piece) <= size for piece in pieces)


def test_a_paragraph_end_beats_a_sentence_end():
    text = "Wir kamen spät abends an.\n\nEs regnete. Niemand wartete auf uns, und wir gingen zu Fuß."
    assert text[: split(text, 50)[0][1]] == "Wir kamen spät abends an.\n\n"


def test_an_abbreviation_is_no_sentence_end():
    text = "Der Abend war schon lange gekommen. Da trat Prof. Dr. J. Grimm in das kleine Zimmer und grüßte alle."
    assert text[: split(text, 60)[0][1]].endswith("gekommen. ")


def test_only_a_doubtful_seam_gets_a_margin():
    text = "Es wurde dunkel. Dann kam der Herzog Carl August von der Jagd zurück"
    start, end = with_margins(text, (17, text.index("August")), 12)
    assert text[start:end] == "Dann kam der Herzog Carl August von"
