"""All registers in these tests are made up."""

import io

import pytest

from onomast.errors import InputError
from onomast.files import Source
from onomast.linking import read_register


def entries(content, name="register", encoding="utf-8"):
    return list(read_register([Source(name, content.encode(encoding))]))


def tei(content):
    return entries(f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><back>{content}</back></text></TEI>')


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("<persName>Brandt,\n  Karl</persName>", ["Brandt, Karl"]),
        ("<persName><forename>Karl</forename><forename>Otto</forename><nameLink>von</nameLink>"
         "<surname>Brandt</surname></persName>", ["Brandt, Karl Otto von"]),
        ("<persName><surname>Brandt</surname>, <forename>Karl</forename></persName>", ["Brandt, Karl"]),
        ('<persName type="alt">Brant</persName><persName type="reg">Brandt</persName>', ["Brandt", "Brant"]),
        ('<persName><surname type="birth">Ott</surname><surname>Brandt</surname><forename>Luise</forename>'
         "<addName>Lulu</addName></persName>", ["Brandt, Luise", "Ott, Luise", "Lulu"]),
        ("<persName><forename>Otto</forename> <genName>II.</genName></persName>", ["Otto II."]),
        ("<persName><persName>Brandt</persName><persName>Brant</persName></persName>", ["Brandt", "Brant"]),
        ("<persName>Br<hi>an</hi>dt<note>unsure</note></persName><note><persName>Ott</persName></note>", ["Brandt"]),
        ("<persName><choice><abbr>K.</abbr><expan>Karl</expan></choice> Brandt</persName>", ["Karl Brandt"]),
    ],
)  # fmt: skip
def test_tei_names_of_persons(content, names):
    (entry,) = tei(f'<listPerson><person xml:id="p1">{content}</person></listPerson>')
    assert (entry.id, entry.label, list(entry.names)) == ("p1", "PER", names)


@pytest.mark.parametrize(
    ("content", "born", "died"),
    [
        ('<birth when="1850"/><death><date when="1920">1920</date><region>9</region></death>', 1850, 1920),
        ("<birth>1. 3. 1850</birth><death>nach 1900</death>", 1850, 1950),
        ('<birth notBefore="1848" notAfter="1852"/>', 1848, 1952),
        ("<birth>63 v. Chr.</birth><death>19 n. Chr.</death>", -63, 19),
        ('<floruit when="1800"/>', 1730, 1870),
        ("<birth>May 3</birth><death>7622</death>", None, None),
        ("<birth>unbekannt</birth>", None, None),
    ],
)  # fmt: skip
def test_tei_dates(content, born, died):
    (entry,) = tei(f'<listPerson><person xml:id="p1"><persName>Brandt</persName>{content}</person></listPerson>')
    assert (entry.born, entry.died) == (born, died)


def test_tei_nested_places_organisations_and_other_ids():
    found = tei(
        '<listPlace><place xml:id="l1"><placeName>Ulm</placeName><location><placeName>Schwaben</placeName></location>'
        '<place xml:id="l2"><settlement>Söflingen</settlement><country>Württemberg</country></place></place>'
        "<place><placeName>Bonn</placeName><idno>L3</idno></place><place><placeName>No id</placeName></place>"
        '</listPlace><listOrg><org sameAs="https://example.org/7"><orgName>Liedertafel</orgName></org></listOrg>'
    )
    assert [(entry.id, entry.label, entry.names) for entry in found] == [
        ("l1", "LOC", ("Ulm",)),
        ("l2", "LOC", ("Söflingen",)),
        ("L3", "LOC", ("Bonn",)),
        ("https://example.org/7", "ORG", ("Liedertafel",)),
    ]


def test_a_bare_list_in_utf_16_with_a_repeated_entry():
    person = '<person xml:id="p1" sex="F"><persName>Köhler</persName></person>'
    (entry,) = entries(f"<listPerson>{person}{person}</listPerson>", encoding="utf-16")
    assert (entry.name, entry.sex) == ("Köhler", "female")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "table",
    [
        'id,name,type,variants\np1,"Köhler, Jürgen",person,Koeler|J. Kähler\n',
        "Register\r\n\r\nID;Name;Typ;Varianten\r\n;;;\r\nK\r\np1;Köhler, Jürgen;Person;Koeler | J. Kähler\r\n",
        "Nr.\tKey\tName\tVorname\tVariante 1\tVariante 2\n1\tp1\tKöhler\tJürgen\tKoeler\tJ. Kähler\n",
        'xml:id,Last name,First name,Alternative names\np1,Köhler,Jürgen,"Koeler; J. Kähler"\n',
        "id;type;name\np1;PER;Köhler, Jürgen\np1;PER;Koeler\nid;type;name\np1;PER;J. Kähler\n",
    ],
)
def test_tables_as_people_save_them(table, encoding):
    (entry,) = entries(table, encoding=encoding)
    assert (entry.id, entry.label, entry.names) == ("p1", "PER", ("Köhler, Jürgen", "Koeler", "J. Kähler"))


