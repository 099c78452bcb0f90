import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.document import Span
from onomast.replies.tags import parse, render

LABELS = ("PER", "LOC", "ORG")


@pytest.mark.parametrize(
    ("reply", "text", "names"),
    [
        ("<<ORG Rat von <<LOC Ulm /LOC>> /ORG>>", "Rat von Ulm", [("ORG", "Rat von Ulm"), ("LOC", "Ulm")]),
        ("<<PER Otto <<LOC von /PER>> Ulm /LOC>>", "Otto von Ulm", [("PER", "Otto von"), ("LOC", "von Ulm")]),
        ("<<PER Carl von Ulm kam spät", "Carl von Ulm kam spät", [("PER", "Carl von Ulm")]),
        ("<<PER Kant und <<PER Hume /PER>>", "Kant und Hume", [("PER", "Kant"), ("PER", "Hume")]),
        ("Kant /PER>> kam", "Kant kam", []),
        ("<<SHIP Adler /SHIP>>", "Adler", [("SHIP", "Adler")]),
        ("<<person Kant/Person>>", "Kant", [("PER", "Kant")]),
        ("<<LOC Ulm>> und <<LOC Bonn /ORG>>", "Ulm und Bonn", [("LOC", "Ulm"), ("LOC", "Bonn")]),
        ("<<PER>>Kant<</PER>>", "Kant", [("PER", "Kant")]),
        ("<<Faust>> und <<Der Prozess>> a >> b", "<<Faust>> und <<Der Prozess>> a >> b", []),
        ("<<per aspera>>", "<<per aspera>>", []),
        ("<<LOC Berlin /LOC>>er", "Berliner", [("LOC", "Berlin")]),
    ],
)
def test_parse(reply, text, names):
    tagged = parse(reply, LABELS)
    assert tagged.text == text
    assert [(span.label, text[span.start : span.end]) for span in tagged.spans] == names


@given(st.text("abſ𝔄 \n<>", min_size=1, max_size=40), st.data())
def test_what_is_rendered_parses_back(text, data):
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = {Span(*data.draw(ends), label) for label in LABELS}
    spans = {span for span in spans if text[span.start : span.end].strip()}
    tagged = parse(render(text, spans), LABELS)
    assert (tagged.text, set(tagged.spans)) == (text, spans)


@given(st.lists(st.sampled_from(["<<", ">>", "/", "PER", "LOC", "x", " ", "\n"])).map("".join))
def test_any_reply_gives_spans_inside_its_text(reply):
    tagged = parse(reply, LABELS)
    assert all(0 <= span.start < span.end <= len(tagged.text) for span in tagged.spans)
