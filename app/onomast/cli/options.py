"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")]
From = Annotated[str | None, Option("--from", metavar="FORMAT", help="The input's format, if not as detected.")]
To = Annotated[
    str | None,
    Option(metavar="FORMAT", help="jsonl, inline, html, csv, tei, page, alto, conll, hipe, prodigy, xmi or text."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A file, or a folder if each document needs a file of its own.")
]
Registers = Annotated[
    list[Path] | None, Option("--register", metavar="FILE", help="A TEI or CSV register to link names to. May repeat.")
]
Examples = Annotated[
    list[Path] | None, Option("--examples", metavar="FILE", help="Annotated files to cut examples from. May repeat.")
]
Batch = Annotated[bool, Option("--batch", help="Use OpenAI's Batch API: half the price, up to 24 hours a round.")]
ExportRequests = Annotated[
    Path | None, Option(metavar="FILE", help="Write the requests that have no stored reply to a batch file.")
]


def _option(kind: Any, metavar: str, help: str) -> Any:
    return Annotated[kind | None, Option(metavar=metavar, help=help, show_default=False)]


SETTINGS: dict[str, Any] = {
    "model": _option(str, "KIND:NAME", "local:, ollama:, openai:, tagger:, spacy: or flair:. Default: local:default."),
    "base_url": _option(str, "URL", "The server of an openai: or ollama: model."),
    "profile": _option(str, "NAME|FILE", "A TOML file, or default, travel-guide, newspapers, letters, charters."),
    "context": _option(str, "TEXT", "What the source is. Replaces the profile's context."),
    "reply": _option(str, "inline|list", "With list, the model writes only line numbers and names, which costs less."),
    "shots": _option(int, "K", "How many examples the prompt shows. Default: as the profile says."),
    "votes": _option(int, "N", "Ask N times, and give the share of votes as confidence."),
    "threshold": _option(float, "0..1", "The least confidence for a name. Lower finds more."),
    "temperature": _option(float, "T", "Default: 0, or 0.7 with votes."),
    "reasoning": _option(str, "LEVEL", "The effort of a reasoning model, such as none, low or high."),
    "concurrency": _option(int, "N", "Requests at once. Default: 8 for openai:, 2 for ollama:."),
    "timeout": _option(float, "SECONDS", "For one request. Default: 600."),
    "retries": _option(int, "N", "Further attempts after a server's fault. Default: 5."),
    "window": _option(int, "TOKENS", "The model's context window. Default for ollama: 8192."),
    "chunk_size": _option(int, "CHARACTERS", "The most text in one request."),
    "device": _option(str, "cpu|cuda|mps", "For local: and tagger:. Default: the fastest."),
    "precision": _option(str, "int8|bf16|fp32", "For local: and tagger:. Default: the fastest."),
    "requests_per_minute": _option(float, "N", "Stay below a provider's request rate."),
    "tokens_per_minute": _option(float, "N", "Stay below a provider's token rate."),
    "input_price": _option(float, "PRICE", "For a million tokens of prompt, in any currency."),
    "output_price": _option(float, "PRICE", "For a million tokens of reply."),
    "cached_price": _option(float, "PRICE", "For a million prompt tokens that the provider has cached."),
    "budget": _option(float, "AMOUNT", "Stop before this run costs more. Needs the prices."),
    "stored_only": Annotated[bool | None, Option("--stored-only", help="Use stored replies, and ask no model.")],
    "no_cache": Annotated[bool | None, Option("--no-cache", help="Neither use nor keep stored replies.")],
}
PROMPT_SETTINGS = ("profile", "context", "reply", "shots", "window", "chunk_size")


def listed(values: Iterable[str | None] | None) -> list[str]:
    """The items of an option that may repeat, or hold several between commas."""
    return [item.strip() for value in values or () for item in (value or "").split(",") if item.strip()]


def takes_settings(*names: str, without: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these options (all, if none is named). Those that are set arrive in its `settings` dict."""
    chosen = [name for name in names or SETTINGS if name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_settings(**arguments: Any) -> None:
            given = {name: value for name in chosen if (value := arguments.pop(name)) is not None}
            command(**arguments, settings=given)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [
            parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "settings"
        ]
        added = [inspect.Parameter(name, keyword, default=None, annotation=SETTINGS[name]) for name in chosen]
        with_settings.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        with_settings.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return with_settings

    return decorate
