"""The training loop that both targets share: seeded, and resumable to the same weights."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from onomast.errors import InputError, OnomastError
from onomast.files import write_atomically
from onomast.models.adapters import CHECKPOINT, CONFIG, INFO, WEIGHTS, Adapter
from onomast.models.runtime import Precision, enough_memory

Batch = TypeVar("Batch")

_WARM_UP = 0.06
_WANTED_CHARACTERS = 600_000  # about 200 steps


@dataclass(frozen=True)
class Run:
    """What the user chose. Each target has its own default for a value that is None.

    `on_step` gets the steps done, all steps and the loss, which is NaN for a step that only reads.
    """

    folder: Path
    seed: int = 0
    learning_rate: float | None = None
    epochs: float | None = None
    base: str | None = None
    rank: int | None = None
    device: str | None = None
    precision: Precision | None = None
    on_step: Callable[[int, int, float], None] = lambda done, total, loss: None
    checkpoint_seconds: float = 60


def default_epochs(characters: int) -> int:
    """Few pages are gone through more often, since it is the number of steps that counts."""
    return min(max(round(_WANTED_CHARACTERS / characters), 3), 40)


def earlier_weights(adapter: Adapter | None, run: Run, default_rank: int) -> tuple[dict[str, torch.Tensor], int]:
    """The weights to go on from, if any, and the rank to train at."""
    if adapter is None:
        return {}, run.rank or default_rank
    trained = load_file(adapter.folder / WEIGHTS)
    rank = next(len(weight) for name, weight in trained.items() if "lora_A" in name)
    if run.rank not in (None, rank):
        raise InputError(f"The adapter to go on from has rank {rank}. Leave --rank out, or give --base {adapter.base}.")
    return trained, rank


def with_lora(model: Any, seed: int, rank: int, **config: Any) -> Any:
    """The model frozen, with a new adapter that pins the revision of its base. `config` goes to peft's LoraConfig."""
    torch.manual_seed(seed)
    adapted = get_peft_model(model, LoraConfig(r=rank, lora_alpha=rank, **config), revision=model.revision)
    for weight in _trainable(adapted).values():
        weight.data = weight.data.float()  # small updates vanish in bf16
    return adapted


def fit(
    model: Any, batches: Sequence[Batch], loss: Callable[[Batch], torch.Tensor], run: Run, learning_rate: float
) -> None:
    """One optimiser step for each batch, going on from the checkpoint in the run's folder if there is one.

    Batches are plain data: their `repr` tells whether a checkpoint belongs to this run.
    """
    weights = _trainable(model)
    optimiser = torch.optim.AdamW(weights.values(), lr=learning_rate, betas=(0.9, 0.98), fused=True)
    shapes = [(name, *weight.shape) for name, weight in weights.items()]
    fingerprint = _fingerprint([model.config.name_or_path, shapes, run.seed, learning_rate, *batches])
    checkpoint = _Checkpoint(run.folder / CHECKPOINT, fingerprint, weights, optimiser)
    in_bf16 = any(weight.dtype == torch.bfloat16 for weight in model.parameters())
    saved = time.monotonic()
    model.train()
    with enough_memory():
        for step in range(checkpoint.restore(), len(batches)):
            torch.manual_seed(run.seed + step)
            optimiser.param_groups[0]["lr"] = learning_rate * _pace(step, len(batches))
            with torch.autocast(model.device.type, torch.bfloat16, enabled=in_bf16):
                value = loss(batches[step])
            if not value.isfinite():
                raise OnomastError(f"Training diverged at step {step + 1}. Start again with a lower learning rate.")
            torch.autograd.backward(value)
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if step + 1 == len(batches) or time.monotonic() - saved >= run.checkpoint_seconds:
                checkpoint.save(step + 1)
                saved = time.monotonic()
            run.on_step(step + 1, len(batches), value.item())
    model.eval()


def save_adapter(model: Any, folder: Path, info: Mapping[str, Any]) -> None:
    """Writes what `read_adapter` reads, the weights in half precision, and removes the checkpoint."""
    state = get_peft_model_state_dict(model, save_embedding_layers=False)
    config = model.peft_config["default"].to_dict() | {"inference_mode": True}
    write_atomically(folder / WEIGHTS, [save({name: weight.half().cpu() for name, weight in state.items()})])
    for name, values in ((CONFIG, config), (INFO, dict(info))):
        write_atomically(folder / name, [json.dumps(values, indent=2, default=sorted).encode(), b"\n"])
    (folder / CHECKPOINT).unlink(missing_ok=True)


def _trainable(model: Any) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def _pace(step: int, steps: int) -> float:
    """The share of the learning rate: a short climb, then a straight fall."""
    return min((step + 1) / max(_WARM_UP * steps, 1), (steps - step) / ((1 - _WARM_UP) * steps), 1)


def _fingerprint(parts: Sequence[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(repr(part).encode())
    return digest.hexdigest()


@dataclass(frozen=True)
class _Checkpoint:
    """The trained weights and the optimiser's state in one safetensors file, so that resuming unpickles nothing."""

    path: Path
    fingerprint: str
    weights: Mapping[str, torch.Tensor]
    optimiser: torch.optim.Optimizer

    def save(self, done: int) -> None:
        tensors = {name: weight.detach().cpu() for name, weight in self.weights.items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{key}": value.cpu() for key, value in state.items()}
        write_atomically(self.path, [save(tensors, {"fingerprint": self.fingerprint, "done": str(done)})])

    def restore(self) -> int:
        """The number of steps already taken."""
        if not self.path.exists():
            return 0
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
        except SafetensorError as error:
            raise InputError(f"{self.path} is damaged. Delete it to start again.") from error
        if metadata.get("fingerprint") != self.fingerprint:
            raise InputError(
                f"{self.path} is from a run with other files or options. "
                "Repeat that command to finish it, or delete the checkpoint to start again."
            )
        state: dict[int, dict[str, torch.Tensor]] = {}
        for name, tensor in load_file(self.path).items():
            if name in self.weights:
                self.weights[name].data.copy_(tensor)
            else:
                _, index, key = name.split("/")
                state.setdefault(int(index), {})[key] = tensor.clone()
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        return int(metadata["done"])
