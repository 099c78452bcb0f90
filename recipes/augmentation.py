"""Variants of a labelled passage: with other names in it, and with the errors of text recognition."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from corpora import MADE_UP

from onomast.document import Document, Result, Span

Part = tuple[str, str | None]
Pools = dict[tuple[str, str], list[str]]


def _table(text: str) -> dict[str, list[str]]:
    return {entry.partition(">")[0]: entry.partition(">")[2].split("/") for entry in text.split()}


_ROMAN = _table(
    "a>n/s/o/u b>h c>e/o d>cl/il e>c/o/s f>t/l/i g>q/y h>b/li/n i>l/1/t/j l>i/1/I/t m>rn/in/ni n>u/ii/r o>e/c/a/0 "
    "r>i/t/v s>a/8/* t>l/i/f u>n/ii/a v>y w>vv y>v é>e/è/ê è>é à>a/â B>R/H C>G/O/( D>O/I) E>F/K/B G>C/O H>II/Il/B "
    "I>l/1 L>I. M>N/Al/.M N>X/M O>0/Q P>F/I' R>K/B/It S>8/B T>I/'l W>VV/YV .>,/- ,>./;"
)
_BLACKLETTER = _table(
    "a>u/n ä>ü/a/ö b>h/d c>e d>b/v e>c/o f>s/k/l h>b/k i>l/t k>l/t/f l>t/i m>in/w n>u/m o>v/e r>x/t s>f/ſ/l ß>l/B/lz "
    "t>l/k/i u>n/a ü>ii/u/ä v>r/o w>v/m z>s/x A>U B>V/R C>E E>C/G F>J G>S/E I>J/l K>R/L M>W/A N>R/V R>N/K S>G V>B W>M/V"
)
_SPECKS = "'.,-*•|^_;"
_SURNAME = re.compile(r"[A-ZÀ-Þ][^\W\d]{2,}(?=,|$)")
_PLAIN_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]{3,}")


def name_pools(results: Iterable[Result]) -> Pools:
    """By language and label: the names in `made_up/names.txt`, and the plain surnames and places of `results`."""
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for result in results:
        for entity in result.entities:
            name = entity.text.split()[-1] if entity.label == "PER" else entity.text
            if entity.label != "ORG" and _PLAIN_NAME.fullmatch(name):
                found[result.document.meta["language"], entity.label].add(name)
    pools: Pools = {}
    for line in (MADE_UP / "names.txt").read_text("utf-8").splitlines():
        language, label, listed = re.split(":? ", line, maxsplit=2)
        names, others = listed.split("|"), sorted(found[language, label])
        pools[language, label] = names * (len(others) // len(names) + 1) + others
    return pools


def with_other_names(result: Result, pools: Pools, share: float, chance: random.Random) -> Result:
    """About `share` of the names swapped, each in the same way throughout, so that the context has to be read."""
    language = result.document.meta["language"]
    swaps: dict[Part, str] = {}

    def swapped(text: str, label: str | None) -> Part:
        if label is None or (language, label) not in pools:
            return text, label
        old = (_SURNAME if label == "PER" else re.compile(".+")).search(text)
        if old is None:
            return text, label
        # Organisations are few, and their own words tell more than their surroundings.
        rate = share / 2 if label == "ORG" or " " in old[0] else share
        new = chance.choice(pools[language, label]) if chance.random() < rate else old[0]
        new = swaps.setdefault((old[0], label), new.upper() if len(old[0]) > 4 and old[0].isupper() else new)
        return text[: old.start()] + new + text[old.end() :], label

    return _joined(result, (swapped(text, label) for text, label in _parts(result)))


def misread(result: Result, chance: random.Random) -> Result:
    """The passage as a machine might read it from a page of random quality."""
    is_german = result.document.meta["language"] == "de"
    confusions = _BLACKLETTER if is_german and chance.random() < 0.7 else _ROMAN
    rate = chance.choice((0, 0.005, 0.015, 0.03, 0.05))
    has_long_s = not is_german and chance.random() < 0.15

    def character(letter: str) -> str:
        draw = chance.random()
        if draw >= rate:
            return letter
        if letter == " ":
            return f" {chance.choice(_SPECKS + 'ijI1')} " if draw > rate / 4 else ""
        if draw > rate / 4:
            return chance.choice(confusions.get(letter, [letter]))
        return letter + chance.choice((" ", "- ", "-", chance.choice(_SPECKS)))

    def damaged(text: str, label: str | None) -> Part:
        if has_long_s:
            text = re.sub("s(?=[a-zé])", "f", text)
        # The spaces around a name stay, or it would run into the next word.
        return re.sub(r"(?<=.) (?=.)|\S", lambda match: character(match[0]), text), label

    return _joined(result, (damaged(text, label) for text, label in _parts(result)))


def _parts(result: Result) -> Iterator[Part]:
    position = 0
    for entity in result.entities:
        yield result.text[position : entity.start], None
        yield entity.text, entity.label
        position = entity.end
    yield result.text[position:], None


def _joined(result: Result, parts: Iterable[Part]) -> Result:
    text, spans = "", []
    for part, label in parts:
        if label:
            spans.append(Span(len(text), len(text) + len(part), label))
        text += part
    document = Document(result.id, text, result.document.meta)
    return Result(document, document.entities(spans))
