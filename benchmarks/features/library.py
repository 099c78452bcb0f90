"""The features as library calls. Each function prepares, and returns the call to time, whose result is not empty.

As a program it takes a clock and folders, and reads the function with its arguments from standard input.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.features import stand_in

from onomast import Annotator, read
from onomast.formats import FormatOptions, get_writer
from onomast.inputs import read_all

Call = Callable[[], object]


def reading(_: Annotator, file: str) -> Call:
    return lambda: [result for result in read(file) if result.text]


def writing(_: Annotator, file: str, format: str) -> Call:
    results = [result if file == "one.jsonl" else stand_in.marked(result.document) for result in read(file)]
    return lambda: b"".join(get_writer(format).write(results, FormatOptions()))


def annotating(annotator: Annotator, file: str) -> Call:
    return lambda: list(annotator.annotate_many(result.document for result in read_all([file])))


def prompting(annotator: Annotator, file: str) -> Call:
    document = next(read(file)).document
    return lambda: annotator.prompts(document)


def aligning(annotator: Annotator, file: str, reply_file: str) -> Call:
    document, reply = next(read(file)).document, Path(reply_file).read_text("utf-8")
    return lambda: annotator.align(document, reply).entities


def linking(annotator: Annotator, file: str, register: str) -> Call:
    results = list(read(file))

    def link() -> object:
        linker = annotator.using(register=register)
        return [name for result in results for name in linker.link(result).entities if name.ref]

    return link


def indexing(_: Annotator, file: str) -> Call:
    from onomast.linking import build_index, write_index

    results = list(read(file))
    return lambda: b"".join(write_index(build_index(results, None), "html"))


def scoring(_: Annotator, gold_file: str, predicted_file: str) -> Call:
    from onomast_eval import score

    gold, predicted = list(read(gold_file)), list(read(predicted_file))
    return lambda: score(gold, predicted).micro


def estimating(_: Annotator, file: str) -> Call:
    from onomast.files import Source
    from onomast_eval.inference.debiasing import Question, debias
    from onomast_eval.inference.formula import parse_formula
    from onomast_eval.inference.table import read_table

    question = Question(parse_formula("length ~ name"), {"name": "capital"}, 0.1)
    return lambda: debias(read_table(Source.open(Path(file)), question.columns), question)


def main(clock_name: str, *folders: str) -> None:
    clock, (function, arguments, runs) = getattr(time, clock_name), json.load(sys.stdin)
    with Annotator() as annotator:
        for folder in folders:
            os.chdir(folder)
            call = globals()[function](annotator, *arguments)
            for _ in range(runs):
                started = clock()
                assert call()
            print(clock() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
