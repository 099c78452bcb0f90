from pathlib import Path
from typing import Annotated, Any

from typer import Option

from onomast.cli.console import say
from onomast.cli.options import Batch, Examples, ExportRequests, From, takes_settings
from onomast.cli.scoring_options import Gold, Labels, ReportFiles, ReportFormat, Sample, Scheme


@takes_settings(without=("model", "profile"))
def command(
    gold: Gold,
    predictions: Annotated[
        list[Path] | None, Option("--pred", metavar="FILE", help="A file or folder of predictions. May repeat.")
    ] = None,
    models: Annotated[
        list[str] | None, Option("--model", metavar="KIND:NAME", help="A model to run on the gold texts. May repeat.")
    ] = None,
    profiles: Annotated[
        list[str] | None, Option("--profile", metavar="NAME|FILE", help="Each is tried with each model. May repeat.")
    ] = None,
    labels: Labels = None,
    scheme: Scheme = "ent_type",
    by: Annotated[
        list[str] | None, Option(metavar="KEY", help="Break the scores down by decade, language or any metadata.")
    ] = None,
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
    """Score predictions or models against gold annotations."""
    from onomast.cli.scoring_run import ScoringRun
    from onomast.settings import Settings
    from onomast_eval.reports.evaluation import EvaluationReport
    from onomast_eval.trials import model_trials

    if predictions and not models and (profiles or examples or settings):
        say("Options for a model have no effect on --pred.", style="yellow")
    trials = model_trials(models or ([] if predictions else [Settings.load().model]), profiles or [], settings)
    scoring = ScoringRun(trials, examples or [], to, outputs or [], [*gold, *(predictions or ())])
    study = scoring.study(gold, source_format, labels, scheme, by or [], sample)
    for path in predictions or ():
        study.add_predictions(str(path), scoring.read([path]))
    scoring.run(study, batch, export_requests)
    scoring.finish(EvaluationReport(*study.compare()))
