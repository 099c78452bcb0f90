"""Trains an adapter for the embedded language model: first the layer that chooses tags, then LoRA together with it."""

import math
import random
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from peft import set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch import Tensor

from onomast.document import Result, Span
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast.models.embedded.model import READING_CHUNK
from onomast.models.embedded.network import first_layers
from onomast.models.embedded.reader import Reader, tapped_layers
from onomast.models.embedded.tokens import ChatTokens
from onomast.models.embedded.weights import Weights
from onomast.models.int8 import quantise
from onomast.models.runtime import choose_runtime, enough_memory, load_config, load_tokenizer
from onomast.models.tagger import tags
from onomast.prompting.messages import build_messages
from onomast.prompting.profile import Profile
from onomast.text.prepare import prepare
from onomast.training.decoder_states import Lesson, StateStore
from onomast.training.loop import Run, default_epochs, earlier_weights, fit, save_adapter, with_lora
from onomast.training.material import passages

Batch = list[Lesson]

STATES = ".states"
RANK = 16
LEARNING_RATE = 1e-3
THRESHOLD = 0.3

# Their layers take the arguments that `Prompt.feed` gives, and need nothing done between them.
_FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
_JOINT_PACE = 0.3
_STEP_WORDS = 600
_SAMPLES = 50


def train(results: Sequence[Result], run: Run, profile: Profile) -> None:
    """`run.epochs` counts the passes of the tag layer alone, which are cheap. One pass with LoRA follows."""
    labels = sorted({entity.label for result in results for entity in result.entities})
    in_profile = {standard_label(label): label for label in profile.labels}
    if missing := [label for label in labels if standard_label(label) not in in_profile]:
        raise InputError(
            f"The profile '{profile.name}' does not describe {', '.join(missing)}, and this model finds what a profile "
            "describes. Give a --profile with these types (`onomast init` writes one), or choose others with --labels."
        )
    renamed = {label: in_profile[standard_label(label)] for label in labels}
    lessons = [lesson for result in results for lesson in _lessons(result, profile, renamed)]
    epochs = run.epochs or default_epochs(sum(len(lesson.text) for lesson in lessons))
    chance = random.Random(run.seed)
    head_passes = [lessons] * int(epochs) + [chance.sample(lessons, math.ceil(epochs % 1 * len(lessons)))]
    train_lessons(head_passes, lessons, run, Weights.named((run.base or "default").removeprefix("local:")))


def train_lessons(
    head_passes: Sequence[Sequence[Lesson]],
    joint: Sequence[Lesson],
    run: Run,
    start: Weights,
    other_type_bonus: float = 0,
) -> None:
    """Reading a passage counts as a step too, and reports NaN as its loss."""
    pupil = _Pupil(start, run)
    store, chance = pupil.store, random.Random(run.seed)
    early = [lesson for lessons in head_passes for lesson in lessons]
    distinct = _distinct([*early, *joint])
    for lesson in distinct:
        store.add(lesson)
    alone = [batch for lessons in head_passes for batch in _batches(lessons, store, chance, lambda _: None)]
    together = _batches(joint, store, chance, store.prompt)
    steps = len(distinct) + len(alone) + len(together)

    def after(earlier: int) -> Run:
        return replace(run, on_step=lambda done, _, loss: run.on_step(earlier + done, steps, loss))

    with enough_memory():
        for done, lesson in enumerate(distinct, 1):
            store.read(lesson)
            run.on_step(done, steps, math.nan)
    if not start.adapter:
        pupil.standardise(early)
    model, rate = pupil.model, run.learning_rate or LEARNING_RATE
    pupil.train_lora(False)
    fit(model, alone, pupil.head_loss, replace(after(len(distinct)), folder=run.folder / STATES), rate)
    pupil.train_lora(True)
    with disable_input_dtype_casting(model):  # autocast would only turn the inputs back
        fit(model, together, pupil.joint_loss, after(steps - len(together)), rate * _JOINT_PACE)
    info = {"target": "llm", "layers": model.config.num_hidden_layers, "threshold": THRESHOLD}
    save_adapter(model, run.folder, info | {"other_type_bonus": other_type_bonus})
    shutil.rmtree(run.folder / STATES)


