from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onomast.cli import statistics as shared
from onomast.cli.options import listed
from onomast.errors import InputError, require_extra


def command(
    inputs: Annotated[
        list[Path], Argument(metavar="TABLE|GOLD...", help="A catalogue as CSV or xlsx or, with --pred, gold files.")
    ],
    formula: Annotated[str, Option(metavar="'covered ~ a + b'", help="What is covered, and what may explain it.")],
    trials: Annotated[
        str | None, Option(metavar="COLUMN", help="How many works each row stands for, if the table holds counts.")
    ] = None,
    corpus: Annotated[
        Path | None, Option(metavar="TABLE", help="The corpus's works, from which the outcome is made. Needs --key.")
    ] = None,
    key: Annotated[str | None, Option(metavar="COLUMN", help="The identifier in catalogue and corpus.")] = None,
    pred: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Predictions, to ask which gold names are 'found'. May repeat.")
    ] = None,
    labels: Annotated[str | None, Option(metavar="PER,LOC,ORG", help="With --pred: only these types.")] = None,
    draws: Annotated[int | None, Option(min=100, max=100_000, help="Per chain. Default: 500 to 2000.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    drop_incomplete: shared.DropIncomplete = False,
    sheet: shared.Sheet = None,
    decimal: shared.Decimal = None,
    to: shared.ReportFormat = None,
    output: shared.Report = None,
    plot: shared.Plot = None,
) -> None:
    """Find out which works made it into a corpus, or which names a recogniser finds."""
    require_extra("bayes", "numpyro")
    shared.require_statistics()
    from onomast.inputs import read_all
    from onomast_eval import score
    from onomast_eval.inference.coverage import coverage
    from onomast_eval.inference.formula import parse_formula
    from onomast_eval.inference.tabulation import name_table, with_membership

    presenter = shared.Presenter(to, output, plot, [*inputs, *(pred or ()), *([corpus] if corpus else [])])
    if bool(corpus) != bool(key) or sum(map(bool, (trials, corpus, pred))) > 1 or (labels and not pred):
        raise InputError("Give at most one of: --trials; --corpus with --key; --pred, with or without --labels.")
    model = parse_formula(formula)
    warnings = []
    if pred:
        scores = score(read_all(inputs), read_all(pred), listed([labels]) or None, str(pred[0]))
        table = name_table(scores, model.columns)
        if scores.gaps.gold_names:
            warnings.append(f"{scores.gaps.gold_names:,} gold names lie in unprocessed text and count as not found.")
    elif corpus and key:
        outcome, *terms = model.columns
        catalogue = shared.open_table(inputs, [key, *terms], sheet, decimal)
        table, warnings = with_membership(catalogue, shared.open_table([corpus], [key], None, None), key, outcome)
    else:
        table = shared.open_table(inputs, [*model.columns, *([trials] if trials else [])], sheet, decimal)
    presenter.show(coverage(table, model, trials, drop_incomplete, draws, seed), warnings, shared_axis=True)
