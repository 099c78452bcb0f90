import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from formats.edition_files import (
    BODIES,
    HEADER,
    RESP,
    check_second_run,
    found,
    load,
    names_of,
    random_names,
    save,
    spans_of,
    tei,
    without_additions,
)
from onomast.document import Document, Result, Span, Unprocessed

ULM = ("Ulm", "LOC")


def marked(body, *names, prolog="", **mapping):
    """The body with the names added, less `resp`, after the checks that hold for every file."""
    content = tei(body, prolog)
    result = found(load(content, **mapping), *names)
    output = save(result, "tei", **mapping)
    assert without_additions(output.decode()) == content
    again = load(output, **mapping)
    assert again.text == result.text
    assert save(Result(again.document, result.entities), "tei", **mapping) == output
    return re.search("<body>(.*)</body>", output.decode(), re.DOTALL)[1].replace(RESP, "")


def test_tags_do_not_shift_after_markup():
    body = "<p>an <gap/><unclear>Herrn<note>sic</note></unclear> Leibniz</p>"
    assert marked(body, ("Leibniz", "PER")) == body.replace("Leibniz", "<persName>Leibniz</persName>")


def test_a_name_that_crosses_markup_becomes_linked_fragments():
    assert marked("<p><hi>Herr Lud</hi>wig kam</p>", ("Ludwig", "PER")) == (
        '<p><hi>Herr <persName xml:id="onomast-1" next="#onomast-2">Lud</persName></hi>'
        '<persName xml:id="onomast-2" prev="#onomast-1">wig</persName> kam</p>'
    )


@pytest.mark.parametrize(
    "expected",
    [
        "<p>in [Ulm], um [Ulm]</p>",
        "<p><hi rend = 'u' >[Ulm]</hi></p>",
        "<p>[<hi>U</hi>l<supplied>m</supplied>]<lb/></p>",
        '<p>[U-\r\n<pb break="no"/><fw>3</fw>lm]</p>',
        "<p>[U<!-- sic --><?check?>l<note>so</note>m]</p>",
        "<p>&amp;[&#85;l&#x6D;]&lt;</p>",
        "<p><choice><orig>Vlm</orig><reg>[Ulm]</reg></choice></p>",
        "<p>[<choice><orig>V</orig><reg>U</reg></choice>lm]</p>",
        "<p><app><lem>[Ulm]</lem><rdg>Ulm</rdg></app> <del>Ulm</del></p>",
        "<p>[<w>Ulmer</w>] <w>Spatz</w></p>",
        "<p>[<w><hi>Ulm</hi></w>]</p>",
        "<p>[<c>U</c>lm]</p>",
        "<p>[<idno>Ulm</idno>]</p>",
        "<p>a<note>aus [Ulm]</note></p>",
        '<p><x:own xmlns:x="urn:x">aus [Ulm]</x:own></p>',
        '<p><rs type="work">Reise nach [Ulm]</rs></p>',
    ],
)
def test_where_the_tags_go(expected):
    """Square brackets show the place."""
    tagged = expected.replace("[", "<placeName>").replace("]", "</placeName>")
    assert marked(re.sub(r"[][]", "", expected), ULM) == tagged


@pytest.mark.parametrize("body", ["<p><idno>Ulm 7</idno></p>", "<p><![CDATA[aus Ulm]]></p>", "<p>&from;</p>"])
def test_a_name_without_a_place_is_reported(body, caplog):
    assert marked(body, ULM, prolog='<!DOCTYPE TEI [<!ENTITY from "in Ulm">]>') == body
    assert "LOC 'Ulm' is not marked" in caplog.text


def test_a_name_without_a_place_does_not_displace_another():
    body = "<p><idno>7 Rat</idno> zu Ulm an</p>"
    assert "<placeName>Ulm an</placeName>" in marked(body, ("Rat zu Ulm", "ORG"), ("Ulm an", "LOC"))


def test_an_entity_that_is_a_name_is_wrapped():
    prolog = '<!DOCTYPE TEI SYSTEM "remote.dtd" [<!ENTITY u "Ulm">]>'
    assert marked("<p>&u; K&ouml;ln</p>", ULM, ("Köln", "LOC"), prolog=prolog) == (
        "<p><placeName>&u;</placeName> <placeName>K&ouml;ln</placeName></p>"
    )


def test_a_cdata_section_that_is_a_name_is_wrapped():
    assert marked("<p><![CDATA[Ulm]]></p>", ULM) == "<p><placeName><![CDATA[Ulm]]></placeName></p>"


def test_names_nest_and_one_that_crosses_another_is_reported(caplog):
    names = [("Rat", "ORG"), ULM, ("Rat zu Ulm", "ORG"), ("Ulm und", "PER")]
    assert marked("<p>Rat zu Ulm und</p>", *names) == (
        "<p><orgName><orgName>Rat</orgName> zu <placeName>Ulm</placeName></orgName> und</p>"
    )
    assert "'Ulm und' is not marked in the file, because it overlaps 'Rat zu Ulm'" in caplog.text


