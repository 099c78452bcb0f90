"""Finds the persons of a register that a mention may name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from onomast.linking import lexicon
from onomast.linking.forenames import fit_forenames, tags_of_entry, tags_of_mention
from onomast.linking.matching import Candidate, Fit, Match, any_sure, best_per_entry
from onomast.linking.person_names import (
    PersonName,
    Word,
    parse_entry_name,
    parse_mention,
    sex_of_forename,
)
from onomast.linking.register import Entry
from onomast.linking.spelling import Neighbours, is_misspelling, spelling_key, uninflected

_MAX_WORDS = 12
# More namesakes than these are first sifted by their forenames; more bearers of a forename are no candidates.
_CROWD = 24
# The spelling of the surname outweighs all that the forenames can cost.
_SPELLING_COST = 100
_SAME_SOUND, _INFLECTED, _MISSPELT = 1, 2, 3
# Forenames that cost less than this are written out, and agree.
_FORENAME_IN_FULL = 4


class _Person:
    """Any surname of an entry may go with any of its sets of forenames."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.names = [parse_entry_name(name) for name in entry.names]
        self.surnames = list(dict.fromkeys(surname.words for surname, _ in self.names if surname.words))
        self.forenames = list(dict.fromkeys(forenames.words for _, forenames in self.names if forenames.words))

    @cached_property
    def marks(self) -> frozenset[str]:
        return frozenset(mark for name in self.names for part in name for mark in part.marks)

    @cached_property
    def sex(self) -> str | None:
        by_title = (forenames.sex for _, forenames in self.names)
        by_forename = (sex_of_forename(words[0]) for words in self.forenames if words[0].kind == "name")
        return self.entry.sex or next(filter(None, (*by_title, *by_forename)), None)


class PersonMatcher:
    def __init__(self) -> None:
        self._by_surname: dict[str, list[_Person]] = {}
        self._by_forename: dict[str, list[_Person]] = defaultdict(list)
        self._crowds: dict[str, dict[str, list[_Person]]] = {}
        self._neighbours = Neighbours()

    def add(self, entry: Entry) -> None:
        person = _Person(entry)
        for key in {word.key for words in person.surnames for word in words if word.kind != "initial"}:
            if key not in self._by_surname:
                self._neighbours.add(key)
            self._by_surname.setdefault(key, []).append(person)
            if key in self._crowds:
                _file_by_tags(self._crowds[key], [person])
        for key in {word.key for words in person.forenames for word in words if word.kind != "initial"}:
            self._by_forename[key].append(person)

    def match(self, text: str, sex: str | None, language: str) -> Match:
        name = parse_mention(text)
        if not 0 < len(name.words) <= _MAX_WORDS:
            return Match()
        if len(name.words) > 1 and any(lexicon.plain(word.small) in lexicon.RELATIONS for word in name.words[:-1]):
            return Match()
        if self._is_monsieur(name, language):
            name = name._replace(words=name.words[1:], sex="male")
        last = name.words[-1]
        is_short = len(name.words) == 1 and not name.marks
        is_genitive = last.small.endswith("s") and last.key not in self._by_surname  # "die Frau Goethes"
        if is_short and not name.sex and not is_genitive:
            name = name._replace(sex=sex)
        candidates = self._by_surnames(name, language)
        if not any_sure(candidates):
            candidates += self._by_forenames(name, language)
        found = best_per_entry(candidates)
        if is_short:
            return Match(found, short_keys=(last.key, *_stem_keys(last, language)), sex=name.sex)
        if lexicon.plain(last.small) in lexicon.RELATIONS:
            return Match(found)
        parts = [word.key for word in name.words if word.kind != "initial"]
        if last.key not in self._by_surname:
            parts += _stem_keys(last, language)
        return Match(found, parts=tuple(parts), sex=name.sex or sex_of_forename(name.words[0]))

    def _is_monsieur(self, name: PersonName, language: str) -> bool:
        """ "M." is a title in French, an initial in German, and elsewhere a title if nobody has that initial."""
        if len(name.words) == 1 or name.words[0].written not in ("M.", "M") or language == "de":
            return False
        return language == "fr" or not any_sure(self._by_surnames(name, language))

    def _by_surnames(self, name: PersonName, language: str) -> list[Candidate]:
        """Tries each word as the surname: as it sounds, then as an inflected form, then as a misspelling."""
        candidates: list[Candidate] = []
        for grade in (_SAME_SOUND, _INFLECTED, _MISSPELT):
            for index, word in enumerate(name.words):
                for key in self._keys(word, grade, language) if word.kind != "initial" else ():
                    candidates += self._with_surname(name, index, key, grade)
            if any_sure(candidates):
                break
        return candidates

    def _keys(self, word: Word, grade: int, language: str) -> list[str]:
        if grade == _MISSPELT:
            is_known = word.key in self._by_surname or word.key in lexicon.COMMON_FORENAMES or word.kind == "title"
            return [] if is_known else self._neighbours.of(word.key)
        return _stem_keys(word, language) if grade == _INFLECTED else [word.key]

    def _with_surname(self, name: PersonName, index: int, key: str, grade: int) -> Iterator[Candidate]:
        word, rest = name.words[index], name.words[:index] + name.words[index + 1 :]
        is_slip = grade != _MISSPELT or is_misspelling(word.key, key)
        if not is_slip and not (rest and is_misspelling(word.key, key, supported=True)):
            return
        for person in self._bearers(key, rest):
            is_literal = any(word.small == own.small for words in person.surnames for own in words)
            for fit, cost in _fits(person, name, index, key):
                if is_slip or cost < _FORENAME_IN_FULL:
                    yield Candidate(person.entry, fit, cost + _SPELLING_COST * (grade - is_literal))

    def _bearers(self, key: str, rest: Sequence[Word]) -> list[_Person]:
        persons = self._by_surname.get(key, [])
        if len(persons) <= _CROWD or not rest:
            return persons
        if key not in self._crowds:
            self._crowds[key] = _file_by_tags({}, persons)
        tags = sorted({tag for word in rest for tag in tags_of_mention(word)})
        return list(dict.fromkeys(person for tag in tags for person in self._crowds[key].get(tag, ())))

    def _by_forenames(self, name: PersonName, language: str) -> list[Candidate]:
        """ "Jacoba", "Marie Antoinette", "Friedrich II."."""
        *leading, last = name.words
        key = next((key for key in (last.key, *_stem_keys(last, language)) if key in self._by_forename), "")
        persons = self._by_forename.get(key, [])
        if name.marks:
            persons = [person for person in persons if name.marks == person.marks]
        if len(persons) > _CROWD:
            return []
        keys = [*(word.key for word in leading), key]
        candidates = []
        for person in persons:
            all_keys = [[word.key for word in words] for words in person.forenames]
            if not any(set(keys) <= set(own) for own in all_keys) or _contradicts(name.sex, person.sex):
                continue
            is_alone = len(persons) == 1 and any(own[: len(keys)] == keys for own in all_keys)
            is_rare = not leading and key not in lexicon.COMMON_FORENAMES and last.kind != "title"
            is_ruler = keys in all_keys and (name.marks or (name.titled and any(f.titled for _, f in person.names)))
            family = person.surnames[0][0].key if is_alone and person.surnames else ""
            fit = Fit.SURE if is_ruler or (is_alone and is_rare) else Fit.PARTIAL
            candidates.append(Candidate(person.entry, fit, 4 * _SPELLING_COST, family))
        return candidates


