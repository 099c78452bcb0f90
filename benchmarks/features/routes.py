"""The features as HTTP requests. Each function takes a client and the folder of the samples."""

import time
from collections.abc import Callable
from pathlib import Path

import httpx

Route = Callable[[httpx.Client, Path], httpx.Response]


def upload(path: str, file: str, register: str | None = None, **fields: str) -> Route:
    def send(client: httpx.Client, folder: Path) -> httpx.Response:
        sources = sorted((folder / file).iterdir()) if (folder / file).is_dir() else [folder / file]
        parts = [*(("file", source) for source in sources), *([("register", folder / register)] if register else [])]
        return client.post(path, data=fields, files=[(name, (part.name, part.read_bytes())) for name, part in parts])

    return send


def texts(path: str, **files: str) -> Route:
    return lambda client, folder: client.post(
        path, json={field: (folder / file).read_text("utf-8") for field, file in files.items()}
    )


def job(client: httpx.Client, folder: Path) -> httpx.Response:
    """From the upload to the download."""
    address = "jobs/" + upload("jobs", "folder")(client, folder).raise_for_status().json()["id"]
    started = time.perf_counter()
    while client.get(address).json()["state"] in ("queued", "running"):
        time.sleep((time.perf_counter() - started) / 10)  # asking often would be most of the server's work
    return client.get(f"{address}/results")
