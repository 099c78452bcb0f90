from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from onomast.cli.options import From, Output, Registers, To, takes_settings


@takes_settings("profile", "window", "chunk_size")
def command(
    source: Annotated[Path, Argument(metavar="SOURCE", help="The file that the prompt was made from.")],
    replies: Annotated[
        list[Path], Argument(metavar="REPLY...", help="The reply, or one for each part; - for standard input.")
    ],
    to: To = None,
    output: Output = None,
    source_format: From = None,
    register: Registers = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Place the names of a reply that you pasted from a chat. No model is called."""
    from onomast.cli.delivery import Delivery
    from onomast.cli.setup import Setup
    from onomast.errors import InputError
    from onomast.inputs import InputFile

    setup = Setup(settings | {"shots": 0}, register=register)
    with setup.annotator as annotator:
        delivery = Delivery(setup, [source], source_format, to, output, also_read=replies)
        documents = [result.document for result in delivery.intake.read(to_annotate=True)]
        if len(documents) != 1:
            raise InputError(f"{source} holds {len(documents)} documents, and a reply belongs to one.")
        reply = "\n\n".join(InputFile(path, str(path)).open().text for path in replies)
        delivery.write([annotator.align(documents[0], reply)])
    delivery.finish()
