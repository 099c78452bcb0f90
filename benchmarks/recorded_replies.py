"""Aligns recorded replies to their sources, and writes one file of predictions for each prompt.

Usage: python benchmarks/recorded_replies.py REPLIES.jsonl FOLDER
Each line holds `id`, `text`, and `replies`, which maps the name of a prompt to the model's unedited reply.
"""

import json
import sys
from pathlib import Path

from onomast import Annotator
from onomast.document import Document
from onomast.outputs import write_results


def main(source: Path, folder: Path) -> None:
    with source.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    with Annotator() as annotator:
        for prompt in records[0]["replies"]:
            results = (
                annotator.align(Document(record["id"], record["text"]), record["replies"][prompt]) for record in records
            )
            write_results(results, "jsonl", folder / f"{prompt}.jsonl")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
