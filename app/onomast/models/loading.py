"""Turns `KIND:NAME` into a model. A kind's module is imported only when it is used."""

import importlib
from contextlib import suppress

from onomast.document import Recogniser
from onomast.errors import InputError
from onomast.models.chat import ChatModel
from onomast.settings import Settings

_MODULES = {"local": "embedded", **{kind: kind for kind in ("ollama", "openai", "tagger", "spacy", "flair")}}
_IMPORTED_LATER = {
    "local": ("onomast.models.embedded.engine", "peft"),
    "tagger": ("onomast.models.tagger.network", "peft"),
    "spacy": ("spacy",),
    "flair": ("flair",),
}


def kind_of(model: str) -> str:
    kind = model.partition(":")[0].strip().lower()
    if kind not in _MODULES:
        kinds = ", ".join(_MODULES)
        raise InputError(f"Write the model as KIND:NAME, such as openai:gpt-4o, not '{model}'. The kinds are: {kinds}.")
    return kind


def import_libraries(model: str) -> None:
    """Imports now what the first text would. A missing extra is left for that text to report."""
    kind = kind_of(model)
    with suppress(ImportError):
        for module in (f"onomast.models.{_MODULES[kind]}", *_IMPORTED_LATER.get(kind, ())):
            importlib.import_module(module)


def load_model(settings: Settings) -> ChatModel | Recogniser:
    """A chat model comes behind the store, unless `no_cache` is set."""
    module = importlib.import_module(f"onomast.models.{_MODULES[kind_of(settings.model)]}")
    model: ChatModel | Recogniser = module.load(settings.model.partition(":")[2].strip(), settings)
    if isinstance(model, Recogniser) or settings.no_cache:
        return model

    from onomast.models.stored import StoredModel

    return StoredModel(model, settings)
