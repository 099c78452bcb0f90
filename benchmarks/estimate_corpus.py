"""Debiases a recogniser's counts on an annotated corpus, whose full gold is the truth, over many samples.

onomast annotate $ONOMAST_CORPORA/hipe2022/*hipe2020-dev-*.tsv --model tagger:historic -o dev.jsonl
python benchmarks/estimate_corpus.py dev.jsonl $ONOMAST_CORPORA/hipe2022/*hipe2020-dev-*.tsv
"""

import sys
from collections import defaultdict

import numpy as np

from onomast.inputs import read_all
from onomast_eval.inference.debiasing import Question, debias
from onomast_eval.inference.formula import parse_formula
from onomast_eval.inference.review import Reviewed
from onomast_eval.inference.sampling import Frame, SampleDesign
from onomast_eval.inference.tabulation import document_table
from onomast_eval.matching import match_documents

SIZE, SAMPLES = 60, 400
LABELS = ("PER", "LOC", "ORG")
DESIGNS = {"uniform": {}, "by length": {"strata": ("length",), "allocation": "text"}}

if __name__ == "__main__":
    gold = list(read_all(sys.argv[2:]))
    results = match_documents(gold, read_all(sys.argv[1:2]), sys.argv[1])
    questions = {label: Question(parse_formula(label), {}, "", finite=True) for label in LABELS}
    rows = defaultdict(list)
    for name, design in DESIGNS.items():
        for seed in range(SAMPLES):
            frame = Frame(results, SampleDesign(seed=seed, **design))
            reviewed = Reviewed(frame, {index: gold[index] for index in frame.order[:SIZE]}, [])
            for label, question in questions.items():
                for row in debias(*document_table(reviewed, question)).estimates:
                    rows[label, name, row.method].append((row.estimate, row.low, row.high))

    print(f"Names per document; {SAMPLES} samples of {SIZE} from {len(gold)} documents")
    print("type truth design    method   mean   RMSE margin coverage")
    for (label, name, method), found in sorted(rows.items(), key=lambda item: LABELS.index(item[0][0])):
        truth = sum(entity.label == label for result in gold for entity in result.entities) / len(gold)
        value, low, high = np.transpose(found)
        figures = value.mean(), np.sqrt(np.mean((value - truth) ** 2)), np.mean(high - value)
        covered = np.mean((low <= truth) & (truth <= high))
        print(f"{label}  {truth:5.2f} {name:<9} {method:<6}", *(f"{x:6.2f}" for x in figures), f"{covered:8.1%}")
