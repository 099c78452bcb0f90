import pytest

from formats.edition_files import found, load
from onomast.document import Box
from onomast.errors import InputError


def hocr(*pages):
    return f"<!DOCTYPE html><html><head><title>OCR</title><meta charset=utf-8></head><body>{''.join(pages)}"


def page(*lines, title="bbox 0 0 900 900"):
    spans = "".join(f"<span class='ocr_line' title='bbox 1 2 91 12'>{line}</span>" for line in lines)
    return f"<div class='ocr_page' title='{title}'><p class='ocr_par'>{spans}</p></div>"


def word(text, left=0):
    return f"<span class='ocrx_word' title='bbox {left} 2 {left + 20} 12; x_wconf 90'>{text}</span>"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (word("in") + "\n  " + word("<em>Köln</em>"), "in Köln"),
        (word("in") + word("K&ouml;ln"), "in Köln"),
        ("\n ".join(map(word, ["in", " ", "Köln", ","])), "in Köln,"),
        ("in  Köln &amp; Ulm", "in Köln & Ulm"),
        (word("".join(f"\n <span class='ocrx_cinfo'>{letter}</span>" for letter in "Ulm")), "Ulm"),
        (word("<span class='alternatives'><ins>Ulm</ins><del>Alm</del></span>"), "Ulm"),
    ],
)
def test_lines_are_read(line, text):
    assert load(hocr(page(line, "Ende"))).text == f"{text}\nEnde"


def test_names_carry_page_and_boxes():
    result = load(hocr(page(word("Ida") + word("Brun", 30)), page("aus Ulm"), page("Gera", title='lpageno "IX"')))
    names = found(result, ("Ida Brun", "PER"), ("Ulm", "LOC"), ("Gera", "LOC")).entities
    assert [(name.page, name.boxes) for name in names] == [
        ("1", (Box(0, 2, 20, 10), Box(30, 2, 20, 10))),
        ("2", (Box(1, 2, 90, 10),)),
        ("IX", (Box(1, 2, 90, 10),)),
    ]


def test_an_empty_title_of_xhtml_does_not_swallow_the_page():
    content = f'<?xml version="1.0" encoding="UTF-8"?><html><head><title/></head><body>{page("Ulm")}</body></html>'
    assert load(content).text == "Ulm"


@pytest.mark.parametrize(
    ("content", "message"), [("", "not hOCR"), ("<p>Ulm</p>", "not hOCR"), (page("<b>" * 500 + "Ulm"), "too deep")]
)
def test_what_cannot_be_read_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        load(content, "hocr")