@pytest.mark.parametrize(
    ("name", "table", "label"),
    [
        ("Ortsregister.csv", "id,name\n1,Ulm", "LOC"),
        ("list.csv", "id,Ortsname\n1,Ulm", "LOC"),
        ("list.csv", "id,name,type\n1,Ulm,Stadt", "LOC"),
        ("list.csv", "id,name,label\n1,Ulm,ship", "SHIP"),
        ("places.csv", "id,name,type\n1,Ulm,fortress", "LOC"),
        ("list.csv", "id,label\n1,Ulm", None),
    ],
)
def test_the_type_of_a_row(name, table, label):
    (entry,) = entries(table, name)
    assert (entry.name, entry.label) == ("Ulm", label)


def test_life_dates_in_one_column():
    (entry,) = entries("id;name;Lebensdaten\np1;Brandt;1850-1920")
    assert (entry.born, entry.died) == (1850, 1920)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("p1,Brandt\np2,Ott", "id column and a name column"),
        ("id,name\np1,Brandt, Karl", "line 2"),
        ('id,name\np1,"Brandt\np2,Ott', "line 2"),
        ("id,name\np1,Brandt\n,Ott", "line 3: the row has no id"),
        ("id,name\n", "no register entries"),
        ("<TEI><text/></TEI>", "no register entries"),
        ("<listPerson>\n<person></listPerson>", "line 2"),
    ],
)
def test_faults_name_their_cause(content, message):
    with pytest.raises(InputError, match=message):
        entries(content)


def test_what_is_left_out_is_reported(caplog):
    assert len(entries("name,id\nBrandt,p1\nOtt,")) == 1
    assert len(tei('<org xml:id="o"><orgName>Chor</orgName></org>\n<org><orgName>Bund</orgName></org>')) == 1
    assert "line 3: 'Ott' is left out" in caplog.text and "line 2: entries without an xml:id" in caplog.text


def test_a_folder_of_tables_that_each_count_from_one(tmp_path):
    (tmp_path / "persons.csv").write_text("id,name\n1,Brandt")
    (tmp_path / "places.csv").write_text("id,name\n1,Ulm")
    register = read_register([tmp_path])
    assert [register.referents("1", label)[0].name for label in ("PER", "LOC")] == ["Brandt", "Ulm"]


@pytest.mark.parametrize(
    ("ref", "ids"),
    [
        *((ref, ["p1"]) for ref in ("p1", "#p1", "persons.xml#p1", "psn:p1", "https://www.example.org/gnd/77/")),
        ("https://example.org/p1 http://example.org/gnd/77", ["p1"]),
        ("#p1 #12", ["p1", "12"]),
        ("https://example.org/gnd/12", []),
    ],
)
def test_refs_in_any_style_find_their_entries(ref, ids):
    register = read_register([Source("r.csv", b"id,name,gnd\np1,Brandt,http://example.org/gnd/77\n12,Ott,")])
    assert [entry.id for entry in register.referents(ref, "PER")] == ids


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Karl<lb/>Brandt", "Karl Brandt"),
        ('Bran<lb break="no"/>\n  des', "Brandes"),
        ('Bran-\n  <lb break="no"/>des', "Brandes"),
        ('Brandt-<pb break="no"/>Roth', "Brandt-Roth"),
    ],
)
def test_a_line_end_in_a_tei_name(written, name):
    (entry,) = entries(f'<listPerson><person xml:id="p1"><persName>{written}</persName></person></listPerson>')
    assert entry.names == (name,)


def test_dates_that_lost_their_format_are_refused():
    with pytest.raises(InputError, match="line 2: 26363 is a spreadsheet's count of days"):
        entries("id,name,born,died\np1,Karl Brandt,1525,26363\n")


def test_a_whole_number_in_a_workbook_is_an_id_without_decimals():
    workbook, saved = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    workbook.active.append(["id", "name"])
    workbook.active.append(["12.0", "Ulm"])
    workbook.active["A2"].data_type = "n"
    workbook.save(saved)
    assert [entry.id for entry in read_register([Source("a.xlsx", saved.getvalue())])] == ["12"]
