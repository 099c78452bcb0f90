"""From a corpus through a sample and its review to a debiased figure."""

import json
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from onomast.corpus.review.verdicts import Change, Review, Standing
from onomast.document import Document, Result
from onomast.inputs import read_all
from onomast.outputs import write_results
from onomast_eval.inference.sampling import Frame, SampleDesign

ESTIMATE = ("estimate", "corpus.jsonl", "--formula", "LOC ~ 1", "--gold", "gold.jsonl")


def places(text, pattern="Ulm|Bonn"):
    return [{"start": found.start(), "end": found.end(), "label": "LOC"} for found in re.finditer(pattern, text)]


class Project:
    """600 notices. The recogniser knows Ulm, but not Bonn."""

    def __init__(self, folder):
        self.folder, rng = folder, random.Random(0)
        texts = [f"Nr. {n}: " + " und ".join(rng.choices(["Ulm", "Ulm", "Bonn"], k=n % 9)) for n in range(600)]
        self.corpus = [
            {
                "id": str(n),
                "text": text,
                "meta": {"date": f"{1791 if n % 6 else 1801}-05-01"},
                "entities": places(text, "Ulm"),
            }
            for n, text in enumerate(texts)
        ]
        self.truth = np.mean([len(places(text)) for text in texts])
        self.write("corpus.jsonl", self.corpus)

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    def read(self, name):
        return list(map(json.loads, (self.folder / name).read_text().splitlines()))

    def reviewed(self, name="sample.jsonl"):
        return [line | {"entities": places(line["text"])} for line in self.read(name)]


@pytest.fixture
def project(tmp_path, cli):
    project = Project(tmp_path)
    cli("sample", "corpus.jsonl", "--size", 60, "--strata", "decade", "--allocation", "equal", "-o", "sample.jsonl")
    project.write("gold.jsonl", project.reviewed())
    return project


def frame(sizes, **design):
    kinds = [kind for kind, size in enumerate(sizes) for _ in range(size)]
    results = [Result(Document(str(n), "a" * n, {"kind": kind})) for n, kind in enumerate(kinds)]
    return Frame(results, SampleDesign(strata=("kind",), **design))


@given(st.lists(st.integers(1, 20), min_size=1, max_size=5), st.sampled_from(["proportional", "equal", "text"]))
def test_every_document_has_a_chance_and_chances_only_grow(sizes, allocation):
    drawn = frame(sizes, allocation=allocation)
    steps = np.array([drawn.probabilities(size) for size in range(drawn.smallest, sum(sizes) + 1)])
    assert sorted(drawn.order) == list(range(sum(sizes)))
    assert steps.sum(axis=1) == approx(range(drawn.smallest, sum(sizes) + 1))
    assert (steps > 0).all()
    assert (np.diff(steps, axis=0) >= 0).all()


def test_the_recorded_probability_is_the_true_one():
    counts = np.bincount(
        [index for seed in range(600) for index in frame([4, 12], seed=seed, allocation="equal").order[:6]]
    )
    assert counts / 600 == approx([0.75] * 4 + [0.25] * 12, abs=0.06)


def test_a_sample_depends_on_the_seed_and_not_on_the_order(project, cli):
    project.write("reversed.jsonl", project.corpus[::-1])
    first, second, third = (
        cli("sample", name, "--size", 30, "--seed", seed).out
        for name, seed in (("corpus.jsonl", 1), ("reversed.jsonl", 1), ("corpus.jsonl", 2))
    )
    assert first == second != third
    chances = {(line["meta"]["date"], line["meta"]["sample"]["probability"]) for line in project.read("sample.jsonl")}
    assert chances == {("1791-05-01", 30 / 500), ("1801-05-01", 30 / 100)}


def test_places_per_article(project, estimates):
    found = estimates(*ESTIMATE, "--finite")
    assert found["naive", "Intercept"]["high"] < found["dsl", "Intercept"]["low"]
    assert found["dsl", "Intercept"]["low"] < project.truth < found["dsl", "Intercept"]["high"]
    totals = estimates(*ESTIMATE, "--formula", "place", "--by", "decade", "--total")
    total = sum(totals["dsl", "total", decade]["estimate"] for decade in ("1790–1799", "1800–1809"))
    assert total == approx(600 * found["dsl", "Intercept"]["estimate"])
    rate = estimates(*ESTIMATE, "--formula", "LOC ~ year + offset(log(words))", "--family", "poisson")["dsl", "year"]
    early, late = (
        [line["text"] for line in project.corpus if line["meta"]["date"].startswith(year)] for year in ("1791", "1801")
    )
    per_word = [len(places(" ".join(texts))) / len(" ".join(texts).split()) for texts in (early, late)]
    assert rate["low"] < np.log(per_word[1] / per_word[0]) / 10 < rate["high"]


