"""All registers and texts in these tests are made up."""

import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from onomast.document import Document, Result
from onomast.files import Source
from onomast.linking import Linker, read_register
from onomast.linking.spelling import Neighbours

REGISTER = """id;type;name;variants;born;died;description
karl;PER;Brandt, Karl;;1850;1920
luise;PER;Brandt, Luise;;1855;1930
goethe;PER;Goethe, Johann Wolfgang von;;1749;1832
elder;PER;Vollmer, Johann Reinhold;;1729;1798
younger;PER;Vollmer, Georg;;1790;1860
heem;PER;Heemstra van Loon, Jacomina van
faucon;PER;Le Marchand, Henri
kand;PER;Kaminsky, Wassily
ryb;PER;Rybakow, Jaromir
meyer;PER;Meyer, Anton
meier;PER;Meier, Anton
schiller;PER;Schiller, Friedrich
koenig;PER;König, Emil
f2;PER;Preußen, Friedrich II., König von
f3;PER;Preußen, Friedrich III., König von
sr;PER;Lanner, Joseph sen.
jr;PER;Lanner, Joseph jun.
sister;PER;Schwester von Paul Hartwig
mc;PER;McAllister, William
ovid;PER;Ovidius
bur;PER;Burmeister, Hermann
koeln;LOC;Köln
muc;LOC;München
hh;LOC;Hamburg
ffm;LOC;Frankfurt am Main;Frankfurt
haag;LOC;Den Haag
nl;LOC;Niederlande
sea;LOC;Schwarzes Meer
rio;LOC;Río Apure
itown;LOC;Ischim (Stadt)
iriver;LOC;Ischim (Fluss)
freiberg;LOC;Freiberg
salz;LOC;Salzburg
linz;LOC;Linz
aus;LOC;Australia
sind;LOC;Sindelsdorf
marta;LOC;Santa Marta
gallen;LOC;Sankt Gallen
halle;LOC;Halle;;;;Stadt an der Saale
genfersee;LOC;Genfer See
york;LOC;New York
paris;LOC;Paris
berlin;LOC;Berlin
peking;LOC;北京
presse;ORG;Neue Freie Presse
uni;ORG;Universität Wien
ship;ship;Amsterdam
"""
LINKER = Linker(read_register([Source("register.csv", REGISTER.encode())]))


def marked(text, **meta):
    """A result from text such as 'in {LOC Köln}', with any ref after an equals sign."""
    parts = re.split(r"\{(\w+)(?:=(\S+))? ([^}]*)\}", text)
    plain, spans = parts[0], []
    for label, ref, name, following in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        spans.append((len(plain), len(plain) + len(name), label, None, ref))
        plain += name + following
    document = Document("letter", plain, meta)
    return Result(document, tuple(document.entity(*span) for span in spans))


def refs(text, **meta):
    return [entity.ref for entity in asyncio.run(LINKER.link(marked(text, **meta))).entities]


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        *((name, "goethe") for name in ("Goethe", "Göthe", "GOETHE", "Goethes", "Goethe’s", "Goethen", "Goe¬\nthe")),
        *((name, "goethe") for name in ("J. W. v. Goethe", "Goethe, J.W.", "Geheimrath von Goethe", "G[oethe]")),
        *((name, "goethe") for name in ("Joh. Wolfg. Goethe", "Goethe, Minister in Weimar", "Goethe aus Weimar")),
        *((name, "karl") for name in ("Carl Brandt", "K. Brandt", "Brandt Karl", "Charles Brandt", "Herrn Dr. Brandt")),
        *((name, "luise") for name in ("Frau Brandt", "Louise Brandts", "Mme Brandt")),
        *((name, "heem") for name in ("Heemstra", "Jacomina vanHeemstra", "Jacomina", "J. van Heemstra van Loon")),
        *((name, "kand") for name in ("Kaminski", "Kamisnky", "Wassily Kaminſky")),
        ("Marchand", "faucon"),
        ("JW Goethe", "goethe"),
        ("M. Schiller", "schiller"),
        ("Schiller’schen", "schiller"),
        ("Burmeister", "bur"),
        ("Meyer", "meyer"),
        ("Anton Meier", "meier"),
        ("Friedrich Schilller", "schiller"),
        ("Emil König", "koenig"),
        ("Friedrich II.", "f2"),
        ("König Friedrich III. von Preußen", "f3"),
        ("Joseph Lanner d. J.", "jr"),
        ("Wm Mc Allister", "mc"),
    ],
)
def test_persons_are_found_in_any_form(mention, expected):
    assert refs(f"{{PER {mention}}}") == [expected]


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        *((name, "koeln") for name in ("Cöln", "Koeln", "Kölns", "Cologne", "Kölner", "Stadt Köln", "Ko\u0308ln")),
        *((name, "muc") for name in ("Muenchen", "Muͤnchen", "Münchner", "Mün-\nchen")),
        *((name, "ffm") for name in ("Frankfurt", "Frankfurt a. M.", "Frankfurt a/M.", "Frankfurt (Main)")),
        ("Haag", "haag"),
        ("Holland", "nl"),
        ("Schwarzen Meeres", "sea"),
        ("Apure", "rio"),
        ("the Ischim river", "iriver"),
        ("Sindeldorf", "sind"),
        ("St. Gallen", "gallen"),
        ("Halle an der Saale", "halle"),
        ("Genfersee", "genfersee"),
        ("Berlin W. 9", "berlin"),
        ("北京", "peking"),
    ],
)
def test_places_are_found_in_any_form(mention, expected):
    assert refs(f"{{LOC {mention}}}") == [expected]


