"""The queue of jobs, kept in the store.

A running job is leased to one runner, which renews the lease as it works. When a server dies, the lease runs out and
any server on the same store goes on with the files that are not done.
"""

import secrets
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from onomast.document import Result
from onomast.errors import BusyError, InputError
from onomast.files import Source
from onomast.formats import FormatOptions, read
from onomast.formats.jsonl import to_line
from onomast.store import Store
from onomast.store.replies import delete_abandoned
from onomast.store.tables.jobs import job_files, jobs

LEASE_SECONDS = 10
MAX_WAITING_JOBS = 100
MAX_KEPT_BYTES = 20_000_000_000
_MAX_STARTS = 5
_OPEN = ("queued", "running")

State = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class JobFile:
    """`unprocessed` counts the characters that the model failed on."""

    name: str
    state: Literal["waiting", "done", "failed"]
    documents: int = 0
    names: int = 0
    unprocessed: int = 0
    error: str | None = None


@dataclass(frozen=True)
class JobSummary:
    id: str
    state: State
    created: datetime
    model: str
    progress: float
    error: str | None


@dataclass(frozen=True)
class Job(JobSummary):
    """A job that is `done` may still have failed files or unprocessed text. `complete` says that it has neither."""

    complete: bool
    files: list[JobFile]


@dataclass(frozen=True)
class Lease:
    job: str
    runner: str
    options: dict[str, Any]


class Jobs:
    """Whatever takes an `owner` treats another owner's job as one that does not exist."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, owner: str, files: Sequence[Source], registers: Sequence[Source], options: dict[str, Any]) -> str:
        job = secrets.token_hex(16)
        rows = [
            {
                "number": number,
                "name": file.name,
                "is_register": number >= len(files),
                "size": len(file.data),
                "data": file.data,
            }
            for number, file in enumerate([*files, *registers])
        ]
        with self._store.writing() as connection:
            _check_room(connection, owner, sum(len(file.data) for file in files))
            fresh = {"state": "queued", "progress": 0, "lease": 0, "starts": 0}
            connection.execute(insert(jobs).values(id=job, owner=owner, created=time.time(), options=options, **fresh))
            connection.execute(insert(job_files).values(job=job, state="waiting", outcome={}), rows)
        return job

    def all(self, owner: str) -> list[JobSummary]:
        with self._store.reading() as connection:
            rows = connection.execute(select(jobs).where(jobs.c.owner == owner).order_by(jobs.c.created.desc()))
            return [JobSummary(**_summary(row)) for row in rows]

    def get(self, owner: str, job: str) -> Job | None:
        with self._store.reading() as connection:
            if not (row := connection.execute(select(jobs).where(_owned(owner, job))).first()):
                return None
            listed = connection.execute(_sources(job, job_files.c.name, job_files.c.state, job_files.c.outcome))
            files = [JobFile(name, state, **outcome) for name, state, outcome in listed]
        complete = row.state == "done" and all(file.state == "done" and not file.unprocessed for file in files)
        return Job(**_summary(row), complete=complete, files=files)

    def cancel(self, owner: str, job: str) -> None:
        with self._store.writing() as connection:
            connection.execute(
                update(jobs).where(_owned(owner, job), jobs.c.state.in_(_OPEN)).values(state="cancelled")
            )

    def resume(self, owner: str, job: str) -> None:
        """Queues an ended job again, for its files that are not done or have unprocessed text."""
        with self._store.writing() as connection:
            _check_room(connection, owner, 0)
            ended = update(jobs).where(_owned(owner, job), jobs.c.state.not_in(_OPEN))
            if connection.execute(ended.values(state="queued", error=None, runner=None, lease=0, starts=0)).rowcount:
                lacking = job_files.c.outcome["unprocessed"].as_integer() > 0
                connection.execute(update(job_files).where(job_files.c.job == job, lacking).values(state="waiting"))

    def delete(self, owner: str, job: str) -> None:
        with self._store.writing() as connection:
            connection.execute(delete(jobs).where(_owned(owner, job)))
        delete_abandoned(self._store)

    def count_by_state(self) -> dict[str, int]:
        with self._store.reading() as connection:
            rows = connection.execute(select(jobs.c.state, func.count()).group_by(jobs.c.state))
            return {row[0]: row[1] for row in rows}

    def options(self, job: str) -> dict[str, Any]:
        with self._store.reading() as connection:
            return dict(connection.scalar(select(jobs.c.options).where(jobs.c.id == job)) or {})

    def results(self, job: str, with_origin: bool) -> Iterator[Result]:
        """What is done so far. `with_origin` reads the uploads again, for writers that give the same file back."""
        options = self.options(job)
        with self._store.reading() as connection:
            numbers = connection.scalars(
                _sources(job, job_files.c.number).where(job_files.c.results.is_not(None))
            ).all()
        for number in numbers:
            found = list(read(self.source(job, number, "results"), "jsonl"))
            if with_origin:
                uploaded = read(
                    self.source(job, number), options["from"], FormatOptions(options["tei"]), to_annotate=True
                )
                pairs = zip(found, uploaded, strict=False)
                found = [
                    replace(result, document=own.document) if own.text == result.text else result
                    for result, own in pairs
                ]
            yield from found

    def claim(self, models: Collection[str]) -> Lease | None:
        """Leases the next job that nobody works on. Owners with fewer running jobs go first."""
        now, runner = time.time(), secrets.token_hex(16)
        with self._store.reading() as connection:
            rows = connection.execute(select(jobs).where(jobs.c.state.in_(_OPEN)).order_by(jobs.c.created)).all()
        busy = [row.owner for row in rows if row.lease >= now]
        free = [row for row in rows if row.lease < now and row.options["model"] in models]
        for row in sorted(free, key=lambda row: busy.count(row.owner)):
            taking = update(jobs).where(jobs.c.id == row.id, jobs.c.state.in_(_OPEN), jobs.c.lease < now)
            with self._store.writing() as connection:
                if row.starts >= _MAX_STARTS:
                    error = f"The server died {_MAX_STARTS} times during this job. One of its files may be too large."
                    connection.execute(taking.values(state="failed", error=error))
                elif connection.execute(
                    taking.values(state="running", runner=runner, lease=now + LEASE_SECONDS, starts=row.starts + 1)
                ).rowcount:
                    return Lease(row.id, runner, row.options)
        return None

    def files(self, job: str) -> Sequence[Any]:
        """Number, size, state and kind of each upload."""
        columns = job_files.c.number, job_files.c.size, job_files.c.state, job_files.c.is_register
        with self._store.reading() as connection:
            return connection.execute(select(*columns).where(job_files.c.job == job).order_by(job_files.c.number)).all()

    def source(self, job: str, number: int, column: Literal["data", "results"] = "data") -> Source:
        wanted = select(job_files.c.name, job_files.c[column]).where(
            job_files.c.job == job, job_files.c.number == number
        )
        with self._store.reading() as connection:
            if not (row := connection.execute(wanted).first()):
                raise InputError("The job was deleted.")
        return Source(*row)

    def renew(self, lease: Lease, progress: float) -> bool:
        """False once the job is cancelled, deleted or another runner's."""
        with self._store.writing() as connection:
            return _while_leased(connection, lease, lease_until=time.time() + LEASE_SECONDS, progress=progress)

    def save(self, lease: Lease, number: int, results: Sequence[Result] | InputError) -> None:
        values: dict[str, Any] = {"state": "failed", "outcome": {"error": str(results)}}
        if not isinstance(results, InputError):
            counts = {
                "documents": len(results),
                "names": sum(len(result.entities) for result in results),
                "unprocessed": sum(result.unprocessed_characters for result in results),
            }
            values = {"state": "done", "outcome": counts, "results": b"".join(map(to_line, results))}
        with self._store.writing() as connection:
            if _while_leased(connection, lease, lease_until=time.time() + LEASE_SECONDS, starts=0):
                file = update(job_files).where(job_files.c.job == lease.job, job_files.c.number == number)
                connection.execute(file.values(values))

    def release(self, lease: Lease, state: State, error: str | None = None) -> None:
        with self._store.writing() as connection:
            finished = {"progress": 1} if state == "done" else {}
            _while_leased(connection, lease, lease_until=0, state=state, error=error, starts=0, **finished)


