"""Whether the forenames of a mention can be those of an entry."""

from onomast.linking import lexicon
from onomast.linking.matching import Fit
from onomast.linking.person_names import Word
from onomast.linking.spelling import fold, is_misspelling


def fit_forenames(words: list[Word], forenames: tuple[Word, ...], inverted: bool) -> tuple[Fit, int] | None:
    """The fit and its cost, or None if the words name someone else. `inverted` words stand after the surname."""
    unused, strangers, cost, in_full = list(forenames), [], int(inverted), False
    for word in words:
        costs = [(found, at) for at, own in enumerate(unused) if (found := _forename_cost(word, own)) is not None]
        if not costs:
            strangers.append(word)
            continue
        word_cost, at = min(costs)
        in_full |= word.kind == unused.pop(at).kind == "name"
        cost += word_cost
    if len(unused) == len(forenames):
        # An unknown word may be a trade or a rank. A forename or an initial shows that this is someone else.
        return None if inverted or any(map(_is_forename, strangers)) else (Fit.DOUBTFUL, 9)
    if not strangers:
        return Fit.SURE, cost + (forenames[0] in unused) + (in_full and bool(unused))
    if inverted or (unused and any(map(_is_forename, strangers))):
        return None
    # More forenames may follow those in the register, but a forename before them often marks a relative.
    leads = strangers[0] is words[0] and _is_forename(words[0])
    return (Fit.DOUBTFUL if unused or leads else Fit.SURE), cost + 3


def _is_forename(word: Word) -> bool:
    return word.kind != "name" or word.key in lexicon.COMMON_FORENAMES


def _forename_cost(word: Word, own: Word) -> int | None:
    if "initial" in (word.kind, own.kind):
        return None if _letters(word).isdisjoint(_letters(own)) else 2
    if word.key == own.key:
        return 0
    if any(_abbreviates(*pair) for pair in ((word, own), (own, word))):
        return 2
    if _forename_key(word) == _forename_key(own):
        return 1
    if word.key in lexicon.COMMON_FORENAMES and own.key in lexicon.COMMON_FORENAMES:
        return None
    is_other_sex = word.key[:-1] == own.key or word.key == own.key[:-1]  # Jacob and Jacoba
    return 2 if not is_other_sex and is_misspelling(word.key, own.key, supported=True) else None


def _abbreviates(short: Word, full: Word) -> bool:
    """ "Joh." is cut off, "Wm" and "Fz" are drawn together."""
    is_contraction = len(short.small) == 2 and short.small == full.small[0] + full.small[-1]
    return short.kind == "short" and (
        is_contraction or full.key.startswith(short.key) or full.small.startswith(short.small)
    )


def _forename_key(word: Word) -> str:
    return lexicon.COMMON_FORENAMES.get(word.key, word.key)


def _letters(word: Word) -> set[str]:
    """The initials that a name may have: "C." stands for Karl too."""
    return {fold(word.small[0]), word.key[:1]}


def tags_of_mention(word: Word) -> set[str]:
    initials = {f"{letter}." for letter in _letters(word)}
    return initials | ({_forename_key(word)} if word.kind == "name" else _letters(word))


def tags_of_entry(words: list[Word]) -> set[str]:
    """Shares a member with `tags_of_mention` of every word that is one of these or stands for one."""
    initials = {f"{letter}." for word in words if word.kind != "name" for letter in _letters(word)}
    return initials.union(map(_forename_key, words), *map(_letters, words))