def test_gold_that_was_corrected_in_another_format(project, cli, estimates):
    design = ("--size", 60, "--strata", "decade", "--allocation", "equal")
    cli("sample", "corpus.jsonl", *design, "--to", "inline", "-o", "texts")
    for file in (project.folder / "texts").iterdir():
        file.write_text(file.read_text().replace("Bonn", "<<LOC Bonn /LOC>>"))
    assert "probabilities are unknown" in cli(*ESTIMATE[:-1], "texts").err
    assert estimates(*ESTIMATE[:-1], "texts", "--sample", "texts.sample.jsonl") == estimates(*ESTIMATE)


def test_gold_that_was_corrected_in_the_workbench(project, estimates):
    def corrected(result):
        names = [
            Change(place["start"], place["end"], "LOC", Standing("open"), Standing("accepted"))
            for place in places(result.text)
        ]
        return Review.begin(result).corrected(names, True, len(result.text)).result(result.document)

    write_results(map(corrected, read_all([project.folder / "sample.jsonl"])), "jsonl", project.folder / "export.jsonl")
    assert estimates(*ESTIMATE[:-1], "export.jsonl") == estimates(*ESTIMATE)


def test_a_pilot_is_enlarged_to_the_wanted_margin(project, cli, estimates):
    ask = ("sample", "corpus.jsonl", "--pilot", "gold.jsonl", "--formula", "LOC", "--margin", 0.2)
    assert "give --finite" in cli(*ask, "--margin", 0.1).err
    more = int(re.search(r"review (\d+) more", cli(*ask, "--finite", "-o", "more.jsonl").err)[1])
    project.write("more-gold.jsonl", project.reviewed("more.jsonl"))
    row = estimates(*ESTIMATE, "--gold", "more-gold.jsonl", "--finite")["dsl", "Intercept"]
    assert row["gold_rows"] == 60 + more
    assert row["high"] - row["estimate"] == approx(0.2, rel=0.25)


def test_a_tiny_group_is_doubtful_though_all_of_it_is_reviewed(project, cli):
    late = [line | {"meta": {"date": "1850"}} for line in (project.corpus[0], project.corpus[8])]
    project.write("corpus.jsonl", late + project.corpus[9:])
    cli("sample", "corpus.jsonl", "--size", 300, "--strata", "decade", "-o", "sample.jsonl")
    project.write("gold.jsonl", project.reviewed())
    assert "doubtful intervals, in: 1850–1859." in cli(*ESTIMATE, "--by", "decade").err
    assert "doubtful" not in cli(*ESTIMATE, "--by", "decade", "--finite").err
    ask = ("sample", "corpus.jsonl", "--pilot", "gold.jsonl", "--formula", "LOC", "--by", "decade", "--margin", 1)
    assert "the margin for 1850–1859 would be" in cli(*ask).err


def test_a_review_may_stop_early_and_chosen_documents_do_not_count(project, cli):
    gold = project.reviewed()
    chosen = next(line for line in project.corpus if line["id"] not in {drawn["id"] for drawn in gold})
    project.write(
        "gold.jsonl", [*gold[:40], *(line | {"run": {"review": {"complete": False}}} for line in gold[40:]), chosen]
    )
    done = cli(*ESTIMATE)
    assert "40 gold of 600 rows" in done.out
    assert "1 reviewed documents were not drawn by chance" in done.err


def test_a_sample_that_is_not_the_one_drawn_is_refused(project, cli):
    gold = project.reviewed()
    other = cli("sample", "corpus.jsonl", "--size", 9, "--seed", 5).out.splitlines()
    cases = {
        "1 of the 60 sampled documents are not reviewed": gold[:9] + gold[10:],
        "Correct the sample first": project.read("sample.jsonl"),
        "not those of the corpus": [gold[0] | {"text": gold[0]["text"] + " usw."}, *gold[1:]],
        "mixes samples": [*gold, *map(json.loads, other)],
    }
    for message, lines in cases.items():
        project.write("gold.jsonl", lines)
        done = cli(*ESTIMATE)
        assert (done.status, done.out) == (2, "")
        assert message in done.err
    project.write("gold.jsonl", gold)
    project.write("corpus.jsonl", [line | {"run": {"review": {"decisions": [{}]}}} for line in project.corpus])
    assert "corpus holds corrections" in cli(*ESTIMATE).err
    project.write("corpus.jsonl", project.corpus[1:])
    assert "drawn from other documents" in cli(*ESTIMATE).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give either --size"),
        (("--size", 601), "there are 600 documents"),
        (("--size", 3, "--strata", "decade"), "at least 4 documents"),
        (("--size", 9, "--strata", "colour"), "no 'colour'"),
        (("--size", 9, "--allocation", "best"), "proportional"),
        (("--size", 60, "--pilot", "gold.jsonl"), "must be larger"),
        (("--size", 9, "-o", "sample.xmi"), "Add --to"),
        (("--size", 9, "-o", "corpus.jsonl"), "never overwrites"),
    ],
)
def test_bad_usage(project, cli, arguments, message):
    done = cli("sample", "corpus.jsonl", *arguments)
    assert done.status == 2
    assert message in done.err
