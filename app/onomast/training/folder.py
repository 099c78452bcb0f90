"""The folder that a training run writes to."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from onomast.errors import InputError
from onomast.models.adapters import CHECKPOINT, INFO


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """Takes a new or empty folder, or that of an interrupted run: never a finished model, nor the user's own files."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new folder for the model.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / CHECKPOINT).exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        content = "a trained model" if (folder / INFO).exists() else "other files"
        raise InputError(f"{folder} already holds {content}. Name a new folder, so that nothing is overwritten.")
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):  # it goes only if a run that failed early left it empty
                folder.rmdir()
