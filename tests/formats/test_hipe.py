import json
import re
from dataclasses import replace

import pytest
from hypothesis import given

from formats.annotated import annotate, dump, load, names, results, spans
from onomast.document import Unprocessed
from onomast.errors import InputError
from onomast.formats import read

HEADER = "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-FINE-METO NE-FINE-COMP NE-NESTED NEL-LIT NEL-METO MISC"


def tsv(*lines):
    return "".join((line if line.startswith("# hipe") else line.replace(" ", "\t")) + "\n" for line in (HEADER, *lines))


SAMPLE = tsv(
    "# hipe2022:document_id = first",
    "# hipe2022:date = 1848-03-01",
    "# hipe2022:language = de",
    "Graf B-pers O B-pers.ind O O O NIL _ LED0.00",
    "Roth I-pers O I-pers.ind O O B-loc NIL _ NoSpaceAfter|LED0.00",
    ", O O O O O O _ _ NoSpaceAfter|EndOfLine",
    "Ulmer B-loc O B-loc.adm O O O Q3012 _ EndOfSentence|Partial-0:3",
    "",
    "# hipe2022:language = fr",
    "# hipe2022:date = NA",
    "# hipe2022:document_id = second",
    "#1 O O O O O O _ _ _",
)


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.replace("hipe2022:", "").replace("NoSpaceAfter", "nospaceafter"),
        re.sub(r"[^\t\n]+", r'"\g<0>"', SAMPLE),
        re.sub(r"(?m)^([^\t\n]+)\t([^\t]+)", r"\2\t\1", SAMPLE),
        SAMPLE.replace("\n\n", "\n"),
        SAMPLE.replace("\n\n", f"\n\n{tsv()}"),
        "Export of 1 March\n\n" + "".join(line + "\t" * (9 - line.count("\t")) + "\n" for line in SAMPLE.split("\n")),
    ],
)
def test_documents_text_names_and_meta(content):
    first, second = load(content)
    assert (first.id, first.text) == ("first", "Graf Roth,\nUlmer ")
    assert [(e.text, e.label, e.ref) for e in first.entities] == [("Graf Roth", "PER", None), ("Ulmer", "LOC", "Q3012")]
    assert first.document.meta == {"date": "1848-03-01", "language": "de"}
    assert (second.id, second.text, second.document.meta) == ("second", "#1 ", {"language": "fr"})


def test_a_run_without_headers_is_one_document():
    [run] = load(tsv("Ulm S-loc O O O O O _ _ _", "", "Graf B-pers O O O O O _ _ _", "Roth E-pers O O O O O _ _ _"))
    assert (run.id, names(run)) == ("sample", [("Ulm", "LOC"), ("Graf Roth", "PER")])


@pytest.mark.parametrize(("tokens", "text"), [(['""""', "a"], '" a '), (['"', '"a"'], '" "a" '), (['"a"'], '"a" ')])
def test_only_a_spreadsheets_quoting_is_undone(tokens, text):
    assert load(tsv(*(f"{token} O O O O O O _ _ _" for token in tokens)))[0].text == text


def test_a_repeated_id_is_numbered():
    assert [result.id for result in load(SAMPLE.replace("second", "first"))] == ["first", "first#2"]


def test_an_empty_last_column_may_be_trimmed():
    assert load(tsv("Ulm B-LOC _ _ _ _ _ _ _", "ist O _ _ _ _ _ _ _ NoSpaceAfter"))[0].text == "Ulm ist"


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("Roth\tI-pers\tO", "Roth", 6),
        ("#1\tO", "#1\tO\tO", 13),
        ("I-pers\t", "pers\t", 6),
        ("Roth", "", 6),
        ("\t", ";", 1),
        (tsv(), "", 1),
    ],
)
def test_a_malformed_line_is_named(old, new, line):
    with pytest.raises(InputError, match=f"sample, line {line}: "):
        load(SAMPLE.replace(old, new))


def test_a_read_file_comes_back_unchanged():
    assert dump(load(SAMPLE), "hipe") == SAMPLE


