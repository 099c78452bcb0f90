import asyncio
from dataclasses import replace

import pytest

from linking.test_matching import REGISTER, marked
from onomast.files import Source
from onomast.linking import Linker, read_register
from onomast.models.chat import Reply
from scripted import ScriptedModel


def answering(text, outcome="complete"):
    return ScriptedModel(lambda _: Reply(text, outcome, usage={"input_tokens": 10}))


def link(result, model, language="en"):
    return asyncio.run(Linker(read_register([Source("r.csv", REGISTER.encode())]), model, language).link(result))


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_model_is_asked_only_about_open_names(language):
    model = answering("2")
    result = marked("{PER Goethe} und {LOC Homburg} hörten {PER Brandt} singen, {PER=x Vollmer} nicht.", date="1900")
    linked = link(replace(result, run={"usage": {"input_tokens": 5}}), model, language)
    assert [entity.ref for entity in linked.entities] == ["goethe", None, "luise", "x"]
    assert linked.run["usage"] == {"input_tokens": 15, "calls": 1}
    (prompt,) = model.chunks
    assert "hörten ⟦Brandt⟧ singen" in prompt and "\n2. Brandt, Luise (1855–1930)\n" in prompt and "1900" in prompt


@pytest.mark.parametrize(
    "reply", ["1", "**1.**", "```\n1\n```", "<think>2 or 1?</think>\n1", "It must be Karl.\nAnswer: 1", "karl"]
)
def test_forms_of_an_answer(reply):
    assert link(marked("{PER Brandt}"), answering(reply)).entities[0].ref == "karl"


@pytest.mark.parametrize(
    "model",
    [
        answering("3"),
        answering("1 or 2"),
        answering("goethe"),
        answering(""),
        answering("1", "cut"),
        answering("<think>Or\n1"),
    ],
)
def test_anything_else_leaves_the_name_unlinked_with_a_warning(model, caplog):
    assert link(marked("{PER Brandt}"), model).entities[0].ref is None
    assert "stays unlinked" in caplog.text


def test_none_of_them_is_an_answer(caplog):
    assert link(marked("{PER Brandt}"), answering("0")).entities[0].ref is None
    assert not caplog.text
