"""A model with a profile: what `eval --model` and each cell of a grid put to the test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from onomast.document import Recogniser
from onomast.errors import InputError
from onomast.models.loading import load_model
from onomast.prompting.profile import Profile, load_profile
from onomast.settings import Settings
from onomast_eval.grid import Grid


@dataclass(frozen=True)
class Trial:
    name: str
    reads_prompt: bool
    settings: Settings
    profile: Profile

    @classmethod
    def of(cls, name: str, given: Mapping[str, Any], profile_changes: Mapping[str, Any] | None = None) -> Self:
        changes = dict(profile_changes or {})
        settings = Settings.load(**{**given, **({"context": changes.pop("context")} if "context" in changes else {})})
        reads_prompt = not isinstance(load_model(settings), Recogniser)
        if not reads_prompt:
            settings = settings.model_copy(update={"shots": 0})
        return cls(name, reads_prompt, settings, load_profile(settings.profile).changed(changes))

    @property
    def shots(self) -> int:
        return self.profile.examples.k if self.settings.shots is None else self.settings.shots


def model_trials(models: Sequence[str], profiles: Sequence[str], settings: Mapping[str, Any]) -> list[Trial]:
    """Each model with each profile. A model that reads no prompt runs once."""
    trials = []
    distinct: list[str | None] = [*dict.fromkeys(profiles)] or [None]
    for model in dict.fromkeys(models):
        for profile in distinct:
            trial = Trial.of(model, {**settings, "model": model, "profile": profile})
            if not trial.reads_prompt or len(distinct) == 1:
                trials.append(trial)
                break
            trials.append(replace(trial, name=f"{model} ({profile})"))
    return trials


def grid_trials(grid: Grid, settings: Mapping[str, Any]) -> list[Trial]:
    """One for each cell. A grid whose rows could not differ as they claim is refused."""
    trials = [Trial.of(cell.name, {**settings, **cell.settings}, cell.profile_changes) for cell in grid.cells]
    levels = {trial.profile.features.context for trial in trials}
    for cell, trial in zip(grid.cells, trials, strict=True):
        if "model" not in cell.settings and not trial.reads_prompt:
            raise InputError(f"{trial.settings.model} reads no prompt. To compare with it, use --baseline.")
        wording = trial.profile.wording()
        specific = trial.settings.context or wording["context"] or wording["persona"] or wording["notes"]
        if len(levels) > 1 and trial.profile.features.context == "specific" and not specific:
            raise InputError(
                f"The grid tests a specific context, and the profile {trial.profile.name} has none. "
                "Say what the source is with --context, or choose a --profile."
            )
    return trials
