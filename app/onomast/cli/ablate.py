from typing import Annotated, Any

from typer import Argument, Option

from onomast.cli.options import Batch, Examples, ExportRequests, From, takes_settings
from onomast.cli.scoring_options import Gold, Labels, ReportFiles, ReportFormat, Sample, Scheme


@takes_settings()
def command(
    grid_name: Annotated[str, Argument(metavar="GRID", help="A TOML file, or a preset: context, shots or features.")],
    gold: Gold,
    baselines: Annotated[
        list[str] | None, Option("--baseline", metavar="KIND:NAME", help="A model for one more row. May repeat.")
    ] = None,
    labels: Labels = None,
    scheme: Scheme = "ent_type",
    sample: Sample = None,
    to: ReportFormat = None,
    outputs: ReportFiles = None,
    source_format: From = None,
    examples: Examples = None,
    batch: Batch = False,
    export_requests: ExportRequests = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Measure what each part of the prompt is worth, against gold annotations."""
    from onomast.cli.scoring_run import ScoringRun
    from onomast_eval.grid import load_grid
    from onomast_eval.reports.ablation import AblationReport
    from onomast_eval.trials import Trial, grid_trials

    grid = load_grid(grid_name)
    trials = grid_trials(grid, settings)
    trials += [Trial.of(f"Baseline {model}", settings | {"model": model}) for model in dict.fromkeys(baselines or ())]
    scoring = ScoringRun(trials, examples or [], to, outputs or [], [grid_name, *gold])
    study = scoring.study(gold, source_format, labels, scheme, [], sample)
    scoring.run(study, batch, export_requests)
    scoring.finish(AblationReport(grid, *study.compare()))