@pytest.mark.parametrize(
    "mention",
    [
        *(f"PER {name}" for name in ("Paul Brandt", "P. Brandt", "Zacharias Brandt", "Johann Christian Goethe")),
        *(f"PER {name}" for name in ("Schiffer", "Schilling", "Frau Schiller", "Frau Rybakow", "Goethes Mutter")),
        *(f"PER {name}" for name in ("Bruder von Friedrich Schiller", "Paul Hartwig", "König", "Friedrich IV.")),
        *(
            f"PER {name}"
            for name in (
                "Anton",
                "Emil",
                "Friedrich Wilhelm II. von Preußen",
                "Paris",
                "Loon",
                "Georg Vollmer Stiftung",
            )
        ),
        *(f"LOC {name}" for name in ("Homburg", "Harburg", "Freiburg", "Sulzburg", "Lienz", "Austria", "Bern")),
        *(f"LOC {name}" for name in ("Frankfurt an der Oder", "Frankfurt (Oder)", "Santa Maria", "Genf", "York")),
        *(f"LOC {name}" for name in ("Paris, Texas", "Halle in Westfalen", "Berliner Straße", "Amsterdam", "南京")),
        *(f"ORG {name}" for name in ("Universität", "Universität Graz", "Freie Presse", "Hamburg")),
    ],
)
def test_a_name_that_the_register_lacks_is_not_linked_to_a_look_alike(mention):
    assert refs(f"{{{mention}}}") == [None]


@pytest.mark.parametrize("mention", ["PER Brandt", "PER Mayer", "PER Vollmer", "PER Joseph Lanner", "LOC Ischim"])
def test_namesakes_stay_unlinked(mention):
    assert refs(f"{{{mention}}}") == [None]


def test_other_types_and_other_spellings_of_labels():
    text = "{ORG Neuen Freien Presse} {ORG Wiener Universität} {SHIP Amsterdam} {PLACE Köln}"
    assert refs(text) == ["presse", "uni", "ship", "koeln"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{PER Brandt} kam. {PER Karl Brandt} ging, {PER Karl} auch.", ["karl"] * 3),
        ("{PER Karl Brandt} und {PER Luise Brandt}; {PER Brandt}", ["karl", "luise", None]),
        ("{PER Karl Brandt} und Frau {PER Brandt}", ["karl", "luise"]),
        ("Herr {PER Brandt} sagt, {PER Brandts} Haus", ["karl", "karl"]),
        ("Frau {PER Brandt} sagt, {PER Brandt} sei fort", ["luise", None]),
        ("die Frau {PER Goethes}", ["goethe"]),
        ("seiner Frau. {PER Goethe} kam", ["goethe"]),
        ("{PER Paul Schiller} kam. {PER Schiller} ging.", [None, None]),
        ("{PER Emil König} kam. {PER König} ging.", ["koenig", "koenig"]),
        ("{PER Kaminsky} kam. {PER Kam.} ging.", ["kand", "kand"]),
        ("{LOC Frankfurt an der Oder}; in {LOC Frankfurt}", [None, None]),
        ("{LOC Berlin, Hotel Adler}; in {LOC Berlin}", [None, "berlin"]),
        ("{LOC Hamburg} und {LOC Homburg}", ["hh", None]),
        ("{PER=#karl Brandt} und {PER Brandt}", ["#karl", "karl"]),
        ("{PER=elsewhere Goethe}", ["elsewhere"]),
    ],
)
def test_the_rest_of_the_document_decides(text, expected):
    assert refs(text) == expected


def test_correspondents_count_as_named():
    assert refs("{PER Brandt} und {PER Luise}", correspondents=["Brandt, Karl (1850-1920)"]) == ["karl", "luise"]


@pytest.mark.parametrize(
    ("date", "expected"),
    [("1780-05-01", "elder"), ("3. Mai 1830", "younger"), (1795, "elder"), ("1900", None), ("21-7-14", None)],
)
def test_dates_decide_between_namesakes(date, expected):
    assert refs("{PER Vollmer}", date=date) == [expected]


def test_someone_not_yet_born_is_linked_only_by_a_full_name():
    assert refs("{PER Goethe}", date="1700") == [None]
    assert refs("{PER Goethe}", date="21-7-14") == ["goethe"]
    assert refs("{PER Johann Wolfgang Goethe}", date="1700") == ["goethe"]


def test_the_language_of_the_document_matters():
    assert refs("{PER Ovidio}", language="la") == ["ovid"]
    assert refs("{PER M. de Goethe}", language="fr") == ["goethe"]
    assert refs("{PER M. de Goethe}", language="de") == [None]


def test_a_common_surname_is_sifted_by_forename():
    rows = "".join(f"m{number},PER,Anna{number} Müller\n" for number in range(200))
    linker = Linker(read_register([Source("r.csv", f"id,type,name\n{rows}k,PER,Karl Müller\n".encode())]))
    decisions = linker.decide(marked("{PER Anna17 Müller} {PER C. Mueller} {PER Paul Müller}"))
    assert [decision.entry and decision.entry.id for decision in decisions] == ["m17", "k", None]


@given(st.text("abc", min_size=5, max_size=8), st.lists(st.text("abc", min_size=5, max_size=8), unique=True))
def test_neighbours_equal_a_full_scan(key, keys):
    keys = {*keys, key[1:] + "a", key[0] + key, *(key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(4))}
    neighbours = Neighbours()
    for other in keys:
        neighbours.add(other)
    assert neighbours.of(key) == sorted(other for other in keys if OSA.distance(key, other) == 1)
