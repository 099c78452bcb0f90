"""How many workers a cluster gets, with which resources and settings."""

import math
import os
from typing import Any

from onomast.errors import InputError, OnomastError
from onomast.models.loading import kind_of
from onomast.settings import Settings
from onomast.store.database import store_url

_SERVER_VARIABLES = {"openai": "OPENAI_BASE_URL", "ollama": "OLLAMA_HOST"}


def share_out(settings: Settings, nodes: list[dict[str, float]], workers: int | None) -> tuple[int, dict[str, Any]]:
    """One worker for each GPU that the model can use, or else for each node. They divide a node's cores."""
    if not nodes:
        raise OnomastError("The Ray cluster has no node with a CPU. Start its workers first.")
    uses_gpu = kind_of(settings.model) in ("local", "tagger", "flair") and settings.device in (None, "cuda")
    gpu_nodes = [node for node in nodes if uses_gpu and node.get("GPU")]
    gpus = int(sum(node["GPU"] for node in gpu_nodes))
    workers = workers or gpus or len(nodes)
    if gpus:
        on_a_gpu = math.ceil(workers / gpus)
        cores = min(node["CPU"] / node["GPU"] for node in gpu_nodes) / on_a_gpu
    else:
        cores = min(node["CPU"] for node in nodes) / math.ceil(workers / len(nodes))
    if kind_of(settings.model) in _SERVER_VARIABLES:
        cores = min(cores, 1)
    return workers, {"num_cpus": _rounded_down(cores), "num_gpus": _rounded_down(1 / on_a_gpu) if gpus else 0}


def _rounded_down(share: float) -> float:
    """Ray takes whole numbers above 1, and fractions below it."""
    return math.floor(share) or math.floor(share * 1000) / 1000


def worker_settings(settings: Settings, workers: int, nodes: int) -> dict[str, Any]:
    """Those that differ from the settings of a single process."""
    if settings.budget is not None:
        raise InputError("Workers cannot share a --budget. Leave it out, or run without --engine ray.")
    stores_replies = not settings.no_cache and kind_of(settings.model) in ("local", *_SERVER_VARIABLES)
    if stores_replies and nodes > 1 and store_url(settings).get_backend_name() == "sqlite":
        raise InputError("SQLite cannot serve several machines. Set ONOMAST_STORE to PostgreSQL, or add --no-cache.")
    rates = {"requests_per_minute": settings.requests_per_minute, "tokens_per_minute": settings.tokens_per_minute}
    return {
        # A worker's own environment must not send the texts elsewhere.
        "base_url": settings.base_url or os.environ.get(_SERVER_VARIABLES.get(kind_of(settings.model), "")),
        "home": settings.home.absolute(),
        **{name: rate / workers for name, rate in rates.items() if rate},
    }
