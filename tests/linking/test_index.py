import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

from linking.test_matching import REGISTER, marked
from onomast.cli import main
from onomast.document import Document, Result
from onomast.files import Source
from onomast.formats import read
from onomast.linking import build_index, read_register, write_index
from onomast.linking.spelling import tidy

LETTER = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body><p><pb n="9v"/>Aus
<placeName>Cöln</placeName> schreibt <persName ref="#karl">mein Mann</persName>.<pb n="10r"/>
<placeName>Köln</placeName> ist schön.</p></body></text></TEI>"""


def register():
    return read_register([Source("r.csv", REGISTER.encode())])


def grouped(*texts, register=None):
    return [(entry.name, len(entry.occurrences)) for entry in build_index(map(marked, texts), register).entries]


def written(index, format):
    return b"".join(write_index(index, format))


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_variants_are_grouped_without_a_register():
    assert grouped(
        "{PER Göthe} und {PER Goethes} Haus, {LOC Berlins} Tor, {LOC Berliner} {LOC Berliner} Luft",
        "{PER Dr. Johann von Goethe}, {PER J. v. Goethe}, {PER Johann} in {LOC Ber¬\nlin}",
    ) == [("Goethe, Johann von", 5), ("Berlin", 4)]


def test_namesakes_and_look_alikes_stay_apart():
    assert grouped(
        "{PER Karl Ott} und {PER Ott}", "{PER Emil Ott}", "{PER Ott} in {LOC Hamburg} und {LOC Homburg}",
        "{PER Lenz} und Frau {PER Lenz}, {LOC Frankfurt am Main}, {LOC Frankfurt a. O.}, {LOC Lenz}",
    ) == [
        ("Lenz", 1), ("Lenz, Frau", 1), ("Ott", 1), ("Ott, Emil", 1), ("Ott, Karl", 2),
        ("Frankfurt a. O.", 1), ("Frankfurt am Main", 1), ("Hamburg", 1), ("Homburg", 1), ("Lenz", 1),
    ]  # fmt: skip


def test_refs_group_and_separate():
    found = grouped("{PER=#a Karl Ott} {PER=#a Vater} {PER=#b Karl Ott} {PER=#c Emil Lenz}", "{PER Lenz} {PER Vater}")
    assert found == [("Lenz, Emil", 2), ("Ott, Karl", 2), ("Ott, Karl", 1), ("Vater", 1)]


def test_a_ref_to_two_persons_counts_for_both():
    result = marked("{PER=x die Brandts}")
    result = replace(result, entities=(replace(result.entities[0], ref="#karl #luise"),))
    assert [entry.id for entry in build_index([result], register()).entries] == ["karl", "luise"]


def test_the_order_of_a_printed_index():
    names = ["Zell", "Ölde", "Oberau", "Bad Ems", "Baden", "Évian", "Ärzen", "Gasse 10", "Gasse 9"]
    found = grouped("{SHIP Adler} {ORG Verein} {PER Ida Ottmann} {PER Uwe Ott}", *(f"{{LOC {name}}}" for name in names))
    assert [name for name, _ in found] == [
        "Ott, Uwe", "Ottmann, Ida", "Ärzen", "Bad Ems", "Baden", "Évian", "Gasse 9", "Gasse 10", "Oberau", "Ölde",
        "Zell", "Verein", "Adler",
    ]  # fmt: skip


def test_the_table_has_counts_pages_and_context():
    person, place = table(written(build_index(read(Source("a.xml", LETTER.encode())), register()), "csv"))
    assert (person["id"], person["name"], person["variants"]) == ("karl", "Brandt, Karl", "mein Mann")
    assert (place["id"], place["count"], place["pages"]) == ("koeln", "2", "a.xml: 9v, 10r")
    assert place["context"].startswith("Aus Cöln schreibt mein Mann.")


def test_text_stays_text():
    index = build_index([marked("{ORG =1+1} und {PER <script>alert(1)</script>}")])
    assert table(written(index, "csv"))[1]["name"] == "'=1+1"
    page = html.fromstring(written(index, "html"))
    assert not page.xpath("//script | //link | //*[@src]")
    assert "<script>alert(1)</script>" in page.text_content()


def mixed_index():
    text = "{PER Karl Brandt} {PER=7 Ida Ott} {LOC=7 Ulm} {LOC=https://example.org/b Bonn} {ORG Verein} {SHIP Adler}"
    return build_index([marked(text), *read(Source("a.xml", LETTER.encode()))], register())


@pytest.mark.parametrize("format", ["tei", "csv"])
def test_an_index_is_a_register(format):
    index = mixed_index()
    again = read_register([Source("index", written(index, format))])
    assert [(one.id, one.label, one.name) for one in again] == [(one.id, one.label, one.name) for one in index.entries]


def test_the_tei_register_is_valid(corpora):
    schema = etree.RelaxNG(etree.parse(corpora / "schema/tei/tei_all.rng"))
    letters = [result for path in sorted((corpora / "tei/humboldt").glob("*.xml")) for result in read(path)]
    for index in (
        mixed_index(),
        build_index([]),
        build_index(letters, read_register([corpora / "tei/humboldt/register"])),
    ):
        schema.assertValid(etree.fromstring(written(index, "tei")))


AWKWARD = "von Frau Karl II. jun. Ott s , ( ) [ ] a. / - ’s Stadt am de I . ß İ ¬ \u0301 \0 \n"
WORDS = st.sampled_from(AWKWARD.split(" "))
NAMES = st.lists(WORDS, min_size=1, max_size=5).map(" ".join) | st.text(min_size=1, max_size=8)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(["PER", "LOC", "ORG", "a <b"]), NAMES, st.none() | NAMES), max_size=6))
def test_every_mention_of_any_text_is_indexed(mentions):
    document = Document("\x01<", "".join(name for _, name, _ in mentions))
    entities, start = [], 0
    for label, name, ref in mentions:
        entities.append(document.entity(start, start := start + len(name), label, ref=ref))
    index = build_index([Result(document, tuple(entities))], register())
    assert sum(len(entry.occurrences) for entry in index.entries) >= sum(bool(tidy(name)) for _, name, _ in mentions)
    assert len(table(written(index, "csv"))) == len(index.entries)
    assert len(etree.fromstring(written(index, "tei")).xpath("//@xml:id")) == len(index.entries)
    assert written(index, "html").count(b"<details>") == len(index.entries)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["index", *map(str, arguments)])
    return stop.value.code


@pytest.fixture
def letters(tmp_path):
    folder = tmp_path / "letters"
    folder.mkdir()
    (folder / "a.xml").write_text(LETTER, encoding="utf-8")
    (folder / "b.jsonl").write_text(json.dumps({"text": "Köln", "entities": [{"start": 0, "end": 4, "label": "LOC"}]}))
    return folder


def test_the_command_reads_a_folder_and_a_register(letters, tmp_path):
    (tmp_path / "r.csv").write_text(REGISTER, encoding="utf-8")
    assert run(letters, "--register", tmp_path / "r.csv", "-o", tmp_path / "index.xml") == 0
    assert [entry.id for entry in read_register([tmp_path / "index.xml"])] == ["karl", "koeln"]
    assert run(letters, "--register", tmp_path / "r.csv", "-o", tmp_path / "r.csv") == 2
    assert (tmp_path / "r.csv").read_text(encoding="utf-8") == REGISTER


def test_a_bad_file_does_not_stop_a_folder(letters, tmp_path, capsys):
    (letters / "0.xml").write_text(LETTER[:-10], encoding="utf-8")
    assert run(letters, "-o", tmp_path / "index.csv") == 3
    assert table((tmp_path / "index.csv").read_bytes())[1]["count"] == "3"
    assert "0.xml, line 3" in capsys.readouterr().err
    assert run(letters / "0.xml") == 2


def test_unprocessed_passages_are_reported(tmp_path):
    line = {"id": "c", "text": "Köln", "unprocessed": [{"start": 0, "end": 4, "reason": "no reply"}]}
    (tmp_path / "c.jsonl").write_text(json.dumps(line))
    assert run(tmp_path / "c.jsonl", "-o", tmp_path / "index.html") == 3
    assert "not searched" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_an_unknown_format_is_refused(letters):
    assert run(letters, "--to", "pdf") == 2
