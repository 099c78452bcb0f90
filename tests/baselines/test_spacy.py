import asyncio
import importlib.util

import pytest

from onomast.document import Document
from onomast.errors import ModelError, OnomastError
from onomast.models.spacy import load
from onomast.settings import Settings


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A rule-based pipeline, laid out like an unpacked model package."""
    pipeline = pytest.importorskip("spacy").blank("de")
    patterns = {"Johann Kepler": "PERSON", "Linz": "GPE", "deutsch": "MISC"}
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": v, "pattern": k} for k, v in patterns.items()])
    folder = tmp_path_factory.mktemp("package")
    pipeline.to_disk(folder / "rules-1.0")
    return folder


def recognise(name, text):
    return asyncio.run(load(str(name), Settings()).recognise(Document("a", text)))


@pytest.mark.parametrize("inner", ["", "rules-1.0"])
def test_a_pipeline_is_loaded_from_its_folder_or_its_package(package, inner):
    result = recognise(package / inner, "😀 Johann\r\nKep¬\nler schrieb in  Linz deutsch.")
    assert [(e.start, e.text, e.label) for e in result.entities] == [
        (2, "Johann\r\nKep¬\nler", "PER"),
        (31, "Linz", "LOC"),
    ]


def test_a_text_may_be_longer_than_spacy_allows(package):
    text = ("x" * 99 + " ") * 10_100 + "Linz"
    assert [entity.start for entity in recognise(package, text).entities] == [1_010_000]


def test_a_missing_model_is_answered_with_its_install_command(package):
    with pytest.raises(ModelError, match="python -m spacy download xx_not_installed"):
        recognise("xx_not_installed", "Linz")


def test_a_pipeline_that_finds_no_names_is_refused(package):
    with pytest.raises(ModelError, match="does not find names"):
        recognise("blank:de", "Linz")


def test_a_missing_spacy_is_answered_with_its_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(OnomastError, match=r"pip install .*\[spacy\]"):
        load("", Settings())
