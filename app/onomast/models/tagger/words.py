"""The words that the tagger labels, and their spelling in the encoder's vocabulary.

Each word is spelled alone, so `Wien, 3. Mai` and a token file's `Wien , 3 . Mai` look alike to the model.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

from onomast.text.prepare import prepare

Pieces = tuple[int, ...]

PARAGRAPH_END = ""
MAX_PIECES = 12

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2100)) if unicodedata.category(mark).startswith("M"))
_WORD = re.compile(rf"(?P<gap>\n\n)|[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+|(?P<sign>\S)(?:[ ]?(?P=sign))*")
_LOST_SPACE = re.compile(r"(?<=[a-zß-öø-ÿ\d]{2})(?=[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ])")
_MODERN = str.maketrans(
    {"ſ": "s", "ꝛ": "r", "\u0364": "\u0308", "⸗": "-", "¬": "-", "’": "'", "‘": "'"} | dict.fromkeys("„“”«»", '"')
)


class Word(NamedTuple):
    """`form` is what the model reads: `PARAGRAPH_END` for a blank line, one sign for a row of equal signs."""

    start: int
    end: int
    form: str


def source_words(source: str) -> list[Word]:
    """The words as a reader would join them across line ends, each with its range in the untouched source."""
    prepared = prepare(source)
    return [Word(*prepared.to_source(start, end), form) for start, end, form in _split(prepared.text)]


def _split(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        start, end = match.span()
        if match["sign"]:
            words.append(Word(start, end, match["sign"]))
        elif not match["gap"]:
            for part in _LOST_SPACE.split(match[0]):
                words.append(Word(start, start + len(part), part))
                start += len(part)
        elif words and words[-1].form != PARAGRAPH_END:
            words.append(Word(start, end, PARAGRAPH_END))
    return words


def modernised(form: str) -> str:
    """The word in the letters that a model has seen most: it knows Lisbonne, and must guess at LISBONNE or Liſbonne."""
    form = unicodedata.normalize("NFC", form[:100].translate(_MODERN))
    return form.title() if len(form) > 3 and form.isupper() else form


class Speller:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        tokenizer.backend_tokenizer.no_padding()
        self.spell = lru_cache(maxsize=200_000)(self._spell)
        self.first: int = tokenizer.cls_token_id
        self.last: int = tokenizer.sep_token_id
        self.padding: int = tokenizer.pad_token_id

    def _spell(self, form: str) -> Pieces:
        """At least one piece and at most `MAX_PIECES`, however long or strange the word."""
        if form == PARAGRAPH_END:
            return (self.last,)
        form = modernised(form)
        pieces = self._tokenizer.backend_tokenizer.encode(f" {form}", add_special_tokens=False).ids
        if len(pieces) > 1 and not form.isalpha() and not self._tokenizer.decode(pieces[:1]).strip():
            pieces = pieces[1:]  # a piece that is only the space before a sign
        return tuple(pieces[:MAX_PIECES]) or (self._tokenizer.unk_token_id,)
