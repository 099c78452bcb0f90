"""Writes reviewed documents in any format, and says where the file will differ from the review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from onomast.corpus.review.store import Reviewed
from onomast.corpus.review.tei import corrected_tei
from onomast.document import Entity, Result
from onomast.files import Source
from onomast.formats import Format, FormatOptions, read
from onomast.formats.tei.elements import NameElements
from onomast.labels import standard_label

# These give the uploaded file back.
_IN_PLACE = ("tei", "page", "alto")
_READ_BACK = (*_IN_PLACE, "inline", "conll", "hipe", "prodigy")


@dataclass(frozen=True)
class Difference:
    """`problem` completes a sentence about the name."""

    document: str
    text: str
    label: str
    problem: str


class Export:
    """`writer` and `options` are for `results`, and for no others."""

    def __init__(self, documents: Iterable[Reviewed], format: Format, options: FormatOptions) -> None:
        pairs = [(_result(document), document) for document in documents]
        self.results = [result for result, _ in pairs]
        self.options = options
        self._documents = {id(result): document for result, document in pairs}
        self._format = format
        self.writer = replace(format, write=self._write) if format.name in _IN_PLACE else format

    def differences(self) -> Iterator[Difference]:
        """Found by writing each document and reading it back."""
        assert self.writer.write
        for result in self.results:
            data = b"".join(self.writer.write([result], self.options))
            if self._format.name in _READ_BACK and result.text.strip():
                options = self._options(self._documents[id(result)])
                written = list(read(Source(result.id, data), self._format.name, options))
                yield from _differences(result, written, with_links=self._format.name in _IN_PLACE)

    def _options(self, document: Reviewed) -> FormatOptions:
        # An element that was read as one type stays that type.
        return FormatOptions({**self.options.tei_elements, **document.options.tei_elements})

    def _write(self, results: Iterable[Result], _: FormatOptions) -> Iterator[bytes]:
        assert self._format.write
        for result in results:
            document = self._documents[id(result)]
            options = self._options(document)
            if document.format == self._format.name == "tei":
                names = [name for name in document.review.names if name.stands]
                yield corrected_tei(document.original, names, NameElements(options.tei_elements))
            else:  # with a run, a new TEI file credits a model
                yield from self._format.write([result if document.review.run else replace(result, run={})], options)


def _result(document: Reviewed) -> Result:
    result = document.review.result(document.original.document)
    if result.document.origin:
        return result
    # A file of results knows the page and the boxes only of the names that it lists.
    listed = {(entity.start, entity.end): entity for entity in document.original.entities}
    places = (listed.get((entity.start, entity.end), entity) for entity in result.entities)
    entities = (
        replace(e, page=place.page, boxes=place.boxes) for e, place in zip(result.entities, places, strict=True)
    )
    return replace(result, entities=tuple(entities))


def _differences(result: Result, written: Sequence[Result], with_links: bool) -> Iterator[Difference]:
    wanted, got = _by_place([result]), _by_place(written)
    for place, entity in sorted((got | wanted).items()):
        if place not in got:
            problem = "cannot be marked like this"
        elif place not in wanted:
            problem = "is marked, though not in your review"
        elif with_links and (got[place].ref or "").split() != (entity.ref or "").split():
            problem = f"keeps the link {got[place].ref}" if got[place].ref else "has no link"
        else:
            continue
        yield Difference(result.id, entity.text[:200], entity.label, problem)


def _by_place(results: Sequence[Result]) -> dict[tuple[int, int, str], Entity]:
    """Formats differ in their white space, so places count the other characters."""
    places: dict[tuple[int, int, str], Entity] = {}
    count = 0
    for result in results:
        counts, position = {}, 0
        for edge in sorted({len(result.text), *(edge for e in result.entities for edge in (e.start, e.end))}):
            count += len("".join(result.text[position:edge].split()))
            counts[edge], position = count, edge
        linked_last = sorted(result.entities, key=lambda entity: bool(entity.ref))
        places |= {(counts[e.start], counts[e.end], standard_label(e.label)): e for e in linked_last}
    return places
