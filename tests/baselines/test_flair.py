import asyncio
import importlib.util
import itertools
import logging
import sys

import pytest

from onomast.document import Document
from onomast.errors import ModelError, OnomastError
from onomast.models.flair import load
from onomast.settings import Settings

NAMES = {"Johann Kepler": "PER", "Anna": "PER", "Linz": "LOC", "Graz": "LOC", "Latein": "MISC"}
FRAMES = ["{} und {} .", "Er sah {} , dann {} .", "Dann kam {} nach {}"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A real flair tagger that has learnt a few made-up sentences by heart."""
    flair = pytest.importorskip("flair")
    import torch

    flair.set_seed(0)
    sentences = []
    for frame, pair in itertools.product(FRAMES, itertools.permutations(NAMES, 2)):
        sentence = flair.data.Sentence(frame.format(*pair))
        words = [token.text for token in sentence]
        for name in pair:
            first = words.index(name.split()[0])
            sentence[first : first + len(name.split())].add_label("ner", NAMES[name])
        sentences.append(sentence)
    corpus = flair.data.Corpus(sentences, sample_missing_splits=False)
    tagger = flair.models.SequenceTagger(
        flair.embeddings.OneHotEmbeddings.from_corpus(corpus, embedding_length=16, min_freq=1),
        corpus.make_label_dictionary("ner"),
        "ner",
        use_rnn=False,
        use_crf=False,
        locked_dropout=0,
    )
    optimiser = torch.optim.Adam(tagger.parameters(), lr=0.05)
    for _ in range(40):
        optimiser.zero_grad()
        tagger.forward_loss(sentences)[0].backward()
        optimiser.step()
        flair.training_utils.store_embeddings(sentences, "none")
    path = tmp_path_factory.mktemp("flair") / "tiny.pt"
    tagger.save(path)
    return path


def names(model, text):
    result = asyncio.run(load(str(model), Settings()).recognise(Document("a", text)))
    return [(entity.start, entity.text, entity.label) for entity in result.entities]


def test_names_are_placed_in_the_source_and_misc_is_dropped(model):
    text = "Er sah Latein, dann Graz.\r\n\r\nDann kam Johann  Kep¬\nler nach Linz"
    assert names(model, text) == [(20, "Graz", "LOC"), (38, "Johann  Kep¬\nler", "PER"), (60, "Linz", "LOC")]


@pytest.mark.parametrize("deleted", "\u200b\u200c\ufe0f\ufeff\u2028\x81\x90")
def test_characters_that_flair_deletes_shift_nothing(model, deleted):
    assert names(model, f"Er sah {deleted * 3} Anna, dann Linz.") == [(11, "Anna", "PER"), (22, "Linz", "LOC")]


def test_a_long_text_without_full_stops_is_read_to_its_end(model):
    text = "und dann kam Anna " * 1500
    assert names(model, text) == [(start, "Anna", "PER") for start in range(13, len(text), 18)]


def test_a_text_without_words_has_no_names(model):
    assert names(model, "") == names(model, " \n\n\ufe0f") == []


def test_flair_writes_nothing_among_the_results(model, capsys):
    logging.getLogger("flair").handlers = [logging.StreamHandler(sys.stdout)]  # as importing flair leaves it
    names(model, "Linz")
    assert capsys.readouterr().out == ""


def test_a_file_that_is_no_model_is_named(model, tmp_path):
    (tmp_path / "notes.pt").write_text("not a model")
    with pytest.raises(ModelError, match=r"flair cannot load .*notes\.pt"):
        names(tmp_path / "notes.pt", "Linz")


def test_a_missing_flair_is_answered_with_its_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(OnomastError, match=r"pip install .*\[flair\].*environment of its own"):
        load("", Settings())
