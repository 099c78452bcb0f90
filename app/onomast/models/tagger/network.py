"""The encoder with its labelling layer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import torch
import transformers

from onomast.models.adapters import Adapter
from onomast.models.int8 import quantise
from onomast.models.runtime import Runtime, enough_memory, load_model, load_tokenizer
from onomast.models.tagger.tags import Chances, tag_count
from onomast.models.tagger.windows import Window, batches
from onomast.models.tagger.words import Speller

# On a CPU, a batch that fits the cache is faster than a large one.
_CPU_BATCH_PIECES = 768
_GPU_BATCH_PIECES = 16384


def load_encoder(base: str, revision: str | None, runtime: Runtime, labels: Sequence[str], **changes: Any) -> Any:
    if runtime.device.type == "cpu":
        changes["attn_implementation"] = "eager"  # on windows this short, faster than the fused kernel
    auto_class = transformers.AutoModelForTokenClassification
    return load_model(auto_class, base, revision, runtime, num_labels=tag_count(labels), **changes)


def word_scores(model: Any, speller: Speller, batch: Sequence[Window]) -> torch.Tensor:
    """One row of logits for each kept word of each window: that of its first piece."""
    # The matrix kernels are built anew for each shape, so keep the shapes few.
    length = -(-max(window.size for window in batch) // 8) * 8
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
        self.speller = Speller(load_tokenizer(adapter.base, adapter.revision))
        labels, layers = adapter.info["labels"], adapter.info["layers"]
        as_stored = replace(runtime, dtype=torch.float32)
        encoder = load_encoder(adapter.base, adapter.revision, as_stored, labels, num_hidden_layers=layers)
        self._model = adapter.merged_into(encoder)
        _cast(self._model, runtime.dtype)
        if runtime.precision == "int8":
            quantise(self._model.base_model)
        self._batch_pieces = _CPU_BATCH_PIECES if runtime.device.type == "cpu" else _GPU_BATCH_PIECES

    def chances(self, windows: Sequence[Window]) -> list[Chances]:
        """For each window, the chance of each tag for each kept word."""
        found: dict[int, Chances] = {}
        with torch.inference_mode(), enough_memory():
            for batch in batches(enumerate(windows), self._batch_pieces):
                chances = word_scores(self._model, self.speller, [window for _, window in batch]).softmax(1)
                rows = np.split(
                    chances.cpu().numpy(), np.cumsum([len(window.kept) for _, window in batch[:-1]], dtype=int)
                )
                found.update(zip((index for index, _ in batch), rows, strict=True))
        return [found[index] for index in range(len(windows))]


def _cast(model: Any, dtype: torch.dtype) -> None:
    """All but the vocabulary, which is most of the file: left as it is, only the rows that a text needs are read."""
    vocabulary = model.get_input_embeddings()
    vocabulary.register_forward_hook(lambda module, ids, rows: rows.to(dtype))
    for weight in model.parameters():
        if weight is not vocabulary.weight:
            weight.data = weight.data.to(dtype)
