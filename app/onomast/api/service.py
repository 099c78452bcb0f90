"""What the operator configured. A request chooses among it, and never names a path, a URL or a model of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request

from onomast.annotator import Annotator, OnPiece
from onomast.api.monitoring import Metrics
from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.models.chat import without_reuse
from onomast.prompting.profile import Profile, built_in_profiles, load_profile
from onomast.settings import ReplyForm, Settings
from onomast.store import Store
from onomast.tasks import all_or_nothing

_DOCUMENTS_AT_ONCE = 256


class Service:
    """The first annotator is the default. `profiles` are offered beside the built-in ones."""

    def __init__(self, annotators: Sequence[Annotator], profiles: Sequence[Profile] = ()) -> None:
        self.annotators = {annotator.settings.model: annotator for annotator in annotators}
        self.default = annotators[0]
        keys = self.default.settings.api_keys
        self.keys = keys.get_secret_value().replace(",", " ").split() if keys else []
        self.store = Store(self.default.settings)
        self.metrics = Metrics()
        self.profiles = built_in_profiles() | {profile.name: profile for profile in (*profiles, self.default.profile)}

    @classmethod
    def configure(
        cls,
        models: Sequence[str] = (),
        profiles: Sequence[str | Path] = (),
        register: Sequence[Path] = (),
        **settings: Any,
    ) -> "Service":
        chosen = Settings.load(**settings)
        loaded = [load_profile(profile) for profile in profiles or [chosen.profile]]
        names = dict.fromkeys(models or [chosen.model])
        return cls([Annotator(name, loaded[0], register=register, **settings) for name in names], loaded)

    def choose(
        self,
        model: str | None = None,
        profile: str | Mapping[str, Any] | None = None,
        context: str | None = None,
        reply: ReplyForm | None = None,
        register: Sequence[Source] = (),
    ) -> Annotator:
        """`profile` is the name of one on offer, or a profile's content."""
        annotator = self.annotators.get(model) if model else self.default
        if annotator is None:
            raise InputError(f"This server does not offer that model. Choose one of: {', '.join(self.annotators)}.")
        if not (profile or context or reply or register):
            return annotator
        return annotator.using(self.profile(profile) if profile else None, context or None, reply, register)

    def profile(self, given: str | Mapping[str, Any] | None) -> Profile:
        if given is None:
            return self.default.profile
        if isinstance(given, str):
            return self._offered(given)
        changes = {"name": "custom", "description": "", **given}
        base = self._offered(str(changes.pop("based_on", "default")))
        profile = base.changed(changes)
        if profile.examples.files not in ((), base.examples.files):
            raise InputError("A request cannot name example files. Base its profile on one of the server's instead.")
        return profile

    async def recognise(self, annotator: Annotator, document: Document, on_piece: OnPiece | None = None) -> Result:
        result = await annotator.recognise(document, on_piece)
        self.metrics.count(annotator.settings.model, result)
        if self.keys:  # that a reply was reused would tell one caller what another has sent
            result = replace(result, run={**result.run, "usage": without_reuse(result.run.get("usage", {}))})
        return result

    async def recognise_all(
        self, annotator: Annotator, documents: Sequence[Document], on_piece: OnPiece | None = None
    ) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = enumerate(documents)

        async def work() -> None:
            for index, document in waiting:
                results[index] = await self.recognise(annotator, document, on_piece)

        await all_or_nothing(work() for _ in documents[:_DOCUMENTS_AT_ONCE])
        return [results[index] for index in range(len(documents))]

    def close(self) -> None:
        for annotator in self.annotators.values():
            annotator.close()
        self.store.close()

    def _offered(self, name: str) -> Profile:
        if name not in self.profiles:
            raise InputError(f"This server does not offer that profile. Choose one of: {', '.join(self.profiles)}.")
        return self.profiles[name]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Configured = Annotated[Service, Depends(_service)]
