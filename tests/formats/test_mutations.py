"""Damaged, oddly saved and bloated files give a result or an OnomastError, and soon. All samples are made up."""

import io
import json
import random
import re
import time
import zipfile
from contextlib import suppress

import pytest

from formats.edition_files import found, load, names_of, save, tei
from onomast.document import Result, Span
from onomast.errors import InputError, OnomastError, TooLargeError
from onomast.files import Source
from onomast.formats import NAMES, get_format, read
from onomast.replies.reply import read_reply
from onomast.sheets import read_sheet
from onomast.text.passage import Passage

INLINE = "Grüße an <<PER Jörg Müller /PER>> in\n<<LOC Köln /LOC>>, „bei der <<ORG Bank /ORG>>“.\n"
WEBANNO = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Entity|value\n\n#Text=In Köln\n1-1\t0-2\tIn\t_\n"


def text_equiv(text):
    return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"


def page(lines, order=""):
    return f'<PcGts><Page imageFilename="1.jpg">{order}<TextRegion id="r">{lines}</TextRegion></Page></PcGts>'


def alto(strings, label="Köln"):
    return (
        f'<alto><Tags><NamedEntityTag ID="t" TYPE="LOC" LABEL="{label}"/></Tags>'
        f'<Layout><Page ID="1"><TextBlock><TextLine>{strings}</TextLine></TextBlock></Page></Layout></alto>'
    )


def hocr(words):
    return f'<html><body><div class="ocr_page" title="ppageno 0">{words}</div></body></html>'


SAMPLES = {
    **{
        name: save(load(INLINE, "inline"), name).decode()
        for name in ("inline", "jsonl", "prodigy", "conll", "hipe", "xmi")
    },
    "tei": tei('<pb n="1"/><p>In <placeName ref="#k">Kö<lb break="no"/>ln</placeName><note>am Rhein</note></p>'),
    "page": page(
        f'<TextLine custom="place {{offset:3; length:4;}}"><Coords points="1,2 3,4"/>{text_equiv("In Köln")}</TextLine>'
    ),
    "alto": alto('<String CONTENT="In"/><String CONTENT="Köln" TAGREFS="t" HPOS="1" VPOS="2" WIDTH="3" HEIGHT="4"/>'),
    "hocr": hocr('<span class="ocr_line">In <span class="ocrx_word" title="bbox 1 2 3 4">Köln</span></span>'),
    "webanno": f"{WEBANNO}1-2\t3-7\tKöln\tLOC[1]\n",
}
PARTS = [r'(?<==")[^"]*', r"\d+", r"\w+", r"<[^<>]*/>", r"(?<=>)[^<]+", r".*\n", r'(?<=": )[^,}]+', r"(?s).{9}\Z"]
ODD_VALUES = ["", " ", "-1", "0", "1.5", "9" * 5000, "1e999", "nan", "²", "x", "null", "[]", "{}", '"\\ud800"', "𝔄"]


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        if parts := list(re.finditer(chance.choice(PARTS), text)):
            part, other = chance.choice(parts), chance.choice(parts)[0]
            value = chance.choice([other, part[0] + other, *chance.sample(ODD_VALUES, 2)])
            text = text[: part.start()] + value + text[part.end() :]
    return text


def documents(data):
    return list(read(Source("probe", data)))


def use(content):
    """Reads a file, and gives it to every writer, with its own names and with a model's."""
    for result in documents(content.encode()):
        words = (Span(*word.span(), "PER") for word in re.finditer(r"\w+", result.text))
        for given in (result, Result(result.document, result.document.entities(words), run={"model": "made-up"})):
            for name in NAMES:
                if get_format(name).write:
                    with suppress(OnomastError):
                        save(given, name)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_and_written_or_refused(name):
    chance, refused = random.Random(name), 0
    for _ in range(100):
        try:
            use(mutated(SAMPLES[name], chance))
        except OnomastError:
            refused += 1
    assert refused < 100


