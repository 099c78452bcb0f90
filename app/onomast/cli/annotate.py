from typing import Any

from onomast.cli.options import Examples, From, Inputs, Output, Registers, To, takes_settings


@takes_settings()
def command(
    inputs: Inputs,
    to: To = None,
    output: Output = None,
    source_format: From = None,
    register: Registers = None,
    examples: Examples = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Find the names in texts."""
    from onomast.cli.delivery import Delivery, open_annotator

    with open_annotator(settings, examples, register) as annotator:
        kept = [*(register or ()), *(examples or annotator.profile.examples.files), annotator.settings.profile]
        delivery = Delivery(inputs, to, output, annotator.format_options, *kept)
        documents = (result.document for result in delivery.read(source_format, to_annotate=True))
        delivery.write(annotator.annotate_many(documents, delivery.advance))
    delivery.finish()
