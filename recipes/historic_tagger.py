"""Trains `tagger:historic`: python recipes/historic_tagger.py "$ONOMAST_CORPORA" FOLDER

A broad stage reads the richest passages of all corpora once. A fine stage goes on with the cleaner ones and the
made-up passages, with names swapped and letters misread. A last, short stage adds single sentences and bare names,
as letters and headings have them. The result is in FOLDER/last. The same command resumes an interrupted run.
"""

import math
import random
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import corpora
from augmentation import Pools, misread, name_pools, with_other_names

from onomast.document import Result
from onomast.models.adapters import INFO
from onomast.replies.tags import render
from onomast.training.encoder import Start, train_passes
from onomast.training.loop import Run
from onomast.training.material import passages

Corpora = Mapping[str, Sequence[Result]]

# The top two of twelve layers serve word prediction more than tagging, and cost a sixth of the time.
ENCODER = Start("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", layers=10)

# Thousands of characters of each corpus. None takes all of it.
BROAD = {
    "newseye-de": None, "newseye-fr": None, "sonar": None, "europeana-de": 500, "europeana-fr": 300, "litbank": 300,
    "newseye-sv": 120, "newseye-fi": 80, "europeana-nl": 100,
}  # fmt: skip
# The same for each pass of the fine stage, drawn anew from the richer part of the corpus.
FINE = {
    "newseye-de": 100, "newseye-fr": 110, "sonar": 35, "europeana-de": 50, "europeana-fr": 20, "litbank": 45,
    "newseye-sv": 15, "newseye-fi": 10, "europeana-nl": 10,
}  # fmt: skip
FINE_PASSES = 7

_SENTENCE_END = re.compile(r"(?:(?<=>>[.!?])|(?<=[a-zß]{3}[.!?])) (?=<<|[A-Z])")
_NO_ORGANISATION = re.compile(r"(?i)regierung|gouvernement|^(l')?[eé]tat$|zeitung|blatt|journal|gazette|^times$")


def main(root: Path, folder: Path) -> None:
    loaded = {name: corpora.load(root, name) for name in corpora.CORPORA}
    broad, fine, last = folder / "broad", folder / "fine", folder / "last"
    if not (broad / INFO).exists():
        train_passes([broad_pass(loaded)], Run(broad, learning_rate=8e-4, on_step=report), ENCODER)
    *passes, rehearsal = fine_passes(loaded, FINE_PASSES + 1)
    if not (fine / INFO).exists():
        train_passes(passes, Run(fine, seed=1, learning_rate=5e-4, on_step=report), Start.named(str(broad)))
    run = Run(last, seed=2, learning_rate=2e-4, on_step=report)
    train_passes([rehearsal + list(short_texts(loaded))], run, Start.named(str(fine)))


def broad_pass(loaded: Corpora) -> list[Result]:
    chosen = (first(richest(loaded[name]), size) if size else loaded[name] for name, size in BROAD.items())
    return [result for results in chosen for result in results]


def fine_passes(loaded: Corpora, count: int) -> Iterator[list[Result]]:
    chance = random.Random(0)
    pools = clean_pools(loaded)
    richer = {name: first(richest(loaded[name]), size * 5) for name, size in FINE.items()}
    made_up = [result for name, results in loaded.items() if name.startswith("made-up") for result in results]
    for number in range(count):
        drawn = (first(chance.sample(richer[name], len(richer[name])), size) for name, size in FINE.items())
        real = [with_other_names(without_papers(result), pools, 0.2, chance) for part in drawn for result in part]
        invented = [with_other_names(result, pools, 0.6 if number else 0, chance) for result in made_up]
        yield [misread(result, chance) if chance.random() < 0.5 else result for result in real] + [
            misread(result, chance) for result in invented
        ]


def short_texts(loaded: Corpora) -> Iterator[Result]:
    """The made-up notes, whole and sentence by sentence, and short pieces of the other clean texts."""
    chance = random.Random(1)
    pools = clean_pools(loaded)
    notes = [result for language in ("de", "fr", "en") for result in corpora.made_up(f"notes-{language}")]
    for number in range(10):
        for note in notes:
            varied = with_other_names(note, pools, 0.8 if number else 0, chance)
            yield from sentences(varied) if number % 5 < 4 else [varied]
    for name in ("newseye-de", "newseye-fr", "litbank", "made-up-de", "made-up-fr", "made-up-en"):
        pieces = [piece for result in loaded[name] for piece in passages(result, 120) if piece.entities]
        yield from (without_papers(piece) for piece in chance.sample(pieces, 80))


def sentences(result: Result) -> Iterator[Result]:
    for number, tagged in enumerate(_SENTENCE_END.split(render(result.text, result.entities))):
        # Headings and typed queries have no full stop.
        yield corpora.from_tagged(result.id, tagged.rstrip(".") if number % 2 else tagged, result.document.meta)


def clean_pools(loaded: Corpora) -> Pools:
    return name_pools(result for name in ("newseye-de", "newseye-fr", "litbank") for result in loaded[name])


def richest(results: Sequence[Result]) -> list[Result]:
    """Short passages, those with the most different names first. Persons abound, so the others count double."""

    def wealth(passage: Result) -> int:
        return sum(1 if label == "PER" else 2 for _, label in {(name.text, name.label) for name in passage.entities})

    return sorted((passage for result in results for passage in passages(result, 700)), key=wealth, reverse=True)


def first(results: Sequence[Result], thousands: int) -> list[Result]:
    chosen, left = [], thousands * 1000
    for result in results:
        if (left := left - len(result.text)) < 0:
            break
        chosen.append(result)
    return chosen


def without_papers(result: Result) -> Result:
    """Some corpora count newspapers and "the government" as organisations."""
    kept = (name for name in result.entities if name.label != "ORG" or not _NO_ORGANISATION.search(name.text))
    return replace(result, entities=tuple(kept))


def report(done: int, total: int, loss: float) -> None:
    if done % 20 == 0:
        print(f"Step {done} of {total},", "reading" if math.isnan(loss) else f"loss {loss:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
