"""The frozen layers read each training passage once. What they make of it waits on disk for every later pass."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from onomast.document import Span
from onomast.files import write_atomically
from onomast.models.embedded.reader import Frozen, Reader
from onomast.models.embedded.tokens import ChatTokens, Spelled, Tokens
from onomast.prompting.messages import Message


@dataclass(frozen=True)
class Lesson:
    """A passage under its prompt, the types asked for as (label, description), and the names that are right."""

    messages: tuple[Message, ...]
    text: str
    types: tuple[tuple[str, str], ...]
    names: tuple[Span, ...]


class StateStore:
    """`model` tells the weights apart, so that no run takes another's states for its own."""

    def __init__(self, folder: Path, model: str, reader: Reader, tokens: ChatTokens, device: torch.device) -> None:
        self._folder, self._model, self._reader, self._tokens, self._device = folder, model, reader, tokens, device
        self._known: dict[tuple[tuple[Message, ...], str], tuple[Tokens, Spelled, Path]] = {}
        self._prompts: dict[Tokens, Tokens] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, lesson: Lesson) -> None:
        prompt, spelled = self._tokens.before(lesson.messages, lesson.text), self._tokens.spell(lesson.text)
        prompt = self._prompts.setdefault(prompt, prompt)
        self._known[lesson.messages, lesson.text] = prompt, spelled, self._path(prompt, spelled.tokens, spelled.lengths)

    @torch.no_grad()
    def read(self, lesson: Lesson) -> None:
        """Must come before any training step, since the last depth is that of the adapter as it starts."""
        prompt, spelled, path = self._known[lesson.messages, lesson.text]
        if not self._path(prompt).exists():
            self._reader.prepare(prompt)
            _write(self._path(prompt), tokens=self._reader.lower.states)
        if not path.exists():
            self._reader.prepare(prompt)
            frozen = self._reader.frozen([spelled])
            _write(path, tokens=frozen[0].tokens, words=self._reader.tuned([spelled], frozen)[0].bfloat16())

    def spelled(self, lesson: Lesson) -> Spelled:
        return self._known[lesson.messages, lesson.text][1]

    def prompt(self, lesson: Lesson) -> Tokens:
        return self._known[lesson.messages, lesson.text][0]

    def prompt_states(self, prompt: Tokens) -> Tensor:
        return self._load(self._path(prompt))["tokens"]

    def words(self, lesson: Lesson) -> Tensor:
        """The words at all four depths."""
        return self._load(self._known[lesson.messages, lesson.text][2])["words"]

    def frozen(self, lesson: Lesson) -> Frozen:
        states = self._load(self._known[lesson.messages, lesson.text][2])
        return Frozen(states["tokens"], states["words"][:, :-1])

    def _load(self, path: Path) -> dict[str, Tensor]:
        return {name: states.to(self._device) for name, states in load_file(path).items()}

    def _path(self, *key: object) -> Path:
        return self._folder / f"{hashlib.sha256(repr((self._model, key)).encode()).hexdigest()[:32]}.safetensors"


def _write(path: Path, **states: Tensor) -> None:
    write_atomically(path, [save({name: values.cpu().contiguous() for name, values in states.items()})])
