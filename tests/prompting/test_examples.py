from collections import Counter
from dataclasses import replace

import pytest

from onomast import Annotator, InputError, read
from onomast.document import Unprocessed
from onomast.files import Source
from onomast.prompting.examples import ExamplePool
from onomast.prompting.profile import ExampleSettings
from scripted import tag

LABELS = ("PER", "LOC", "ORG")
FILLER = "Das Wetter blieb den ganzen Tag über trübe und kalt, und niemand mochte vor die Türe gehen. " * 3
NAMES = ["Ulm"] * 40 + ["Kant"] * 10 + ["Akademie"] * 5
GOLD = tag("\n\n".join(f"{FILLER}Brief {number} handelt von {name}." for number, name in enumerate(NAMES)))
RESULTS = list(read(Source("gold.txt", GOLD.encode())))


def chosen(k, chunk="", results=RESULTS, **settings):
    return ExamplePool(results, LABELS, ExampleSettings(k=k, **settings)).choose(chunk)


def test_examples_are_balanced_excerpts():
    examples = chosen(12)
    assert all(200 <= len(example.passage.text) <= 500 for example in examples)
    assert Counter(span.label for example in examples for span in example.spans) == dict.fromkeys(LABELS, 4)


def test_a_smaller_k_is_part_of_a_larger_one_for_each_seed():
    assert chosen(4, seed=3) == chosen(32, seed=3)[:4] != chosen(4, seed=4)


def test_the_most_similar_example_comes_last():
    assert "Akademie" in chosen(3, "Die Akademie tagte", selection="similar")[-1].passage.text


def test_unprocessed_text_is_no_example():
    unread = replace(RESULTS[0], unprocessed=(Unprocessed(0, len(RESULTS[0].text), "failed"),))
    with pytest.raises(InputError, match="hold 0 excerpts"):
        chosen(1, results=[unread])


@pytest.mark.parametrize(("reply", "answer"), [("inline", "von <<LOC Ulm /LOC>>."), ("list", "3 LOC Ulm\nEND")])
def test_a_profile_finds_its_example_files_beside_it(tmp_path, reply, answer):
    (tmp_path / "gold.txt").write_text(GOLD)
    (tmp_path / "p.toml").write_text('[examples]\nfiles = ["gold.txt"]\nk = 3')
    with Annotator(profile=tmp_path / "p.toml", reply=reply) as annotator:
        assert answer in annotator.prompts("Text")[0][0].content
