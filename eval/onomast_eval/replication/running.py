"""Runs a recipe: to record it, to replay it, or to run it again."""

import platform
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from onomast.annotator import Annotator
from onomast.document import Document, Recogniser, Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import FormatOptions, read
from onomast.models.chat import ChatModel, Limits
from onomast.models.loading import kind_of, load_model
from onomast.prompting.profile import Profile
from onomast.settings import Settings
from onomast_eval.replication.calls import Call, Player, Recorder

# Those that shape the result. The others say where and how fast it is made, and may hold addresses or passwords.
RECORDED_SETTINGS = frozenset(
    ["model", "reply", "votes", "threshold", "temperature", "reasoning", "window", "chunk_size", "precision"]
)
_SHIPPED_MODELS = ("local:default", "tagger:historic")
_CORE_LIBRARIES = ("onomast", "chardet", "fuzzysearch", "jinja2", "lxml", "rapidfuzz")
_WEIGHT_LIBRARIES = ("torch", "transformers", "peft")
_MODEL_LIBRARIES = {"local": _WEIGHT_LIBRARIES, "tagger": _WEIGHT_LIBRARIES}

OnProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class Recipe:
    """All that goes into a run. The profile already holds the context and the number of examples."""

    inputs: Sequence[Source]
    format: str | None
    profile: Profile
    examples: Sequence[Result]
    registers: Sequence[Source]
    settings: Mapping[str, Any]

    def documents(self) -> list[Document]:
        options = FormatOptions(self.profile.tei)
        return [found.document for source in self.inputs for found in read(source, self.format, options, True)]


@dataclass(frozen=True)
class Run:
    """A model that reads no prompt has no `limits` and no `calls`."""

    recipe: Recipe
    results: Sequence[Result]
    model: Mapping[str, Any]
    limits: Limits | None
    calls: Mapping[str, Call]
    versions: Mapping[str, str]


def record(recipe: Recipe, settings: Settings, on_progress: OnProgress | None = None) -> Run:
    model = load_model(settings)
    recorder = None if isinstance(model, Recogniser) else Recorder(model)
    with _annotator(recipe, recorder or model, settings) as annotator:
        results = _annotate(annotator, recipe, on_progress)
        if recorder is None:
            identity = {key: value for key, value in results[0].run.items() if key not in ("usage", "profile")}
            return Run(recipe, results, identity, None, {}, _versions(settings.model))
        limits = annotator.run(recorder.limits())
        # The address of a server within an institute is nothing to publish.
        identity = {key: value for key, value in recorder.identity.items() if key != "endpoint"}
        return Run(recipe, results, identity, limits, recorder.calls, _versions(settings.model))


def replay(run: Run, on_progress: OnProgress | None = None) -> list[Result]:
    """The whole pipeline again, with the recorded replies in place of the model.

    A tagger gives no replies, so its recorded names are put on the inputs as they are read today.
    """
    if run.limits is None:
        return [
            replace(result, document=document)
            for result, document in zip(run.results, run.recipe.documents(), strict=False)
        ]
    advice = f"It was made with Onomast {run.versions.get('onomast')}: replay it with that version."
    player = Player(run.model, run.limits, run.calls, advice)
    with _annotator(run.recipe, player, _exactly(run.recipe.settings)) as annotator:
        return _annotate(annotator, run.recipe, on_progress)


def rerun(run: Run, given: Mapping[str, Any], on_progress: OnProgress | None = None) -> Run:
    """Asks the model afresh, with the recorded settings unless others are given."""
    recorded = run.recipe.settings
    if "model" not in given and recorded["model"].lower() not in _SHIPPED_MODELS:
        # A package may come from anyone, and must not choose what is downloaded, paid for or sent away.
        raise InputError(
            f"The run used {recorded['model']}. To call it, or another model, name it with --model, "
            "and its server, if any, with --base-url."
        )
    local = Settings.load(**given).model_dump(exclude=set(RECORDED_SETTINGS))
    return record(run.recipe, _exactly({**local, **recorded, **given, "no_cache": True}), on_progress)


def _isolated(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings on which the variables ONOMAST_… have no effect, and which leave the recipe's profile as it is."""
    return {**values, "context": None, "shots": None, "_env_prefix": "ONOMAST_REPLICATION_"}


def _exactly(values: Mapping[str, Any]) -> Settings:
    return Settings.load(**_isolated(values))


def _annotator(recipe: Recipe, model: ChatModel | Recogniser, settings: Settings) -> Annotator:
    values = _isolated(settings.model_dump(exclude={"model", "profile"}))
    annotator = Annotator(model, recipe.profile, recipe.examples, recipe.registers, **values)
    # An annotator that is handed a model does not know its kind, which decides whether it may choose among namesakes.
    annotator.settings = annotator.settings.model_copy(update={"model": settings.model})
    return annotator


def _annotate(annotator: Annotator, recipe: Recipe, on_progress: OnProgress | None) -> list[Result]:
    documents = recipe.documents()
    if not documents:
        raise InputError("The inputs hold no documents.")
    results = []
    for result in annotator.annotate_many(documents):
        results.append(result)
        if on_progress:
            on_progress(len(results), len(documents))
    return results


def _versions(model: str) -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    kind = kind_of(model)
    for library in (*_CORE_LIBRARIES, *_MODEL_LIBRARIES.get(kind, [kind])):
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions
