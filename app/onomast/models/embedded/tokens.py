"""Turns chats and texts into tokens. What a user wrote never becomes a control token, whatever it looks like."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import TemplateError

from onomast.errors import ModelError
from onomast.models.tagger.words import MAX_PIECES, PARAGRAPH_END, Word, modernised, source_words
from onomast.prompting.messages import Message

Tokens = tuple[int, ...]

_SLOT = re.compile("\ue000([0-9]+)\ue001")


class Spelled(NamedTuple):
    """A text's words, its tokens, and how many of them each word has."""

    words: tuple[Word, ...]
    tokens: Tokens
    lengths: tuple[int, ...]


class ChatTokens:
    def __init__(self, tokenizer: Any) -> None:
        if not tokenizer.chat_template:
            raise ModelError(f"{tokenizer.name_or_path} has no chat template. Choose a chat or instruct model.")
        self._tokenizer = tokenizer
        self._word = lru_cache(maxsize=200_000)(self.plain)

    def plain(self, text: str) -> Tokens:
        encodable = text.encode(errors="replace").decode()  # the tokenizer refuses a lone surrogate
        return tuple(self._tokenizer(encodable, add_special_tokens=False, split_special_tokens=True)["input_ids"])

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def chat(self, messages: Sequence[Message]) -> Tokens:
        """The messages, up to where the reply begins."""
        return tuple(token for part in self._parts(messages) for token in part)

    def before(self, messages: Sequence[Message], source: str) -> Tokens:
        """The messages, up to where the source begins. It is the end of the last one."""
        *earlier, last = messages
        parts = self._parts([*earlier, Message(last.role, last.content.removesuffix(source))])
        return tuple(token for part in parts[:-1] for token in part)

    def spell(self, text: str) -> Spelled:
        """Word by word, so that no token lies across the edge of a name."""
        words = tuple(source_words(text))
        spellings = []
        for word in words:
            gap = " " if text[word.start - 1 : word.start].isspace() or not word.start else ""
            form = "\n\n" if word.form == PARAGRAPH_END else gap + modernised(word.form)
            spellings.append(self._word(form)[:MAX_PIECES] or self._word("?"))
        return Spelled(words, tuple(token for tokens in spellings for token in tokens), tuple(map(len, spellings)))

    def _parts(self, messages: Sequence[Message]) -> list[Tokens]:
        """The template's own text and the contents, by turns."""
        slots = [{"role": message.role, "content": f"\ue000{index}\ue001"} for index, message in enumerate(messages)]
        try:
            frame = self._tokenizer.apply_chat_template(
                slots, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:
            raise ModelError(
                f"The chat template of {self._tokenizer.name_or_path} refuses the prompt ({error}). "
                "If it takes no system message, set system_prompt = false under [features] in the profile."
            ) from error
        return [
            self.plain(messages[int(part)].content)
            if index % 2
            else tuple(self._tokenizer(part, add_special_tokens=False, split_special_tokens=False)["input_ids"])
            for index, part in enumerate(_SLOT.split(frame))
        ]


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    """How many tokens the two have in common at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))
