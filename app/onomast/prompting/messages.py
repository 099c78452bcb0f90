"""Puts a profile, examples and a chunk together as chat messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from onomast.document import META_FOR_MODELS
from onomast.prompting.examples import Example
from onomast.prompting.profile import Profile
from onomast.prompting.templates import render_prompt
from onomast.replies.listing import END_MARK
from onomast.settings import ReplyForm

_MAX_FACT_LENGTH = 300


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


def build_messages(
    profile: Profile,
    chunk: str,
    meta: Mapping[str, Any] | None = None,
    examples: Sequence[Example] = (),
    reply: ReplyForm = "inline",
) -> tuple[Message, ...]:
    """Examples go inside the instructions, because servers drop earlier chat turns to make room."""
    facts = {
        key: " ".join(str(meta[key]).split())[:_MAX_FACT_LENGTH] for key in META_FOR_MODELS if meta and meta.get(key)
    }
    instructions = render_prompt(
        profile.language,
        "annotate",
        **profile.wording(),
        features=profile.features,
        label=profile.labels[0],
        other_label=next(iter(profile.labels[1:]), None),
        examples=[example.shown(reply) for example in examples],
        facts=facts,
        reply=reply,
        end_mark=END_MARK,
    )
    if profile.features.system_prompt:
        return Message("system", instructions), Message("user", chunk)
    return (Message("user", f"{instructions}\n{chunk}"),)
