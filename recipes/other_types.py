"""Reads `other_types.txt`: types beyond PER, LOC and ORG, each with its wordings and some made-up sentences."""

import re
from dataclasses import dataclass
from pathlib import Path

from corpora import LABELS

_MARK = re.compile(rf"\[(?:({'|'.join(LABELS)}) )?([^\]]+)\]")


@dataclass(frozen=True)
class OtherType:
    """`kin` is the wider type that its names also have, or else `common` or `rare`. Sentences have inline tags."""

    label: str
    kin: str
    wordings: tuple[tuple[str, str], ...]
    sentences: tuple[str, ...]


def other_types() -> list[OtherType]:
    _, *blocks = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n# ")
    return [_other_type(*block.splitlines()) for block in blocks]


def _other_type(heading: str, *lines: str) -> OtherType:
    kin, *described = heading.split(" | ")
    wordings = tuple((label, description) for label, _, description in (text.partition(": ") for text in described))
    label, description = wordings[0]
    # Corpora often use labels that say little, so that the description alone has to do.
    wordings += ((label[0] + re.sub("[AEIOU]", "", label[1:])[:2], description),)
    sentences = (_MARK.sub(lambda mark: "<<{0} {1} /{0}>>".format(mark[1] or label, mark[2]), line) for line in lines)
    return OtherType(label, kin, wordings, tuple(sentences))
