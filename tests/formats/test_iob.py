import pytest

from onomast.formats.iob import decode, encode

NAMES = [(0, 2, "PER"), (2, 3, "PER"), (3, 4, "LOC"), (5, 6, "LOC")]


@pytest.mark.parametrize(
    "tags",
    [
        "I-PER I-PER B-PER I-LOC O I-LOC",
        "B-PER I-PER B-PER B-LOC O B-LOC",
        "B-PER E-PER S-PER S-LOC O S-LOC",
        "B-PER L-PER U-PER U-LOC O U-LOC",
        "I-PER E-PER I-PER I-LOC O I-LOC",
        "b-PER i-per B_PER B-LOC _ B-LOC",
    ],
)
def test_every_scheme_gives_the_same_names(tags):
    assert list(decode(tags.split())) == NAMES


@pytest.mark.parametrize("prefix", ["I-", ""])
def test_io_tags_join_neighbours_of_one_label(prefix):
    tags = [f"{prefix}PER", f"{prefix}PER", f"{prefix}LOC", "O"]
    assert list(decode(tags)) == [(0, 2, "PER"), (2, 3, "LOC")]


def test_a_break_ends_a_name():
    assert list(decode(["B-PER", "I-PER"], {1})) == [(0, 1, "PER"), (1, 2, "PER")]


def test_a_written_label_is_one_word():
    assert encode([(1, 3, "WORK OF ART")], 3) == ["O", "B-WORK_OF_ART", "I-WORK_OF_ART"]
