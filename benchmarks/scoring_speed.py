"""Times the scoring of 100,000 names, with everything that `onomast eval --to json` prints. Reading is not timed."""

import random
import time

from onomast.document import Document, Result, Span
from onomast_eval import score
from onomast_eval.comparison import Comparison
from onomast_eval.reports.evaluation import EvaluationReport

NAMES = 100_000
LABELS = ("PER", "LOC", "ORG")
WIDTH = 10


def corpus(documents: int, shifted: float) -> tuple[list[Result], list[Result]]:
    """A shifted prediction overlaps two gold names. One prediction in ten has a random label."""
    generator = random.Random(0)
    gold, predicted = [], []
    for number in range(documents):
        starts = range(0, NAMES // documents * WIDTH, WIDTH)
        document = Document(str(number), "Abcdef gh " * (len(starts) + 1) + str(number))
        names = [Span(start, start + 6, generator.choice(LABELS)) for start in starts]
        guesses = []
        for name in names:
            shift = 5 * (generator.random() < shifted)
            label = generator.choice(LABELS) if generator.random() < 0.1 else name.label
            guesses.append(Span(name.start + shift, name.end + shift, label))
        gold.append(Result(document, document.entities(names)))
        predicted.append(Result(document, document.entities(guesses)))
    return gold, predicted


def main() -> None:
    print("documents  shifted  lenient F1  scoring s  with intervals s  (CPU time)")
    for documents, shifted in ((1, 0.2), (1, 1), (1_000, 0.2), (20_000, 0.2)):
        gold, predicted = corpus(documents, shifted)
        began = time.process_time()
        scores = score(gold, predicted)
        f1 = scores.micro["ent_type"].f1
        scored = time.process_time()
        EvaluationReport(Comparison([scores])).data()
        print(f"{documents:9,}  {shifted:7.0%}  {f1:10.3f}  {scored - began:9.2f}  {time.process_time() - began:16.2f}")


if __name__ == "__main__":
    main()
