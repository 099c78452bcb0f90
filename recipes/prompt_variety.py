"""The many ways in which a profile may ask for the same names, so that the default adapter leans on none of them."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from corpora import OFFICE, TITLE
from other_types import OtherType

from onomast.document import Entity, Result, Span
from onomast.prompting.profile import Features, Profile, load_profile

Wording = tuple[str, str]

# Label and description, by the label of the corpora and the language of the prompt.
WORDINGS = {
    "PER": {
        "en": [
            ("PER", "a person"),
            ("PERSON", "names of people, real or fictional"),
            ("PER", "people, with their rank or title"),
            ("NAME", "the name of a man, woman or child"),
            ("PERS", "an individual who is mentioned by name"),
            ("WHO", "a named human being"),
        ],
        "de": [
            ("PER", "eine Person"),
            ("PERSON", "Personennamen, mit Titel und Anrede"),
            ("NAME", "Name eines Menschen"),
        ],
    },
    "LOC": {
        "en": [
            ("LOC", "a place"),
            ("PLACE", "towns, villages, countries and other geographical names"),
            ("LOC", "locations of any size"),
            ("GEO", "a toponym: settlement, territory, water or mountain"),
            ("LOCATION", "anything named that could be found on a map"),
            ("WHERE", "a place name"),
        ],
        "de": [
            ("LOC", "ein Ort"),
            ("ORT", "Ortsnamen: Städte, Dörfer, Länder, Gewässer"),
            ("GEO", "ein geographischer Name"),
        ],
    },
    "ORG": {
        "en": [
            ("ORG", "an organisation"),
            ("ORGANIZATION", "companies, agencies, parties and clubs"),
            ("ORG", "corporate bodies"),
            ("INSTITUTION", "a named institution, firm, association or regiment"),
            ("BODY", "a named body of people, such as a parliament, bank or society"),
        ],
        "de": [("ORG", "eine Organisation"), ("KÖRPERSCHAFT", "Behörden, Firmen, Parteien und Vereine")],
    },
}
BARE_PERSONS = [
    ("PER", "a person's name without titles"),
    ("PERSON", "people; leave out ranks, titles and forms of address"),
    ("PER", "only the proper name of a person, not the title before it"),
    ("PER", "Personennamen ohne Titel"),
]
CONTEXTS = [
    "A daily newspaper, read by OCR, with many misread letters.",
    "Printed reports on politics, trade and war.",
    "Pages from a town archive. The spelling is that of the time.",
    "Historische Zeitungsartikel aus dem 19. und 20. Jahrhundert.",
    "Swiss and Luxembourg newspapers in German and French, 1790 to 1950.",
    "Ein Druck in Fraktur, automatisch transkribiert.",
    "A collection of books and periodicals that a library has digitised.",
    "Texts for a scholarly edition, whose index needs every name.",
]
# These built-in profiles keep titles outside a person's name.
WITHOUT_TITLES = ("letters", "travel-guide")
_TITLED = re.compile(rf"(?:(?:{TITLE}|{OFFICE}|Bürger|Captain|Capt|Colonel|Col|Gen|Rev|King|Queen)\.? )*([^,]+).*")
_SHARES = {"default": 10, "newspapers": 6, "letters": 2, "travel-guide": 2}


def varied_profile(chance: random.Random, types: Mapping[str, str] | None = None) -> tuple[Profile, dict[str, str]]:
    """A profile, and its label for each label of the corpora. `types` are asked for as well."""
    profile = load_profile(chance.choices(list(_SHARES), list(_SHARES.values()))[0])
    language = "de" if chance.random() < 0.25 else "en"
    profile = profile.changed({"language": language})
    changes: dict[str, Any] = {}
    worded = {label: (label, description) for label, description in profile.wording()["types"].items()}
    if profile.name == "default":
        if chance.random() < 0.5:
            changes["context"] = chance.choice(CONTEXTS)
        if chance.random() < 0.4:
            worded = {label: chance.choice(WORDINGS[label][language]) for label in worded}
    if chance.random() < 0.3:
        changes["features"] = {name: chance.random() < 0.6 for name in Features.model_fields if name != "context"}
    changes["types"] = dict(worded.values()) | dict(types or {})
    return profile.changed(changes), {label: renamed for label, (renamed, _) in worded.items()}


def varied_types(
    passage: Result, given: Mapping[str, Wording], titles: bool, others: Sequence[OtherType], chance: random.Random
) -> tuple[list[Wording], list[Span]]:
    """Types to ask of a passage, reworded, left out or added by chance, and the names that are then right.

    `given` words PER, LOC and ORG as the prompt does, and `titles` tells whether it wants them in a person's name.
    """
    asked = dict(given)
    if chance.random() < 0.4:
        asked = {label: chance.choice([*WORDINGS[label]["en"], *WORDINGS[label]["de"]]) for label in given}
        titles = chance.random() < 0.8
        asked["PER"] = asked["PER"] if titles else chance.choice(BARE_PERSONS)
    if chance.random() < 0.2:
        del asked[chance.choice(list(asked))]
    kin = {other.label: other.kin for other in others}
    present = {entity.label for entity in passage.entities}
    # A real page may hold unmarked names of a common type, but a made-up sentence on another type hardly does.
    absent = ("rare", "common") if present - given.keys() else ("rare",)
    wanted = [other for other in others if other.label in present and chance.random() < 0.85]
    unwanted = [other for other in others if other.label not in present and other.kin in absent]
    for other in wanted + chance.sample(unwanted, chance.choice((0, 0, 1, 3)) + 2 * len(wanted)):
        asked[other.label] = chance.choice(other.wordings)
    spans = []
    for entity in passage.entities:
        label = entity.label if entity.label in asked else kin.get(entity.label)
        if label in asked:
            start, end = (entity.start, entity.end) if titles or label != "PER" else _without_titles(entity)
            spans.append(Span(start, end, asked[label][0]))
    return list(dict(asked.values()).items()), spans


def _without_titles(person: Entity) -> tuple[int, int]:
    bare = _TITLED.fullmatch(person.text)
    return (person.start + bare.start(1), person.start + bare.end(1)) if bare else (person.start, person.end)
