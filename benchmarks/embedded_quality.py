"""Scores a `local:` model at several thresholds from one run, and checks its confidence against its accuracy.

python benchmarks/embedded_quality.py GOLD [--type 'SHP=the name of a ship'] [--context TEXT]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from onomast import Annotator
from onomast.document import Result
from onomast.inputs import read_all
from onomast.models.tagger.tags import FLOOR
from onomast.prompting.profile import load_profile
from onomast.training.material import passages
from onomast_eval import score

THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7)
BANDS = (FLOOR, 0.2, 0.4, 0.6, 0.8, 0.95, 1.001)


def between(results: Sequence[Result], low: float, high: float = 2) -> list[Result]:
    return [
        replace(result, entities=tuple(name for name in result.entities if low <= (name.confidence or 0) < high))
        for result in results
    ]


def report(title: str, gold: Sequence[Result], found: Sequence[Result], labels: Sequence[str]) -> None:
    names = sum(name.label in labels for result in gold for name in result.entities)
    print(f"\n{title}: {len(gold)} documents, {sum(len(result.text) for result in gold):,} characters, {names} names")
    print("threshold  precision  recall  F1     F2     strict F1  F1 by label")
    for threshold in THRESHOLDS:
        scores = score(gold, between(found, threshold), labels)
        lenient, strict = scores.micro["ent_type"], scores.micro["strict"]
        by_label = "  ".join(f"{label} {row['ent_type'].f1:.3f}" for label, row in scores.per_label.items())
        print(
            f"{threshold:<11}{lenient.precision:<11.3f}{lenient.recall:<8.3f}{lenient.f1:<7.3f}{lenient.f2:<7.3f}"
            f"{strict.f1:<11.3f}{by_label}"
        )
    print("confidence  names  right")
    for low, high in pairwise(BANDS):
        band = score(gold, between(found, low, high), labels).micro["ent_type"]
        print(f"{low:.2f}-{high:<7.2f}{band.actual:<7}{band.precision:.2f}")


def main(arguments: argparse.Namespace) -> None:
    profile = load_profile(arguments.profile)
    profile = profile.changed({"types": profile.types | dict(kind.split("=", 1) for kind in arguments.type)})
    gold = list(read_all([arguments.gold]))
    if arguments.sample:
        gold = [passage for result in gold for passage in passages(result, 1000)][1 :: arguments.sample]
    with Annotator(arguments.model, profile, context=arguments.context, threshold=FLOOR, no_cache=True) as annotator:
        found = list(annotator.annotate_many(result.document for result in gold))
    for title, part in (("Even", slice(0, None, 2)), ("Odd", slice(1, None, 2)), ("All", slice(None))):
        report(title, gold[part], found[part], profile.labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--model", default="local:default")
    parser.add_argument("--profile", default="default")
    parser.add_argument("--context")
    parser.add_argument("--type", action="append", default=[], metavar="LABEL=DESCRIPTION", help="a further type")
    parser.add_argument("--sample", type=int, metavar="N", help="only every Nth passage of 1,000 characters")
    main(parser.parse_args())
