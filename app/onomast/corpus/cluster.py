"""Runs an annotator on Ray Data, which schedules the work, and does again whatever a dead worker had taken."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import Any
from unittest.mock import patch

from onomast.annotator import Annotator
from onomast.corpus.workers import share_out, worker_settings
from onomast.document import Document, Result
from onomast.errors import OnomastError, require_extra

_DOCUMENTS_IN_A_BLOCK = 16
_CHARACTERS_IN_A_BLOCK = 100_000
_BLOCKS_AT_ONCE = 4


@contextmanager
def connected() -> Iterator[None]:
    """Joins the cluster that RAY_ADDRESS names, or starts one that listens on loopback and contacts nothing."""
    require_extra("cluster", "ray", "pyarrow")
    address = os.environ.get("RAY_ADDRESS")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # Ray's core prints an error about Ray Data's own actors
    if not address:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # despite its name, the switch for loopback everywhere

    import ray

    try:
        # Even without dashboard and statistics, Ray's API server asks three clouds' metadata services where it runs.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(address or "local", include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise OnomastError(f"Cannot reach Ray at {address or 'this machine'}; see RAY_ADDRESS. {error}") from error
    try:
        yield
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise OnomastError(f"Ray has given up: {cause} Run the command again to go on.") from error
    finally:
        ray.shutdown()


def annotate_on_ray(
    annotator: Annotator, documents: Iterable[Document], again: Iterable[Document], workers: int | None = None
) -> Iterator[Result]:
    """Results in the order of the documents. Ray must be connected.

    The workers get bare texts. `again` gives the same documents once more, so that their files can stay on disk
    until their results are due.
    """
    for found, document in zip_longest(_results(annotator, documents, workers), again):
        if found is None or document is None or (found.id, found.text) != (document.id, document.text):
            raise OnomastError("The inputs have changed during the run. Run the command again.")
        if document.origin:
            located = (document.entity(e.start, e.end, e.label, e.confidence, e.ref) for e in found.entities)
            found = replace(found, entities=tuple(located))
        yield replace(found, document=document)


class _Worker:
    def __init__(self, recipe: dict[str, Any]) -> None:
        self._annotator = Annotator(**recipe)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[bytes]]:
        return {"block": [pickle.dumps(self._annotate(pickle.loads(block))) for block in batch["block"]]}

    def _annotate(self, documents: list[Document]) -> list[Result] | OnomastError:
        try:
            return list(self._annotator.annotate_many(documents))
        except OnomastError as error:
            return error  # raised here, it would reach the user inside Ray's traceback


def _results(annotator: Annotator, documents: Iterable[Document], workers: int | None) -> Iterator[Result]:
    import pyarrow
    import ray.data

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    workers, resources = share_out(annotator.settings, nodes, workers)
    recipe = annotator.recipe() | worker_settings(annotator.settings, workers, len(nodes))
    # Ray keeps the blocks in its object store, and moves them to disk when that is full.
    blocks = [ray.put(pyarrow.table({"block": [pickle.dumps(block)]})) for block in _blocks(documents)]
    if not blocks:
        return
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    pool = ray.data.ActorPoolStrategy(
        size=min(workers, len(blocks)),
        max_tasks_in_flight_per_actor=_BLOCKS_AT_ONCE,
        max_concurrent_calls_per_actor=_BLOCKS_AT_ONCE,
        enable_true_multi_threading=True,
    )
    dataset = ray.data.from_arrow_refs(blocks).map_batches(
        _Worker, fn_constructor_args=[recipe], batch_size=None, compute=pool, **resources
    )
    for row in dataset.iter_rows():
        outcome = pickle.loads(row["block"])
        if isinstance(outcome, OnomastError):
            raise outcome
        yield from outcome


def _blocks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    block: list[Document] = []
    for document in documents:
        block.append(replace(document, origin=None))
        if len(block) == _DOCUMENTS_IN_A_BLOCK or sum(len(each.text) for each in block) >= _CHARACTERS_IN_A_BLOCK:
            yield block
            block = []
    if block:
        yield block
