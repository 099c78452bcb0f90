"""How a tagger's scores change with the threshold, and how often its names are right at each confidence.

Usage: python benchmarks/tagger_confidence.py MODEL GOLD...
"""

import sys
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from onomast import Annotator
from onomast.document import Result
from onomast.inputs import read_all
from onomast_eval import score

LABELS = ("PER", "LOC", "ORG")


def main(model: str, *paths: str) -> None:
    gold = list(read_all(paths))
    with Annotator(model, threshold=0) as annotator:
        found = list(annotator.annotate_many(result.document for result in gold))

    def between(low: float, high: float) -> list[Result]:
        return [
            replace(result, entities=tuple(name for name in result.entities if low <= name.confidence < high))
            for result in found
        ]

    print("Threshold  Precision  Recall  F1     F2")
    for tenths in range(1, 10):
        counts = score(gold, between(tenths / 10, 2), LABELS).micro["ent_type"]
        print(f"{tenths / 10:<10} {counts.precision:<10.3f} {counts.recall:<7.3f} {counts.f1:.3f}  {counts.f2:.3f}")

    print("\nConfidence  Names  Mean   Right")
    for low, high in pairwise((0.1, 0.3, 0.5, 0.7, 0.9, 1.01)):
        band = between(low, high)
        counts = score(gold, band, LABELS).micro["ent_type"]
        mean = fmean(name.confidence for result in band for name in result.entities)
        print(f"{low}-{min(high, 1):<7} {counts.actual:<6} {mean:.2f}   {counts.precision:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
