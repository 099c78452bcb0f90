from contextlib import ExitStack
from functools import partial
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
    from onomast.cli.delivery import Delivery, open_annotator, profile_files
    from onomast.errors import InputError
    from onomast.models.budget import Prices

    with open_annotator(settings, examples, register) as annotator, ExitStack() as cluster:
        kept = [*(register or ()), *profile_files(settings, annotator, examples)]
        delivery = Delivery(inputs, to, output, annotator.format_options, *kept)
        route = BatchRoute.chosen(batch, export_requests, delivery.protected, [output])
        if (workers and engine != "ray") or (route and engine == "ray"):
            raise InputError("--workers needs --engine ray, and batches do not go with it.")
        documents = (result.document for result in delivery.read(source_format, to_annotate=True))
        if route:
            route.fill_store([annotator], partial(delivery.read_again, source_format))
        if engine == "ray":
            from onomast.corpus.cluster import annotate_on_ray, connected

            first_pass = delivery.read_again(source_format)
            cluster.enter_context(connected())
            results = delivery.advancing(annotate_on_ray(annotator, first_pass, documents, workers))
        else:
            results = annotator.annotate_many(documents, delivery.advance)
        delivery.write(results)
    delivery.finish(Prices.of(annotator.settings))
