from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.document import Document, Result, Span, Unprocessed
from onomast.errors import InputError
from onomast.inputs import InputFile
from onomast.training.card import write_card
from onomast.training.corpus import gather, label_counts
from onomast.training.material import hold_out, passages, searched_parts
from tiny_encoder import voyages


def names(results):
    return [(name.text, name.label) for result in results for name in result.entities]


def file(name, results):
    return InputFile(Path(name), name), results


@given(st.integers(0, 1000), st.integers(5, 200))
def test_passages_cut_no_name_and_lose_no_text(seed, size):
    [result] = voyages(1, 12, seed)
    cut = list(passages(result, size))
    assert names(cut) == names([result])
    assert "".join(passage.text for passage in cut).replace(" ", "") == result.text.replace(" ", "")


def test_unprocessed_passages_are_not_learnt():
    document = Document("letter", "In Ulm. In Bonn. In Trier.")
    gaps = (Unprocessed(10, 16, "cut"), Unprocessed(8, 12, "refused"))
    parts = list(searched_parts(Result(document, document.entities([Span(3, 6, "LOC"), Span(20, 25, "LOC")]), gaps)))
    assert [part.text.strip() for part in parts] == ["In Ulm.", "In Trier."]
    assert names(parts) == [("Ulm", "LOC"), ("Trier", "LOC")]


@pytest.mark.parametrize("results", [voyages(100), voyages(1, 3000), voyages(3, 1000), voyages(40) * 2])
def test_the_held_out_share_is_about_as_asked_and_unseen(results):
    training, held = hold_out(results, 0.1, seed=1)
    assert 0.07 < sum(len(result.text) for result in held) / sum(len(result.text) for result in results) < 0.13
    assert not {result.text for result in training} & {result.text for result in held}
    assert sorted(names(training + held)) == sorted(names(results))
    assert hold_out(results[::-1], 0.1, seed=1)[1] != hold_out(results, 0.1, seed=2)[1]


@pytest.mark.parametrize("complete", [False, True])
def test_the_card_credits_a_model_for_unreviewed_names_even_without_a_score(tmp_path, complete):
    run = {"model": "openai:big", "review": {"complete": complete}}
    corpus = gather([file("a.jsonl", [replace(result, run=run) for result in voyages(3)])], None, 0, 0)
    write_card(SimpleNamespace(folder=tmp_path, base="encoder", revision=None), "tagger:mine", corpus, {})
    card = (tmp_path / "README.md").read_text()
    assert ("model-labelled (`openai:big`)" in card) != complete
    assert "went on from the model that comes with Onomast" in card


def test_text_that_nobody_searched_is_left_out(caplog):
    unmarked, empty = Result(Document("plain", "Ulm " * 2000)), Result(Document("short", "Es regnete."))
    searched = replace(unmarked, run={"model": "openai:big"})
    files = [file("a.conll", [*voyages(3), unmarked, empty]), file("b.txt", [empty]), file("c.jsonl", [searched])]
    corpus = gather(files, None, 0, 0)
    assert [result.id for result in corpus.training] == ["voyage-0", "voyage-1", "voyage-2", "short", "plain"]
    assert (corpus.files, corpus.labelled_by) == (["a.conll", "c.jsonl"], ["openai:big"])
    assert "mark no names: plain, b.txt" in caplog.text


def test_labels_are_chosen_by_any_spelling():
    files = [file("a", voyages(20))]
    assert list(label_counts(gather(files, ["place", "ship"], 0, 0).training)) == ["LOC", "SHIP"]
    with pytest.raises(InputError, match=r"mark no ORG\. Their labels are: LOC, PER, SHIP"):
        gather(files, ["ORG"], 0, 0)


@pytest.mark.parametrize("seed", range(8))
def test_no_label_is_held_out_altogether(seed):
    document = Document("rare", "Der Zoll stieg.")
    files = [file("a", [*voyages(30), Result(document, document.entities([Span(4, 8, "TAX")]))])]
    corpus = gather(files, None, 0.5, seed)
    assert "TAX" in label_counts(corpus.training)
    assert corpus.held_out
