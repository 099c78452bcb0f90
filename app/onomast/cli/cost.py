import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal, get_args

import typer
from typer import Option

from onomast.cli.options import Examples, From, Inputs, takes_settings
from onomast.wording import columns

_ANY_HOSTED_MODEL = "openai:any"


def _figure(metavar: str, help: str, least: float = 0) -> Any:
    return Option(metavar=metavar, min=least, max=10**9, help=help)


@takes_settings(without=("budget", "stored_only"))
def command(
    inputs: Inputs,
    probe: Annotated[int, _figure("N", "Send N sample requests, and go by the server's counts. They cost money.")] = 0,
    tokenizer: Annotated[
        str | None,
        Option(metavar="HUB-ID|FOLDER", help="Count with this chat model's tokenizer, such as your server's."),
    ] = None,
    speed: Annotated[
        float | None, _figure("TOKENS", "Tokens a second, if no probe measures it. Default: 50 in a reply.", 0.01)
    ] = None,
    wage: Annotated[float, _figure("PRICE", "What an hour of your work costs.")] = 30,
    hand_minutes: Annotated[float, _figure("N", "To annotate a page of 6,000 characters by hand.")] = 20,
    check_minutes: Annotated[float, _figure("N", "To check a page that a model has annotated.")] = 1,
    llm_hours: Annotated[float, _figure("N", "To write a profile, and test it on a gold sample.")] = 10,
    tagger_hours: Annotated[float, _figure("N", "To label examples, train a tagger and test it.")] = 60,
    to: Annotated[Literal["table", "json"] | None, Option(help="Default: a table, or JSON for a pipe.")] = None,
    source_format: From = None,
    examples: Examples = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Estimate the tokens, price and time of a run."""
    from onomast.cli.intake import Intake
    from onomast.cli.setup import Setup
    from onomast.corpus.break_even import PAGE, Effort, cheapest_from, ways
    from onomast.corpus.cost import Tally, tally_all
    from onomast.models.budget import BATCH_DISCOUNT
    from onomast.models.loading import kind_of
    from onomast.settings import ReplyForm, Settings

    given = Settings.load(**settings).model_fields_set
    if "model" not in given and not probe:
        settings |= {"model": _ANY_HOSTED_MODEL}
    with Setup(settings, examples).annotator as annotator:
        # The embedded model ignores --reply.
        is_chosen = "reply" in given and kind_of(annotator.settings.model) != "local"
        forms = [annotator.settings.reply] if is_chosen else get_args(ReplyForm)
        tallies = [
            tally for form in forms if (tally := Tally(annotator.using(reply=form), probe, tokenizer)).is_offered
        ]
        intake = Intake(inputs, source_format, annotator.format_options, doing="Reading")
        with intake.bar:
            size = tally_all(tallies, (result.document for result in intake.advancing(intake.read(to_annotate=True))))
        speed = speed or tallies[0].counts.speed
        estimates = [tally.estimate(speed) for tally in tallies]

    pages = size["characters"] / PAGE
    is_hosted = kind_of(annotator.settings.model) == "openai"
    prices = [estimate.price for estimate in estimates if estimate.price is not None]
    effort = Effort(wage, hand_minutes, check_minutes, llm_hours, tagger_hours)
    choices = ways(effort, min(prices, default=0) / pages) if pages and (prices or not is_hosted) else []
    starts = cheapest_from(choices) if choices else {}
    report = {
        "documents": size["documents"],
        "characters": size["characters"],
        "pages": pages,
        "estimates": [
            asdict(each) | {"batch_price": each.price and each.price * BATCH_DISCOUNT if is_hosted else None}
            for each in estimates
        ],
        "effort": asdict(effort),
        "ways": [asdict(way) | {"total": way.total(pages), "cheapest_from": starts.get(way.name)} for way in choices],
    }
    is_table = to == "table" or (to is None and sys.stdout.isatty())
    typer.echo(_as_text(report, speed) if is_table else json.dumps(report, indent=2))
    if intake.failed_files:
        raise typer.Exit(3)


def _as_text(report: dict[str, Any], speed: float) -> str:
    estimates = report["estimates"]
    counts = ("requests", "stored", "input_tokens", "output_tokens")
    rows = [
        [e["reply"], *(f"{e[name]:,}" for name in counts), *map(_money, (e["price"], e["batch_price"])), _time(e)]
        for e in estimates
    ]
    lines = [
        "Documents: {documents:,}. Characters: {characters:,}, or {pages:,.1f} pages of 6,000.\n".format(**report),
        _table(["Reply", "Requests", "Stored", "Tokens in", "Tokens out", "Price", "With --batch", "Time"], rows),
        _assumptions(estimates[0], speed),
    ]
    if not report["ways"]:
        return "\n".join([*lines, "Give --input-price and --output-price to see prices, and what pays off when."])
    rows = [
        [way["name"], *(_money(way[name]) for name in ("fixed", "per_page", "total")), _pages(way["cheapest_from"])]
        for way in report["ways"]
    ]
    options = " ".join(f"--{name.replace('_', '-')} {value:g}" for name, value in report["effort"].items())
    header = ["Way", "To begin", "Each page", "This corpus", "Cheapest from"]
    return "\n".join([*lines, "", _table(header, rows), f"Put in your own figures for: {options}"])


def _assumptions(estimate: dict[str, Any], speed: float) -> str:
    if probed := estimate["probed"]:
        return f"Scaled up from a probe of {probed} parts of the text. The stored replies cost nothing more."
    if not estimate["output_tokens"]:
        return f"The time assumes that {speed:g} tokens are read in a second. --probe 20 measures that."
    assumed = (
        f"This assumes 8 names in 1,000 characters, no reasoning, and {speed:g} tokens a second. "
        "--model with --probe 20 measures these."
    )
    if not (margin := estimate["margin"]):
        return assumed
    return (
        f"The tokens are guessed for OpenAI's tokenizer. By model and language, tokens, price and time may be "
        f"{margin[0]:g} to {margin[1]:g} times these.\n--tokenizer counts them for a model on Hugging Face.\n{assumed}"
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(columns([header, *rows])) + "\n"


def _money(amount: float | None) -> str:
    return "-" if amount is None else f"{amount:.4f}" if 0 < amount < 1 else f"{amount:,.2f}"


def _pages(start: float | None) -> str:
    return "never" if start is None else f"{start:,.0f} pages"


def _time(estimate: dict[str, Any]) -> str:
    seconds = estimate["seconds"]
    unit, length = next(
        (pair for pair in (("days", 86_400), ("h", 3_600), ("min", 60)) if seconds >= 2 * pair[1]), ("s", 1)
    )
    return f"{seconds / length:,.1f} {unit}"
