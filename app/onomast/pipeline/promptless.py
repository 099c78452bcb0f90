"""Fits a recogniser that reads no prompt (the tagger, spaCy, flair) to a profile, as far as that is possible."""

import logging
from collections.abc import Callable
from dataclasses import replace

from onomast.document import Document, Recogniser, Result
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast.prompting.profile import Profile, load_profile

_log = logging.getLogger(__name__)


class PromptlessRecogniser:
    def __init__(self, recogniser: Recogniser, name: str, profile: Profile) -> None:
        self._recogniser = recogniser
        default = load_profile("default")
        # Without a choice of types, a model that was trained on its own labels gives all of them.
        self._wanted = {standard_label(label): label for label in profile.labels if profile.labels != default.labels}
        known = [standard_label(label) for label in getattr(recogniser, "labels", default.labels)]
        unknown = [label for standard, label in self._wanted.items() if standard not in known]
        ignored = [f"the type {label}" for label in unknown] + ["a context"] * bool(profile.context)
        self._notice = ignored and (
            f"{name} reads no prompt and cannot use {' or '.join(ignored)}: it finds {', '.join(known)} as it was "
            "trained to. A local:, ollama: or openai: model can."
        )
        if unknown and len(unknown) == len(self._wanted):
            raise InputError(self._notice)
        if self._notice:
            _log.warning("%s", self._notice)

    async def recognise(self, document: Document, on_piece: Callable[[Result, float], None] | None = None) -> Result:
        result = await self._recogniser.recognise(document)
        if self._wanted:
            labelled = ((entity, self._wanted.get(standard_label(entity.label))) for entity in result.entities)
            result = replace(
                result, entities=tuple(replace(entity, label=label) for entity, label in labelled if label)
            )
        if on_piece:
            on_piece(result, 1)
        return replace(
            result, run={"profile": None, **result.run, **({"notice": self._notice} if self._notice else {})}
        )

    async def aclose(self) -> None:
        await self._recogniser.aclose()
