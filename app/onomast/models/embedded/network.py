"""Loads the chat model's network: whole for speaking, or its first layers for reading."""

from dataclasses import replace
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from onomast.models.adapters import Adapter
from onomast.models.embedded.head import TagHead
from onomast.models.embedded.layers import PLAIN_ATTENTION
from onomast.models.embedded.weights import Weights
from onomast.models.int8 import quantise
from onomast.models.runtime import Runtime, load_model, workers
from onomast.tasks import Map


def speaking_network(weights: Weights, runtime: Runtime) -> Any:
    """Without any adapter."""
    model = load_model(AutoModelForCausalLM, weights.base, weights.revision, _loading(runtime))
    with workers(runtime) as pool:
        return _at_precision(model, runtime, pool.map)


def reading_network(adapter: Adapter, runtime: Runtime, each: Map = map) -> Any:
    model = first_layers(Weights(adapter.base, adapter.revision), adapter.info["layers"], _loading(runtime))
    return _at_precision(adapter.merged_into(model, each), runtime, each)


def first_layers(weights: Weights, layers: int, runtime: Runtime) -> Any:
    """With an untrained `tag_head`."""
    model = load_model(AutoModelForCausalLM, weights.base, weights.revision, runtime, num_hidden_layers=layers)
    if runtime.device.type == "cpu":
        model.set_attn_implementation(PLAIN_ATTENTION)
    model.tag_head = TagHead(model.config.hidden_size).to(runtime.device)
    return model


def _loading(runtime: Runtime) -> Runtime:
    """Weights that become int8 are mapped in bf16, as chat models are stored: a copy in fp32 would take gigabytes."""
    return replace(runtime, dtype=torch.bfloat16) if runtime.precision == "int8" else runtime


def _at_precision(model: Any, runtime: Runtime, each: Map) -> Any:
    if runtime.precision == "int8":
        quantise(model.get_decoder(), each)
    return model.float() if runtime.dtype == torch.float32 else model
