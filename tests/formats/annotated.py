"""What the tests of the annotated formats share. All their texts are made up."""

from dataclasses import replace

from hypothesis import strategies as st

from onomast.document import Document, Result, Span
from onomast.files import Source
from onomast.formats import FormatOptions, get_format, read


def load(content, format=None, name="sample"):
    return list(read(Source(name, content.encode() if isinstance(content, str) else content), format))


def dump(results, format):
    return b"".join(get_format(format).write(results, FormatOptions())).decode()


def names(result):
    return [(entity.text, entity.label) for entity in result.entities]


def spans(result):
    return [(entity.start, entity.end, entity.label) for entity in result.entities]


def annotate(source, *marked, **fields):
    """A model's result for a text or a read document, from pairs of a name and its label."""
    document = Document("letter", source) if isinstance(source, str) else source.document
    found = (Span(start := document.text.index(name), start + len(name), label) for name, label in marked)
    return replace(Result(document, document.entities(found), run={"model": "scripted"}), **fields)


@st.composite
def results(draw, nested=False):
    """Awkward texts, with names that begin and end anywhere but on white space."""
    pieces = [
        "Ulm",
        "a",
        "O",
        "B-PER",
        "#",
        "# ",
        "-DOCSTART-",
        "ſ",
        "uͤ",
        "𝔅",
        "😀",
        "中",
        ".",
        '"',
        "\\",
        "<&",
        "_",
        "|",
    ]
    spaces = [" ", " ", "  ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\u2028"]
    text = "".join(draw(st.lists(st.sampled_from(pieces + spaces), max_size=30)))
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    edges = sorted(draw(st.sets(st.sampled_from(letters), max_size=8))) if letters else []
    labels = st.sampled_from(["PER", "LOC", "SHIP"])
    found = [Span(first, last + 1, draw(labels)) for first, last in zip(edges[::2], edges[1::2], strict=False)]
    if nested:
        found += [Span(span.end - 1, span.end, "ORG") for span in found]
    document = Document("letter", text)
    return Result(document, document.entities(found))