@pytest.mark.parametrize("reply", [INLINE, "1 PER Jörg Müller\n2 LOC Köln; ORG Bank\nEND"])
def test_a_damaged_reply_marks_only_ranges_of_the_source(reply):
    chance, text = random.Random(reply), load(INLINE, "inline").text
    passage = Passage(text, (0, text.index("Köln")))
    for _ in range(300):
        reading = read_reply(passage, mutated(reply, chance), ("PER", "LOC", "ORG"))
        assert all(0 <= span.start < span.end <= len(text) for span in reading.spans)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_another_encoding_gives_the_same_names_or_is_named_as_the_cause(name, encoding, line_end):
    data = SAMPLES[name].replace("\n", line_end).encode(encoding, "replace")
    try:
        (result,) = documents(data)
    except InputError as error:
        assert "UTF-8" in str(error) and not encoding.startswith("utf")
    else:
        assert "Köln" in result.text
        assert names_of(result) == names_of(*documents(SAMPLES[name].encode()))


@pytest.mark.parametrize("text", ["Dušan’s letter", "the „Times“, § 3", "Müller sag„te"])
def test_windows_signs_alone_are_no_reason_to_refuse(text):
    assert Source("a.txt", text.encode("cp1252")).text == text


@pytest.mark.parametrize("text", ["„Köln“", "l’homme", "il va à Paris"])
def test_mac_roman_is_refused(text):
    with pytest.raises(InputError, match="UTF-8"):
        documents(text.encode("mac_roman"))


@pytest.mark.parametrize("declared", ["ISO-8859-1", "windows-1252"])
@pytest.mark.parametrize("saved", ["utf-8", "cp1252"])
def test_an_outdated_xml_declaration_garbles_nothing(declared, saved):
    result = load(tei("<p>„Köln“</p>", f'<?xml version="1.0" encoding="{declared}"?>').encode(saved))
    assert result.text == "„Köln“"
    assert names_of(load(save(found(result, ("Köln", "LOC")), "tei"))) == [("Köln", "LOC")]


def test_a_doubled_carriage_return_is_one_line_end():
    assert documents(SAMPLES["conll"].replace("\n", "\r\r\n").encode()) == documents(SAMPLES["conll"].encode())


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "inline"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_doubled_byte_order_mark_changes_nothing(name, encoding):
    assert documents(f"\ufeff{SAMPLES[name]}".encode(encoding)) == documents(SAMPLES[name].encode())


@pytest.mark.parametrize("name", ["conll", "hipe", "jsonl", "prodigy"])
def test_joined_files_may_each_have_a_byte_order_mark(name):
    assert documents(SAMPLES[name].encode("utf-8-sig") * 2) == documents(SAMPLES[name].encode() * 2)


@pytest.mark.parametrize("name", ["conll", "hipe", "webanno"])
@pytest.mark.parametrize("padding", [" ", "\t"])
def test_white_space_at_line_ends_changes_no_name(name, padding):
    (padded,) = documents(SAMPLES[name].replace("\n", f"{padding}\n").encode())
    assert names_of(padded) == names_of(*documents(SAMPLES[name].encode()))


@pytest.mark.parametrize("content", ['In\tO\nUlm\tB-LOC\n""""\tO\n', '"In"\t"O"\n"Ulm"\t"B-LOC"\n""""\t"O"\n'])
def test_a_spreadsheets_quoting_of_conll_is_undone(content):
    (result,) = documents(content.encode())
    assert (result.text, names_of(result)) == ('In Ulm "\n', [("Ulm", "LOC")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('In,O\nUlm,B-LOC\n",",O\n', "Save it with tabs"),
        ("In;O\r\nUlm;B-LOC\r\n;\r\n", "Save it with tabs"),
        ("<!DOCTYPE html><p>In K&ouml;ln</p>", "--from text"),
        ("<html><p>In K&ouml;ln</p></html>", "--from text"),
        (f"{tei('<p><x:y/>Ulm</p>')}\n{tei('<p>Bonn</p>')}", "line 2: not well-formed"),
        (f"{tei('<p><x:y/>Ulm</p>')}</TEI>", "line 1: not well-formed"),
    ],
)
def test_what_would_be_misread_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        documents(content.encode())