def _file_by_tags(by_tag: dict[str, list[_Person]], persons: list[_Person]) -> dict[str, list[_Person]]:
    for person in persons:
        for tag in tags_of_entry([word for part in (*person.surnames, *person.forenames) for word in part]):
            by_tag.setdefault(tag, []).append(person)
    return by_tag


def _fits(person: _Person, name: PersonName, index: int, key: str) -> Iterator[tuple[Fit, int]]:
    """How well the other words of a mention suit a person, if the word at `index` is the surname `key`."""
    if _contradicts(name.sex, person.sex) or (name.marks and person.marks and name.marks != person.marks):
        return
    floor, extra = Fit.SURE, 0
    if name.marks and not person.marks:
        floor, extra = (Fit.SURE if name.marks <= {"junior", "senior"} else Fit.DOUBTFUL), 3
    if len(name.words) == 1 and _needs_more(name, person):
        floor = max(floor, Fit.PARTIAL)
    for surname in person.surnames:
        keys = [word.key for word in surname]
        if key not in keys:
            continue
        others = [(at, word) for at, word in enumerate(name.words) if at != index]
        rest = [(at, word) for at, word in others if not _is_among(word, keys)]
        if not rest:
            # Double names are cut to their first half: "Tak" for "Tak van Poortvliet".
            yield max(floor, Fit.SURE if others or key == keys[0] else Fit.PARTIAL), extra
        elif not person.forenames:
            yield Fit.DOUBTFUL, extra
        for variant, forenames in enumerate(person.forenames if rest else ()):
            if len(rest) != len(forenames) and any(map(str.isupper, name.marks)):
                continue  # Friedrich II. is not Friedrich Wilhelm II.
            if found := fit_forenames([word for _, word in rest], forenames, inverted=rest[-1][0] > index):
                yield max(floor, found[0]), extra + 2 * found[1] + bool(variant)


def _needs_more(name: PersonName, person: _Person) -> bool:
    """ "König" may be no name at all, and "Frau Kandinsky" the wife of someone whose forename tells nothing."""
    plain = lexicon.plain(name.words[0].small)
    if (plain in lexicon.TITLES and not name.titled) or plain in lexicon.RELATIONS:
        return True
    return name.sex == "female" and person.sex is None and any(words[0].kind == "name" for words in person.forenames)


def _is_among(word: Word, keys: list[str]) -> bool:
    if len(keys) == 1 or word.kind == "initial":
        return False
    return any(key == word.key or key == word.key.removesuffix("s") or is_misspelling(word.key, key) for key in keys)


def _stem_keys(word: Word, language: str) -> list[str]:
    stems = list(uninflected(word.small, language))
    # The old dative and accusative: Goethen, Schillern, Humboldten.
    if word.small.endswith(("en", "ern", "eln")) and len(word.small) > 5 and not word.small.endswith("sen"):
        stems += [word.small[:-1], word.small[:-2]] if word.small.endswith(("ten", "den")) else [word.small[:-1]]
    return [spelling_key(stem) for stem in stems]


def _contradicts(sex: str | None, other: str | None) -> bool:
    return bool(sex and other and sex != other)
