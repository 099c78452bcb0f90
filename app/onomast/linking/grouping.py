"""Finds out which mentions in a collection name the same thing, with or without a register."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from onomast.document import Result
from onomast.labels import standard_label
from onomast.linking import lexicon
from onomast.linking.deciding import Mention, decide, mention_of
from onomast.linking.finder import Finder
from onomast.linking.matching import Fit
from onomast.linking.person_names import female_address, inverted, parse_mention
from onomast.linking.register import Entry, Register
from onomast.linking.spelling import WORD, spelling_key, tidy, without_possessive


class Group(NamedTuple):
    """Mentions with a `ref` share that. Those without share a `key` made from their name."""

    label: str
    ref: str | None = None
    key: str = ""
    entry: Entry | None = None


def linked_groups(result: Result, register: Register, finder: Finder) -> list[list[Group]]:
    """For each entity, the entries that its ref points to, or else the one that the rules choose. Often none."""
    found = []
    for entity, decision in zip(result.entities, decide(result, register, finder), strict=True):
        label = standard_label(entity.label)
        entries = register.referents(entity.ref, label) if entity.ref else filter(None, [decision.entry])
        groups = [Group(label, entry.id, entry=entry) for entry in entries]
        found.append(groups or [Group(label, pointer) for pointer in _pointers(entity.ref or "")])
    return found


def _pointers(ref: str) -> list[str]:
    """Several URIs are several addresses of one thing; "#a #b" are two things; a key may hold spaces."""
    pointers = ref.split()
    if all("#" in pointer for pointer in pointers):
        return list(dict.fromkeys(pointer.rpartition("#")[2] or pointer for pointer in pointers))
    return pointers[:1] if "://" in pointers[0] else [" ".join(pointers)]


class Gatherer:
    """Groups the names that no register holds. The fullest forms become a register, and the rest are linked to it."""

    def __init__(self, unlinked: Iterable[Mention], known: Iterable[tuple[Group, Iterable[str]]]) -> None:
        counts = Counter(mention._replace(text=tidy(mention.text)) for mention in unlinked)
        self._last_words: dict[str, set[str]] = defaultdict(set)
        for mention in counts:
            self._last_words[mention.label].add(mention.text.rpartition(" ")[2])
        self._finder = Finder()
        self._groups: dict[Entry, Group] = {}
        for group, forms in known:
            if names := tuple(form for form in forms if group.label != "PER" or fullness(form)[0]):
                self._add(group, names)
        for mention in sorted(counts, key=lambda mention: (_founding_order(mention), -counts[mention])):
            mention = mention._replace(text=self.uninflected(mention.label, mention.text))
            match = self._finder.match(*mention)
            if all(one.fit is Fit.DOUBTFUL or (one.fit and mention.label != "PER") for one in match.candidates):
                # A bare surname does not take in "Frau Meier".
                self._add(
                    self._own_group(mention), (mention.text,), (match.sex or "male") if match.short_keys else None
                )
        self._register = Register(self._groups)

    def groups(self, result: Result) -> Iterator[Group]:
        for entity, decision in zip(result.entities, decide(result, self._register, self._finder), strict=True):
            mention = mention_of(result.text, entity)
            yield self._groups[decision.entry] if decision.entry else self._own_group(mention)

    def uninflected(self, label: str, text: str) -> str:
        """Without a genitive ending, if the collection also has the word without it."""
        text = without_possessive(tidy(text)) or tidy(text)
        stem = text.rpartition(" ")[2].removesuffix("s")
        is_genitive = len(stem) > 2 and stem in self._last_words[label]
        return text.removesuffix("s") if is_genitive and spelling_key(stem) not in lexicon.COMMON_FORENAMES else text

    def _add(self, group: Group, names: tuple[str, ...], sex: str | None = None) -> None:
        entry = Entry(group.ref or group.key, group.label, names, sex=sex)
        self._groups[entry] = group
        self._finder.add(entry)

    def _own_group(self, mention: Mention) -> Group:
        text = self.uninflected(mention.label, mention.text)
        name = inverted(text) if mention.label == "PER" else text
        key = " ".join(map(spelling_key, WORD.findall(name))) or text
        return Group(mention.label, key=f"{key} (f)" if _is_bare_female(mention) else key)


def _is_bare_female(mention: Mention) -> bool:
    if mention.label != "PER":
        return False
    name = parse_mention(tidy(mention.text))
    is_surname = len(name.words) == 1 and name.words[0].key not in lexicon.COMMON_FORENAMES
    return is_surname and (name.sex or mention.sex) == "female"


def fullness(text: str) -> tuple[int, int]:
    """How many words of a person's name are written out, and how many there are. Descriptions count as none."""
    name = parse_mention(text)
    words = [word for word in name.words if word.kind != "title" and not word.written.islower()]
    if any(lexicon.plain(word.small) in lexicon.RELATIONS for word in name.words):
        return 0, 0
    return sum(len(word.small) > 2 or not word.small.isascii() for word in words), len(words) + len(name.marks)


def _founding_order(mention: Mention) -> tuple[int, ...]:
    if mention.label == "PER":
        written_out, words = fullness(mention.text)
        return 0, -written_out, -words, _is_bare_female(mention)
    return 1, -len(WORD.findall(mention.text)), len(mention.text)


def heading(label: str, forms: Counter[str], mentions: Sequence[Mention], first_line: str) -> str:
    """The form under which a group is filed: a person's fullest name, or else the most frequent.

    `first_line` is the first mention with the few words before it.
    """
    if label != "PER":
        # Not "Berliner" or "Berlins", if there is "Berlin".
        plain = [form for form in forms if not any(form[:-cut] in forms for cut in range(1, min(len(form), 4)))]
        return max(plain, key=lambda form: (form[:1].isupper(), forms[form], -len(form)))
    name = inverted(max(forms, key=lambda form: (fullness(form), forms[form], -len(form))))
    if all(map(_is_bare_female, mentions)) and (address := female_address(first_line)):
        return f"{name}, {address}"
    return name
