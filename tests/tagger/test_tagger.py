import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator
from onomast.errors import InputError, ModelError
from tiny_encoder import save_encoder, voyages

pytest.importorskip("peft")
encoder = pytest.importorskip("onomast.training.encoder")
loop = pytest.importorskip("onomast.training.loop")


def names(result):
    return [(entity.start, entity.end, entity.label) for entity in result.entities]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    base, folder = save_encoder(tmp_path_factory.mktemp("base")), tmp_path_factory.mktemp("tagger")
    encoder.train(voyages(10, 60), loop.Run(folder, base=base, epochs=15, learning_rate=0.01))
    return folder


@pytest.fixture(scope="module")
def tagger(folder):
    with Annotator(f"tagger:{folder}") as annotator:
        yield annotator


def test_a_long_text_loses_no_name_at_a_seam(tagger):
    [gold] = voyages(1, 2000, seed=5)
    assert names(tagger.annotate(gold.text)) == names(gold)


def test_offsets_are_those_of_the_source(tagger):
    result = tagger.annotate("😀 Anna\r\n  Roth fuhr nach Lissa¬\nbon.")
    assert [(name.text, name.label) for name in result.entities] == [("Anna\r\n  Roth", "PER"), ("Lissa¬\nbon", "LOC")]
    assert all(0.5 < name.confidence <= 1 for name in result.entities)
    assert not result.unprocessed


def test_texts_that_are_annotated_together_keep_their_own_names(tagger):
    gold = [result for length in (1, 90, 3, 0) for result in voyages(20, length, seed=length)]
    assert list(map(names, tagger.annotate_many(result.text for result in gold))) == list(map(names, gold))


@given(st.text(max_size=40) | st.sampled_from(["", " \n", "x" * 5000, "<s> </s> [SEP]", "\0"]))
def test_any_text_gets_a_result(tagger, noise):
    text = f"{noise} . Ulm . {noise}"
    assert "Ulm" in [text[name.start : name.end] for name in tagger.annotate(text).entities]
    assert tagger.annotate(noise).text == noise


def test_the_threshold_drops_names_below_it(folder, tagger):
    text = voyages(1, 30)[0].text
    every = tagger.annotate(text).entities
    middle = sorted(name.confidence for name in every)[len(every) // 2]
    with Annotator(f"tagger:{folder}", threshold=middle) as strict:
        kept = strict.annotate(text).entities
    assert kept == tuple(name for name in every if name.confidence >= middle) != every


@pytest.mark.parametrize("precision", ["bf16", "fp32"])
def test_each_precision_finds_the_same_names(folder, precision):
    [gold] = voyages(1, 20, seed=3)
    with Annotator(f"tagger:{folder}", precision=precision) as annotator:
        assert names(annotator.annotate(gold.text)) == names(gold)


def test_going_on_from_a_tagger_keeps_what_it_knew(folder, tmp_path):
    [gold] = voyages(1, 30, seed=7)
    places = [type(gold)(gold.document, tuple(name for name in gold.entities if name.label != "PER"))]
    encoder.train(places, loop.Run(tmp_path, base=str(folder), epochs=1, learning_rate=1e-9))
    with Annotator(f"tagger:{tmp_path}") as annotator:
        assert set(names(annotator.annotate(gold.text))) >= set(names(places[0]))
    assert json.loads((tmp_path / "onomast.json").read_text())["labels"] == ["LOC", "SHIP"]


@pytest.mark.parametrize(
    ("file", "content", "error", "message"),
    [
        ("adapter_model.safetensors", "cut", ModelError, "damaged"),
        ("adapter_config.json", "{", ModelError, "damaged"),
        ("onomast.json", '{"target": "llm"}', InputError, "Use it as local:"),
        ("onomast.json", '{"target": "tagger"}', ModelError, "damaged"),
        ("onomast.json", '{"target": "tagger", "labels": ["A"], "layers": 1, "threshold": 0.5}', ModelError, "fit"),
    ],
)
def test_a_damaged_folder_gets_a_message(folder, tmp_path, file, content, error, message):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(content)
    with pytest.raises(error, match=message), Annotator(f"tagger:{tmp_path}") as annotator:
        annotator.annotate("Ulm")


def test_a_missing_folder_gets_a_message():
    with pytest.raises(InputError, match="There is no tagger 'histric'"), Annotator("tagger:histric") as annotator:
        annotator.annotate("Ulm")
