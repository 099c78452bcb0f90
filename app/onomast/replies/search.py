"""Compares a name as a model wrote it with the source, and looks for it in a small window."""

import re
import unicodedata
from collections.abc import Iterator

from fuzzysearch import find_near_matches
from rapidfuzz.distance import Levenshtein

from onomast.text.chunks import Range, stripped

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SAME_SOUND = str.maketrans("cyjvwß", "kiiuus", "h")
_LONGEST_FUZZY_NAME = 120
_LONGEST_FUZZY_WINDOW = 2_000


def fold(text: str) -> str:
    """Lower case and round s, with every character in its place."""
    return text.replace("İ", "I").lower().replace("ſ", "s").replace("\n", " ").replace("¦", "|")


def joins(text: str, position: int) -> bool:
    """Whether a position lies inside a word. "vonBerlin" is two words, and Chinese may part anywhere."""
    if not 0 < position < len(text):
        return False
    before, after = text[position - 1], text[position]
    if unicodedata.category(after).startswith("M"):
        return True
    if _UNSPACED.search(before + after) or (before.islower() and after.isupper()):
        return False
    return (before.isalpha() or unicodedata.category(before).startswith("M")) and after.isalpha()


def resembles(name: str, found: str) -> bool:
    """Whether `found`, which stands just where the reply has `name`, is that name in another spelling."""
    if fold(name) == fold(found):
        return True
    if not found or (len(name) <= 5 and name[0].isupper() and found[0].islower()):
        return False  # "Rom" is not a misreading of "vom"
    return any(
        Levenshtein.distance(first, second) <= max((max(len(first), len(second)) - 1) // 2, len(name) > 1)
        for first, second in ((fold(name), fold(found)), (_skeleton(name), _skeleton(found)))
    )


def exact_matches(name: str, text: str, low: int, high: int) -> Iterator[Range]:
    """The occurrences that start between `low` and `high`, in any letter case."""
    needle, window = fold(name), fold(text[low : high + len(name) - 1])
    position = window.find(needle)
    while position >= 0:
        yield low + position, low + position + len(name)
        position = window.find(needle, position + 1)


def near_matches(name: str, text: str, low: int, high: int) -> Iterator[Range]:
    """Likewise, with one error in five characters, as in NER4all."""
    if not 5 <= len(name) <= _LONGEST_FUZZY_NAME:
        return
    window = fold(text[low : min(high, low + _LONGEST_FUZZY_WINDOW) + len(name) * 6 // 5])
    for match in find_near_matches(fold(name), window, max_l_dist=min(len(name) // 5, 8)):
        start, end = to_word_edges(text, stripped(text, (low + match.start, low + match.end)), low, len(text))
        if start < high:
            yield start, end


def is_whole(text: str, found: Range) -> bool:
    return not joins(text, found[0]) and not joins(text, found[1])


def to_word_edges(text: str, found: Range, low: int, high: int) -> Range:
    """Takes in the few letters that are left over at either end of a word, as far as `low` and `high` allow."""
    start, end = found
    starts = range(start, max(low, start - 4) - 1, -1)
    ends = range(end, min(high, end + 4) + 1)
    start = next((edge for edge in starts if not joins(text, edge)), start)
    end = next((edge for edge in ends if not joins(text, edge)), end)
    while end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end += 1
    return start, end


def _skeleton(name: str) -> str:
    """What is left of a name when the usual differences between old and new spelling are taken out."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(name)))).translate(_SAME_SOUND)
    return re.sub(r"(?<=[aoui])e|(.)(?=\1)", "", letters) or name
