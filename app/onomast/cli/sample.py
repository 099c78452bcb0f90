from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onomast.cli import statistics as shared
from onomast.cli.console import say
from onomast.cli.options import To
from onomast.errors import InputError


def command(
    inputs: Annotated[list[Path], Argument(metavar="RESULTS...", help="The whole corpus, as `annotate` wrote it.")],
    size: Annotated[int | None, Option(min=1, help="How many documents in all. 200 or more are advised.")] = None,
    strata: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Draw within each decade, length class or value of a metadata key. May repeat."),
    ] = None,
    allocation: Annotated[
        str | None,
        Option(metavar="proportional|equal|text", help="Shares of the strata: by documents, alike, or by their text."),
    ] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    pilot: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The reviewed sample, to enlarge it. May repeat.")
    ] = None,
    sample: shared.SampleFiles = None,
    margin: Annotated[
        float | None, Option(help="With --pilot and --formula: the wanted half-width of the 95% interval.")
    ] = None,
    formula: Annotated[str | None, Option(metavar="'LOC ~ 1'", help="The figure that --margin is about.")] = None,
    family: shared.FamilyName = "linear",
    by: shared.By = None,
    total: shared.Total = False,
    finite: shared.Finite = False,
    drop_incomplete: shared.DropIncomplete = False,
    to: To = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file or folder for the documents.")] = None,
) -> None:
    """Draw documents at random, to be corrected as the gold sample of `estimate`."""
    shared.require_statistics()
    from pydantic import ValidationError

    from onomast.formats import get_writer
    from onomast.inputs import read_all
    from onomast.outputs import write_results
    from onomast.settings import explain
    from onomast_eval.inference.debiasing import ENOUGH_GOLD, Question, Study
    from onomast_eval.inference.formula import parse_formula
    from onomast_eval.inference.planning import advise
    from onomast_eval.inference.review import join_review
    from onomast_eval.inference.sampling import Frame, SampleDesign
    from onomast_eval.inference.tabulation import document_table

    wishes = {"strata": strata, "allocation": allocation and allocation.lower(), "seed": seed}
    design = {name: value for name, value in wishes.items() if value is not None}
    planning = margin is not None
    if planning == (size is not None) or planning != bool(formula) or (planning and not pilot):
        raise InputError("Give either --size, or --pilot with --formula and --margin.")
    if not planning and (by or total or finite):
        raise InputError("--by, --total and --finite describe the figure for --margin. To stratify, give --strata.")
    if pilot and design:
        raise InputError("An enlarged sample keeps the seed, strata and allocation of its pilot. Leave them out.")
    if output and not to and output.suffix.lower() not in ("", ".jsonl", ".json"):
        raise InputError(f"A sample is JSONL unless --to names another format. Add --to, or rename {output}.")
    format_name = get_writer(to or "jsonl").name
    if format_name != "jsonl" and not (output and output.name not in ("", "-")):
        raise InputError(f"{format_name} cannot hold the probabilities. Give -o, and they are written beside it.")

    results, done = list(read_all(inputs)), 0
    if pilot:
        reviewed = join_review(results, list(read_all(pilot)), read_all(sample or ()))
        frame, done = reviewed.frame, len(reviewed.gold)
        for warning in reviewed.warnings:
            say(warning, style="yellow")
        if formula and margin is not None:
            asked = Question(
                parse_formula(formula),
                {},
                "",
                shared.family_named(family),
                by or (),
                None,
                total,
                finite,
                drop_incomplete,
            )
            advice = advise(Study(*document_table(reviewed, asked)), reviewed, margin)
            size = advice.size
            say(
                f"The pilot of {done:,} documents gives ±{advice.pilot_margin:.3g}. "
                f"For ±{margin:g}, review {size - done:,} more ({size:,} in all)."
            )
            if size == done or output is None:
                return
    else:
        try:
            frame = Frame(results, SampleDesign.model_validate(design))
        except ValidationError as error:
            raise InputError(f"Bad option. {explain(error)}") from error
    if not size or size <= done:
        raise InputError(f"--size counts the pilot's {done:,} documents too, so it must be larger.")

    kept = [*inputs, *(pilot or ()), *(sample or ())]
    drawn = list(frame.draw(size, after=done))
    write_results(drawn, format_name, output, inputs=kept)
    if output and format_name != "jsonl":
        record = output.with_name(f"{output.name}.sample.jsonl")
        write_results(drawn, "jsonl", record, inputs=kept)
        say(f"Keep {record}: `estimate` needs it as --sample.")
    chances = frame.probabilities(size)
    spread = " to ".join(dict.fromkeys(f"{chance:.3g}" for chance in (chances.min(), chances.max())))
    say(f"Drew {len(drawn):,} of {len(results):,} documents, with inclusion probability {spread}.")
    if size < min(ENOUGH_GOLD, len(results)):
        say(f"That serves as a pilot. For a figure to publish, review at least {ENOUGH_GOLD}.", style="yellow")
