import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

from typer import Option

from onomast.cli.console import say
from onomast.cli.options import PROMPT_SETTINGS, Examples, From, Inputs, Output, takes_settings


@takes_settings(*PROMPT_SETTINGS)
def command(
    inputs: Inputs,
    to: Annotated[Literal["text", "json"], Option(help="json gives one line of messages for each part.")] = "text",
    output: Output = None,
    source_format: From = None,
    examples: Examples = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Show the prompt, to read or to paste into any chat. No model is called."""
    from onomast.cli.setup import Setup
    from onomast.inputs import find_files, read_files
    from onomast.outputs import write_output

    setup = Setup(settings, examples)
    with setup.annotator as annotator:
        files = read_files(find_files(inputs), source_format, annotator.format_options, to_annotate=True)
        parts = [
            (result.id, messages)
            for _, results in files
            for result in results
            for messages in annotator.prompts(result.document)
        ]
    texts = []
    for number, (name, messages) in enumerate(parts, 1):
        if to == "json":
            texts.append(json.dumps({"id": name, "messages": list(map(asdict, messages))}, ensure_ascii=False))
            continue
        if len(parts) > 1:
            texts.append(f"===== Part {number} of {len(parts)}: {name} =====\n")
        texts.append("\n\n-----\n\n".join(message.content for message in messages) + "\n")
    write_output((f"{text}\n".encode() for text in texts), output, [*inputs, *setup.files])
    if not parts:
        say("There is no text, and so no prompt.")
    elif to == "text":
        what = (
            "each part into a chat, save the replies in order" if len(parts) > 1 else "this into a chat, save the reply"
        )
        say(f"Paste {what}, then run: onomast align SOURCE REPLY", style="dim")
