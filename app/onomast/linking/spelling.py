"""Words of names, and when two spellings count as one word."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz.distance import OSA, Levenshtein

from onomast.text.prepare import prepare

# Defined by what separates words, because \w would split Indic scripts at their vowel signs.
WORD = re.compile(r"[^\s\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u02bc\u2000-\u206f\u2e00-\u2e7f\u3000-\u303f]+")
_POSSESSIVE = re.compile(r"['’ʼ`´]s(?:che[mnrs]?)?\b")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ꝛ": "r"})

_SOUNDS = {
    "ae": "a", "oe": "o", "ue": "u", "ou": "u", "ai": "ei", "ay": "ei", "y": "i", "j": "i",
    "sch": "sh", "ch": "ch", "ph": "f", "th": "t", "dt": "t", "bh": "b", "dh": "d", "gh": "g", "kh": "k", "rh": "r",
    "ce": "se", "ci": "si", "cy": "si", "cz": "s", "c": "k", "q": "k", "x": "ks", "tz": "s", "z": "s", "w": "v",
}  # fmt: skip
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_SILENT = re.compile(r"(?<=[aeiou])h(?![aeiou])|(?<=i)e|([^\W\d])(?=\1)")
_DOUBLE_CONSONANT = re.compile(r"([^\W\daeou])(?=\1)")

# Slips of the pen, the ear or text recognition, as letters of spelling keys.
_SLIPS = {frozenset(pair) for pair in ("nu", "mn", "fs", "fv", "uv", "il", "dt", "bp", "gk", "ke", "i1", "l1", "o0")}
_DISTINCT_ENDS = re.compile(r"(?:berg|burg|berger|burger|berge)$")
_COMMON_END = re.compile(r"(?:b[eu]rg(?:er)?|dorf|land|man|hausen|heim|stat|bach|feld|stein|vald|ton|vile)$")
MIN_NEAR_LENGTH = 5

_LATIN_CASES = (("i", "us"), ("o", "us"), ("um", "us"), ("i", "um"), ("o", "um"), ("ae", "a"), ("am", "a"))


def tidy(text: str) -> str:
    """A name on one line, with broken words joined."""
    if not text.isprintable() or "¬" in text:
        text = prepare(text).text
    return unicodedata.normalize("NFC", " ".join(text.split()))


def without_possessive(text: str) -> str:
    return _POSSESSIVE.sub("", text)


def fold(text: str) -> str:
    """In small letters and without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)


@lru_cache(maxsize=1 << 16)
def spelling_key(word: str) -> str:
    """The same for spellings that sound alike: Cöln and Köln, Göthe and Goethe, Sluiters and Sluyters."""
    sounds = _SOUND.sub(lambda match: _SOUNDS[match[0]], fold(word))
    key = _SILENT.sub("", sounds)
    # In short words the length of the vowel tells names apart: Linz and Lienz, Bonn and Bohn.
    return key if len(key) > 4 else _DOUBLE_CONSONANT.sub("", sounds)


def uninflected(word: str, language: str = "") -> Iterator[str]:
    """What a word in small letters may be a genitive or, in Latin, any oblique case of."""
    if len(word) > 3 and word.endswith("s"):
        yield word[:-1]
        if word.endswith("ens"):
            yield word[:-2]
        if word.endswith(("sens", "zens", "xens")):
            yield word[:-3]
    if language == "la":
        yield from (word.removesuffix(case) + ending for case, ending in _LATIN_CASES if word.endswith(case))


def is_misspelling(key: str, other: str, supported: bool = False) -> bool:
    """Whether two spelling keys are one slip apart and too long for that to be chance.

    Short names lie close together (Hamburg, Homburg, Harburg), so they may differ only in a typical slip, unless the
    rest of the name has `supported` the match.
    """
    length = min(len(key), len(other))
    if length < MIN_NEAR_LENGTH or OSA.distance(key, other, score_cutoff=1) != 1:
        return False
    if _DISTINCT_ENDS.search(key) and _DISTINCT_ENDS.search(other) and key[:-4] == other[:-4]:
        return False
    edit, *swap = Levenshtein.editops(key, other)
    letters = frozenset(key[edit.src_pos : edit.src_pos + 1] + other[edit.dest_pos : edit.dest_pos + 1])
    if swap or (edit.tag == "replace" and letters in _SLIPS):
        return (length >= 6 or supported) and not any(map(str.isdigit, key[-1] + other[-1]))
    if edit.src_pos == 0 or not (key + other).isalpha():
        return False
    if (end := _COMMON_END.search(key)) and other.endswith(end[0]) and length - len(end[0]) < 6 and not supported:
        return False  # only the first part tells Salzburg from Sulzburg
    return length >= (6 if supported else 8)


class Neighbours:
    """Finds the keys that are one edit away from a key, without a scan: one half of the two is always equal."""

    def __init__(self) -> None:
        self._by_half: dict[tuple[int, str], list[str]] = {}

    def add(self, key: str) -> None:
        if len(key) >= MIN_NEAR_LENGTH:
            for half in _halves(key, len(key)):
                self._by_half.setdefault(half, []).append(key)

    def of(self, key: str) -> list[str]:
        halves = (half for length in range(len(key) - 1, len(key) + 2) for half in _halves(key, length))
        found = (other for half in halves for other in self._by_half.get(half, ()))
        return sorted({other for other in found if OSA.distance(key, other, score_cutoff=1) == 1})


def _halves(key: str, length: int) -> tuple[tuple[int, str], tuple[int, str]]:
    # The middle letter is in neither half, so that swapping two letters cannot spoil both.
    return (length, key[: length // 2]), (-length, key[-((length - 1) // 2) :])
