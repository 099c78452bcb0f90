"""A trained adapter's folder: peft's two files, and `onomast.json` with what Onomast needs to use them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from onomast.errors import ModelError
from onomast.tasks import Map

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
INFO = "onomast.json"
CHECKPOINT = "checkpoint.safetensors"
_ROWS = 32


@dataclass(frozen=True)
class Adapter:
    """`base` and `revision` name the model that it was trained on. `info["target"]` is `tagger` or `llm`."""

    folder: Path
    base: str
    revision: str | None
    info: Mapping[str, Any]

    @cached_property
    def digest(self) -> str:
        with (self.folder / WEIGHTS).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def merged_into(self, model: Any, each: Map = map) -> Any:
        """The base model with the adapter added into its weights, so that it costs no time."""
        from peft import PeftModel
        from peft.tuners import lora
        from safetensors import SafetensorError

        try:
            adapted = PeftModel.from_pretrained(model, self.folder)
            layers = {name: part for name, part in adapted.named_modules() if isinstance(part, lora.Linear)}
            for name, merged in zip(layers, each(_merged, layers.values()), strict=True):
                adapted.set_submodule(name, merged)
            return adapted.merge_and_unload().eval()
        except SafetensorError as error:
            raise ModelError(f"{self.folder / WEIGHTS} is damaged ({error}). Copy or train it again.") from error
        except (RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise ModelError(f"The adapter in {self.folder} does not fit {self.base}: {cause}") from error


def _merged(layer: Any) -> Any:
    """The sum that peft would make, a few rows at a time: its whole matrices in fp32 take three times as long."""
    down, up = layer.lora_A["default"].weight.data, layer.lora_B["default"].weight.data
    for rows, factors in zip(layer.base_layer.weight.data.split(_ROWS), up.split(_ROWS), strict=True):
        rows += (factors @ down).mul_(layer.scaling["default"])
    return layer.base_layer


def read_adapter(folder: Path) -> Adapter:
    for name in (CONFIG, WEIGHTS, INFO):
        if not (folder / name).is_file():
            raise ModelError(f"{folder} has no {name}. Name a folder that `onomast train` has finished.")
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        info = json.loads((folder / INFO).read_bytes())
        return Adapter(folder, config["base_model_name_or_path"], config["revision"], dict(info))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The settings in {folder} are damaged ({error}). Copy or train it again.") from error
