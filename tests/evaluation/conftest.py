"""Made-up gold, and a scripted model that knows more the more it is told."""

import json
import re
from types import SimpleNamespace

import pytest

from onomast.models.chat import Limits, Reply

PEOPLE = ["Albrecht", "Bertram", "Conradi", "Dietrich", "Eberhard", "Friedel", "Gebhardt", "Hartwig"]
PLACES = ["Ansbach", "Bamberg", "Coburg", "Dessau", "Erfurt", "Fulda", "Gotha", "Husum"]


@pytest.fixture
def write_pages(tmp_path):
    """Writes a page for each pair of a person and a place, with the names of the given labels marked."""

    def write(name, labels=("PER", "LOC"), pages=range(8), text="{person} reiste nach {place}, wo es regnete."):
        lines = []
        for page in pages:
            names = {"PER": PEOPLE[page % 8], "LOC": PLACES[(page + page // 8) % 8]}
            filled = text.format(person=names["PER"], place=names["LOC"])
            entities = [
                {"start": (start := filled.index(names[label])), "end": start + len(names[label]), "label": label}
                for label in labels
            ]
            meta = {"date": f"18{5 + page % 2}1-05-03", "secret": f"gold-{names['PER']}"}
            lines.append(json.dumps({"id": f"{name}-{page}", "text": filled, "meta": meta, "entities": entities}))
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def gold(write_pages):
    return write_pages("gold.jsonl")


@pytest.fixture
def server(monkeypatch):
    """Stands in for every openai: model. It finds places always, and persons if the prompt speaks of a diary."""
    server = SimpleNamespace(prompts=[], budgets=[], interfere=lambda prompt: None)

    class Model:
        def __init__(self, name, settings):
            self.identity = {"model": f"openai:{name}"}
            self.budget = settings.budget

        async def limits(self):
            return Limits(None, 1000)

        async def complete(self, request):
            prompt = "\n".join(message.content for message in request.messages)
            server.prompts.append(prompt)
            server.budgets.append(self.budget)
            text = re.sub("|".join(PLACES), r"<<LOC \g<0> /LOC>>", prompt.rpartition("\n")[2])
            if "diary" in prompt:
                text = re.sub("|".join(PEOPLE), r"<<PER \g<0> /PER>>", text)
            return server.interfere(prompt) or Reply(text, usage={"input_tokens": 1000})

        async def aclose(self):
            pass

    monkeypatch.setattr("onomast.models.openai.load", Model)
    return server
