"""The encoder with its labelling layer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import torch
import transformers

from onomast.models.adapters import Adapter
from onomast.models.int8 import quantise
from onomast.models.runtime import Runtime, enough_memory, hub_file, load_model, load_tokenizer, workers
from onomast.models.tagger.tags import Chances, tag_count
from onomast.models.tagger.windows import Window, batches
from onomast.models.tagger.words import Speller
from onomast.tasks import Map

# On a CPU, a batch that fits the cache is faster than a large one.
_CPU_BATCH_PIECES = 768
_GPU_BATCH_PIECES = 16384
_XLM_R = "FacebookAI/xlm-roberta-base"
_XLM_R_TOKENS = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}


def load_encoder(base: str, revision: str | None, runtime: Runtime, labels: Sequence[str], **changes: Any) -> Any:
    if runtime.device.type == "cpu":
        changes["attn_implementation"] = "eager"  # on windows this short, faster than the fused kernel
    auto_class = transformers.AutoModelForTokenClassification
    return load_model(auto_class, base, revision, runtime, num_labels=tag_count(labels), **changes)


def word_scores(model: Any, speller: Speller, batch: Sequence[Window]) -> torch.Tensor:
    """One row of logits for each kept word of each window: that of its first piece."""
    length = max(window.padded_size for window in batch)
    rows, places = [], []
    for row, window in enumerate(batch):
        pieces = [speller.first, *(piece for word in window.words for piece in word), speller.last]
        rows.append(pieces + [speller.padding] * (length - len(pieces)))
        starts = list(accumulate(map(len, window.words), initial=row * length + 1))
        places += starts[window.kept.start : window.kept.stop]
    ids = torch.tensor(rows, device=model.device)
    logits: torch.Tensor = model(input_ids=ids, attention_mask=ids != speller.padding).logits
    return logits.flatten(0, 1)[places].float()


class Network:
    def __init__(self, adapter: Adapter, runtime: Runtime) -> None:
        self._workers = workers(runtime)
        self.speller = load_speller(adapter)
        self._model = _ready_to_tag(adapter, runtime, self._workers.map)
        self._batch_pieces = _CPU_BATCH_PIECES if runtime.device.type == "cpu" else _GPU_BATCH_PIECES

    def chances(self, windows: Sequence[Window]) -> list[Chances]:
        """For each window, the chance of each tag for each kept word."""
        # Padding changes the rounding, so a window is never padded for another's sake: its names are its own.
        by_size = defaultdict(list)
        for index, window in enumerate(windows):
            by_size[window.padded_size].append((index, window))
        work = [batch for size in sorted(by_size, reverse=True) for batch in batches(by_size[size], self._batch_pieces)]
        found: dict[int, Chances] = {}
        for answers in self._workers.map(self._batch_chances, work):
            found |= answers
        return [found[index] for index in range(len(windows))]

    def _batch_chances(self, batch: Sequence[tuple[int, Window]]) -> dict[int, Chances]:
        with torch.inference_mode(), enough_memory():
            chances = word_scores(self._model, self.speller, [window for _, window in batch]).softmax(1).cpu()
            parts = chances.split_with_sizes([len(window.kept) for _, window in batch])
            return {index: part.numpy() for (index, _), part in zip(batch, parts, strict=True)}


def load_speller(adapter: Adapter) -> Speller:
    if adapter.base != _XLM_R:
        return Speller(load_tokenizer(adapter.base, adapter.revision))
    # Its own class would parse the 250,000 pieces four times over, only to build what the file already holds.
    file = hub_file(adapter.base, adapter.revision, "tokenizer.json")
    return Speller(transformers.PreTrainedTokenizerFast(tokenizer_file=file, **_XLM_R_TOKENS))


def _ready_to_tag(adapter: Adapter, runtime: Runtime, each: Map) -> Any:
    labels, layers = adapter.info["labels"], adapter.info["layers"]
    as_stored = replace(runtime, dtype=torch.float32)
    model = adapter.merged_into(
        load_encoder(adapter.base, adapter.revision, as_stored, labels, num_hidden_layers=layers), each
    )
    _cast(model, runtime.dtype)
    if runtime.precision == "int8":
        quantise(model.base_model, each)
    return model


def _cast(model: Any, dtype: torch.dtype) -> None:
    """All but the vocabulary, which is most of the file: left as it is, only the rows that a text needs are read."""
    vocabulary = model.get_input_embeddings()
    vocabulary.register_forward_hook(lambda module, ids, rows: rows.to(dtype))
    for weight in model.parameters():
        if weight is not vocabulary.weight:
            weight.data = weight.data.to(dtype)
