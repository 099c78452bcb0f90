from contextlib import ExitStack
from typing import Annotated, Any, Literal

from typer import Option

from onomast.cli.options import Batch, Examples, ExportRequests, From, Inputs, Output, Registers, To, takes_settings

Engine = Annotated[
    Literal["process", "ray"], Option(envvar="ONOMAST_ENGINE", help="With ray, the work spreads over a cluster.")
]
Workers = Annotated[
    int | None,
    Option(metavar="N", min=1, envvar="ONOMAST_WORKERS", help="For ray. Default: one for each GPU or machine."),
]


@takes_settings()
def command(
    inputs: Inputs,
    to: To = None,
    output: Output = None,
    source_format: From = None,
    register: Registers = None,
    examples: Examples = None,
    batch: Batch = False,
    export_requests: ExportRequests = None,
    engine: Engine = "process",
    workers: Workers = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Find the names in texts."""
    from onomast.cli.batch_route import BatchRoute
    from onomast.cli.delivery import Delivery
    from onomast.cli.setup import Setup
    from onomast.errors import InputError

    setup = Setup(settings, examples, register)
    with setup.annotator as annotator, ExitStack() as cluster:
        delivery = Delivery(setup, inputs, source_format, to, output)
        intake = delivery.intake
        route = BatchRoute.chosen(batch, export_requests, delivery.protected, [output])
        if (workers and engine != "ray") or (route and engine == "ray"):
            raise InputError("--workers needs --engine ray, and batches do not go with it.")
        documents = (result.document for result in intake.read(to_annotate=True))
        if route:
            route.fill_store([annotator], intake.read_again)
        if engine == "ray":
            from onomast.corpus.cluster import annotate_on_ray, connected

            first_pass = intake.read_again()
            cluster.enter_context(connected())
            results = intake.advancing(annotate_on_ray(annotator, first_pass, documents, workers))
        else:
            results = annotator.annotate_many(documents, intake.advance)
        delivery.write(results)
    delivery.finish()
