"""Measures linking without a model: accuracy on three editions, false links, and speed.

python benchmarks/linking.py [--errors] [accuracy] [strangers] [speed]

`accuracy` and `strangers` read the editions in $ONOMAST_CORPORA/tei.
"""

import argparse
import asyncio
import os
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from onomast.document import Document, Result
from onomast.files import Source
from onomast.formats import read
from onomast.linking import Linker, Register, read_register

# Editors also mark descriptions. A mention contains a proper name if it has a capitalised word other than these.
COMMON_WORDS = re.compile(
    """der|die|das|ein|eine|ihre?[mnr]?|meine?[mnr]?|seine?[mnr]?|sie|ihnen|du|dein|the|my|your|le|la|les|l|mon|ma|votre
    |herrn?|frau|fräulein|gemahlin|gattin|mann|schwester|bruder|brüder|vater|mutter|eltern|sohn|tochter|kind|onkel|tante
    |father|mother|brother|sister|uncle|aunt|wife|père|mère|frère|femme|könig|königin|kaiser|kaiserin|king|queen|roi
    |rajah|majestät|exzellenz|excellenz|minister|bürgermeister|sekretär|sekretärin|stadt|norden|süden|osten|westen""",
    re.IGNORECASE | re.VERBOSE,
)


def has_proper_name(text: str) -> bool:
    return any(word[0].isupper() and not COMMON_WORDS.fullmatch(word) for word in re.findall(r"\w+", text))


def editions() -> Iterator[tuple[str, list[Path], list[Path]]]:
    """Name, letters and register files. The rules were tuned on every other letter of Sturm and Humboldt."""
    root = Path(os.environ["ONOMAST_CORPORA"]) / "tei"
    for edition in ("sturm", "humboldt"):
        letters = sorted((root / edition).glob("*.xml"))
        yield f"{edition}, tuning", letters[::2], [root / edition / "register"]
        yield f"{edition}, held out", letters[1::2], [root / edition / "register"]
    letters = sorted((root / "schnitzler").glob("*.xml"))
    yield "schnitzler, held out", letters, letters


def accuracy(errors: bool, only: str) -> None:
    """A link is right if the editors chose that entry. Recall counts the mentions whose entry is in the register."""
    print("| Letters | Mentions | Linked | Right | Precision | Recall | With descriptions |")
    print("|---" * 7 + "|")
    for name, letters, files in editions():
        if only not in name:
            continue
        register = read_register(files)
        linker, by_id = Linker(register), {entry.id: entry for entry in register}
        proper, everything = Counter[str](), Counter[str]()
        for gold in (result for letter in letters for result in read(letter, "tei")):
            blind = replace(gold, entities=tuple(replace(entity, ref=None) for entity in gold.entities))
            for entity, linked in zip(gold.entities, asyncio.run(linker.link(blind)).entities, strict=True):
                if not entity.ref or entity.label not in {entry.label for entry in register}:
                    continue
                ids = [id for pointer in entity.ref.split() if (id := re.split("[#/]", pointer)[-1]) in by_id]
                counts = {"mentions": bool(ids), "linked": bool(linked.ref), "right": linked.ref in ids}
                for total in (everything, proper) if has_proper_name(entity.text) else (everything,):
                    total.update({key: int(value) for key, value in counts.items()})
                if errors and has_proper_name(entity.text) and linked.ref not in (ids or [None]):
                    chosen = by_id[linked.ref].name if linked.ref else "-"
                    print(f"  {entity.text!r}: {chosen}; editors: {[by_id[id].name for id in ids]}")
        print(
            f"| {name} | {proper['mentions']} | {proper['linked']} | {proper['right']} | "
            f"{' | '.join(scores(proper))} | {' / '.join(scores(everything))} |"
        )


def scores(counts: Counter[str]) -> tuple[str, str]:
    return f"{counts['right'] / counts['linked']:.3f}", f"{counts['right'] / counts['mentions']:.3f}"


