import pytest
from hypothesis import given

from formats.annotated import annotate, dump, load, names, results, spans
from onomast.errors import InputError
from onomast.formats import read

cassis = pytest.importorskip("cassis")

DKPRO = cassis.load_dkpro_core_typesystem()
NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
SAMPLE = """<?xml version="1.1" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:tcas="http:///uima/tcas.ecore"
 xmlns:ner="http:///de/tudarmstadt/ukp/dkpro/core/api/ner/type.ecore" xmlns:custom="http:///webanno/custom.ecore">
<tcas:DocumentAnnotation xmi:id="2" sofa="1" begin="0" end="16" language="de"/>
<ner:NamedEntity xmi:id="3" sofa="1" begin="3" end="7" value="loc" identifier="Q3012"/>
<ner:Person xmi:id="4" sofa="1" begin="8" end="12"/>
<ner:NamedEntity xmi:id="5" sofa="1" begin="8" end="12" value="DELETED"/>
<custom:Vessel xmi:id="6" sofa="1" begin="13" end="16" type="ship"><notes>old</notes></custom:Vessel>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="😀 𝔘lm&#10;Roth Ida"/>
<cas:View sofa="1" members="2 3 4 6"/>
</xmi:XMI>
"""
NAMES = [("𝔘lm", "LOC"), ("Roth", "PER")]


def test_a_file_is_read_without_its_type_system():
    [result] = load(SAMPLE)
    assert (result.text, names(result), result.entities[0].ref) == ("😀 𝔘lm\nRoth Ida", NAMES, "Q3012")
    assert result.document.meta == {"language": "de"}


def test_a_type_system_beside_the_file_adds_derived_types(tmp_path):
    types = cassis.TypeSystem()
    types.create_type(NAMED_ENTITY)
    types.create_type("webanno.custom.Vessel", NAMED_ENTITY)
    types.to_xml(tmp_path / "TypeSystem.xml")
    (tmp_path / "a.xmi").write_bytes(SAMPLE.encode())
    assert names(next(read(tmp_path / "a.xmi"))) == [*NAMES, ("Ida", "SHIP")]
    with pytest.raises(InputError, match="is a UIMA type system"):
        list(read(tmp_path / "TypeSystem.xml"))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('begin="3"', 'begin="4"', 5),
        ('end="7"', 'end="99"', 5),
        ('end="7"', 'end="2"', 5),
        ('begin="3"', 'begin="x"', 5),
        ('value="loc"', "value=loc", 5),
        ("_InitialView", "other", 3),
    ],
)
def test_a_malformed_line_is_named(old, new, line):
    with pytest.raises(InputError, match=f"sample, line {line}: "):
        load(SAMPLE.replace(old, new))


def test_an_external_entity_is_never_read(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'?><!DOCTYPE xmi:XMI [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError) as refusal:
        load(SAMPLE.replace("?>", doctype).replace("Ida", "&other;"))
    assert "private" not in str(refusal.value)


def test_a_written_file_loads_with_the_dkpro_types_alone():
    written = dump([annotate("😀 vonUlm zuruͤck. Dann fort", ("Ulm", "LOC"))], "xmi")
    cas = cassis.load_cas_from_xmi(written, DKPRO)
    assert 'begin="6" end="9"' in written
    assert [(name.get_covered_text(), name.value) for name in cas.select(NAMED_ENTITY)] == [("Ulm", "LOC")]
    sentences = cas.select("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Sentence")
    assert [sentence.get_covered_text() for sentence in sentences] == ["😀 vonUlm zuruͤck.", "Dann fort"]


@given(results(nested=True))
def test_cassis_finds_each_written_name_on_its_text(result):
    cas = cassis.load_cas_from_xmi(dump([result], "xmi"), DKPRO)
    assert cas.sofa_string == result.text
    assert sorted((name.begin, name.end, name.value) for name in cas.select(NAMED_ENTITY)) == sorted(spans(result))


def test_the_language_is_written_for_cassis_and_comes_back():
    written = dump(load(SAMPLE), "xmi")
    assert cassis.load_cas_from_xmi(written, DKPRO).document_language == "de"
    assert load(written)[0].document.meta == {"language": "de"}


def test_control_characters_become_spaces_and_are_reported(caplog):
    [result] = load(dump([annotate("a\x0c\x01Ulm", ("Ulm", "LOC"))], "xmi"))
    assert (result.text, spans(result)) == ("a  Ulm", [(3, 6, "LOC")])
    assert "2 control characters" in caplog.text


@given(results(nested=True))
def test_any_text_and_its_names_come_back(result):
    [again] = load(dump([result], "xmi"))
    assert (again.text, spans(again)) == (result.text, spans(result))


@pytest.mark.parametrize(
    ("path", "count", "first"),
    [("ajmc/Wecklein1894_0007.xmi", 35, "Homer"), ("voc-missives/missive_6_32_text.xmi", 132, "JOAN VAN HOORN")],
)
def test_public_samples_read_alike_with_and_without_type_system(corpora, path, count, first):
    [result] = read(corpora / "xmi" / path)
    assert (len(result.entities), names(result)[0]) == (count, (first, "PER"))
    assert load((corpora / "xmi" / path).read_bytes())[0].entities == result.entities
