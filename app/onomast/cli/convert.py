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
    from onomast.cli.delivery import Delivery
    from onomast.cli.setup import Setup

    setup = Setup(settings | {"shots": 0}, register=register)
    with setup.annotator as annotator:
        delivery = Delivery(setup, inputs, source_format, to, output)
        delivery.write(map(annotator.link, delivery.intake.read(to_annotate=False)))
    delivery.finish()
