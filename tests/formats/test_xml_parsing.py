import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from formats.edition_files import found, load, save, tei, without_additions
from onomast.errors import InputError, OnomastError, TooLargeError
from onomast.files import Source
from onomast.formats import detect_format
from onomast.formats.xml.parsing import XmlFile, parse_tree
from onomast.formats.xml.splicing import Insertion, escape, format_attributes, splice, xml_characters

BODY = "<p>Grüße aus\r\n  Tübingen</p>"


@pytest.mark.parametrize(
    ("declared", "codec", "mark"),
    [
        ("UTF-8", "utf-8", b""),
        ("UTF-8", "utf-8", codecs.BOM_UTF8),
        ("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
        ("UTF-16", "utf-16-be", b""),
        ("UTF-32", "utf-32-le", codecs.BOM_UTF32_LE),
        ("UTF-8", "utf-16-le", codecs.BOM_UTF16_LE),
        ("UTF-16", "utf-8", b""),
        ("ISO-8859-1", "utf-8", codecs.BOM_UTF8),
        ("ISO-8859-1", "latin-1", b""),
        ("windows-1252", "cp1252", b""),
        ("macintosh", "mac-roman", b""),
    ],
)
def test_a_file_comes_back_in_its_own_encoding(declared, codec, mark):
    data = mark + tei(BODY, f"<?xml version='1.0' encoding='{declared}'?>\r\n").encode(codec)
    output = save(found(load(data), ("Tübingen", "LOC", None, "Łódź")), "tei")
    assert without_additions(output.decode(codec)).encode(codec) == data
    assert [(entity.text, entity.ref) for entity in load(output).entities] == [("Tübingen", "Łódź")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (tei("\n\n<p>a</hi>").encode(), "line 3: not well-formed"),
        (tei("\n<p>Meier & Sohn</p>", '<?xml version="1.0"\n?>\n').encode(), "line 4: not well-formed"),
        (tei("\n<p>&nbsp;</p>").encode(), "line 2: .*nbsp"),
        (tei("<p>a</p>").encode()[:-30], "line 1: not well-formed"),
        (tei("\n<p>Grüße</p>").encode("cp1252"), "line 2: the byte 0xFC is not UTF-8"),
        (tei("", '<?xml version="1.0" encoding="runes"?>').encode(), "'runes' is unknown"),
        (tei("", '<?xml version="1.0" encoding="unicode_escape"?>').encode(), "is unknown"),
    ],
)
def test_a_malformed_file_is_reported_with_its_line(data, message):
    with pytest.raises(InputError, match=f"probe.xml, .*{message}"):
        load(data)


def test_other_files_are_never_opened(tmp_path, caplog):
    (tmp_path / "chapter.txt").write_text("Geheim")
    (tmp_path / "own.dtd").write_text('<!ENTITY word "Geheim">')
    dtd, chapter = (tmp_path / "own.dtd").as_uri(), (tmp_path / "chapter.txt").as_uri()
    prolog = f'<!DOCTYPE TEI SYSTEM "{dtd}" [<!ENTITY % p SYSTEM "{dtd}"> %p; <!ENTITY part SYSTEM "{chapter}">]>'
    content = tei("<p>&part; &word;</p>", prolog)
    assert load(content).text == "&part; &word;"
    assert "&part; stands for another file" in caplog.text
    assert "Geheim" not in "".join(parse_tree(Source("probe.xml", content.encode())).itertext())


def entity_chain(levels, fan_out):
    declarations = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * fan_out}">' for level in range(levels))
    return f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{declarations}]>'


@pytest.mark.parametrize(
    "content",
    [
        tei("<p>&e10;</p>", entity_chain(10, 10)),
        tei('<p n="&e10;"/>', entity_chain(10, 10)),
        tei("<p>&e30;</p>", entity_chain(30, 1)),
        tei("<p>&e3000;</p>", entity_chain(3000, 1)),
        tei(f"<p>{'&long;' * 5000}</p>", f'<!DOCTYPE TEI [<!ENTITY long "{"x" * 50_000}">]>'),
        tei("<hi>" * 300 + "</hi>" * 300),
        tei("<hi>" * 30_000 + "</hi>" * 30_000),
    ],
    ids=["laughs", "in attribute", "deep entities", "deeper entities", "repeated", "deep", "deeper"],
)
def test_expansion_and_depth_are_bounded(content):
    with pytest.raises(TooLargeError):
        load(content)


def test_the_deepest_allowed_file_is_read_and_written():
    content = tei("<p>" + "<hi>Ul" * 190 + "</hi>" * 190 + "m</p>")
    assert load(save(found(load(content), ("Ulm", "LOC")), "tei")).entities[0].text == "Ulm"


def test_a_prolog_may_hold_what_looks_like_markup():
    prolog = """<!-- <alto> --><?pi <x ?><!DOCTYPE TEI [<!-- it's ]> --><!ENTITY a "]><b>A</b>"><!ENTITY a 'B'>]>"""
    assert load(tei("<p n='>'>&a;</p>", prolog)).text == "]>A"


def test_parse_tree_resolves_entities_and_bears_repeated_ids():
    data = b'<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY b "Brun">]><a>\n<c xml:id="x">Ren&eacute; &b;</c><c xml:id="x"/></a>'
    first = parse_tree(Source("probe.xml", data))[0]
    assert (first.text, first.sourceline) == ("René Brun", 2)


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("<!-- first -->\n<TEI.2/>", "tei"),
        ('<t:teiCorpus xmlns:t="x"/>', "tei"),
        ('<div xmlns="http://www.tei-c.org/ns/1.0"/>', "tei"),
        ("<pc:PcGts", "page"),
        ("<?xml version='1.1'?><alto>", "alto"),
        ("<!doctype html><div class=ocr_page>", "hocr"),
        ('A letter on <TEI> and class="ocr_page".', "text"),
    ],
)
def test_formats_are_told_by_content(content, format):
    assert detect_format(Source("file.txt", content.encode())).name == format


@given(st.text())
def test_escaped_text_stays_text(text):
    element = etree.fromstring(f"<a{format_attributes({'n': text})}>{escape(text)}</a>")
    assert element.get("n", "") == (element.text or "") == xml_characters(text)


def test_an_insertion_that_breaks_the_file_is_refused():
    with pytest.raises(OnomastError, match="would not be well-formed"):
        splice(XmlFile(Source("probe.xml", b"<a>text</a>")), [Insertion(4, "<b>")])


def test_a_file_whose_bytes_would_change_is_refused():
    # Code page 932 has two codes for this sign, and encoding picks the other one.
    data = tei("<p>Ulm @</p>", '<?xml version="1.0" encoding="cp932"?>').encode().replace(b"@", b"\x87\x90")
    with pytest.raises(OnomastError, match="bytes would change"):
        save(found(load(data), ("Ulm", "LOC")), "tei")


@pytest.mark.parametrize("parse", [parse_tree, XmlFile])
def test_an_external_dtd_is_not_opened(tmp_path, parse):
    (tmp_path / "own.dtd").write_text("<!this would be an error")
    data = f'<!DOCTYPE a SYSTEM "{(tmp_path / "own.dtd").as_uri()}"><a>Ulm</a>'.encode()
    parsed = parse(Source("a.xml", data))
    assert getattr(parsed, "root", parsed).text == "Ulm"
