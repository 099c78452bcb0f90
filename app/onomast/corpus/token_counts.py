"""The tokens that a request will take: counted by the model's tokenizer if that is at hand, or else guessed."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from onomast.errors import require_extra
from onomast.models.chat import ChatModel
from onomast.models.embedded.model import EmbeddedModel
from onomast.models.embedded.tokens import ChatTokens
from onomast.pipeline.plan import Question
from onomast.prompting.messages import Message
from onomast.settings import ReplyForm

# The real count over the guess, for four tokenizers on historical text in seven languages.
GUESS_RANGE = 0.85, 1.7

# Tokens for each sign of a kind, fitted to OpenAI's o200k_base on historical text in six languages.
_TOKENS = (
    (re.compile(r"\d{1,3}"), 0.5),
    (re.compile(r"[^\w\s]+"), 1.0),
    (re.compile(r"\b(?:the|and|of|to|that|with)\b"), -0.7),
)
_TOKENS_FOR_A_LETTER = 0.27
_TOKENS_FOR_A_FURTHER_BYTE = 0.65
_TOKENS_AROUND_A_MESSAGE = 5
# As a strong model answered for German newspapers.
_NAMES_IN_A_CHARACTER = 0.008
_TOKENS_FOR_A_NAME = {"inline": 4.7, "list": 5.7}


class TokenCounts(Protocol):
    """`speed` is how many tokens a second a request takes, if nothing better is known."""

    speed: float

    def expected(self, question: Question, form: ReplyForm) -> dict[str, float]:
        """`input_tokens`, `output_tokens`, and the `slow_tokens` among them, which take most of the time."""


def token_counts(model: ChatModel, tokenizer: str | None) -> TokenCounts:
    """`tokenizer` is the hub id or folder of the model behind a server."""
    if isinstance(model, EmbeddedModel):
        return _Read(model.tokens) if model.only_reads else _Counted(model.tokens)
    if tokenizer is None:
        return Guessed()
    require_extra("local", "torch", "transformers", "psutil")
    from onomast.models.runtime import load_tokenizer

    return _Counted(ChatTokens(load_tokenizer(tokenizer)))


class Guessed:
    speed = 50.0

    def expected(self, question: Question, form: ReplyForm) -> dict[str, float]:
        text = question.passage.text
        return _written(text, form, _guess_messages(question.request.messages), _guess(text))


class _Counted:
    speed = Guessed.speed

    def __init__(self, tokens: ChatTokens) -> None:
        self._tokens = tokens

    def expected(self, question: Question, form: ReplyForm) -> dict[str, float]:
        text = question.passage.text
        return _written(text, form, len(self._tokens.chat(question.request.messages)), len(self._tokens.plain(text)))


class _Read:
    """With an adapter, the embedded model reads the text once and writes nothing."""

    speed = 500.0

    def __init__(self, tokens: ChatTokens) -> None:
        self._tokens = tokens

    def expected(self, question: Question, form: ReplyForm) -> dict[str, float]:
        text = question.passage.text
        prompt, read = self._tokens.before(question.request.messages, text), self._tokens.spell(text).tokens
        return {"input_tokens": len(prompt) + len(read), "output_tokens": 0, "slow_tokens": len(read)}


def _written(text: str, form: ReplyForm, prompt: float, copy: float) -> dict[str, float]:
    """The usage for a prompt of so many tokens, if the text alone takes `copy`."""
    names = len(text) * _NAMES_IN_A_CHARACTER * _TOKENS_FOR_A_NAME[form]
    # Marks are alike for any tokenizer, while a list consists of the text's own words.
    written = 2 + (copy + names if form == "inline" else names * (copy + 1) / (_guess(text) + 1))
    return {"input_tokens": prompt, "output_tokens": written, "slow_tokens": written}


def _guess_messages(messages: Sequence[Message]) -> float:
    return sum(_guess(message.content) + _TOKENS_AROUND_A_MESSAGE for message in messages)


@lru_cache(maxsize=16)  # the instructions recur, and the text is asked about twice
def _guess(text: str) -> float:
    """The likeliest number, unlike the upper bounds that decide what fits a window."""
    letters = sum(map(str.isalpha, text))
    signs = sum(weight * len(pattern.findall(text)) for pattern, weight in _TOKENS)
    return letters * _TOKENS_FOR_A_LETTER + (len(text.encode()) - len(text)) * _TOKENS_FOR_A_FURTHER_BYTE + signs
