import pytest

from formats.annotated import load, names
from onomast.errors import InputError
from onomast.formats import read

NER = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
POS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"


def tsv(*lines):
    rows = (line.replace(" ", "\t") + "\t" if line[:1].isdigit() else line for line in lines)
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *rows, ""])


SAMPLE = tsv(
    POS,
    NER,
    "",
    "#Text=😀 Bank\\tvon",
    "#Text=𝔘lm",
    "1-1 0-2 😀 XY _ _",
    "1-2 3-7 Bank NN *[1] ORG[1]",
    "1-3 8-11 von APPR *[1] ORG[1]",
    "1-4 12-16 𝔘lm NE *[1]|Q3012[2] ORG[1]|LOC[2]",
    "",
    "#Sentence.id=s2",
    "#Text=Rothsches Haus_1",
    "2-1 18-27 Rothsches ADJA _ _",
    "2-1.1 18-22 Roth _ * person",
    "2-2 28-34 Haus\\_1 NN * A\\|B\\[1\\]",
)


@pytest.mark.parametrize("content", [SAMPLE, SAMPLE.replace("\t\n", "\r\n"), SAMPLE.replace("Haus\\_", "Haus_")])
def test_offsets_stacks_parts_and_escapes(content):
    [result] = load(content)
    assert result.text == "😀 Bank\tvon\n𝔘lm\n\nRothsches Haus_1"
    assert names(result) == [("Bank\tvon\n𝔘lm", "ORG"), ("𝔘lm", "LOC"), ("Roth", "PER"), ("Haus_1", "A|B[1]")]
    assert [entity.ref for entity in result.entities] == [None, "Q3012", None, None]


def test_old_versions_escape_every_letter_outside_ascii():
    [result] = load(tsv(NER, "#Text=\\uD835\\uDD18\\u00E4", "1-1 0-3 𝔘ä * LOC"))
    assert names(result) == [("𝔘ä", "LOC")]


@pytest.mark.parametrize(
    ("header", "cells", "label"),
    [
        (["#T_SP=webanno.custom.Person|"], "*", "PER"),
        (["#T_SP=webanno.custom.Person|role"], "sender", "PER"),
        (["#T_SP=custom.Span|note|label"], "unsure place", "LOC"),
        (["#T_SP=webanno.custom.Entity|kind"], "ship", "SHIP"),
        (["#T_SP=webanno.custom.Entity|ROLE_a:b_c|uima.tcas.Annotation|kind"], "place;x 1-1;1-1 ship", "SHIP"),
        (
            [NER, "#T_CH=a.Link|referenceType|referenceRelation", "#T_RL=a.B|c|BT_d"],
            "* * per[1] *->1-1 x 1-1",
            "UNLABELLED",
        ),
    ],
)
def test_the_label_is_found_in_custom_layers(header, cells, label):
    assert names(load(tsv(*header, "#Text=Roth", f"1-1 0-4 Roth {cells}"))[0]) == [("Roth", label)]


def test_other_layers_are_no_names_and_are_listed(caplog):
    [result] = load(tsv("#T_SP=webanno.custom.Layout|kind", "#Text=Roth", "1-1 0-4 Roth heading"))
    assert result.entities == () and "webanno.custom.Layout" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("TSV 3.3", "TSV 2", 1),
        ("\tNN\t*[1]", "\t*[1]", 8),
        ("3-7", "3-x", 8),
        ("3-7", "3-6", 8),
        ("0-2", "0-1", 7),
        ("18-22", "18-23", 15),
        ("18-27", "999999918-999999927", 14),
        ("#Text=😀 Bank\\tvon\n#Text=𝔘lm", "\n", 7),
    ],
)
def test_a_malformed_line_is_named(old, new, line):
    with pytest.raises(InputError, match=f"sample, line {line}: "):
        load(SAMPLE.replace(old, new))


def test_public_samples(corpora):
    [letter] = read(corpora / "webanno-tsv/letters/test_input_v3.3.tsv")
    assert {("10.\nMärz 1832", "DATELETTER"), ("Bernhard", "PER-MENTIONED")} < set(names(letter))
    [scripted] = read(corpora / "webanno-tsv/letters/test_input_multi_sentence_span.tsv")
    assert names(scripted) == [("annotation-begin\nannotation-end", "ANNO")]