def test_hocr_is_read_in_the_encoding_that_it_declares():
    content = '<?xml version="1.0" encoding="ISO-8859-2"?>' + hocr("Łódź")
    assert documents(content.encode("iso8859-2"))[0].text == "Łódź"


@pytest.mark.parametrize("key", ["entities", "spans"])
def test_spaces_around_a_label_do_not_count(key):
    line = json.dumps({"text": "Ulm", key: [{"start": 0, "end": 3, "label": " place "}]})
    assert names_of(*documents(line.encode())) == [("Ulm", "LOC")]


@pytest.mark.parametrize("name", ["jsonl", "prodigy", "hipe"])
def test_odd_but_valid_json_is_written_readably(name):
    gap = '{"start": 0, "end": 0, "reason": "cut"}'
    line = f'{{"text": "Ulm", "meta": {{"n": 1e999, "dataset": []}}, "unprocessed": [{gap}]}}'
    (result,) = documents(line.encode())
    written = save(found(result, ("Ulm", "LOC")), name)
    assert b"Infinity" not in written and names_of(*documents(written)) == [("Ulm", "LOC")]


def test_odd_character_references_are_read():
    assert load(tei(f"<p>&#{'0' * 5000}65;</p>")).text == "A"
    assert load(tei("<p>A&e;</p>", '<!DOCTYPE TEI [<!ENTITY e "<!-- > &#38;#z; -->">]>')).text.startswith("A")


def test_a_webanno_layer_below_the_tokens_is_refused():
    with pytest.raises(InputError, match="line 6: a layer"):
        use(f"{WEBANNO}#T_SP=webanno.custom.Entity|value\n")


HEAP = [{"start": 0, "end": 3, "label": "LOC", "reason": "cut"}] * 999
PAST_A_LIMIT = {
    **{key: json.dumps({"text": "Ulm", key: HEAP}) for key in ("entities", "spans", "unprocessed")},
    "inline": "<<PER a " * 999 + " /PER>>" * 999,
    "webanno": f"{WEBANNO}1-2\t3-7\tKöln\t{'LOC|' * 999}",
    "page": page(f'<TextLine custom="{"place {offset:0; length:3;} " * 999}">{text_equiv("Ulm")}</TextLine>'),
    "namespaces": tei("<p" + "".join(f' xmlns:n{number}="urn:n"' for number in range(2000)) + "/>"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(name):
    with pytest.raises(InputError, match="more than"):
        use(PAST_A_LIMIT[name])


def test_endless_keys_and_headers_are_refused():
    with pytest.raises(TooLargeError, match="100 parts"):
        Source("a.toml", b"a.'b' . " * 9999 + b"c = 1").toml()
    with pytest.raises(TooLargeError, match="columns"):
        read_sheet(Source("a.csv", b"a," * 20_000), len)


def test_a_worksheet_row_with_a_huge_number_is_refused():
    workbook, saved, damaged = pytest.importorskip("openpyxl").Workbook(), io.BytesIO(), io.BytesIO()
    workbook.active.append(["id"])
    workbook.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(damaged, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<row r="1"', b'<row r="9999999999"'))
    with pytest.raises(InputError, match="not a readable"):
        read_sheet(Source("a.xlsx", damaged.getvalue()), len)


WORDS = f'<Word custom="place {{offset:0; length:1;}}">{text_equiv("a")}</Word>' * 3000
BLOATED = {
    "spaces": " " * 200_000 + "a",
    "hocr spaces": hocr(" " * 200_000 + "a"),
    "page words": page(f'<TextLine><Coords points="{"1,1 " * 9000}"/>{WORDS}</TextLine>'),
    "page order": page(
        "<TextRegion/>" * 5000, "<ReadingOrder>" + '<RegionRef regionRef="r"/>' * 5000 + "</ReadingOrder>"
    ),
    "alto label": alto('<String CONTENT="a" TAGREFS="t"/><String CONTENT="b"/>' * 4000, "a " * 9000),
}


@pytest.mark.parametrize("name", BLOATED)
def test_a_bloated_file_is_read_quickly(name):
    began = time.process_time()
    documents(BLOATED[name].encode())
    assert time.process_time() - began < 2