class _Pupil:
    """The model in training, and its losses."""

    def __init__(self, start: Weights, run: Run) -> None:
        self.model = model = _new_model(start, run)
        tokens = ChatTokens(load_tokenizer(start.base, start.revision))
        self._reader, self._head = Reader(model, tokens), model.tag_head.modules_to_save["default"]
        identity = f"{start.base} {model.revision} {start.version} {model.dtype}"
        self.store = StateStore(run.folder / STATES, identity, self._reader, tokens, model.device)

    def standardise(self, lessons: Sequence[Lesson]) -> None:
        distinct, types = _distinct(lessons), {kind for lesson in lessons for kind in lesson.types}
        samples = distinct[:: len(distinct) // _SAMPLES + 1]
        self._head.word_scale.fit(torch.cat([self.store.words(lesson) for lesson in samples]))
        self._head.type_scale.fit(torch.cat(list(self._reader.types(sorted(types)).states)))

    def train_lora(self, wanted: bool) -> None:
        for name, weight in self.model.named_parameters():
            if "lora_" in name:
                weight.requires_grad_(wanted)

    def head_loss(self, batch: Batch) -> Tensor:
        return self._loss(batch, [self.store.words(lesson) for lesson in batch])

    def joint_loss(self, batch: Batch) -> Tensor:
        """The prompt is fed anew, since the last step changed these layers, but no gradient flows through it."""
        store, reader, prompt = self.store, self._reader, self.store.prompt(batch[0])
        reader.upper.forget()
        reader.upper.change(prompt, store.prompt_states(prompt))
        torch.clear_autocast_cache()  # it now holds copies of the weights that carry no gradient
        return self._loss(batch, [reader.tuned([store.spelled(one)], [store.frozen(one)])[0] for one in batch])

    def _loss(self, batch: Batch, words: Sequence[Tensor]) -> Tensor:
        """Each lesson chooses among its own types only."""
        types = sorted({kind for lesson in batch for kind in lesson.types})
        scores = self._head(words, self._reader.types(types)).split([len(rows) for rows in words])
        losses = []
        for lesson, rows in zip(batch, scores, strict=True):
            asked = [0, *(2 * types.index(kind) + step for kind in lesson.types for step in (1, 2))]
            right = tags.encode(self.store.spelled(lesson).words, lesson.names, [label for label, _ in lesson.types])
            expected = torch.tensor(right, device=rows.device)
            losses.append(torch.nn.functional.cross_entropy(rows[:, asked], expected, reduction="sum"))
        return torch.stack(losses).sum() / _STEP_WORDS


def _lessons(result: Result, profile: Profile, renamed: dict[str, str]) -> Iterator[Lesson]:
    """As the pipeline would ask. A type of the profile that the files never mark is not taught as absent."""
    types = tuple(kind for kind in profile.wording()["types"].items() if kind[0] in renamed.values())
    for passage in passages(result, READING_CHUNK):
        prepared = prepare(passage.text)
        names = tuple(
            Span(prepared.from_source(entity.start), prepared.from_source(entity.end), renamed[entity.label])
            for entity in passage.entities
        )
        if any(map(str.isalnum, prepared.text)):
            yield Lesson(build_messages(profile, prepared.text, result.document.meta), prepared.text, types, names)


def _distinct(lessons: Iterable[Lesson]) -> list[Lesson]:
    """One for each passage under each prompt."""
    return list({(lesson.messages, lesson.text): lesson for lesson in lessons}.values())


def _new_model(start: Weights, run: Run) -> Any:
    config = load_config(start.base, start.revision)
    if config.model_type not in _FAMILIES:
        raise InputError(f"{start.base} is a {config.model_type} model. Adapters are for: {', '.join(_FAMILIES)}.")
    trained, rank = earlier_weights(start.adapter, run, RANK)
    layers = start.adapter.info["layers"] if start.adapter else max(config.num_hidden_layers * 7 // 12, 2)
    frozen = tapped_layers(layers)[-1]
    torch.manual_seed(run.seed)
    model = first_layers(start, layers, choose_runtime(run.device, run.precision, training=True))
    if choose_runtime(run.device, run.precision).precision == "int8":
        quantise(model.get_decoder().layers[:frozen])
    targets = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
    model = with_lora(
        model,
        run.seed,
        rank,
        target_modules=targets,
        layers_to_transform=list(range(frozen, layers)),
        modules_to_save=["tag_head"],
    )
    if trained:
        set_peft_model_state_dict(model, trained)
    return model


def _batches(
    lessons: Iterable[Lesson], store: StateStore, chance: random.Random, group: Callable[[Lesson], object]
) -> list[Batch]:
    """Shuffled batches, each within one group."""
    shuffled = list(lessons)
    chance.shuffle(shuffled)
    groups: dict[object, list[Batch]] = defaultdict(lambda: [[]])
    for lesson in shuffled:
        batches = groups[group(lesson)]
        if sum(len(store.spelled(other).words) for other in batches[-1]) >= _STEP_WORDS:
            batches.append([])
        batches[-1].append(lesson)
    together = [batch for batches in groups.values() for batch in batches]
    chance.shuffle(together)
    return together
