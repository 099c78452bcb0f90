import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.document import Document, Result, Unprocessed
from onomast.errors import InputError
from onomast.formats import read
from onomast_eval import score
from onomast_eval.counts import Counts
from onomast_eval.matching import match_documents


def marked(id, text, **fields):
    """Every word with a capital is a name."""
    document = Document(id, text)
    return Result(document, tuple(document.entity(*m.span(), "LOC") for m in re.finditer(r"[A-Z]\w+", text)), **fields)


GOLD = [marked("a", "von Ulm nach Bonn."), marked("b", "in Trier, dann"), marked("c", "bei Wien")]


@pytest.mark.parametrize(
    "texts",
    [
        ["bei Wien", "von Ulm nach Bonn.", "in Trier, dann"],
        ["von Ulm nach Bonn . in Trier , dann bei Wien"],
        ["von Ulm", "nach\r\nBonn. in", "", " Trier, dann", "bei  Wien\n"],
    ],
)
def test_ids_order_white_space_and_division_do_not_matter(texts):
    predicted = [marked(f"run#{number}", text) for number, text in enumerate(texts)]
    assert score(GOLD, predicted).micro["strict"] == Counts(correct=4)


@pytest.mark.parametrize("texts", [["von Ulm nach Bonn.", "bei Wien"], ["von Ulm nach Bonn . bei Wien"]])
def test_a_missing_document_is_missed_and_shown(texts):
    scores = score(GOLD, [marked("run", text) for text in texts])
    assert scores.micro["strict"] == Counts(correct=3, missed=1)
    assert (scores.gaps.missing_documents, scores.gaps.gold_names) == (1, 1)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (
            [marked("a", "von Ulm nach Bern.")],
            "'von Ulm nach Bern.', where the gold document a reads 'von Ulm nach Bonn",
        ),
        ([marked("a", "von Ulm")], "where the gold document a"),
        ([*GOLD, marked("d", "aus Prag")], "document d reads 'aus Prag', which is not in the gold"),
        ([*GOLD, GOLD[0]], "given twice"),
    ],
)
def test_predictions_for_another_text_are_refused(predicted, message):
    with pytest.raises(InputError, match=re.escape(message)):
        score(GOLD, predicted)


def test_documents_with_one_text_are_told_apart_by_id():
    gold = [marked("a", "Ulm"), Result(Document("b", "Ulm"))]
    assert score(gold, reversed(gold)).micro["strict"] == Counts(correct=1)


def test_an_unprocessed_passage_is_shared_out_among_the_documents():
    run = Result(Document("run", "von Ulm nach Bonn . in Trier , dann"), unprocessed=(Unprocessed(13, 28, "cut"),))
    first, second, _ = match_documents(GOLD, [run], "run")
    assert (first.unprocessed, second.unprocessed) == ((Unprocessed(13, 18, "cut"),), (Unprocessed(0, 8, "cut"),))


@given(st.lists(st.sampled_from(["Ulm", "Bonn", "und", "𝔷u"]), min_size=1, max_size=12), st.randoms())
def test_any_two_layouts_of_the_same_words_match(words, random):
    def layout(prefix):
        text = "".join(word + random.choice([" ", "\r\n", "\u00a0 ", "|"]) for word in words)
        return [marked(f"{prefix}{number}", part) for number, part in enumerate(text.split("|"))]

    gold = layout("gold")
    assert score(gold, layout("run")).micro["strict"] == Counts(correct=sum(len(page.entities) for page in gold))


def test_the_official_hipe_counts(corpora):
    folder = corpora / "scorer-check"
    micro = score(read(folder / "gold-ajmc-de.tsv"), read(folder / "run-ajmc-de.tsv")).micro
    assert (micro["strict"].correct, micro["strict"].actual, micro["strict"].possible) == (352, 372, 382)
    assert micro["ent_type"].correct == 359