def strangers(errors: bool) -> None:
    """Takes each tenth of a register out in turn and looks up its preferred names: every link is then a false one."""
    for name, _, files in editions():
        if "held out" not in name:
            continue
        entries, false = list(read_register(files)), 0
        for tenth in range(10):
            linker = Linker(Register(entry for at, entry in enumerate(entries) if at % 10 != tenth))
            for entry in entries[tenth::10]:
                mention = " ".join(reversed(entry.name.split(", ", 1))) if entry.label == "PER" else entry.name
                if found := linker.decide(document_of([(entry.label or "", mention)]))[0].entry:
                    false += 1
                    if errors:
                        print(f"  {mention!r}: {found.names[:4]}")
        print(f"{name.partition(',')[0]}: {false} of {len(entries)} names that the register lacks were linked")


def document_of(mentions: list[tuple[str, str]]) -> Result:
    document, entities, start = Document("made up", "; ".join(text for _, text in mentions)), [], 0
    for label, text in mentions:
        entities.append(document.entity(start, start + len(text), label))
        start += len(text) + 2
    return Result(document, tuple(entities))


def speed(size: int = 50_000, count: int = 20_000) -> None:
    """Made-up names with surnames as unevenly spread as real ones. No mention comes twice, and half are misspelt."""
    rng = random.Random(0)
    syllables = [a + b + c for a in [*"bdfghklmnprstw", "br", "sch", "st"] for b in "aeiou" for c in ["", *"lnrs"]]

    def words(number: int, endings: list[str]) -> list[str]:
        return [
            ("".join(rng.choices(syllables, k=rng.randint(2, 3))) + rng.choice(endings)).title() for _ in range(number)
        ]

    forenames, surnames = words(600, [""]), words(20_000, ["", "er", "mann"])
    family = rng.choices(surnames, [1 / (rank + 10) for rank in range(len(surnames))], k=size * 3 // 5)
    names = [("PER", f"{rng.choice(forenames)} {surname}") for surname in family]
    names += [("LOC", place) for place in words(size - len(names), ["", "dorf", "hausen", "bach"])]
    table = "id,type,name\n" + "".join(f"e{at},{label},{name}\n" for at, (label, name) in enumerate(names))
    mentions: dict[tuple[str, str], None] = {}
    while len(mentions) < count:
        label, name = rng.choice(names)
        name = name.split()[-1] if rng.random() < 0.3 else name
        if len(mentions) % 2:
            at = rng.randrange(len(name) - 3, len(name))
            name = name[:at] + rng.choice("aeilnrst".replace(name[at], "")) + name[at + 1 :]
        mentions[label, name] = None
    ordered = list(mentions)
    documents = [document_of(ordered[start : start + 50]) for start in range(0, count, 50)]

    async def link_all(linker: Linker) -> int:
        return sum([bool(entity.ref) for document in documents for entity in (await linker.link(document)).entities])

    start, start_cpu = time.perf_counter(), time.process_time()
    linker = Linker(read_register([Source("made-up.csv", table.encode())]))
    linker.decide(document_of([("PER", "A"), ("LOC", "A")]))
    ready, ready_cpu = time.perf_counter(), time.process_time()
    linked = asyncio.run(link_all(linker))
    end, end_cpu = time.perf_counter(), time.process_time()
    print(f"{size} entries read and indexed in {ready - start:.1f} s ({ready_cpu - start_cpu:.1f} s of CPU)")
    print(
        f"{count / (end - ready):.0f} mentions/s ({count / (end_cpu - ready_cpu):.0f} per CPU second), {linked} linked"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["accuracy", "strangers", "speed"])
    parser.add_argument("--errors", action="store_true", help="list each wrong or missing link")
    parser.add_argument("--only", default="", help="score only the letters whose row has this word, such as 'tuning'")
    arguments = parser.parse_args()
    if "accuracy" in arguments.parts:
        accuracy(arguments.errors, arguments.only)
    if "strangers" in arguments.parts:
        strangers(arguments.errors)
    if "speed" in arguments.parts:
        speed()
