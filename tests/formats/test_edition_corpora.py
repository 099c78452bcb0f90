"""Real editions and OCR files, and validity against the TEI schema."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from formats.edition_files import (
    BODIES,
    HEADER,
    check_second_run,
    load,
    random_names,
    save,
    spans_of,
    tei,
    without_additions,
)
from onomast.document import Result, Span, Unprocessed

OCR_ADDITIONS = {
    "page": r' custom="(?: ?\w+ \{[^}]*resp:onomast;\})+"| \w+ \{[^}]*resp:onomast;\}',
    "alto": r' TAGREFS="onomast[^"]*"|(?s:<(?:a:)?Tags>.*</(?:a:)?Tags>\s*)',
}


@pytest.fixture(scope="module")
def schema(corpora):
    return etree.RelaxNG(file=str(corpora / "schema/tei/tei_all.rng"))


def is_valid(schema, data):
    return schema.validate(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))


def files(corpora, *patterns):
    paths = sorted(path for pattern in patterns for path in corpora.glob(pattern))
    assert paths
    return paths


def capitalised_words(original):
    """Names that overlap none of the file's own, so that each must come back as it is."""
    taken = {offset for entity in original.entities for offset in range(entity.start, entity.end)}
    words = re.finditer(r"(?<![^\s])[A-Z]\w+(?:\s[A-Z]\w+)*", original.text)
    spans = (Span(*word.span(), "PER") for word in words if taken.isdisjoint(range(*word.span())))
    return Result(original.document, original.document.entities(spans))


def test_tei_editions(corpora, schema):
    valid = 0
    for path in files(corpora, "tei/*/*.xml", "gold/schwerin/*.xml"):
        data = path.read_bytes()
        original = load(data)
        assert save(original, "tei") == data
        was_valid = b"<TEI.2" not in data and is_valid(schema, data)
        valid += was_valid
        words = capitalised_words(original)
        for names in (random_names(original.document, 1, len(original.text) // 60), words):
            output = save(names, "tei")
            assert without_additions(output.decode()).encode() == data, path
            again = check_second_run(names, output, "tei")
            assert spans_of(original) <= spans_of(again), path
            assert not was_valid or is_valid(schema, output), (path, schema.error_log)
        assert spans_of(again) == spans_of(original) | spans_of(words), path
    assert valid >= 10


@pytest.mark.parametrize("format", ["page", "alto"])
def test_ocr_files(corpora, format):
    for path in files(corpora, f"{format}/*/*"):
        data = path.read_bytes()
        original = load(data)
        assert save(original, format) == data
        words = capitalised_words(original)
        assert all(name.page and name.boxes for name in words.entities), path
        for names in (random_names(original.document, 1, len(original.text) // 60), words):
            output = save(names, format)
            assert re.sub(OCR_ADDITIONS[format], "", output.decode()).encode() == data, path
            again = check_second_run(names, output, format)
        assert spans_of(again) == spans_of(original) | spans_of(words), path


def test_any_ocr_file_becomes_valid_tei(corpora, schema):
    for path in files(corpora, "page/*/*", "alto/*/*", "hocr/*/*"):
        original = load(path.read_bytes())
        words = capitalised_words(original)
        names = Result(words.document, words.entities, (Unprocessed(0, 5, "no reply"),), run={"model": "test"})
        output = save(names, "tei")
        assert is_valid(schema, output), (path, schema.error_log)
        assert [name.text.split() for name in load(output).entities] == [name.text.split() for name in words.entities]


@given(paragraphs=BODIES, seed=st.integers(0, 1000))
def test_made_up_markup_stays_valid(schema, paragraphs, seed):
    data = tei("".join(paragraphs)).encode()
    assert is_valid(schema, data)
    assert is_valid(schema, save(random_names(load(data).document, seed, 6), "tei")), schema.error_log


def test_a_source_doc_stays_valid(schema):
    zones = "<surface><zone>Rat zu <line>Ulm an <hi>der</hi></line><line>Donau</line></zone></surface>"
    document = load(tei("<p/>", header=f"{HEADER}<sourceDoc>{zones}</sourceDoc>")).document
    for seed in range(20):
        assert is_valid(schema, save(random_names(document, seed, 3), "tei")), schema.error_log
