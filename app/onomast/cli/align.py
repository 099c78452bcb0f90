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
    from onomast.cli.delivery import Delivery, open_annotator, profile_files
    from onomast.errors import InputError
    from onomast.inputs import InputFile

    with open_annotator(settings | {"shots": 0}, None, register) as annotator:
        kept = [*replies, *(register or ()), *profile_files(settings, annotator, None)]
        delivery = Delivery([source], to, output, annotator.format_options, *kept)
        documents = [result.document for result in delivery.read(source_format, to_annotate=True)]
        if len(documents) != 1:
            raise InputError(f"{source} holds {len(documents)} documents, and a reply belongs to one.")
        reply = "\n\n".join(InputFile(path, str(path)).open().text for path in replies)
        delivery.write([annotator.align(documents[0], reply)])
    delivery.finish()
