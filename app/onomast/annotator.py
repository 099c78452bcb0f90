"""The way in for every interface: a model and a profile, applied to documents."""

import asyncio
import copy
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from onomast.document import Document, Recogniser, Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import FormatOptions
from onomast.inputs import read_all
from onomast.models.chat import ChatModel
from onomast.models.loading import kind_of, load_model
from onomast.pipeline.drafting import draft_context
from onomast.pipeline.pasted import pasted_plan, read_pasted
from onomast.pipeline.plan import Plan
from onomast.pipeline.promptless import PromptlessRecogniser
from onomast.pipeline.reading_ahead import in_order
from onomast.pipeline.recogniser import LlmRecogniser
from onomast.prompting.examples import ExamplePool
from onomast.prompting.messages import Message
from onomast.prompting.profile import Profile, load_profile
from onomast.settings import ReplyForm, Settings
from onomast.tasks import BackgroundLoop

if TYPE_CHECKING:
    from onomast.linking import Register

T = TypeVar("T")
Registers = Iterable[Source | Path | str] | Path | str
OnPiece = Callable[[Result, float], None]


class Annotator:
    """Finds names with one model and one profile. Further keywords are `Settings`, such as `context` or `base_url`.

    `examples` are annotated results for the prompt, in place of the profile's example files. `register` lists the
    files that names are linked to. Nothing is loaded or contacted before the first text.
    """

    def __init__(
        self,
        model: str | ChatModel | Recogniser | None = None,
        profile: str | Path | Profile | None = None,
        examples: Sequence[Result] | ExamplePool | None = None,
        register: "Registers | Register" = (),
        **settings: Any,
    ) -> None:
        self.settings = Settings.load(model=model if isinstance(model, str) else None, **settings)
        kind_of(self.settings.model)
        self._model = cache(lambda: load_model(self.settings) if model is None or isinstance(model, str) else model)
        self._given_examples = examples
        self._pool_made_for: object = None
        self.register: Register | None = None
        self._configure(profile or self.settings.profile, self.settings.context, register)
        self._loop = BackgroundLoop()

    @property
    def chat_model(self) -> ChatModel | None:
        """None for the tagger, spaCy and flair."""
        model = self._model()
        return None if isinstance(model, Recogniser) else model

    @property
    def recogniser(self) -> LlmRecogniser | PromptlessRecogniser:
        return self._recogniser()

    def recipe(self) -> dict[str, Any]:
        """The keywords for the same annotator in another process, which need not see this one's files."""
        loaded = {"profile": self.profile, "examples": self._examples, "register": self.register or ()}
        return self.settings.model_dump() | loaded

    def using(
        self,
        profile: str | Path | Profile | None = None,
        context: str | None = None,
        reply: ReplyForm | None = None,
        register: Registers = (),
        examples: Sequence[Result] | None = None,
    ) -> Self:
        """An annotator that shares this one's model. Close only the original."""
        other = copy.copy(self)
        other.settings = self.settings.model_copy(update={"reply": reply or self.settings.reply})
        if examples is not None:
            other._given_examples, other._pool_made_for = examples, None
        other._configure(profile or self.profile, context, register)
        return other

    def annotate(self, text: str | Document) -> Result:
        return self.run(self._recognise(_as_document(text)))

    def annotate_many(self, texts: Iterable[str | Document], on_piece: OnPiece | None = None) -> Iterator[Result]:
        """Results in the order of the texts, which are read as needed and annotated side by side."""
        if isinstance(texts, str):
            raise InputError("annotate_many takes several texts. For one, use annotate.")
        documents = (_as_document(text, f"text-{number}") for number, text in enumerate(texts, 1))
        yield from in_order(
            lambda document: self._loop.submit(self._recognise(document, on_piece)),
            documents,
            self.settings.concurrency or 0,
        )

    async def recognise(self, document: Document, on_piece: OnPiece | None = None) -> Result:
        """For async callers, from any event loop. `on_piece` gets each finished piece and its share of the text."""
        return await asyncio.wrap_future(self._loop.submit(self._recognise(document, on_piece)))

    def prompts(self, text: str | Document) -> list[tuple[Message, ...]]:
        """The messages for each part of the text, to read or to paste into a chat. No model is called."""
        plan = self._pasted_plan(text)
        return [plan.question(piece).request.messages for piece in plan.pieces()]

    def align(self, text: str | Document, reply: str) -> Result:
        """The result for a reply that was pasted back. No model is called."""
        plan = self._pasted_plan(text)
        findings = read_pasted(plan, reply, self.profile.labels)
        return self.link(findings.result(plan.document, plan.prepared, {"model": "pasted", **self.profile.record}))

    def link(self, result: Result) -> Result:
        """Links the names of a result to the register, if there is one. No model is called."""
        return self.run(self._linker(None).link(result)) if self.register is not None else result

    def draft_context(self, texts: Iterable[str | Document]) -> str:
        if self.chat_model is None:
            raise InputError(f"{self.settings.model} cannot write a context. Use a local:, ollama: or openai: model.")
        return self.run(draft_context(self.chat_model, map(_as_document, texts), self.profile.language))

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine where the model lives, and waits for it."""
        return self._loop.run(coroutine)

    def close(self) -> None:
        async def close_model() -> None:
            if self._model.cache_info().currsize:
                await self._model().aclose()

        self._loop.close(close_model)

    async def aclose(self) -> None:
        await asyncio.to_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _configure(self, profile: str | Path | Profile, context: str | None, register: "Registers | Register") -> None:
        profile = profile if isinstance(profile, Profile) else load_profile(profile)
        if context is not None:
            profile = profile.changed({"context": context})
        if self.settings.shots is not None:
            profile = profile.changed({"examples": {"k": self.settings.shots}})
        self.format_options = FormatOptions(profile.tei)
        if self._pool_made_for != (profile.examples, profile.labels):
            self._pool_made_for = profile.examples, profile.labels
            self._examples = self._pool_for(profile)
        self.profile: Profile = profile
        self._recogniser = cache(self._build_recogniser)
        sources: list[Any] = [register] if isinstance(register, str | Path) else list(register)
        if sources:
            from onomast.linking import Linker, Register, read_register

            self.register = entries = register if isinstance(register, Register) else read_register(sources)
            self._linker: Callable[..., Linker] = cache(lambda judge: Linker(entries, judge, profile.language))

    def _pool_for(self, profile: Profile) -> ExamplePool:
        given, files = self._given_examples, profile.examples.files
        if isinstance(given, ExamplePool):
            return given
        from_files = read_all(files, options=self.format_options) if files else ()
        return ExamplePool(from_files if given is None else given, profile.labels, profile.examples)

    def _build_recogniser(self) -> LlmRecogniser | PromptlessRecogniser:
        model = self._model()
        if isinstance(model, Recogniser):
            return PromptlessRecogniser(model, self.settings.model, self.profile)
        return LlmRecogniser(model, self.profile, self._examples, self.settings)

    async def _recognise(self, document: Document, on_piece: OnPiece | None = None) -> Result:
        if task := asyncio.current_task():
            # If the caller has left by the time of an error, asyncio would print it as "never retrieved".
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        result = await self._recogniser().recognise(document, on_piece)
        if self.register is None:
            return result
        # The embedded model is too small to be trusted with a choice between namesakes.
        return await self._linker(None if kind_of(self.settings.model) == "local" else self.chat_model).link(result)

    def _pasted_plan(self, text: str | Document) -> Plan:
        return pasted_plan(_as_document(text), self.profile, self._examples, self.settings)


def _as_document(text: str | Document, name: str = "text") -> Document:
    if isinstance(text, Result):
        return text.document
    if not isinstance(text, str | Document):
        raise InputError(
            f"Expected a text or a Document, not {type(text).__name__}. For a file, use onomast.read(path)."
        )
    return Document(name, text) if isinstance(text, str) else text
