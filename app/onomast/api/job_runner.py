"""Works through the queue of jobs while the server runs."""

import asyncio
import contextlib
import logging
from functools import partial

from onomast.annotator import Annotator
from onomast.api.service import Service
from onomast.corpus.jobs import Jobs, Lease
from onomast.document import Document, Result
from onomast.errors import InputError, OnomastError
from onomast.formats import read
from onomast.models.stored import replies_for
from onomast.store.replies import User
from onomast.tasks import all_or_nothing

_JOBS_AT_ONCE = 4
_FILES_AT_ONCE = 128
_PULSE_SECONDS = 1

_log = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.jobs = Jobs(service.store)
        self._wanted = asyncio.Event()
        self._running: dict[asyncio.Task[None], str] = {}

    def look_again(self) -> None:
        self._wanted.set()

    def interrupt(self, job: str) -> None:
        """Stops a cancelled or deleted job now. Another server's runner notices at its next pulse."""
        for task in [task for task, running in self._running.items() if running == job]:
            task.cancel()

    async def run(self) -> None:
        try:
            while True:
                self._wanted.clear()
                try:
                    await self._start_jobs()
                except OnomastError:
                    _log.exception("The queue cannot be read")
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_PULSE_SECONDS):
                        await self._wanted.wait()
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _start_jobs(self) -> None:
        models = list(self._service.annotators)
        while len(self._running) < _JOBS_AT_ONCE and (lease := await asyncio.to_thread(self.jobs.claim, models)):
            task = asyncio.create_task(self._hold(lease))
            self._running[task] = lease.job
            task.add_done_callback(self._running.pop)
            task.add_done_callback(lambda _: self.look_again())

    async def _hold(self, lease: Lease) -> None:
        """Keeps the lease alive while the work goes on, and records how it ended."""
        work = _Work(self._service, self.jobs, lease)
        with replies_for(User(job=lease.job)):
            task = asyncio.create_task(work.run())
        release = partial(self.jobs.release, lease, "queued")
        _log.info("Job started", extra={"job": lease.job})
        try:
            while not (await asyncio.wait([task], timeout=_PULSE_SECONDS))[0]:
                if not await asyncio.to_thread(self.jobs.renew, lease, work.progress):
                    return
            task.result()
            release = partial(self.jobs.release, lease, "done")
            _log.info("Job done", extra={"job": lease.job})
        except Exception as error:
            _log.exception("Job failed", extra={"job": lease.job})
            message = (
                str(error) if isinstance(error, OnomastError) else "The server hit a fault. Its log has the details."
            )
            release = partial(self.jobs.release, lease, "failed", message)
        finally:
            task.cancel()
            await asyncio.to_thread(release)


class _Work:
    def __init__(self, service: Service, jobs: Jobs, lease: Lease) -> None:
        self._service, self._jobs, self._lease = service, jobs, lease
        self._slots = asyncio.Semaphore(_FILES_AT_ONCE)
        self._total = 1
        self._done: dict[int, float] = {}

    @property
    def progress(self) -> float:
        return min(sum(list(self._done.values())) / self._total, 1)

    async def run(self) -> None:
        files = await asyncio.to_thread(self._jobs.files, self._lease.job)
        annotator = await asyncio.to_thread(self._annotator, [file.number for file in files if file.is_register])
        sources = [file for file in files if not file.is_register]
        self._total = sum(file.size for file in sources) or 1
        self._done = {file.number: file.size * (file.state != "waiting") for file in sources}
        await all_or_nothing(
            self._file(annotator, file.number, file.size) for file in sources if file.state == "waiting"
        )

    def _annotator(self, registers: list[int]) -> Annotator:
        options = self._lease.options
        sources = [self._jobs.source(self._lease.job, number) for number in registers]
        return self._service.choose(options["model"], options["profile"], options["context"], options["reply"], sources)

    def _documents(self, annotator: Annotator, number: int) -> list[Document]:
        source = self._jobs.source(self._lease.job, number)
        results = read(source, self._lease.options["from"], annotator.format_options, to_annotate=True)
        return [result.document for result in results]

    async def _file(self, annotator: Annotator, number: int, size: int) -> None:
        async with self._slots:
            outcome: list[Result] | InputError
            try:
                documents = await asyncio.to_thread(self._documents, annotator, number)
            except InputError as error:
                outcome = error
            else:
                characters = sum(len(document.text) for document in documents) or 1

                def advance(piece: Result, share: float) -> None:
                    self._done[number] += size * share * len(piece.text) / characters

                outcome = await self._service.recognise_all(annotator, documents, advance)
            await asyncio.to_thread(self._jobs.save, self._lease, number, outcome)
            self._done[number] = size
