import asyncio
import re

from hypothesis import given
from hypothesis import strategies as st

from onomast.document import Document, Span
from onomast.models.baseline import Baseline

LABELS = {"Johann Kepler": "PERSON", "Linz": "GPE", "deutsch": "MISC"}


def find(text):
    assert len(text) < 25_000
    return [Span(*match.span(), LABELS[match[0]]) for match in re.finditer("|".join(LABELS), text)]


def names(text, tagger=find):
    result = asyncio.run(Baseline("scripted:", lambda: tagger).recognise(Document("a", text)))
    assert result.text == text
    return [(entity.text, entity.label) for entity in result.entities]


def test_labels_are_standard_and_misc_is_dropped():
    assert names("Johann Kepler schrieb in Linz deutsch.") == [("Johann Kepler", "PER"), ("Linz", "LOC")]


def test_a_broken_name_comes_back_as_the_source_has_it():
    assert names("😀  Jo¬\r\nhann \t Kep\u00adler") == [("Jo¬\r\nhann \t Kep\u00adler", "PER")]


def test_white_space_is_no_part_of_a_name():
    assert names("in Linz an", lambda text: [Span(2, 8, "LOC"), Span(7, 8, "LOC")]) == [("Linz", "LOC")]


def test_an_empty_text_has_no_names():
    assert names("") == names(" \n") == []


@given(st.integers(0, 14))
def test_names_at_the_seams_of_a_long_text_are_found_once(shift):
    assert names("x" * shift + " Johann Kepler" * 1600) == [("Johann Kepler", "PER")] * 1600


def test_the_tagger_is_loaded_once_and_only_when_needed():
    loads = []
    baseline = Baseline("scripted:x", lambda: loads.append(1) or find)
    assert loads == []

    async def both():
        return await asyncio.gather(*(baseline.recognise(Document(text, text)) for text in ("Linz", "Graz")))

    first, second = asyncio.run(both())
    assert (len(first.entities), len(second.entities), first.run["model"], loads) == (1, 0, "scripted:x", [1])
