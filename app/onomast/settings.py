"""Settings. Each is a keyword of `Annotator`, a command-line option and the variable `ONOMAST_<NAME>`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from onomast.errors import InputError

ReplyForm = Literal["inline", "list"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ONOMAST_", env_ignore_empty=True, frozen=True)

    model: str = "local:default"
    base_url: str | None = None
    profile: str = "default"
    context: str | None = None
    reply: ReplyForm = "inline"
    shots: int | None = Field(None, ge=0, le=256)
    votes: int = Field(1, ge=1, le=32)
    threshold: float | None = Field(None, ge=0, le=1)
    temperature: float | None = Field(None, ge=0, le=2)
    reasoning: str | None = None
    concurrency: int | None = Field(None, ge=1, le=1024)
    timeout: float = Field(600, gt=0)
    retries: int = Field(5, ge=0, le=100)
    window: int | None = Field(None, ge=128)
    chunk_size: int | None = Field(None, ge=50)
    device: str | None = None
    precision: Literal["int8", "bf16", "fp32"] | None = None
    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)
    input_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    output_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    cached_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    budget: float | None = Field(None, ge=0)
    no_cache: bool = False
    stored_only: bool = False
    home: Path = Field(default_factory=lambda: Path.home() / ".onomast")
    store: SecretStr | None = None
    api_keys: SecretStr | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        priced = (self.input_price is not None, self.output_price is not None)
        if not all(priced) and (any(priced) or self.budget is not None):
            raise ValueError("Give both --input-price and --output-price, each for a million tokens.")
        if self.no_cache and self.budget is not None:
            raise ValueError("With --no-cache, a stop at the --budget would lose all that was paid for. Drop one.")
        if self.no_cache and self.stored_only:
            raise ValueError("--stored-only needs the store, which --no-cache turns off. Drop one.")
        return self

    @property
    def sampling(self) -> dict[str, Any]:
        """Votes need samples that differ; a single reply should be the likeliest one."""
        default = 0.7 if self.votes > 1 else 0.0
        return {"temperature": default if self.temperature is None else self.temperature, "reasoning": self.reasoning}

    @classmethod
    def load(cls, **given: Any) -> Self:
        """The environment's settings, overridden by those given values that are not None."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise InputError(f"Bad setting. {explain(error)}") from error


class _Findings(Protocol):
    def errors(self) -> Sequence[Any]: ...


def explain(error: _Findings) -> str:
    """Pydantic's findings in one line, without the input, which may be a whole source."""
    findings = (
        (".".join(map(str, finding["loc"])), finding["msg"].removeprefix("Value error, ")) for finding in error.errors()
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in findings)
