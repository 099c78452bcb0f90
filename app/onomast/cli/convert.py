from typing import Any

from onomast.cli.options import From, Inputs, Output, Registers, To, takes_settings


@takes_settings("profile")
def command(
    inputs: Inputs,
    to: To = None,
    output: Output = None,
    source_format: From = None,
    register: Registers = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Write files in another format, with the names that they already mark."""
    from onomast.cli.delivery import Delivery, open_annotator, profile_files

    with open_annotator(settings | {"shots": 0}, None, register) as annotator:
        kept = [*(register or ()), *profile_files(settings, annotator, None)]
        delivery = Delivery(inputs, to, output, annotator.format_options, *kept)
        delivery.write(map(annotator.link, delivery.read(source_format, to_annotate=False)))
    delivery.finish()
