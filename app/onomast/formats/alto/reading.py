"""The text of an ALTO file, with broken words made whole, and the names that its tags mark."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from onomast.document import Box, Span
from onomast.formats.layout import BLOCK, HYPHENS, LINE, SPACE, Layout, Stretch, numbers
from onomast.formats.xml.merging import UNTYPED
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.labels import USUAL_LABELS, standard_label

_OFFSET = re.compile(r"\boffset (\d{1,9})\b")


@dataclass(frozen=True)
class TaggedName:
    span: Span
    tag: Element

    @property
    def ref(self) -> str | None:
        return self.tag.get("URI") or None


@dataclass
class _Word:
    element: Element
    page: str | None
    separator: str  # what stands before it
    text: str
    hyphenated: bool = False


class AltoOrigin(Layout):
    def __init__(self, file: XmlFile) -> None:
        super().__init__()
        self.file = file
        self.strings: list[Stretch[Element]] = []
        words = list(_words(file.root))
        for word, following in pairwise([*words, None]):
            if word:
                _mend_break(word, following)
                self._add_word(word)
        self.names = list(self._names())

    def _add_word(self, word: _Word) -> None:
        self.page = word.page
        self.part(word.separator)
        attributes = word.element.attributes
        values = numbers(attributes.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        start = self.add(word.text, Box(*values) if values else None)
        self.strings.append(Stretch(start, self.length, word.element))

    def _names(self) -> Iterator[TaggedName]:
        tags = {tag.get("ID"): tag for tag in self.file.root.descendants("NamedEntityTag")}
        if not tags:
            return
        runs: defaultdict[str, list[list[int]]] = defaultdict(list)  # one tag may serve many mentions
        for index, string in enumerate(self.strings):
            for name in string.item.get("TAGREFS").split():
                if runs[name] and runs[name][-1][1] == index - 1:
                    runs[name][-1][1] = index
                else:
                    runs[name].append([index, index])
        for name, tag in tags.items():
            label = _label(tag)
            for start, end in self._narrowed(tag, runs[name]):
                yield TaggedName(Span(start, end, label), tag)

    def _narrowed(self, tag: Element, runs: list[list[int]]) -> Iterator[tuple[int, int]]:
        """A `String` also holds punctuation, or even a whole line. The tag's `LABEL` tells which part is the name."""
        offset = _OFFSET.search(tag.get("DESCRIPTION"))
        skipped = int(offset[1]) if offset else 0
        words = tag.get("LABEL").split() if tag.get("LABEL") != _kind(tag) else []
        spelling = re.compile(r"\s+".join(map(re.escape, words)))
        for first, last in runs:
            start, end = self.strings[first].start, self.strings[last].end
            found = spelling.search(self.text, start + skipped, end)
            yield found.span() if found and words else (start, end)


def _kind(tag: Element) -> str:
    """ALTO puts the kind in `TYPE`; some tools put it in `LABEL` or at the start of `ID`."""
    guesses = (tag.get("LABEL"), tag.get("ID").rstrip("0123456789_-"))
    return tag.get("TYPE") or next((guess for guess in guesses if standard_label(guess) in USUAL_LABELS), UNTYPED)


def _label(tag: Element) -> str:
    return standard_label(_kind(tag))


def _words(root: Element) -> Iterator[_Word]:
    order = [
        reference.get("REF") for group in root.all("ReadingOrder") for reference in group.descendants("ElementRef")
    ]
    ranks = {name: rank for rank, names in enumerate(order) for name in names.split()}
    for page in root.descendants("Page"):
        number = page.get("PRINTED_IMG_NR", "PHYSICAL_IMG_NR", "ID") or None
        for block in sorted(page.descendants("TextBlock"), key=lambda block: ranks.get(block.get("ID"), len(order))):
            separator = BLOCK
            for line in block.all("TextLine"):
                strings = [(string, text) for string in line.all("String") if (text := _content(string))]
                for string, text in strings:
                    hyphenated = string is strings[-1][0] and line.children[-1].name == "HYP"
                    yield _Word(string, number, separator, text, hyphenated)
                    separator = LINE if string is strings[-1][0] else SPACE


def _content(string: Element) -> str:
    return string.get("CONTENT") or "".join(glyph.get("CONTENT") for glyph in string.all("Glyph"))


def _mend_break(word: _Word, following: _Word | None) -> None:
    """Joins the halves of a word that a line end breaks. Each half keeps its own box."""
    whole = word.element.get("SUBS_CONTENT") if word.element.get("SUBS_TYPE") == "HypPart1" else ""
    if following and len(whole) > 1 and following.element.get("SUBS_TYPE") == "HypPart2":
        head = word.text.rstrip(HYPHENS)
        joined = head + following.text
        if whole in joined:
            word.text = head or word.text
        else:  # the spelling changes at the break. `SUBS_CONTENT` may lack the punctuation around the word.
            before, after = _punctuation(joined), _punctuation(joined[::-1])[::-1]
            whole = before + whole.removeprefix(before).removesuffix(after) + after
            cut = max(min(len(head), len(whole) - 1), 1)
            word.text, following.text = whole[:cut], whole[cut:]
        following.separator = ""
    elif whole:  # the rest of the word is on the next page, or in a block that does not follow
        word.text = whole if len(whole) > len(word.text) else word.text
    elif word.hyphenated and following and following.separator == LINE and following.text[0].islower():
        word.text = word.text.rstrip(HYPHENS) or word.text
        following.separator = ""
    elif word.hyphenated and not word.text.endswith(tuple(HYPHENS)):
        word.text += "-"


def _punctuation(word: str) -> str:
    return "".join(takewhile(lambda character: unicodedata.category(character).startswith("P"), word))
