from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onomast.cli import statistics as shared
from onomast.errors import InputError


def command(
    inputs: Annotated[
        list[Path],
        Argument(metavar="TABLE|RESULTS...", help="A CSV or xlsx table or, with --gold, a corpus's results."),
    ],
    formula: Annotated[str, Option(metavar="'y ~ a + b'", help="'y ~ 1' is a mean. Fixed effects follow a |.")],
    predicted: Annotated[
        list[str] | None,
        Option(metavar="GOLD=PREDICTED", help="A column that is empty outside the sample, and its predictions."),
    ] = None,
    prob: Annotated[
        str | None, Option(metavar="COLUMN|NUMBER", help="Each row's chance of being in the gold sample.")
    ] = None,
    gold: Annotated[list[Path] | None, Option(metavar="FILE", help="The reviewed sample. May repeat.")] = None,
    sample: shared.SampleFiles = None,
    family: shared.FamilyName = "linear",
    by: shared.By = None,
    total: shared.Total = False,
    cluster: shared.Cluster = None,
    finite: shared.Finite = False,
    drop_incomplete: shared.DropIncomplete = False,
    sheet: shared.Sheet = None,
    decimal: shared.Decimal = None,
    to: shared.ReportFormat = None,
    output: shared.Report = None,
    plot: shared.Plot = None,
) -> None:
    """Correct a mean, total or regression for the recogniser's errors, with a gold sample."""
    shared.require_statistics()
    from onomast.inputs import read_all
    from onomast_eval.inference.debiasing import Question, debias
    from onomast_eval.inference.formula import parse_formula
    from onomast_eval.inference.review import join_review
    from onomast_eval.inference.tabulation import document_table

    presenter = shared.Presenter(to, output, plot, [*inputs, *(gold or ()), *(sample or ())])
    if (gold and (predicted or prob)) or (not gold and (sample or not predicted)):
        raise InputError("Give a table with --predicted and --prob, or results with --gold and the reviewed sample.")
    if not gold and not prob:
        raise InputError("The inclusion probabilities are unknown. Give their column, or one number, with --prob.")
    question = Question(
        parse_formula(formula),
        _pairs(predicted or []),
        _column_or_number(prob or ""),
        shared.family_named(family),
        by or (),
        cluster,
        total,
        finite,
        drop_incomplete,
    )
    if gold:
        reviewed = join_review(list(read_all(inputs)), list(read_all(gold)), read_all(sample or ()))
        presenter.show(debias(*document_table(reviewed, question)), reviewed.warnings)
    else:
        presenter.show(debias(shared.open_table(inputs, question.columns, sheet, decimal), question))


def _pairs(given: list[str]) -> dict[str, str]:
    pairs = {}
    for pair in given:
        name, _, predictions = (part.strip().strip("`") for part in pair.partition("="))
        if not (name and predictions) or name in pairs:
            raise InputError(f"Write --predicted once for each gold column, as GOLD=PREDICTED, not as '{pair}'.")
        pairs[name] = predictions
    return pairs


def _column_or_number(text: str) -> str | float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text
