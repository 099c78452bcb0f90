"""Trains a tagger: an adapter and a labelling layer on an encoder."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from peft import get_peft_model_state_dict, set_peft_model_state_dict

from onomast.document import Result, Span
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast.models.adapters import INFO, Adapter
from onomast.models.runtime import Runtime, choose_runtime, load_config, load_tokenizer
from onomast.models.tagger import SHIPPED, find_adapter, tags
from onomast.models.tagger.network import load_encoder, word_scores
from onomast.models.tagger.windows import WIDTH, Window, batches, windows
from onomast.models.tagger.words import Speller, source_words
from onomast.training.loop import Run, default_epochs, earlier_weights, fit, save_adapter, with_lora

Example = tuple[list[int], Window]

RANK = 32
LEARNING_RATE = 6e-4
THRESHOLD = 0.4

_BATCH_PIECES = 1024


@dataclass(frozen=True)
class Start:
    """An encoder, of which the lowest `layers` are used, and perhaps a tagger trained on it to go on from."""

    base: str
    revision: str | None = None
    layers: int | None = None
    tagger: Adapter | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        if name.lower() == SHIPPED or (Path(name).expanduser() / INFO).exists():
            tagger = find_adapter(name)
            return cls(tagger.base, tagger.revision, tagger.info["layers"], tagger)
        # The adapter records its base, and must find a folder from wherever it is used.
        folder = Path(name).expanduser()
        return cls(str(folder.resolve()) if folder.is_dir() else name)


def train(results: Sequence[Result], run: Run) -> None:
    epochs = run.epochs or default_epochs(sum(len(result.text) for result in results))
    passes = [results] * math.ceil(epochs)
    train_passes(passes, run, Start.named((run.base or SHIPPED).removeprefix("tagger:")), share=epochs / len(passes))


def train_passes(passes: Sequence[Sequence[Result]], run: Run, start: Start, share: float = 1) -> None:
    """Goes through the passes in order, each shuffled, and stops after `share` of all steps."""
    labels = sorted({entity.label for results in passes for result in results for entity in result.entities})
    runtime = choose_runtime(run.device, run.precision, training=True)
    tokenizer = load_tokenizer(start.base, start.revision)
    if tokenizer.cls_token_id is None:
        raise InputError(f"{start.base} is not an encoder such as BERT or XLM-R. For a chat model, use --target llm.")
    speller = Speller(tokenizer)
    model = _new_model(start, labels, run, runtime)
    chance = random.Random(run.seed)
    steps = [batch for results in passes for batch in _shuffled_batches(results, labels, speller, chance)]

    def loss(batch: list[Example]) -> torch.Tensor:
        scores = word_scores(model, speller, [window for _, window in batch])
        expected = torch.tensor([tag for row, _ in batch for tag in row], device=scores.device)
        return torch.nn.functional.cross_entropy(scores, expected)

    fit(model, steps[: math.ceil(share * len(steps))], loss, run, run.learning_rate or LEARNING_RATE)
    info = {"target": "tagger", "labels": labels, "layers": model.config.num_hidden_layers, "threshold": THRESHOLD}
    save_adapter(model, run.folder, info)


def _new_model(start: Start, labels: Sequence[str], run: Run, runtime: Runtime) -> Any:
    layers = start.layers or load_config(start.base, start.revision).num_hidden_layers
    torch.manual_seed(run.seed)
    encoder = load_encoder(start.base, start.revision, runtime, labels, num_hidden_layers=layers)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0  # drawing the masks is slow on a CPU
    inner = encoder.base_model.named_modules()
    linear = sorted({name.rpartition(".")[2] for name, module in inner if isinstance(module, torch.nn.Linear)})
    trained, rank = earlier_weights(start.tagger, run, RANK)
    model = with_lora(encoder, run.seed, rank, task_type="TOKEN_CLS", target_modules=linear)
    if start.tagger:
        _take_over(model, labels, trained, start.tagger.info["labels"])
    return model


def _take_over(model: Any, labels: Sequence[str], trained: dict[str, torch.Tensor], known: Sequence[str]) -> None:
    """The earlier tagger's adapter, and the rows of its labelling layer for the labels that both have."""
    standard = [standard_label(label) for label in known]
    rows = {0: 0}
    for number, label in enumerate(map(standard_label, labels)):
        if label in standard:
            rows |= {2 * number + step: 2 * standard.index(label) + step for step in (1, 2)}
    for name, weight in get_peft_model_state_dict(model, save_embedding_layers=False).items():
        if "lora_" not in name:
            head = weight.to("cpu", copy=True)
            head[list(rows)] = trained[name][list(rows.values())].float()
            trained[name] = head
    set_peft_model_state_dict(model, trained)


def _shuffled_batches(
    results: Sequence[Result], labels: Sequence[str], speller: Speller, chance: random.Random
) -> list[list[Example]]:
    examples = [example for result in results for example in _examples(result, labels, speller, chance)]
    chance.shuffle(examples)
    shuffled = list(batches(examples, _BATCH_PIECES))
    chance.shuffle(shuffled)
    return shuffled


def _examples(result: Result, labels: Sequence[str], speller: Speller, chance: random.Random) -> Iterator[Example]:
    """Windows of a width that changes from pass to pass, so that a word is seen in several surroundings."""
    words = source_words(result.text)
    names = [Span(entity.start, entity.end, entity.label) for entity in result.entities]
    expected = iter(tags.encode(words, names, labels))
    for window in windows([speller.spell(word.form) for word in words], chance.randint(WIDTH // 2, WIDTH)):
        yield [next(expected) for _ in window.kept], window
