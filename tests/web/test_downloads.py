"""Files come back with a reviewer's corrections, and the check names those that a file cannot take."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.corpus.review.tei import corrected_tei
from onomast.corpus.review.verdicts import Name
from onomast.files import Source
from onomast.formats import read
from onomast.formats.tei.elements import NameElements

BY_REVIEWER = ' resp="urn:onomast:reviewer"'
BY_MODEL = ' resp="urn:onomast:model"'


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body><p>{body}</p></body></text></TEI>'


@pytest.mark.parametrize(
    ("body", "decisions", "expected"),
    [
        ("im <persName key='x'>März</persName>", [("März", "PER", "rejected")], "im März"),
        (
            'im <persName xml:id="n1" key="x" rend="u">März</persName>',
            [("März", "PER", "rejected")],
            'im <seg xml:id="n1" rend="u">März</seg>',
        ),
        (
            'in <rs type="person" key="x" n="2">Paris</rs>',
            [("Paris", "PER", "replaced"), ("Paris", "LOC", "accepted")],
            f'in <placeName n="2"{BY_REVIEWER}>Paris</placeName>',
        ),
        (
            '<persName key="a" role="b"><surname>Kant</surname></persName>',
            [("Kant", "PER", "accepted", "https://example.org/1")],
            '<persName role="b" ref="https://example.org/1"><surname>Kant</surname></persName>',
        ),
        (
            "Carl <persName>August</persName>",
            [("August", "PER", "replaced"), ("Carl August", "PER", "accepted")],
            f"<persName{BY_REVIEWER}>Carl August</persName>",
        ),
        (
            "<orgName>Rat zu Ulm</orgName>",
            [("Ulm", "LOC", "accepted")],
            f"<orgName>Rat zu <placeName{BY_REVIEWER}>Ulm</placeName></orgName>",
        ),
        (
            "<orgName>Rat zu <settlement>Ulm</settlement></orgName>",
            [("Rat zu Ulm", "ORG", "rejected")],
            "Rat zu <settlement>Ulm</settlement>",
        ),
        (
            f'<persName{BY_MODEL} cert="0.40">Kant</persName>',
            [("Kant", "PER", "accepted")],
            f"<persName{BY_REVIEWER}>Kant</persName>",
        ),
        (
            "<persName><forename>Im</forename> <surname>Mai</surname></persName>",
            [("Im Mai", "PER", "rejected")],
            "Im Mai",
        ),
        (
            'Herr <rs type="person" key="a" ref="b:c"><surname>Kant</surname> <forename>kam</forename></rs>',
            [("Kant kam", "PER", "replaced"), ("Herr Kant", "PER", "accepted", "a")],
            f'<rs key="a"{BY_REVIEWER} type="person" ref="b:c">Herr <surname>Kant</surname></rs> kam',
        ),
        ('<rs type="place"><placeName key="a">Ulm</placeName></rs>', [("Ulm", "LOC", "accepted", "a")], None),
        ("<persName  key='a' >Kant</persName>", [("Kant", "PER", "accepted", "a")], None),
    ],
)
def test_a_correction_reaches_the_files_own_markup(bench, body, decisions, expected):
    (document,) = bench.add(tei(body), "letter.xml")
    assert bench.decide(document, *decisions).status_code == 200
    assert bench.download(document, to="tei").text == tei(expected or body)
    assert bench.differences(document, to="tei") == []


@pytest.mark.parametrize(
    "body",
    [
        "<persName><forename>Mä</forename><surname>rz</surname></persName>",
        "<address><persName>März</persName></address>",
        "<w>im</w><surname>März</surname>",
    ],
)
def test_markup_that_cannot_go_stays_and_is_reported(bench, body):
    (document,) = bench.add(tei(f"{body} <orgName>Rat</orgName>"), "letter.xml")
    words = bench.names(document)[0][0]
    bench.decide(document, (words, "PER", "rejected"), ("Rat", "ORG", "rejected"))
    assert bench.download(document, to="tei").text == tei(f"{body} Rat")
    assert bench.differences(document, to="tei") == [(words, "PER", "is marked, though not in your review")]


def test_a_models_names_in_a_tei_file_wait_for_review(bench):
    (document,) = bench.add(tei(f'<persName{BY_MODEL} cert="0.40">Kant</persName> <persName>Cotta</persName>'), "a.xml")
    names = bench.review(document)["names"]
    assert [(name["author"], name["confidence"]) for name in names] == [("model", 0.4), ("file", None)]


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_encoding_and_line_ends_stay(bench, encoding):
    def file(body):
        return f'<?xml version="1.0" encoding="{encoding}"?>\r\n{tei(body)}\r\n'.encode(encoding)

    (document,) = bench.add(file("<persName>März</persName>\r\nin Köln"), "letter.xml")
    bench.decide(document, ("März", "PER", "rejected"), ("Köln", "LOC", "accepted"))
    assert bench.download(document, to="tei").content == file(f"März\r\nin <placeName{BY_REVIEWER}>Köln</placeName>")


@given(st.data())
def test_any_choice_of_names_reads_back_over_the_same_text(data):
    body = '<persName key="k">𝔄nna <hi>Ber</hi>g</persName> &amp; <orgName>Rat <placeName>Ulm</placeName></orgName> a b'
    (original,) = read(Source("probe.xml", tei(body).encode()))
    nested = st.sampled_from([(0, 9), (0, 4), (5, 9), (12, 19), (16, 19), (12, 21), (22, 23)])
    ranges = data.draw(st.sets(nested))
    labels, verdicts = st.sampled_from(["PER", "LOC", "SHIP"]), st.sampled_from(["open", "accepted"])
    names = [Name(*where, data.draw(labels), "model", data.draw(verdicts), ref="x") for where in sorted(ranges)]
    (written,) = read(Source("probe.xml", corrected_tei(original, names, NameElements({}))))
    assert written.text == original.text
    assert {(e.start, e.end, e.label, e.ref) for e in written.entities} == {(*name.key, "x") for name in names}


def test_page_takes_new_names_and_reports_the_tag_that_stays(bench):
    page = (
        '<PcGts><Page><TextRegion><TextLine custom="person {offset:0; length:4;}">'
        "<TextEquiv><Unicode>März in Ulm</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>"
    )
    (document,) = bench.add(page, "0001.xml")
    bench.decide(document, ("März", "PER", "rejected"), ("Ulm", "LOC", "accepted"))
    assert "place {offset:8; length:3;" in bench.download(document, to="page").text
    assert bench.differences(document, to="page") == [("März", "PER", "is marked, though not in your review")]


def test_the_check_sees_what_a_format_cannot_hold(bench):
    (document,) = bench.add("Der Rat  zu Ulm,\n\nKant.")
    bench.decide(document, ("Rat  zu Ulm", "ORG", "accepted"), ("Ulm", "LOC", "accepted"), ("Kant", "PER", "accepted"))
    assert bench.differences(document, to="conll") == [("Ulm", "LOC", "cannot be marked like this")]
    assert [bench.differences(document, to=to) for to in ("tei", "hipe", "inline", "jsonl")] == [[]] * 4
    assert "automatically" not in bench.download(document, to="tei").text


def test_several_documents_come_in_the_order_of_their_files(bench):
    documents = bench.add('{"id": "b", "text": "Ulm"}\n{"id": "a", "text": "Bonn"}', "two.jsonl")
    archive = zipfile.ZipFile(io.BytesIO(bench.download(*reversed(documents), to="tei").content))
    assert archive.namelist() == ["b.xml", "a.xml"]
