"""What an error from a server with OpenAI's API means, whether it answers a request or a line of a batch."""

import re
from dataclasses import dataclass
from typing import Self

from onomast.models.chat import Reply

_OVERFLOW = re.compile(
    r"context[ _](length|window|size)|too (long|large|many tokens)|maximum.{0,40}(tokens|length)|max_model_len", re.I
)
# One request above the account's token rate gets a 429 that no wait can cure.
_ABOVE_RATE = re.compile(r"request too large", re.I)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt", re.I)
_OUR_DEFAULTS = ("temperature", "max_tokens", "max_completion_tokens")


@dataclass(frozen=True)
class Complaint:
    """`status` is 0 for a line of a batch that was never run."""

    status: int
    message: str
    code: object = None
    type: object = None
    parameter: object = None

    @classmethod
    def of(cls, status: int, error: object, key: str = "") -> Self:
        """Some servers quote the API key, which must reach no message."""
        if isinstance(error, dict) and isinstance(error.get("error"), dict):
            error = error["error"]
        fields = error if isinstance(error, dict) else {}
        message = str(fields.get("message", error) or "")
        message = " ".join((message.replace(key, "[key]") if key else message).split())[:300]
        return cls(status, message, fields.get("code"), fields.get("type"), fields.get("param"))

    @property
    def detail(self) -> str:
        return f"the server answered {self.status or self.code or 'with an error'}: {self.message}"

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def rejected_parameter(self) -> str | None:
        """One of our own defaults that this model does not take."""
        if self.parameter == "max_tokens" and self.code != "unsupported_parameter":
            return None  # a cap that is too large calls for a smaller chunk
        return str(self.parameter) if self.status == 400 and self.parameter in _OUR_DEFAULTS else None

    def lasting_reply(self) -> Reply | None:
        """The reply, if the fault lies with this request and would come again."""
        said = f"{self.code} {self.message}"
        if self.status == 413 or (_ABOVE_RATE if self.status == 429 else _OVERFLOW).search(said):
            return Reply(outcome="overflow", detail=self.detail)
        if not self.may_pass and _FILTERED.search(said):
            return Reply(outcome="refused", detail=self.detail)
        return None
