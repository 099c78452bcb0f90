"""Finds the places, organisations or other named things of a register that a mention may name."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from onomast.linking import lexicon
from onomast.linking.matching import Candidate, Fit, Match, any_sure, best_per_entry
from onomast.linking.register import Entry
from onomast.linking.spelling import (
    WORD,
    Neighbours,
    fold,
    is_misspelling,
    spelling_key,
    uninflected,
    without_possessive,
)

_ADDITION = re.compile(r"\s[(\[]|,|(?<!\b[ai])(?<!\b[ai]\.)/")
_BRACKETED_ADDITION = re.compile(r"\s[(\[]")
_POSTAL_DISTRICT = re.compile(r"(?<=[a-z]{3}) (?:[NS]\.? ?[OW]|[NSOWC])\.? ?\d{0,2}\.?$")
_AGREEMENT = re.compile(r"(?<=...)(?:e[mnrs]?|s)$")
_COMPOUND = re.compile(r"(?<=...)(?:kette|gebirges?|flu(?:ss|ß)(?:es)?|stroms?|inseln?)$")
_ADJECTIVE = re.compile(r"(?<=....)(?:er(?:s|n|in)?|i?sche?[mnrs]?|ish|ese|i?ans?|(?:ai|ie|ée)n(?:n?e)?s?|[ao]ise?s?)$")
_NOUN_ENDINGS = ("", "e", "a", "en", "ia", "ien")
_COUNTRY_ENDINGS = ("land", "and", "ei", "ik")


class _Name(NamedTuple):
    """`whole` ignores spaces and articles; `core` also word order, agreement, and words such as "river"."""

    literal: str
    whole: str
    core: str
    words: tuple[str, ...]
    kinds: frozenset[str]
    addition: tuple[str, ...]


class _Known(NamedTuple):
    entry: Entry
    name: _Name
    is_variant: bool
    additions: tuple[tuple[str, ...], ...]  # those of all the entry's names


@lru_cache(maxsize=1 << 14)
def _parse(text: str, geographic: bool) -> _Name:
    main, *additions = (_ADDITION if geographic else _BRACKETED_ADDITION).split(text, maxsplit=1)
    written = WORD.findall(without_possessive(main).replace("[", "").replace("]", "").casefold())
    words = [(word, lexicon.plain(word)) for word in written]
    added = [(word, lexicon.plain(word)) for addition in additions for word in WORD.findall(addition.casefold())]
    whole = "".join(word for word, plain in words + added if plain not in lexicon.ARTICLES or len(words) == 1)
    kinds: set[str] = set()
    if geographic and len(words) + len(added) > 1:
        cut = next((at for at in range(1, len(words) - 1) if words[at][1] in lexicon.QUALIFIERS), len(words))
        words, added = words[:cut], words[cut + 1 :] + added
        proper = [pair for pair in words if pair[1] not in lexicon.PLACE_KINDS and pair[1] not in lexicon.ARTICLES]
        kinds = {lexicon.PLACE_KINDS.get(plain, "") for _, plain in (words if proper else []) + added} - {""}
        words = proper or words
        added = [pair for pair in added if pair[1] not in lexicon.PLACE_KINDS]
    words = [pair for pair in words if pair[1] not in lexicon.ARTICLES] or words
    # A final "a." or "d." is the initial of a river, not a small word.
    small = lexicon.ARTICLES | lexicon.QUALIFIERS if added else frozenset()
    added = [pair for pair in added[:-1] if pair[1] not in small] + added[-1:]
    keys = [spelling_key(words[0][0])] if len(words) == 1 else sorted(_agreeing_key(*pair) for pair in words)
    return _Name(
        " ".join(written),
        spelling_key(whole),
        " ".join(keys),
        tuple(word for word, _ in words),
        frozenset(kinds),
        tuple(fold(word) for word, _ in added),
    )


def _agreeing_key(word: str, plain: str) -> str:
    """The same for "Schwarzes" and "Schwarzen", and for "Meer", "Meeres" and "Sea"."""
    synonym = lexicon.SYNONYMS.get(plain) or lexicon.SYNONYMS.get(_AGREEMENT.sub("", plain))
    return synonym or spelling_key(_AGREEMENT.sub("", word))


@cache
def _exonyms() -> dict[str, list[str]]:
    groups = [[_parse(name, True).core for name in group] for group in lexicon.EXONYMS]
    return {core: group for group in groups for core in group}


class PlaceMatcher:
    """Unless `geographic`, names are taken whole: no word is an addition or says what kind of place it is."""

    def __init__(self, geographic: bool) -> None:
        self._geographic = geographic
        self._exonyms = _exonyms() if geographic else {}
        self._by_key: dict[str, list[_Known]] = {}
        self._by_first_half: dict[str, list[Entry]] = {}
        self._neighbours = Neighbours()

    def add(self, entry: Entry) -> None:
        names = [_parse(name, self._geographic) for name in entry.names]
        additions = tuple(name.addition for name in names if name.addition)
        for position, name in enumerate(names):
            for key in {name.whole, name.core} - {""}:
                if key not in self._by_key:
                    self._neighbours.add(key)
                self._by_key.setdefault(key, []).append(_Known(entry, name, position > 0, additions))
            if len(name.words) > 1 and f"{name.words[0]}-" in entry.names[position].casefold():
                self._by_first_half.setdefault(spelling_key(name.words[0]), []).append(entry)

    def match(self, text: str, sex: str | None, language: str) -> Match:
        name = _parse(_POSTAL_DISTRICT.sub("", text) if self._geographic else text, self._geographic)
        if not name.core:
            return Match()
        candidates = list(self._named(name, {name.whole, name.core}))
        is_well_known = name.core in self._exonyms
        if not any_sure(candidates) and is_well_known:
            candidates += self._named(name, {name.core, *self._exonyms[name.core]})
        if not any_sure(candidates) and not is_well_known:
            candidates += self._inexact(name, language)
        if name.addition:
            # "Berlin, Hotel Adlon" casts no doubt on "Berlin"; "Frankfurt an der Oder" does on "Frankfurt".
            is_telling = self._geographic and (any_sure(candidates) or not candidates)
            return Match(best_per_entry(candidates), parts=(name.core,) if is_telling else ())
        return Match(best_per_entry(candidates), short_keys=(name.core,))

    def _inexact(self, name: _Name, language: str) -> list[Candidate]:
        for stems in self._stems(name, language):
            keys = {spelling_key(stem) for stem in stems}
            keys = keys & self._by_key.keys() or {other for key in keys for other in self._exonyms.get(key, ())}
            if any_sure(found := list(self._named(name, keys))):
                return found
        candidates = [Candidate(entry, Fit.PARTIAL) for entry in self._by_first_half.get(name.core, ())]
        for key in dict.fromkeys((name.whole, name.core)):
            near = (other for other in self._neighbours.of(key) if is_misspelling(key, other))
            for known in (known for other in near for known in self._by_key[other]):
                is_same = name.kinds == known.name.kinds and _words_agree(name, known.name)
                if is_same and (candidate := _candidate(name, known, is_whole=key != name.core)):
                    candidates.append(candidate._replace(cost=0))
        return candidates

    def _stems(self, name: _Name, language: str) -> Iterator[list[str]]:
        """What a name may be a case of, and then what it may be an adjective or a compound of."""
        word = "".join(name.words)
        yield [*uninflected(word, language), *([word[:-2]] if word.endswith("es") and len(word) > 5 else [])]
        if self._geographic and len(name.words) == 1:
            if match := _COMPOUND.search(word):
                yield [word[: match.start()]]
            if match := _ADJECTIVE.search(word):
                stem = word[: match.start()]
                endings = _NOUN_ENDINGS + (_COUNTRY_ENDINGS if match[0].startswith("is") else ())
                yield [stem + ending for ending in endings] + ([f"{stem[:-1]}en"] if stem[-1] == "n" else [])

    def _named(self, name: _Name, keys: set[str]) -> Iterator[Candidate]:
        for key in sorted(keys):
            for known in self._by_key.get(key, ()):
                if found := _candidate(name, known, is_whole=name.whole == known.name.whole):
                    yield found


def _candidate(name: _Name, known: _Known, is_whole: bool) -> Candidate | None:
    """None if the two are namesakes: Frankfurt am Main and an der Oder, the river Ischim and the town."""
    own, fit = known.name, Fit.SURE
    if name.kinds and own.kinds and name.kinds.isdisjoint(own.kinds):
        return None
    if name.addition and not is_whole and not any(_additions_agree(name.addition, one) for one in known.additions):
        if known.additions:
            return None
        described = WORD.findall(fold(known.entry.description))
        fit = Fit.SURE if name.addition[-1] in described else Fit.DOUBTFUL
    if known.is_variant and own.kinds and not name.kinds and not is_whole:
        fit = max(fit, Fit.PARTIAL)  # "France" is not Mauritius, once called "Île de France"
    cost = 2 * (name.kinds != own.kinds) + (name.literal != own.literal) * 4 + known.is_variant
    return Candidate(known.entry, fit, cost)


def _additions_agree(words: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """ "a. M." agrees with "am Main", and "am Mayn" too."""
    return all(
        word.startswith(other) or other.startswith(word) or spelling_key(word) == spelling_key(other)
        for word, other in zip(words, others, strict=False)
    )


def _words_agree(name: _Name, other: _Name) -> bool:
    """Long as they are, Santa Marta and Santa Maria differ in a short word."""
    if len(name.words) != len(other.words):
        return True
    pairs = zip(map(spelling_key, name.words), map(spelling_key, other.words), strict=True)
    if not all(key == other_key or is_misspelling(key, other_key, len(name.words) > 1) for key, other_key in pairs):
        return False
    return not name.addition or not other.addition or _additions_agree(name.addition, other.addition)
