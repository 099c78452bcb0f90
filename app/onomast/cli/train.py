import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from onomast.cli.console import progress, say
from onomast.cli.options import From, Inputs, listed, takes_settings
from onomast.errors import InputError, require_extra
from onomast.wording import printable

if TYPE_CHECKING:
    from onomast.document import Result
    from onomast.training.card import ScoreRow

_LOG_SECONDS = 30
_HOLD_OUT = 0.1


class Target(StrEnum):
    TAGGER = "tagger"
    LLM = "llm"


@takes_settings("profile", "context", "device", "precision")
def command(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder for the trained model.")],
    target: Annotated[
        Target, Option(case_sensitive=False, help="A fast tagger, or an adapter for the embedded language model.")
    ] = Target.TAGGER,
    labels: Annotated[str | None, Option(metavar="PER,LOC", help="The labels to learn. Default: all.")] = None,
    base: Annotated[
        str | None, Option(metavar="MODEL", help="A hub id or folder to start from. Default: the shipped model.")
    ] = None,
    epochs: Annotated[
        float | None, Option(metavar="N", help="Passes over the text. Default: more for less text.")
    ] = None,
    hold_out: Annotated[
        float, Option(metavar="SHARE", help="The share of the text to score on, up to 0.5.")
    ] = _HOLD_OUT,
    seed: Annotated[int, Option(min=0, max=2**32, metavar="N", help="The same seed gives the same model.")] = 0,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="Default: by target.")] = None,
    rank: Annotated[int | None, Option(min=1, max=256, metavar="N", help="The adapter's LoRA rank.")] = None,
    source_format: From = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Train a model on annotated files, or on another model's results.

    If training is interrupted, the same command goes on from the last checkpoint.
    """
    from onomast.formats import FormatOptions
    from onomast.inputs import find_files, read_files
    from onomast.models.adapters import read_adapter
    from onomast.prompting.profile import load_profile
    from onomast.settings import Settings
    from onomast.training.card import score_table, write_card
    from onomast.training.corpus import gather, label_counts
    from onomast.training.folder import claim_folder

    if not (0 <= hold_out <= 0.5 and (epochs is None or 0 < epochs <= 1000)):
        raise InputError("Give --hold-out from 0 to 0.5, and --epochs above 0 and up to 1000.")
    if not (learning_rate is None or 0 < learning_rate < 1):
        raise InputError("Give a --learning-rate between 0 and 1, such as 0.0005.")
    require_extra("local", "torch", "transformers", "peft")
    chosen = Settings.load(**settings)
    profile = load_profile(chosen.profile)
    if chosen.context is not None:
        profile = profile.changed({"context": chosen.context})
    files = read_files(find_files(inputs, output), source_format, FormatOptions(profile.tei))
    corpus = gather(files, listed([labels]) or None, hold_out, seed)
    counts = label_counts(corpus.training)
    model = f"{'tagger' if target is Target.TAGGER else 'local'}:{output if output.is_absolute() else f'./{output}'}"

    with claim_folder(output):
        say(f"Training on {', '.join(f'{count:,} {label}' for label, count in counts.items())}.")
        from onomast.training.loop import Run

        with _step_report() as on_step:
            run = Run(output, seed, learning_rate, epochs, base, rank, chosen.device, chosen.precision, on_step)
            if target is Target.TAGGER:
                from onomast.training import encoder

                encoder.train(corpus.training, run)
            else:
                from onomast.training import decoder

                decoder.train(corpus.training, run, profile)
    options = {"seed": seed, "epochs": epochs, "learning rate": learning_rate, "rank": rank, "base": base}
    options |= {"labels": labels, "hold-out": hold_out != _HOLD_OUT and str(hold_out)}
    write_card(read_adapter(output), model, corpus, options)
    if label_counts(corpus.held_out):
        say("Scoring on the held-out text.")
        reading = (
            settings | {"profile": profile}
            if target is Target.LLM
            else {"device": chosen.device, "profile": "default", "context": ""}
        )
        scores = _scores(corpus.held_out, list(counts), model, reading)
        write_card(read_adapter(output), model, corpus, options, scores)
        echo(printable(score_table(scores)))
    elif corpus.held_out or hold_out:
        say("There is no score, since no names were held out.", style="yellow")
    say(f"Done. Use it with: onomast annotate FILE --model {model}")


@contextmanager
def _step_report() -> Iterator[Callable[[int, int, float], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    bar = progress()
    task = bar.add_task("Loading the model", total=None)
    reported: float | None = None

    def on_step(done: int, total: int, loss: float) -> None:
        nonlocal reported
        if reported is None and done > 1:
            say(f"Going on from the checkpoint at step {done - 1:,}.")
        line = f"Step {done:,} of {total:,}, {'reading' if math.isnan(loss) else f'loss {loss:.3f}'}"
        if reported is None:
            bar.reset(task, total=total, completed=done)  # so that the time left ignores the steps of an earlier run
        bar.update(task, completed=done, description=line)
        if reported is None or done == total or time.monotonic() - reported > _LOG_SECONDS:
            reported = time.monotonic()
            if bar.disable:
                say(line)

    try:
        with bar:
            yield on_step
    except KeyboardInterrupt:
        say("Interrupted. The same command goes on from the last checkpoint.")
        raise


def _scores(held_out: Sequence["Result"], labels: list[str], model: str, settings: dict[str, Any]) -> list["ScoreRow"]:
    """The saved model, used as anyone would use it."""
    from onomast import Annotator
    from onomast.training.card import ScoreRow
    from onomast_eval import score

    with Annotator(model, no_cache=True, **settings) as annotator:
        scores = score(held_out, annotator.annotate_many(result.document for result in held_out), labels)
    rows = []
    for label, by_scheme in [*scores.per_label.items(), ("all", scores.micro)]:
        lenient = by_scheme["ent_type"]
        rows.append(
            ScoreRow(label, lenient.possible, lenient.precision, lenient.recall, lenient.f1, by_scheme["strict"].f1)
        )
    return rows
