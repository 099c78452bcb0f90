"""Which weights a `local:` name stands for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from onomast.errors import InputError, ModelError
from onomast.models import adapters
from onomast.models.adapters import Adapter, read_adapter

SHIPPED = Path(__file__).parent / "default"


@dataclass(frozen=True)
class Weights:
    """A chat model by hub id or folder, and the adapter that is used with it."""

    base: str
    revision: str | None = None
    adapter: Adapter | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        folder = SHIPPED if name.lower() == "default" else Path(name).expanduser()
        if not folder.is_dir():
            if folder.is_absolute() or name.startswith(".") or folder.exists():
                raise InputError(f"{name} is no folder. Name a model's folder, an adapter's folder or a hub id.")
            return cls(name)
        if (folder / "config.json").is_file() and not (folder / adapters.CONFIG).is_file():
            return cls(str(folder))
        adapter = read_adapter(folder)
        if adapter.info.get("target") != "llm":
            raise InputError(f"{folder} holds a tagger. Use it as tagger:{name}.")
        if missing := {"layers", "threshold", "other_type_bonus"} - adapter.info.keys():
            raise ModelError(f"The settings in {folder} lack {', '.join(sorted(missing))}. Copy or train it again.")
        return cls(adapter.base, adapter.revision, adapter)

    @cached_property
    def version(self) -> str | None:
        """Changes when the weights in a folder do."""
        if self.adapter:
            return self.adapter.digest
        states = [file.stat() for file in sorted(Path(self.base).glob("*.safetensors"))]
        return " ".join(f"{state.st_size}:{state.st_mtime_ns}" for state in states) or None
