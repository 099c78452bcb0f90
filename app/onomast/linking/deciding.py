"""Chooses among a mention's candidates by the rest of its document and by the dates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from onomast.document import Entity, Result
from onomast.labels import standard_label
from onomast.linking import facts
from onomast.linking.finder import Finder
from onomast.linking.matching import Candidate, Fit, Match
from onomast.linking.person_names import sex_of_address
from onomast.linking.register import Entry, Register
from onomast.linking.spelling import spelling_key, tidy

# Below this age nobody goes by a surname alone.
_CHILDHOOD = 10
_ADDRESS_LENGTH = 40
_MIN_ABBREVIATION = 3
_MAX_BEARERS = 20


class Decision(NamedTuple):
    """The entry, or else the entries between which a model might choose."""

    entry: Entry | None = None
    options: tuple[Entry, ...] = ()


class Mention(NamedTuple):
    """`sex` is what a form of address before the name says."""

    label: str
    text: str
    sex: str | None = None


def decide(result: Result, register: Register, finder: Finder) -> list[Decision]:
    """One decision for each entity. Names that the file has already linked count as evidence."""
    meta = result.document.meta
    language = str(meta.get("language") or "")[:2].lower()
    mentions = [mention_of(result.text, entity) for entity in result.entities]
    matches = {one: finder.match(*one, language) for one in dict.fromkeys([*_correspondents(meta), *mentions])}
    reading = _Reading(facts.years(str(meta.get("date") or "")), matches)
    settled = set()
    for entity, mention in zip(result.entities, mentions, strict=True):
        if entity.ref and len(entries := register.referents(entity.ref, mention.label)) == 1:
            reading.learn_linked(mention, entries[0])
            settled.add(mention)
    decisions = reading.decide_all(settled)
    return [decisions[mention] for mention in mentions]


def mention_of(text: str, entity: Entity) -> Mention:
    label = standard_label(entity.label)
    sex = sex_of_address(text[max(entity.start - _ADDRESS_LENGTH, 0) : entity.start]) if label == "PER" else None
    return Mention(label, entity.text, sex)


def _correspondents(meta: Mapping[str, Any]) -> list[Mention]:
    names = meta.get("correspondents")
    return [Mention("PER", str(name)) for name in names] if isinstance(names, list) else []


class _Reading:
    """Who and what one document has named so far. Full names are read before the short ones that lean on them."""

    def __init__(self, years: list[int], matches: dict[Mention, Match]) -> None:
        self._years = years
        self._matches = matches
        self._named: set[Entry] = set()
        # For each word of the fuller names, who bears it, and their sex. None is someone whom the register lacks.
        self._bearers: dict[tuple[str, str], dict[tuple[Entry | None, str | None], None]] = defaultdict(dict)
        self._by_beginning: dict[tuple[str, str], dict[tuple[str, Entry], None]] = defaultdict(dict)
        self._person_keys = {
            key for one, match in matches.items() if one.label == "PER" for key in (*match.parts, *match.short_keys)
        }

    def learn_linked(self, mention: Mention, entry: Entry) -> None:
        match = self._matches[mention]
        is_its_name = any(candidate.entry is entry for candidate in match.candidates)
        self._learn(mention, Decision(entry), by_short_form=is_its_name and match.sex != "female")

    def decide_all(self, settled: set[Mention]) -> dict[Mention, Decision]:
        decisions = {}
        for mention, match in sorted(self._matches.items(), key=lambda item: _reading_order(item[1])):
            decision = self._decide_short(mention, match) if match.short_keys else self._choose(match)
            decisions[mention] = decision
            if mention not in settled:
                # "Herr Walden" tells who "Walden" is. "Frau Walden" does not.
                self._learn(mention, decision, by_short_form=match.sex == "male" and decision.entry is not None)
        return decisions

    def _learn(self, mention: Mention, decision: Decision, by_short_form: bool) -> None:
        match = self._matches[mention]
        sure = [candidate.entry for candidate in match.candidates[:_MAX_BEARERS] if candidate.fit is Fit.SURE]
        bearers: Sequence[Entry | None] = [decision.entry] if decision.entry else sure or [None]
        for key in match.parts or (match.short_keys[:1] if by_short_form else ()):
            known = self._bearers[mention.label, key]
            if len(known) < _MAX_BEARERS:
                known.update(dict.fromkeys((bearer, match.sex) for bearer in bearers))
        if decision.entry:
            self._named.add(decision.entry)
            for key in (*match.parts, *match.short_keys):
                self._by_beginning[mention.label, key[:_MIN_ABBREVIATION]][key, decision.entry] = None

    def _decide_short(self, mention: Mention, match: Match) -> Decision:
        known = next(filter(None, (self._bearers.get((mention.label, key)) for key in match.short_keys)), {})
        bearers = list(dict.fromkeys(one for one, sex in known if not (sex and match.sex and sex != match.sex)))
        own = self._choose(match, is_short=True)
        if not bearers:
            return own if match.candidates else self._expand(mention)
        fitting = [candidate.entry for candidate in match.candidates if candidate.fit is Fit.SURE]
        if len(bearers) == 1 and bearers[0] and (bearers[0] in fitting or not fitting):
            is_possible = not match.sex or any(candidate.entry is bearers[0] for candidate in match.candidates)
            return Decision(bearers[0]) if is_possible else own
        return Decision(options=tuple(dict.fromkeys(filter(None, (*bearers, own.entry, *own.options)))))

    def _choose(self, match: Match, is_short: bool = False) -> Decision:
        candidates = [candidate for candidate in match.candidates if self._was_born(candidate.entry)]
        if not candidates and not is_short:
            candidates = list(match.candidates)  # editors' notes name later people, and name them in full
        options = tuple(candidate.entry for candidate in candidates)
        sure = [candidate for candidate in candidates if candidate.fit is Fit.SURE]
        if not sure:
            confirmed = [candidate.entry for candidate in candidates if self._is_confirmed(candidate)]
            return Decision(confirmed[0]) if len(confirmed) == 1 else Decision(options=options)
        rivals = [candidate.entry for candidate in sure if candidate.cost == sure[0].cost]
        if len({entry.id for entry in rivals}) == 1:
            return Decision(rivals[0])
        # Short forms follow the fuller names only: "Nell" says nothing of who is meant by "Walden".
        named = [] if is_short else [entry for entry in rivals if entry in self._named]
        remaining = named or [entry for entry in rivals if self._was_about(entry)]
        return Decision(remaining[0]) if len(remaining) == 1 else Decision(options=options)

    def _is_confirmed(self, candidate: Candidate) -> bool:
        if candidate.fit is not Fit.PARTIAL:
            return False
        return candidate.family in self._person_keys or (
            candidate.entry in self._named and candidate.entry.label != "PER"
        )

    def _expand(self, mention: Mention) -> Decision:
        """ "Humb." stands for the one linked name in the document that begins so."""
        text = tidy(mention.text)
        if not text.endswith(".") or not text[:-1].isalpha():
            return Decision()
        key = spelling_key(text[:-1])
        known = self._by_beginning.get((mention.label, key[:_MIN_ABBREVIATION]), {})
        entries = {entry for full, entry in known if full.startswith(key)}
        return Decision(entries.pop()) if len(entries) == 1 else Decision()

    def _was_born(self, entry: Entry) -> bool:
        return not self._years or entry.born is None or entry.born <= max(self._years)

    def _was_about(self, entry: Entry) -> bool:
        """Whether someone may have been alive and past childhood. News of a death takes up to a year."""
        if not self._years:
            return True
        is_grown = entry.born is None or entry.born + _CHILDHOOD <= max(self._years)
        return is_grown and (entry.died is None or entry.died + 1 >= min(self._years))


def _reading_order(match: Match) -> tuple[bool, bool, bool]:
    sure = [candidate for candidate in match.candidates[:2] if candidate.fit is Fit.SURE]
    is_clear = len(sure) == 1 or (len(sure) == 2 and sure[0].cost < sure[1].cost)
    return bool(match.short_keys), bool(match.short_keys) and match.sex is None, not is_clear
