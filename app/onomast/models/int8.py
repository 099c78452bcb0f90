"""Linear layers that multiply in 8-bit integers, on oneDNN's kernels for x86 CPUs.

A transformer's activations have a few huge channels, which would leave the others no resolution. Inputs and weights are
therefore both turned by a Hadamard matrix, which spreads those channels out and leaves the product as it was. Each
token has a scale of its own, so that a text's result does not depend on what else is in its batch.
"""

import math
import threading
from typing import Any

import torch
from torch import Tensor, nn

from onomast.models.runtime import has_vnni
from onomast.tasks import Map

_BLOCK = 64
_ZERO = 128
# So many weights fit a core's cache. A whole matrix at once takes eight times as long, mostly to get fresh memory.
_WEIGHTS_AT_ONCE = 2**17


def quantise(module: nn.Module, each: Map = map) -> None:
    """Replaces every linear layer inside `module`. Adapters must be merged first."""
    inputs = _Inputs()

    def convert(name: str) -> None:
        module.set_submodule(name, _Int8Linear(module.get_submodule(name), inputs))

    list(each(convert, [name for name, layer in module.named_modules() if isinstance(layer, nn.Linear)]))


class _Inputs(threading.local):
    """Quantises a layer's input once for all the layers that read it, such as query, key and value, in each thread."""

    def __init__(self) -> None:
        self._rotations: dict[tuple[int, torch.dtype], Tensor] = {}
        self._last: tuple[Tensor, Tensor, Tensor] | None = None

    def rotated(self, matrix: Tensor) -> Tensor:
        width = matrix.shape[-1]
        block = math.gcd(width, _BLOCK)
        if (block, matrix.dtype) not in self._rotations:
            self._rotations[block, matrix.dtype] = _hadamard(block).to(matrix.dtype)
        return (matrix.reshape(-1, block) @ self._rotations[block, matrix.dtype]).view(-1, width)

    def quantised(self, activations: Tensor) -> tuple[Tensor, Tensor]:
        """Unsigned bytes, since oneDNN has no fast kernel for signed ones, and the scale of each row."""
        last = self._last
        if last is None or last[0] is not activations:
            rows = self.rotated(activations)
            # 126, because the scale itself is rounded in bf16.
            scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-6) / 126
            levels = rows.div_(scales).round_().add_(_ZERO).to(torch.uint8)
            last = self._last = activations, levels, scales
        return last[1], last[2]


class _Int8Linear(nn.Module):
    def __init__(self, linear: Any, inputs: _Inputs) -> None:
        super().__init__()
        levels, self._scales = _quantised_weight(linear.weight.detach(), inputs)
        self._weight = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zero_points = torch.zeros(len(levels), dtype=torch.long)
        self._bias = None if linear.bias is None else linear.bias.detach()
        self._inputs = inputs

    def forward(self, activations: Tensor) -> Tensor:
        levels, scales = self._inputs.quantised(activations)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            _ZERO,
            self._weight,
            self._scales,
            self._zero_points,
            None,
            1.0,
            0,
            scales.dtype,
            "none",
            [],
            "",
        )
        product = (
            product.mul_(scales) if self._bias is None else torch.addcmul(self._bias, product, scales, out=product)
        )
        return product.view(*activations.shape[:-1], -1)


def _quantised_weight(weight: Tensor, inputs: _Inputs) -> tuple[Tensor, Tensor]:
    """Signed bytes, and the scale of each row."""
    # Without VNNI, pairs of products are summed in 16 bits, which full-range weights would overflow.
    highest = 127 if has_vnni() else 63
    levels, scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
    step = max(_WEIGHTS_AT_ONCE // weight.shape[1], 1)
    for start in range(0, len(weight), step):
        part = slice(start, start + step)
        rows = inputs.rotated(weight[part].float())
        scales[part] = rows.abs().amax(1).clamp_min(1e-8) / highest
        levels[part] = rows.div_(scales[part, None]).round_()
    return levels, scales


def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(size)
