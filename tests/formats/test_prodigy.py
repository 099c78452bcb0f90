import json
from dataclasses import replace

import pytest
from hypothesis import given

from formats.annotated import annotate, dump, load, names, results, spans
from onomast.document import Unprocessed
from onomast.errors import InputError
from onomast.formats import read

ULM = {"start": 5, "end": 8, "label": "LOCATION"}
TASK = {"text": "😀 in Ulm", "meta": {"date": "1848"}, "spans": [ULM], "answer": "accept", "_input_hash": 1}


def lines(*tasks):
    return "".join(json.dumps(task, ensure_ascii=False) + "\n" for task in tasks)


def test_tasks_with_and_without_spans():
    plain, marked = load(lines({"text": "a\u2028b", "id": 7, "meta": {"entities": []}}) + "\n" + lines(TASK))
    assert (plain.id, plain.text, plain.entities) == ("7", "a\u2028b", ())
    assert (marked.id, marked.document.meta, names(marked)) == ("sample#2", {"date": "1848"}, [("Ulm", "LOC")])


def test_an_array_of_tasks():
    array = json.dumps([TASK, TASK], indent=1)
    assert [names(result) for result in load(array)] == [[("Ulm", "LOC")]] * 2
    with pytest.raises(InputError, match="sample, line 17: "):
        load(json.dumps([TASK, {}], indent=1))


def test_what_the_annotator_turned_down_is_not_gold(caplog):
    tasks = [TASK | {"answer": "ignore"}, TASK | {"answer": "reject"}, TASK | {"spans": [ULM | {"answer": "reject"}]}]
    assert [result.entities for result in load(lines(*tasks))] == [()]
    assert "(2, the first on line 1)" in caplog.text


@pytest.mark.parametrize(
    "line",
    [
        '{"text": "cut',
        "7",
        '{"text": "\\ud800"}',
        '{"spans": []}',
        *(
            json.dumps(TASK | {"spans": [ULM | change]})
            for change in ({"end": 9}, {"start": -1}, {"start": 8}, {"start": 5.5}, {"label": ""}, {"text": "Bonn"})
        ),
    ],
)
def test_a_malformed_line_is_named(line):
    with pytest.raises(InputError, match="sample, line 2: "):
        load(lines(TASK) + line)


def test_a_read_task_comes_back_unchanged():
    assert json.loads(dump(load(lines(TASK)), "prodigy")) == TASK


def test_a_models_names_are_not_written_as_accepted():
    assert "answer" not in json.loads(dump([annotate(load(lines(TASK))[0], ("Ulm", "LOC"))], "prodigy"))


def test_links_and_unprocessed_text_come_back():
    result = annotate("Ulm und so", ("Ulm", "LOC"), unprocessed=(Unprocessed(4, 10, "cut"),))
    result = replace(result, entities=(replace(result.entities[0], ref="Q3012"),))
    [again] = load(dump([result], "prodigy"))
    assert (again.entities, again.unprocessed) == (result.entities, result.unprocessed)


@given(results(nested=True))
def test_tokens_spell_the_text_and_spans_lie_on_them(result):
    written = dump([result], "prodigy")
    task = json.loads(written)
    tokens = task["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == result.text
    for span in task["spans"]:
        assert (tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]) == (span["start"], span["end"])
    assert [(again.id, again.text, spans(again)) for again in load(written)] == [("letter", result.text, spans(result))]


def test_a_public_export(corpora):
    found = list(read(next((corpora / "prodigy/news-headlines").iterdir())))
    assert (len(found), sum(len(result.entities) for result in found)) == (372, 303)
