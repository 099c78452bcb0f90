"""Keeps uploaded files and the reviews of their documents. Each owner sees only their own."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby, islice
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, insert, select, update

from onomast.corpus.review.tei import machine_marked
from onomast.corpus.review.verdicts import Name, Progress, Review
from onomast.document import Document, Result, Unplaced, Unprocessed
from onomast.errors import InputError, OnomastError, TooLargeError
from onomast.files import Source
from onomast.formats import FormatOptions, detect_format, get_format, read
from onomast.store import Store
from onomast.store.replies import delete_abandoned
from onomast.store.tables.reviews import review_files, reviews

MAX_DOCUMENTS = 5_000
MAX_CHARACTERS = 2_000_000


class NotFoundError(OnomastError):
    def __init__(self) -> None:
        super().__init__("This document is not in the workbench. It may have been deleted.")


@dataclass(frozen=True)
class Heading:
    """`name` is the document's id in its file. The other fields may be empty."""

    name: str
    title: str
    date: str
    language: str
    opening: str
    characters: int


@dataclass(frozen=True)
class ListedDocument:
    id: str
    heading: Heading
    progress: Progress


@dataclass(frozen=True)
class ListedFile:
    """`is_sample` marks a file from `onomast sample`, whose documents are to be reviewed in their order."""

    id: str
    name: str
    format: str
    is_sample: bool
    documents: list[ListedDocument]


@dataclass(frozen=True)
class Reviewed:
    """A review with its document as the file gives it, and the way in which the file was read."""

    original: Result
    review: Review
    format: str
    options: FormatOptions


class Reviews:
    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner

    def add(self, source: Source, format_name: str, options: FormatOptions) -> ListedFile:
        format_name = (get_format(format_name) if format_name else detect_format(source, to_annotate=True)).name
        results = _read_within_limits(source, format_name, options)
        is_sample = all(isinstance(result.document.meta.get("sample"), dict) for result in results)
        about = {"name": _short(source.name), "format": format_name, "is_sample": is_sample}
        file = {"id": secrets.token_hex(16), "owner": self._owner, "created": time.time(), "data": source.data}
        rows = [
            {
                "id": secrets.token_hex(16),
                "file_id": file["id"],
                "position": position,
                "heading": asdict(_heading(result.document)),
                "document": {"id": result.id, "text": result.text, "meta": dict(result.document.meta)},
                **_columns(Review.begin(result, machine_marked(result))),
            }
            for position, result in enumerate(results)
        ]
        with self._store.writing() as connection:
            reading = {"source": source.name, "tei": dict(options.tei_elements)}
            connection.execute(insert(review_files).values(**file, about=about | reading))
            connection.execute(insert(reviews), rows)
        return self.files(review_files.c.id == file["id"])[0]

    def files(self, *conditions: Any) -> list[ListedFile]:
        columns = (reviews.c.file_id, review_files.c.about, reviews.c.id, reviews.c.heading, reviews.c.progress)
        with self._store.reading() as connection:
            rows = connection.execute(self._select(*columns).where(*conditions)).all()
        return [_listed(list(of_file)) for _, of_file in groupby(rows, key=lambda row: row.file_id)]

    def delete(self, file_id: str) -> None:
        with self._store.writing() as connection:
            own = delete(review_files).where(review_files.c.id == file_id, review_files.c.owner == self._owner)
            if not connection.execute(own).rowcount:
                raise NotFoundError
        delete_abandoned(self._store)

    def document(self, document_id: str) -> Document:
        with self._store.reading() as connection:
            return Document(**_one(connection, self._select(reviews.c.document), document_id).document)

    def review(self, document_id: str) -> Review:
        with self._store.reading() as connection:
            return _review(_one(connection, self._select(reviews.c.review), document_id).review)

    def change(self, document_id: str, change: Callable[[Review, int], Review]) -> Review:
        """`change` gets the current review and the length of the text. No other writer comes in between."""
        query = self._select(reviews.c.review, reviews.c.heading).with_for_update(of=reviews)
        with self._store.writing() as connection:
            row = _one(connection, query, document_id)
            before = _review(row.review)
            after = replace(change(before, row.heading["characters"]), version=before.version + 1)
            connection.execute(update(reviews).where(reviews.c.id == document_id).values(_columns(after)))
        return after

    def complete(self, but: str) -> Iterator[Result]:
        """The documents that are reviewed to the end, but for one."""
        for file in self.files():
            for listed in file.documents:
                if listed.progress.complete and listed.id != but:
                    yield self.review(listed.id).result(self.document(listed.id))

    def with_originals(self, document_ids: Sequence[str]) -> Iterator[Reviewed]:
        """In the order of the files. Each file is read again, since a writer needs more of it than its text."""
        wanted = set(document_ids)
        files = self.files()
        if not wanted <= {listed.id for file in files for listed in file.documents}:
            raise NotFoundError
        for file in files:
            if chosen := {position: item.id for position, item in enumerate(file.documents) if item.id in wanted}:
                yield from self._with_originals(file.documents[0].id, chosen)

    def _with_originals(self, first_id: str, chosen: Mapping[int, str]) -> Iterator[Reviewed]:
        with self._store.reading() as connection:
            row = _one(connection, self._select(review_files.c.about, review_files.c.data), first_id)
        about, data = row.about, row.data
        options = FormatOptions(about["tei"])
        results = list(islice(read(Source(about["source"], data), about["format"], options), max(chosen) + 1))
        for position, document_id in chosen.items():
            document, review = self.document(document_id), self.review(document_id)
            if position < len(results) and results[position].text == document.text:
                yield Reviewed(results[position], review, about["format"], options)
            else:  # a later Onomast reads the file differently, so only the stored text fits the offsets
                yield Reviewed(Result(document), review, "text", options)

    def _select(self, *columns: Any) -> Select[Any]:
        own = select(*columns).select_from(reviews.join(review_files)).where(review_files.c.owner == self._owner)
        return own.order_by(review_files.c.created, review_files.c.id, reviews.c.position)