@pytest.mark.parametrize(
    "name", [("Ida Brun", "PER"), ("Ida Brun", "LOC"), ("Brun", "LOC"), ("Frau Ida Brun", "PER"), ("Frau Ida", "ORG")]
)
def test_an_editors_name_is_never_doubled(name):
    body = '<p>Frau <rs type="person">Ida Brun</rs></p>'
    assert marked(body, name) == body


def test_a_new_name_may_hold_an_editors_name_of_another_kind():
    body = "<p>Rat zu <placeName>Ulm</placeName></p>"
    assert marked(body, ("Rat zu Ulm", "ORG")) == "<p><orgName>Rat zu <placeName>Ulm</placeName></orgName></p>"


@pytest.mark.parametrize(
    ("link", "attribute"),
    [("#u", 'ref="#u"'), ("https://example.org/?a&b", 'ref="https://example.org/?a&amp;b"'), ("O.7", 'key="O.7"')],
)
def test_links_and_confidence(link, attribute):
    assert marked("<p>Ulm</p>", (*ULM, 0.934, link)) == f'<p><placeName {attribute} cert="0.93">Ulm</placeName></p>'


def test_an_editors_name_gains_a_link_only_if_it_has_none():
    content = tei("<p><placeName >Ulm</placeName> <placeName key='own'>Ulm</placeName></p>")
    output = save(found(load(content), (*ULM, None, "#u")), "tei").decode()
    assert output == content.replace("<placeName >", '<placeName  ref="#u">')


def test_the_profile_chooses_the_elements():
    names = [ULM, ("Möwe", "SHIP"), ("Zoll", "OLD TAX")]
    assert marked("<p>Ulm Möwe Zoll</p>", *names, PLACE='rs type="place"', SHIP="rs type='vessel'") == (
        '<p><rs type="place">Ulm</rs> <rs type="vessel">Möwe</rs> <name type="old_tax">Zoll</name></p>'
    )


def test_a_mapping_given_only_for_writing_doubles_nothing():
    content = tei("<p><term>Zoll</term></p>")
    assert save(found(load(content), ("Zoll", "TAX")), "tei", TAX="term").decode() == content


def test_the_files_prefix_is_used():
    content = '<t:TEI xmlns:t="http://www.tei-c.org/ns/1.0"><t:text><t:p>Ulm</t:p></t:text></t:TEI>'
    assert f"<t:placeName{RESP}>Ulm</t:placeName>" in save(found(load(content), ULM), "tei").decode()


def test_p4_fragments_use_p4_ids_that_are_free():
    output = save(found(load('<TEI.2><text><p id="onomast-1"><hi>in U</hi>lm</p></text></TEI.2>'), ULM), "tei")
    assert b'<placeName id="onomast-2" next="onomast-3"' in output
    assert names_of(load(output)) == [ULM]


def test_a_line_of_a_source_doc_takes_names_in_a_seg():
    content = tei("<p/>", header=f"{HEADER}<sourceDoc><surface><line>aus Ulm</line></surface></sourceDoc>")
    assert f"<seg{RESP}><placeName{RESP}>Ulm</placeName></seg>" in save(found(load(content), ULM), "tei").decode()


@given(BODIES, st.integers(0, 1000))
def test_any_names_in_any_markup(paragraphs, seed):
    content = tei("".join(paragraphs))
    original = load(content)
    names = random_names(original.document, seed, 6)
    output = save(names, "tei")
    assert without_additions(output.decode()) == content
    assert spans_of(original) <= spans_of(check_second_run(names, output, "tei"))


def test_plain_text_becomes_new_tei():
    document = Document("a&b.txt", "Ida\r\nBrun <in>\x07\n\n  Ulm & Gera\fEnde", {"language": "de", "date": "1799"})
    names = document.entities([Span(0, 9, "PER"), Span(19, 22, "LOC", 0.5)])
    output = save(Result(document, names, (Unprocessed(25, 29, "no reply"),), run={"model": "test"}), "tei")
    again = load(output)
    assert again.text == "Ida\nBrun <in>\ufffd\n\nUlm & Gera\nEnde"
    assert names_of(again) == [("Ida\nBrun", "PER"), ULM]
    assert again.document.meta == {"title": "a&b.txt", "date": "1799", "language": "de"}
    assert b'<placeName resp="#onomast" cert="0.50">' in output
    assert b'<respStmt xml:id="onomast">' in output
    assert "characters 25 to 29, from “Gera”. Reason: no reply" in output.decode()


def test_names_from_no_model_are_not_credited_to_one():
    document = Document("gold", "Ulm")
    assert b"<placeName>Ulm</placeName>" in save(Result(document, (document.entity(0, 3, "LOC"),)), "tei")


@given(st.text("ab <&>-\n\r\f\t\xa0\x85\u2028𝔄"), st.integers(0, 1000))
def test_new_tei_holds_every_word(text, seed):
    output = save(random_names(Document("any", text), seed, 4), "tei")
    assert "".join(etree.fromstring(output).find(".//{*}body").itertext()).split() == text.split()
