"""A perfect model: it finds the text of a prompt in the gold, and answers with its names in the tool's own format."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate

from onomast.document import Result, Span
from onomast.replies.listing import render_listing
from onomast.replies.tags import render
from onomast.text.passage import Passage

# Tools change white space, hyphens and punctuation on the way to the model, but no letter or digit.
_LETTER = re.compile(r"[^\W_]")


class Oracle:
    def __init__(self, gold: Sequence[Result]) -> None:
        self._letters = ""
        self._names: list[tuple[Span, str]] = []  # counted in letters
        for result in gold:
            places, offset = _places(result.text), len(self._letters)
            self._letters += "".join(_LETTER.findall(result.text)) + "\n"
            for name in result.entities:
                first, last = (offset + bisect_left(places, edge) for edge in (name.start, name.end))
                self._names.append((Span(first, last, name.label), name.text))

    def names_in(self, chunk: str) -> list[Span]:
        """The gold names in a chunk. Of a name that the chunk cuts, a model sees only a part."""
        places = _places(chunk)
        offset = self._letters.index("".join(_LETTER.findall(chunk)))
        spans = []
        for name, spelling in self._names:
            first, last = max(name.start - offset, 0), min(name.end - offset, len(places))
            if first < last:
                before, *_, after = _LETTER.split(spelling)
                start = places[first] - _shared(before[::-1], chunk[: places[first]][::-1])
                end = places[last - 1] + 1 + _shared(after, chunk[places[last - 1] + 1 :])
                spans.append(Span(start, end, name.label))
        return spans

    def quoted(self, chunk: str) -> list[tuple[str, str]]:
        return [(span.label, chunk[span.start : span.end]) for span in self.names_in(chunk)]


def _places(text: str) -> list[int]:
    return [letter.start() for letter in _LETTER.finditer(text)]


def _shared(marks: str, text: str) -> int:
    """How much of the text's beginning is the punctuation at a name's edge, however either is spaced."""
    length = 0
    for mark in "".join(marks.split()):
        rest = text[length:].lstrip()
        if not rest.startswith(mark):
            break
        length = len(text) - len(rest) + 1
    return length


def onomast_inline(oracle: Oracle, prompt: str) -> str:
    return render(prompt, oracle.names_in(prompt))


def onomast_list(oracle: Oracle, prompt: str) -> str:
    by_number = {int(number): f"{line} " for number, line in re.findall(r"(?m)^(\d+) (.*)", prompt)}
    lines = [by_number.get(number, "") for number in range(1, max(by_number) + 1)]
    passage = Passage("".join(lines), (0, *accumulate(map(len, lines[:-1]))))
    return render_listing(passage, oracle.names_in(passage.text))


def langextract(oracle: Oracle, prompt: str) -> str:
    """The shortest JSON that its strict schema allows. The example in its prompt is indented, and longer."""
    chunk = prompt.split("\nQ: ", 2)[2].removesuffix("\nA: ")
    names = [{label: name, f"{label}_attributes": None} for label, name in oracle.quoted(chunk)]
    return json.dumps({"extractions": names}, ensure_ascii=False, separators=(",", ":"))


def spacy_v3(oracle: Oracle, prompt: str) -> str:
    """With the short reason that spacy-llm itself writes into examples, and no line for what is not a name."""
    names = oracle.quoted(prompt.rpartition("Paragraph: ")[2].rpartition("\nAnswer:")[0])
    return "\n".join(f"{n}. {name} | True | {label} | is a {label}" for n, (label, name) in enumerate(names, 1))


def spacy_v2(oracle: Oracle, prompt: str) -> str:
    """Each spelling once, because the tool marks all of its occurrences."""
    by_label: dict[str, list[str]] = {}
    for label, name in dict.fromkeys(oracle.quoted(prompt.rpartition("Text:\n'''\n")[2].rpartition("\n'''")[0])):
        by_label.setdefault(label, []).append(name)
    return "\n".join(f"{label}: {', '.join(names)}" for label, names in by_label.items())


Answer = Callable[[Oracle, str], str]
