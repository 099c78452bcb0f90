"""The model card: what an adapter was trained on, how to use it, and how well it did on held-out text."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from onomast.files import write_atomically
from onomast.models.adapters import Adapter
from onomast.training.corpus import Corpus, label_counts

CARD = "README.md"
_FILES_LISTED = 50


class ScoreRow(NamedTuple):
    """Precision, recall and F1 are lenient: a name counts if it overlaps a marked one of the same label."""

    label: str
    names: int
    precision: float
    recall: float
    f1: float
    strict_f1: float


def score_table(rows: Sequence[ScoreRow]) -> str:
    cells = [["Label", "Names", "Precision", "Recall", "F1", "Strict F1"]]
    cells += [[_code(row.label), str(row.names), *(f"{value:.3f}" for value in row[2:])] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def write_card(
    adapter: Adapter, model: str, corpus: Corpus, options: Mapping[str, object], scores: Sequence[ScoreRow] = ()
) -> None:
    """The card names files and labels, and quotes no text."""
    header = {"base_model": adapter.base, "library_name": "peft", "tags": ["onomast", "named-entity-recognition"]}
    revision = f", revision {_code(adapter.revision)}" if adapter.revision else ""
    names = ", ".join(f"{count:,} {_code(label)}" for label, count in label_counts(corpus.training).items())
    chosen = ", ".join(f"{name} {_code(str(value))}" for name, value in options.items() if value)
    more = len(corpus.files) - _FILES_LISTED
    lines = [
        "---",
        *(f"{key}: {json.dumps(value)}" for key, value in header.items()),
        "---\n",
        f"# {_code(model)}\n",
        f"A LoRA adapter on {_code(adapter.base)}{revision}, trained with Onomast {version('onomast')}. "
        f"Use it with {_code(f'onomast annotate FILE --model {model}')}.\n",
        "## Training\n",
        f"{sum(len(result.text) for result in corpus.training):,} characters with these names: {names}.\n",
        *_provenance(corpus, options.get("base")),
        f"Options other than the defaults: {chosen or 'none'}.\n",
        *(f"- {_code(name)}" for name in corpus.files[:_FILES_LISTED]),
        *[f"- and {more:,} more files"] * (more > 0),
        "\n## Held-out score\n",
        _score_section(corpus, scores),
        "\n## Limits\n",
        "Expect less on sources unlike these. The weights may reveal names from the training text: share them only as "
        "you would share that text, and under its licence.",
    ]
    write_atomically(adapter.folder / CARD, ["\n".join([*lines, ""]).encode(errors="replace")])


def _score_section(corpus: Corpus, scores: Sequence[ScoreRow]) -> str:
    if not scores:
        return "Not measured."
    return (
        f"On {sum(len(result.text) for result in corpus.held_out):,} characters that training did not see. A name "
        "counts if it overlaps a marked one of the same label; strict F1 asks for the same edges.\n\n"
        + score_table(scores)
    )


def _provenance(corpus: Corpus, base: object) -> Iterator[str]:
    if not base:
        yield "Training went on from the model that comes with Onomast, whose card credits its data.\n"
    if corpus.labelled_by:
        yield (
            f"Some or all of the names are model-labelled ({', '.join(map(_code, corpus.labelled_by))}). "
            "There, a score is the agreement with that model, not with the truth.\n"
        )


def _code(text: str) -> str:
    """Users' file names and labels stay text in Markdown."""
    return "`{}`".format(re.sub(r"[`|\s]", " ", text))