def test_an_annotated_file_keeps_its_lines_and_none_of_its_gold(caplog):
    first, second = load(SAMPLE)
    written = dump([annotate(first, ("Roth", "PER"), ("Ulm", "LOC")), annotate(second)], "hipe")
    assert [line.split("\t")[0] for line in written.split("\n")] == [line.split("\t")[0] for line in SAMPLE.split("\n")]
    assert written.replace("\t", " ").split("\n")[4:8] == [
        "Graf O O O O O O _ _ _",
        "Roth B-pers O O O O O _ _ NoSpaceAfter",
        ", O O O O O O _ _ NoSpaceAfter|EndOfLine",
        "Ulmer B-loc O O O O O _ _ EndOfSentence|Partial-0:3",
    ]
    assert "widened" in caplog.text


def test_a_model_that_agrees_with_the_gold_gets_none_of_its_other_columns():
    gold, _ = load(SAMPLE)
    assert "pers.ind" not in dump([replace(gold, run={"model": "scripted"})], "hipe")


@pytest.mark.parametrize(("dataset", "tag"), [("hipe2020", "B-pers"), ("newseye", "B-PER")])
def test_a_masked_file_gets_the_labels_of_its_corpus(dataset, tag):
    [masked] = load(tsv("# hipe2022:document_id = a", f"# hipe2022:dataset = {dataset}", "Roth _ _ _ _ _ _ _ _ _"))
    assert f"Roth\t{tag}\t" in dump([annotate(masked, ("Roth", "PER"))], "hipe")


def test_nested_names_survive_in_a_read_file():
    result = annotate(load(SAMPLE)[0], ("Graf Roth", "PER"), ("Roth", "LOC"))
    assert spans(load(dump([result], "hipe"))[0]) == spans(result)


def test_a_third_level_of_names_is_reported(caplog):
    dump(
        [annotate("Bank des Grafen Ulm", ("Bank des Grafen Ulm", "ORG"), ("Grafen Ulm", "PER"), ("Ulm", "LOC"))], "hipe"
    )
    assert "left out" in caplog.text and "'Ulm'" in caplog.text


def test_unprocessed_text_stays_marked():
    [result] = load(dump([annotate("Ulm und so fort.", unprocessed=(Unprocessed(4, 10, "cut"),))], "hipe"))
    assert [(passage.start, passage.end) for passage in result.unprocessed] == [(4, 10)]


def test_ids_dates_and_links_are_written_as_the_scorer_needs_them():
    result = annotate("Ulm", ("Ulm", "LOC"))
    linked = replace(result.entities[0], ref="https://www.wikidata.org/wiki/Q3012")
    document = replace(result.document, id="a\tb\nc", meta={"date": 1848})
    written = dump([replace(result, document=document, entities=(linked,))], "hipe")
    [again] = load(written)
    assert (again.id, again.document.meta, again.entities[0].ref) == ("a b c", {"date": "1848"}, "Q3012")
    assert "hipe2022:date" not in written


def test_conll_tokens_are_kept():
    assert "\nUlm-Ost\tB-loc\t" in dump(load("in O\nUlm-Ost B-LOC\n"), "hipe")


@given(results(nested=True), results())
def test_any_text_and_its_names_come_back(first, second):
    second = replace(second, document=replace(second.document, meta={"dataset": "newseye"}))
    again = load(dump([first, second], "hipe"))
    assert [(r.text, spans(r)) for r in again] == [(r.text, spans(r)) for r in (first, second)]


def test_the_text_is_that_of_the_recorded_replies(corpora):
    gold = {result.id: result for result in read(corpora / "hipe2022/HIPE-2022-v2.1-hipe2020-dev-de.tsv")}
    with (corpora / "llm-replies/hipe2020-de/replies.jsonl").open(encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            result = gold[article["id"]]
            assert result.text == article["text"]
            assert {(span["start"], span["end"], span["label"]) for span in article["spans"]} <= set(spans(result))


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("scorer-check/gold-ajmc-de.tsv", 382),
        ("scorer-check/run-ajmc-de.tsv", 372),
        ("hipe2022/HIPE-2022-v2.1-newseye-dev-fr.tsv", 752),
        ("hipe2022/HIPE-2022-v2.1-topres19th-dev-en.tsv", 237),
    ],
)
def test_public_corpora_are_read_and_given_back(corpora, path, count):
    found = list(read(corpora / path))
    assert sum(len(result.entities) for result in found) == count
    assert dump(found, "hipe").encode() == (corpora / path).read_bytes()
