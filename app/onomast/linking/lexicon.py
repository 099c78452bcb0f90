"""The word lists of `data/`, keyed for look-up."""

import tomllib
from collections.abc import Callable, Iterable
from importlib.resources import files
from typing import Any

from onomast.linking.spelling import fold, spelling_key


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("onomast.linking") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def plain(word: str) -> str:
    """The form in which titles and other small words are listed. Spelling keys would confuse them with names."""
    return fold(word).replace("rath", "rat").replace("ae", "a").replace("oe", "o").replace("ue", "u").replace("c", "k")


def _words(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


def _by_word(groups: Iterable[tuple[str, str]], key: Callable[[str], str]) -> dict[str, str]:
    return {key(word): name for name, words in groups for word in words.split()}


def _named_by_first(text: str) -> list[tuple[str, str]]:
    return [(spelling_key(group.split()[0]), group) for group in text.split(",")]


_persons, _places = _load("persons"), _load("places")
_forenames = _persons["forenames"]

PARTICLES = _words(_persons["particles"])
DESCRIPTIONS = _words(_persons["descriptions"])
RELATIONS = _words(_persons["relations"])
GENERATIONS = _by_word(_persons["generations"].items(), plain)
TITLE_ENDINGS = tuple(_words(_persons["titles"].pop("endings")))
TITLES = _by_word(_persons["titles"].items(), plain)  # to "male", "female" or "neutral"
COMMON_FORENAMES = _by_word(_named_by_first(f"{_forenames['male']},{_forenames['female']}"), spelling_key)
FORENAME_SEX = _by_word(
    ((kind.removeprefix("other_"), names.replace(",", " ")) for kind, names in _forenames.items()), fold
)

ARTICLES = _words(_places["articles"])
QUALIFIERS = _words(_places["qualifiers"])
SYNONYMS = _by_word(_named_by_first(_places["synonyms"]), plain)
PLACE_KINDS = _by_word(_places["kinds"].items(), plain)
EXONYMS = [[name.replace("_", " ") for name in group.split()] for group in _places["exonyms"].split(";")]
