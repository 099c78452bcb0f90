import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from onomast import Document, InputError, Result, read
from onomast.document import Span, Unplaced, Unprocessed
from onomast.files import Source
from onomast.formats import FormatOptions, get_format


def written(name, *results):
    return b"".join(get_format(name).write(results, FormatOptions()))


def result_of(text, *spans, **fields):
    document = Document("a", text)
    return Result(document, document.entities(Span(*span) for span in spans), **fields)


@given(st.text(min_size=3))
def test_jsonl_round_trip(text):
    result = result_of(
        text,
        (0, 2, "SHIP", 0.5),
        unprocessed=(Unprocessed(2, 3, "why"),),
        unplaced=(Unplaced("LOC", "Ulm"),),
        run={"model": "m"},
    )
    data = written("jsonl", result, result)
    assert list(read(Source("a.jsonl", data))) == [result, result]
    assert len(data.decode().splitlines()) == 2


def test_a_jsonl_line_needs_only_a_text():
    results = list(read(Source("in", b'{"text": "a", "date": 1848}\r\n\r\n{"id": 7, "text": "b"}')))
    assert [(result.id, dict(result.document.meta)) for result in results] == [("in#1", {"date": 1848}), ("7", {})]


def test_a_saved_answer_of_the_api_is_read_too():
    assert next(read(Source("a.json", json.dumps([{"text": "a"}], indent=2).encode()))).text == "a"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "not valid JSON"),
        ('{"txt": "a"}', "text"),
        ('{"text": 3}', "text"),
        ('"a"', "expected an object"),
        ('{"text": "\\ud800"}', "surrogate|unicode"),
        ('{"text": "a", "format": 2}', "newer"),
        ('{"text": "a", "entities": [{"start": 0, "end": 5, "label": "PER"}]}', "not a range"),
        ('{"text": "ab", "entities": [{"start": 0, "end": 1, "label": "PER", "text": "b"}]}', "is 'a'"),
        ('{"text": "a", "meta": ' + '{"a":' * 100_000, "too deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_jsonl_line_is_named(line, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*({message})"):
        list(read(Source("a.jsonl", f'{{"text": "good"}}\n{line}\n'.encode())))


def test_inline_round_trip():
    result = result_of("<<Faust>> im Rat\r\nvon Ulm", (13, 25, "ORG"), (22, 25, "LOC"))
    again = next(read(Source("a", written("inline", result))))
    assert (again.text, again.entities) == (result.text, result.entities)


def test_an_unclosed_mark_in_an_inline_file_is_named():
    with pytest.raises(InputError, match="line 2"):
        list(read(Source("a", b"<<LOC Ulm /LOC>>\nund <<PER Kant kam")))


def test_inline_refuses_a_text_that_it_would_change():
    with pytest.raises(InputError, match="misread"):
        written("inline", result_of("<<PER Faust /PER>>"))


def test_csv_keeps_formulas_as_text_and_shows_unprocessed_passages():
    result = result_of("=SUM(A1) Ulm", (0, 8, "ORG"), unprocessed=(Unprocessed(9, 12, "refused"),))
    rows = list(csv.DictReader(io.StringIO(written("csv", result).decode("utf-8-sig"))))
    assert [(row["text"], row["unprocessed"]) for row in rows] == [("'=SUM(A1)", ""), ("", "refused")]


def test_html_keeps_the_text_as_text():
    text = "<script>alert(1)</script> & Rat von Ulm"
    page = html.fromstring(written("html", result_of(text, (0, 31, '"><b'), (28, 39, "ORG"), (36, 39, "LOC"))))
    assert page.find_class("text")[0].text_content() == text
    assert not page.xpath("//script | //b")
