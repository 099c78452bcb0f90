"""Reads a user's annotated files into what a model can learn from, and says what had to be left out."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from onomast.document import Result, review_of
from onomast.errors import InputError, TooLargeError
from onomast.inputs import InputFile
from onomast.labels import standard_label
from onomast.training.material import hold_out, outermost, searched_parts, with_labels

MAX_CHARACTERS = 50_000_000
MAX_LABELS = 200
_FEW_NAMES = 30
_SHOWN = 5
# A text this long without one name was most likely never annotated.
_LONG_WITHOUT_NAMES = 5_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """`labelled_by` names the models whose results are among the files, less those that a person has reviewed."""

    training: Sequence[Result]
    held_out: Sequence[Result]
    files: Sequence[str]
    labelled_by: Sequence[str]


def label_counts(results: Iterable[Result]) -> dict[str, int]:
    return dict(sorted(Counter(entity.label for result in results for entity in result.entities).items()))


def gather(
    files: Iterable[tuple[InputFile, list[Result]]], labels: Collection[str] | None, held_share: float, seed: int
) -> Corpus:
    """Keeps the given labels, or all."""
    names, results = _annotated(files)
    unreviewed = (result.run for result in results if not (review_of(result) or {}).get("complete"))
    models = sorted({str(run["model"]) for run in unreviewed if run.get("model")})
    chosen = _chosen_labels(label_counts(results), labels)
    if any(result.unprocessed for result in results):
        _log.warning("Unprocessed passages are left out, since their names are not known.")
    parts = [part for result in results for part in searched_parts(with_labels(result, chosen))]
    if nested := sum(len(part.entities) - len(outermost(part.entities)) for part in parts):
        _log.warning("%d names lie inside other names. The model learns only the outer ones.", nested)
    training, held_out = hold_out(parts, held_share, seed)
    if not (counts := label_counts(training)):
        raise InputError("All the names lie in unprocessed passages, so there is nothing to learn from.")
    if rare := [f"{label} ({count})" for label, count in counts.items() if count < _FEW_NAMES]:
        _log.warning("Too few names to learn well: %s. A hundred of each label is a fair start.", ", ".join(rare))
    return Corpus(training, held_out, names, models)


def _annotated(files: Iterable[tuple[InputFile, list[Result]]]) -> tuple[list[str], list[Result]]:
    """Text that nobody searched must not be learnt as text without names."""
    names: list[str] = []
    kept: list[Result] = []
    unmarked: list[str] = []
    characters = 0
    for file, results in files:
        if not any(result.entities or result.run for result in results):
            unmarked.append(file.name)
            continue
        names.append(file.name)
        for result in results:
            if not (result.entities or result.run) and len(result.text) > _LONG_WITHOUT_NAMES:
                unmarked.append(result.id)
                continue
            kept.append(result)
            characters += len(result.text)
        if characters > MAX_CHARACTERS:
            raise TooLargeError(f"Training takes at most {MAX_CHARACTERS:,} characters. Give a sample of the files.")
    if not any(result.entities for result in kept):
        raise InputError(
            "These files mark no names, so there is nothing to learn from. Give annotated files, such as TEI, CoNLL "
            "or HIPE, or let a strong model label them first: onomast annotate FILES --model ... -o labelled.jsonl"
        )
    if unmarked:
        more = f" and {len(unmarked) - _SHOWN:,} more" * (len(unmarked) > _SHOWN)
        _log.warning("Left out, since they mark no names: %s%s.", ", ".join(unmarked[:_SHOWN]), more)
    return names, kept


def _chosen_labels(present: Collection[str], wanted: Collection[str] | None) -> list[str]:
    standard = {standard_label(label) for label in wanted or present}
    if missing := sorted(standard - set(map(standard_label, present))):
        raise InputError(f"The files mark no {', '.join(missing)}. Their labels are: {', '.join(present)}.")
    chosen = [label for label in present if standard_label(label) in standard]
    if len(chosen) > MAX_LABELS:
        raise TooLargeError(f"The files have {len(chosen):,} labels. Choose at most {MAX_LABELS} with --labels.")
    return chosen