def _read_within_limits(source: Source, format_name: str, options: FormatOptions) -> list[Result]:
    results = list(islice(read(source, format_name, options), MAX_DOCUMENTS + 1))
    if len(results) > MAX_DOCUMENTS:
        raise TooLargeError(
            f"{source.name} holds more than {MAX_DOCUMENTS:,} documents. Split it, or draw some with `onomast sample`."
        )
    if any(len(result.text) > MAX_CHARACTERS for result in results):
        raise TooLargeError(
            f"{source.name} has a text of over {MAX_CHARACTERS:,} characters. Split it, or use `onomast annotate`."
        )
    if not any(result.text.strip() for result in results):
        raise InputError(f"{source.name} holds no text. Check that it is the file with the transcription.")
    return results


def _one(connection: Connection, query: Select[Any], document_id: str) -> Row[Any]:
    row = connection.execute(query.where(reviews.c.id == document_id)).first()
    if row is None:
        raise NotFoundError
    return row


def _short(value: object, length: int = 300) -> str:
    return " ".join(str(value or "")[: 4 * length].split())[:length].encode(errors="replace").decode()


def _heading(document: Document) -> Heading:
    title, date, language = (_short(document.meta.get(key)) for key in ("title", "date", "language"))
    return Heading(_short(document.id), title, date, language, _short(document.text, 120), len(document.text))


def _listed(rows: Sequence[Row[Any]]) -> ListedFile:
    documents = [ListedDocument(row.id, Heading(**row.heading), Progress(**row.progress)) for row in rows]
    about = rows[0].about
    return ListedFile(rows[0].file_id, about["name"], about["format"], about["is_sample"], documents)


def review_record(review: Review) -> dict[str, Any]:
    return {
        **vars(review),
        "names": list(map(vars, review.names)),  # asdict would copy each of thousands deeply
        "unprocessed": list(map(asdict, review.unprocessed)),
        "unplaced": list(map(asdict, review.unplaced)),
        "run": dict(review.run),
    }


def _columns(review: Review) -> dict[str, Any]:
    return {"review": review_record(review), "progress": asdict(review.progress)}


def _review(record: dict[str, Any]) -> Review:
    names = tuple(Name(**name) for name in record["names"])
    unprocessed = tuple(Unprocessed(**gap) for gap in record["unprocessed"])
    unplaced = tuple(Unplaced(**name) for name in record["unplaced"])
    return Review(names, unprocessed, unplaced, record["run"], record["finished"], record["version"])
