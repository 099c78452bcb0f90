"""Routes for jobs: uploads that are annotated in the background."""

from typing import Annotated

from fastapi import APIRouter, Depends, File, HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from onomast.api.access import Owner
from onomast.api.downloads import results_file
from onomast.api.forms import FORMATS, ModelChoice, profile_of, source_of
from onomast.api.job_runner import JobRunner
from onomast.api.service import Configured
from onomast.corpus.jobs import Job, JobSummary
from onomast.formats import FormatOptions, get_writer

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])


async def _runner(request: Request) -> JobRunner:
    runner: JobRunner = request.app.state.job_runner
    return runner


Runner = Annotated[JobRunner, Depends(_runner)]


def _job(job_id: Annotated[str, Path()], owner: Owner, runner: Runner) -> Job:
    if not (job := job_id.isalnum() and runner.jobs.get(owner, job_id)):
        raise HTTPException(404, "You have no such job.")
    return job


OwnJob = Annotated[Job, Depends(_job)]


@router.post("", status_code=202, summary="Upload files to annotate in the background")
async def submit(
    form: Annotated[ModelChoice, File()], owner: Owner, service: Configured, runner: Runner, response: Response
) -> Job:
    """Follow the job at the address in the `Location` header. A file that cannot be read does not stop the others."""

    def add() -> Job:
        annotator = form.annotator(service)  # a bad choice is refused now, not later
        options = {
            "model": annotator.settings.model,
            "profile": profile_of(form.profile),
            "context": form.context,
            "reply": form.reply or None,
            "from": form.source_format,
            "tei": annotator.profile.tei,
        }
        return _job(
            runner.jobs.add(owner, list(map(source_of, form.file)), form.register_sources, options), owner, runner
        )

    job = await run_in_threadpool(add)
    runner.look_again()
    response.headers["Location"] = f"jobs/{job.id}"
    return job


@router.get("", summary="Your jobs, newest first")
def overview(owner: Owner, runner: Runner) -> list[JobSummary]:
    return runner.jobs.all(owner)


@router.get("/{job_id}", summary="A job's progress, and the state of each file")
async def status(job: OwnJob) -> Job:
    return job


@router.get("/{job_id}/results", response_class=Response, summary="Download the results")
def results(
    job: OwnJob,
    runner: Runner,
    to: Annotated[str, Query(description=FORMATS)] = "jsonl",
    partial: Annotated[bool, Query(description="Take the finished files of a job that is not done.")] = False,
) -> Response:
    """Formats with one file for each document come as a ZIP file if there are several.

    The headers `Onomast-Unprocessed` and `Onomast-Missing-Files` count the characters and files that are lacking.
    """
    writer = get_writer(to)
    if job.state != "done" and not partial:
        raise HTTPException(409, f"The job is {job.state}. Add partial=true for the files that are finished.")
    found = list(runner.jobs.results(job.id, with_origin=writer.name != "jsonl"))
    response = results_file(found, writer, FormatOptions(runner.jobs.options(job.id).get("tei", {})))
    response.headers["Onomast-Missing-Files"] = str(sum(file.state != "done" for file in job.files))
    return response


@router.post("/{job_id}/cancel", summary="Stop a job, and keep what is finished")
async def cancel(job: OwnJob, owner: Owner, runner: Runner) -> Job:
    await run_in_threadpool(runner.jobs.cancel, owner, job.id)
    runner.interrupt(job.id)
    return await run_in_threadpool(_job, job.id, owner, runner)


@router.post("/{job_id}/resume", status_code=202, summary="Go on with what a job has left undone")
async def resume(job: OwnJob, owner: Owner, runner: Runner) -> Job:
    await run_in_threadpool(runner.jobs.resume, owner, job.id)
    runner.look_again()
    return await run_in_threadpool(_job, job.id, owner, runner)


@router.delete("/{job_id}", status_code=204, summary="Delete a job with its files, results and replies")
async def delete(job: OwnJob, owner: Owner, runner: Runner) -> None:
    await run_in_threadpool(runner.jobs.delete, owner, job.id)
    runner.interrupt(job.id)
