"""Runs trials over the gold documents."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from onomast.annotator import Annotator
from onomast.document import META_FOR_MODELS, Document, Result, total_usage
from onomast.formats import FormatOptions
from onomast.inputs import read_all
from onomast.models.budget import Prices, new_usage
from onomast.models.loading import kind_of
from onomast.settings import Settings
from onomast.wording import plural
from onomast_eval.held_out import held_out
from onomast_eval.trials import Trial

OnProgress = Callable[[str, float], None]
FillStore = Callable[[Sequence[Annotator], Callable[[], Iterable[Document]]], None]

_log = logging.getLogger(__name__)


class Runner:
    """`examples` replace the profiles' example files."""

    def __init__(self, gold: Iterable[Result], examples: Sequence[Path] = ()) -> None:
        self._documents = [_blind(result.document) for result in gold]
        self._examples = tuple(examples)
        self._pools: dict[tuple[Path, ...], list[Result]] = {}

    def run(self, trials: Sequence[Trial], on_progress: OnProgress = lambda *_: None) -> dict[str, list[Result]]:
        """The results by trial name. `on_progress` gets that name and the characters just read."""
        for trial in trials:  # a bad one is found before the first is paid for
            self._open(trial).close()
        results, spent = {}, 0.0
        for trial in trials:
            with self._open(trial, spent) as annotator:
                results[trial.name] = self._annotate(trial.name, annotator, on_progress)
            spent += _cost(results[trial.name], trial.settings)
        return results

    def batched(self, trials: Sequence[Trial], fill_store: FillStore) -> list[Trial]:
        """Has batches answer for the openai: models, and gives trials in which those use the store alone."""
        hosted = [trial for trial in trials if kind_of(trial.settings.model) == "openai"]
        with ExitStack() as stack:
            fill_store([stack.enter_context(self._open(trial)) for trial in hosted], lambda: self._documents)
        return [
            replace(trial, settings=trial.settings.model_copy(update={"stored_only": True}))
            if trial in hosted
            else trial
            for trial in trials
        ]

    def _open(self, trial: Trial, spent: float = 0) -> Annotator:
        settings, profile = trial.settings, trial.profile
        if settings.budget is not None:  # it holds for all trials together
            settings = settings.model_copy(update={"budget": max(settings.budget - spent, 0)})
        files = self._examples or profile.examples.files
        pool = self._pool(files, FormatOptions(profile.tei)) if files and trial.shots else []
        return Annotator(profile=profile, examples=pool, **settings.model_dump(exclude={"profile"}))

    def _pool(self, files: tuple[Path, ...], options: FormatOptions) -> list[Result]:
        if files not in self._pools:
            given = list(read_all(files, options=options))
            self._pools[files] = held_out(given, self._documents)
            if left_out := len(given) - len(self._pools[files]):
                _log.warning("Not used for examples: %s with text of the gold.", plural(left_out, "document"))
        return self._pools[files]

    def _annotate(self, name: str, annotator: Annotator, on_progress: OnProgress) -> list[Result]:
        on_progress(name, 0)
        return list(
            annotator.annotate_many(self._documents, lambda piece, share: on_progress(name, share * len(piece.text)))
        )


def _cost(results: Iterable[Result], settings: Settings) -> float:
    usage, prices = total_usage(result.run.get("usage", {}) for result in results), Prices.of(settings)
    return prices.cost(new_usage(usage)) if prices else 0


def _blind(document: Document) -> Document:
    """A document's origin and further metadata may hold the gold names."""
    meta = {key: document.meta[key] for key in META_FOR_MODELS if key in document.meta}
    return Document(document.id, document.text, meta)
