"""Find names in historical documents, and leave the source untouched."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from onomast.annotator import Annotator
    from onomast.document import Document, Entity, Result
    from onomast.errors import InputError, ModelError, OnomastError
    from onomast.formats import read
    from onomast.prompting.profile import Profile, load_profile

__all__ = [
    "Annotator", "Document", "Entity", "InputError", "ModelError", "OnomastError", "Profile", "Result",
    "load_profile", "read",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `onomast --help` quick.
    if name in __all__:
        for module in ("errors", "document", "formats", "prompting.profile", "annotator"):
            if found := getattr(importlib.import_module(f"onomast.{module}"), name, None):
                return found
    raise AttributeError(f"module 'onomast' has no attribute '{name}'")
