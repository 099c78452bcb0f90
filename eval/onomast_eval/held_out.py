"""Keeps the evaluated texts out of the examples."""

import re
import unicodedata
from collections.abc import Iterable

from onomast.document import Document, Result

# Any shared passage of _PROBE + _STEP - 1 letters holds a whole probe.
_PROBE, _STEP = 40, 20
_SHORTEST_QUOTE = 12
_NOT_A_LETTER = re.compile(r"[\W_]+")


def held_out(examples: Iterable[Result], evaluated: Iterable[Document]) -> list[Result]:
    """The examples that neither are, hold, nor quote an evaluated text, under whatever id, case or hyphenation."""
    texts = {_letters(document.text) for document in evaluated}
    whole = "\n".join(texts)
    probes = {text[start : start + _PROBE] for text in texts for start in range(0, len(text) - _PROBE + 1, _STEP)}
    short = [text for text in texts if _SHORTEST_QUOTE <= len(text) < _PROBE]

    def leaks(text: str) -> bool:
        return (
            text in texts
            or (_SHORTEST_QUOTE <= len(text) < _PROBE + _STEP and text in whole)
            or any(text[start : start + _PROBE] in probes for start in range(len(text) - _PROBE + 1))
            or any(quote in text for quote in short)
        )

    return [example for example in examples if not leaks(_letters(example.text))]


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold())
