import pytest

from onomast.files import Source
from onomast.formats import get_format

FORMATS = ["xmi", "webanno", "hipe", "prodigy", "conll"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "O",
        "Die Marquise von O",
        "Liebe Anna,\nich komme morgen.\nDein O\n",
        "O Freunde\nO weh O\nsingt O\n",
        "Die U-Bahn\nDie S-Bahn\nDas E-Werk\nDer I-Punkt\n",
        "Vitamin B-12\nBlutgruppe O\n",
        "Montag O\nDienstag NO\nMittwoch O\nDonnerstag SW\nFreitag O\n",
        "Name\tOrt\nRoth\tUlm\nMeier\tBonn\n",
        "Eine Person\nEin Ort\nEine Organisation\n",
        "# Reise\n\nTOKEN und NE-COARSE-LIT sind Spalten.\n",
        '{Randnotiz} "spans": nichts',
        '{"text": "Er sagte, \\"spans\\": nein"}\n',
        '{"format": 1, "text": "Ulm", "meta": {"spans": 1}, "entities": []}\n',
        "XMI ist ein Format: <xmi:XMI>",
    ],
)
def test_other_text_is_not_taken_for_an_annotated_format(text):
    assert [name for name in FORMATS if get_format(name).detect(Source("a.txt", text.encode()))] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", "Ulm B-LOC"), ("a.txt", "die O\nIda B-SHP\n"), ("a.txt", "und O\n" * 10), ("a.conll", "nichts O\n")],
)
def test_short_conll_files_are_detected(name, text):
    assert get_format("conll").detect(Source(name, text.encode()))