def _while_leased(connection: Connection, held: Lease, lease_until: float, **values: Any) -> bool:
    leased = update(jobs).where(jobs.c.id == held.job, jobs.c.runner == held.runner, jobs.c.state == "running")
    return bool(connection.execute(leased.values(lease=lease_until, **values)).rowcount)


def _check_room(connection: Connection, owner: str, size: int) -> None:
    waiting = connection.scalar(select(func.count()).where(jobs.c.owner == owner, jobs.c.state.in_(_OPEN))) or 0
    if waiting >= MAX_WAITING_JOBS:
        raise BusyError(
            f"You have {MAX_WAITING_JOBS} unfinished jobs, which is the limit. Wait for one, or cancel one."
        )
    kept = connection.scalar(select(func.sum(job_files.c.size)).join(jobs).where(jobs.c.owner == owner)) or 0
    if kept + size > MAX_KEPT_BYTES:
        raise BusyError(f"Your jobs hold {MAX_KEPT_BYTES // 10**9} GB of uploads, which is the limit. Delete some.")


def _owned(owner: str, job: str) -> ColumnElement[bool]:
    return (jobs.c.id == job) & (jobs.c.owner == owner)


def _sources(job: str, *columns: Any) -> Any:
    return select(*columns).where(job_files.c.job == job, ~job_files.c.is_register).order_by(job_files.c.number)


def _summary(row: Row[Any]) -> dict[str, Any]:
    created = datetime.fromtimestamp(row.created, UTC)
    return {
        "id": row.id,
        "state": row.state,
        "created": created,
        "model": row.options["model"],
        "progress": round(row.progress, 4),
        "error": row.error,
    }
