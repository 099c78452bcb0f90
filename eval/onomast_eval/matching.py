"""Finds each gold document's predictions, whatever their order, ids, white space or division into documents."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Prefix

from onomast.document import Document, Entity, Result, Unprocessed
from onomast.errors import InputError

NO_PREDICTION = "the predictions lack this document"
_WORD = re.compile(r"\S+")
_QUOTED = 30


class OtherTextError(InputError):
    """`difference` says where a result parts from the documents that it should answer."""

    def __init__(self, name: str, difference: str) -> None:
        super().__init__(
            f"{name} holds predictions for another text: {difference}. Annotate the gold files themselves."
        )
        self.difference = difference


def ink(text: str) -> str:
    """A text without its white space."""
    return "".join(text.split())


def match_documents(
    gold: Sequence[Result], predicted: Iterable[Result], name: str, gold_name: str = "gold"
) -> list[Result]:
    """One result for each gold document, with offsets into the gold text. Predictions for another text are refused."""
    documents = dict(enumerate(result.document for result in gold))
    matched: dict[int, Result] = {}
    rest = [result for result in predicted if result.text.strip()]
    by_id, rest = _claim(documents, rest, lambda document: (document.id, ink(document.text)))
    documents = {index: document for index, document in documents.items() if index not in by_id}
    by_text, unclaimed = _claim(documents, rest, lambda document: ink(document.text))
    if unclaimed:
        by_text = {}
        matched = _match_in_sequence(documents, rest, name, gold_name)
    for index, result in (by_id | by_text).items():
        document = gold[index].document
        matched[index] = result if result.text == document.text else _carry_over([result], [document])[0]
    return [matched.get(index) or _missing(result.document) for index, result in enumerate(gold)]


def _missing(document: Document) -> Result:
    passages = (Unprocessed(0, len(document.text), NO_PREDICTION),) if document.text.strip() else ()
    return Result(document, unprocessed=passages)


def _claim(
    documents: dict[int, Document], results: list[Result], key: Callable[[Document], Hashable]
) -> tuple[dict[int, Result], list[Result]]:
    """The results that share a key with a gold document, by that document's index, and the others."""
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in reversed(documents):
        free[key(documents[index])].append(index)
    claimed, others = {}, []
    for result in results:
        if candidates := free.get(key(result.document)):
            claimed[candidates.pop()] = result
        else:
            others.append(result)
    return claimed, others


def _match_in_sequence(
    documents: dict[int, Document], results: list[Result], name: str, gold_name: str
) -> dict[int, Result]:
    """Reads the predictions as one text, which must be made of whole gold documents."""
    parts = [ink(result.text) for result in results]
    stream = "".join(parts)
    free = {index: text for index, document in documents.items() if (text := ink(document.text))}
    queue = deque(free)
    order, position = [], 0
    while position < len(stream):
        for _ in range(len(queue)):
            if stream.startswith(free[queue[0]], position):
                break
            queue.rotate(-1)
        else:
            unmatched = [documents[index] for index in queue]
            raise OtherTextError(name, _difference(results, parts, position, unmatched, gold_name))
        order.append(queue.popleft())
        position += len(free[order[-1]])
    return dict(zip(order, _carry_over(results, [documents[index] for index in order]), strict=True))


class _InkOffsets:
    """Converts between offsets into a text and offsets into its ink."""

    def __init__(self, text: str) -> None:
        words = list(_WORD.finditer(text))
        self._starts = [word.start() for word in words]
        self._ink_starts = [0, *accumulate(len(word[0]) for word in words)]
        self.length = self._ink_starts[-1]

    def to_ink(self, offset: int) -> int:
        word = bisect_right(self._starts, offset) - 1
        if word < 0:
            return 0
        return min(self._ink_starts[word] + offset - self._starts[word], self._ink_starts[word + 1])

    def to_text(self, ink_offset: int) -> int:
        word = bisect_right(self._ink_starts, ink_offset) - 1
        return self._starts[word] + ink_offset - self._ink_starts[word]


def _carry_over(results: Sequence[Result], documents: Sequence[Document]) -> list[Result]:
    """Moves names and unprocessed passages to documents that, read in a row, have the same ink."""
    targets = [_InkOffsets(document.text) for document in documents]
    bounds = [0, *accumulate(target.length for target in targets)]

    def pieces(start: int, end: int) -> Iterator[tuple[int, int, int]]:
        while start < end:
            index = bisect_right(bounds, start) - 1
            stop, target = min(end, bounds[index + 1]), targets[index]
            yield index, target.to_text(start - bounds[index]), target.to_text(stop - 1 - bounds[index]) + 1
            start = stop

    entities: list[list[Entity]] = [[] for _ in documents]
    unprocessed: list[list[Unprocessed]] = [[] for _ in documents]
    origins: defaultdict[int, list[Result]] = defaultdict(list)
    base = 0
    for result in results:
        source = _InkOffsets(result.text)
        origins[bisect_right(bounds, base) - 1].append(result)
        for entity in result.entities:
            # A name that runs on into the next document stays one prediction.
            if piece := next(pieces(base + source.to_ink(entity.start), base + source.to_ink(entity.end)), None):
                index, start, end = piece
                entities[index].append(Entity(start, end, entity.label, documents[index].text[start:end]))
        for passage in result.unprocessed:
            for index, start, end in pieces(base + source.to_ink(passage.start), base + source.to_ink(passage.end)):
                unprocessed[index].append(replace(passage, start=start, end=end))
        base += source.length
    return [
        Result(
            document,
            tuple(entities[index]),
            tuple(unprocessed[index]),
            tuple(name for origin in origins[index] for name in origin.unplaced),
            origins[index][0].run if origins[index] else {},
        )
        for index, document in enumerate(documents)
    ]


def _difference(results: list[Result], parts: list[str], position: int, free: list[Document], gold_name: str) -> str:
    """Shows where the predictions part from the gold document that they follow furthest."""
    stream, bounds = "".join(parts), [0, *accumulate(map(len, parts))]

    def shared(document: Document) -> int:
        text = ink(document.text)
        return Prefix.similarity(text, stream[position : position + len(text)])

    def quote(text: str, ink_offset: int) -> str:
        offsets = _InkOffsets(text)
        offset = offsets.to_text(min(ink_offset, offsets.length - 1))
        return repr(" ".join(text[max(offset - _QUOTED, 0) : offset + _QUOTED].split()))

    nearest = max(free, key=shared, default=None)
    length = shared(nearest) if nearest else 0
    index = min(bisect_right(bounds, position + length), len(results)) - 1
    found = f"its document {results[index].id} reads {quote(results[index].text, position + length - bounds[index])}"
    if nearest and (length >= _QUOTED or nearest.id == results[index].id):
        return f"{found}, where the {gold_name} document {nearest.id} reads {quote(nearest.text, length)}"
    return f"{found}, which is not in the {gold_name}, or is given twice"
