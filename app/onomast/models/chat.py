"""What the pipeline asks of a chat model, and what it gets back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from onomast.document import Span
from onomast.prompting.messages import Message

Outcome = Literal["complete", "cut", "refused", "overflow", "failed"]
HOSTED_CHUNK_SIZE = 6_000
REUSED = "reused_"


@dataclass(frozen=True)
class Guide:
    """The text that the reply must repeat and the labels it may add, for models that steer their decoding."""

    text: str
    labels: tuple[str, ...]
    descriptions: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """`vote` and `attempt` keep apart requests whose messages are equal, and whose replies should not be."""

    messages: tuple[Message, ...]
    max_tokens: int
    vote: int = 0
    guide: Guide | None = None
    attempt: int = 0


@dataclass(frozen=True)
class Reply:
    """One answer, or why there is none. Faults that would hit every request are raised as `ModelError` instead.

    A guided model fills `spans`, with offsets into the guide's text, and its reply needs no alignment.
    `usage` counts `input_tokens`, `output_tokens` and, where the server tells, `cached_tokens`. A reply
    from the store repeats each count under a name that starts with `REUSED`.
    Call `discard` if nothing came of the reply, or the store would give the same one to every later run.
    """

    text: str = ""
    outcome: Outcome = "complete"
    detail: str = ""
    usage: Mapping[str, int] = field(default_factory=dict)
    spans: tuple[Span, ...] | None = None
    discard: Callable[[], None] = field(default=lambda: None, compare=False, repr=False)


@dataclass(frozen=True)
class Limits:
    """`window` holds prompt and reply, in tokens, if known. `chunk_size` is the text length the model does best at."""

    window: int | None
    chunk_size: int
    guided: bool = False


def without_reuse(usage: Mapping[str, int]) -> dict[str, int]:
    """The usage, which no longer tells what part of it came from the store."""
    return {name: count for name, count in usage.items() if not name.startswith(REUSED)}


class ChatModel(Protocol):
    """A model bounds its own concurrency, so callers may send any number of requests at once."""

    @property
    def identity(self) -> Mapping[str, Any]:
        """All that affects a reply besides the request, as JSON values, with the model's name under `model`."""

    async def limits(self) -> Limits: ...

    async def complete(self, request: Request) -> Reply: ...

    async def aclose(self) -> None: ...
