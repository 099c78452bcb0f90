"""Tags on tokens: IO, IOB1, IOB2, IOBES and BILOU are read by one rule, and IOB2 is written."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

OUTSIDE = "O"
PREFIXED = re.compile(r"([BIESLU])[-_]([^\W\d_]\S*)", re.IGNORECASE)


class Run(NamedTuple):
    """A name as a half-open range of token numbers."""

    start: int
    end: int
    label: str


def is_outside(tag: str) -> bool:
    return tag in {OUTSIDE, "o", "_"}


def is_tag(tag: str) -> bool:
    return is_outside(tag) or bool(PREFIXED.fullmatch(tag))


def decode(tags: Sequence[str], breaks: Collection[int] = ()) -> Iterator[Run]:
    """The names in a column of tags. No name goes on into a token whose number is in `breaks`."""
    start, open_label = 0, ""
    for index, tag in enumerate(tags):
        prefix, label = _parts(tag)
        if open_label and (label.lower() != open_label.lower() or prefix in "BSU" or index in breaks):
            yield Run(start, index, open_label)
            open_label = ""
        if not open_label:
            start, open_label = index, label
        if prefix in "ELSU":
            yield Run(start, index + 1, open_label)
            open_label = ""
    if open_label:
        yield Run(start, len(tags), open_label)


def encode(runs: Iterable[Run], length: int) -> list[str]:
    """IOB2 tags for names that do not overlap."""
    tags = [OUTSIDE] * length
    for start, end, label in runs:
        word = re.sub(r"\s", "_", label)
        tags[start:end] = [f"B-{word}"] + [f"I-{word}"] * (end - start - 1)
    return tags


def _parts(tag: str) -> tuple[str, str]:
    if is_outside(tag):
        return OUTSIDE, ""
    match = PREFIXED.fullmatch(tag)
    return (match[1].upper(), match[2]) if match else ("I", tag)
