"""Trains the adapter of `local:default`: python recipes/default_adapter.py "$ONOMAST_CORPORA" FOLDER

Every passage stands under a real prompt, from a profile that changes every few passages. On each pass its types are
reworded, left out or added anew. The same command resumes an interrupted run.
"""

import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import corpora
from augmentation import Pools, misread, name_pools, with_other_names
from context_lessons import explained_names
from historic_tagger import Corpora, report, richest, without_papers
from other_types import OtherType, other_types
from prompt_variety import WITHOUT_TITLES, varied_profile, varied_types

from onomast.document import Document, Result
from onomast.models.embedded.weights import Weights
from onomast.prompting.messages import Message, build_messages
from onomast.prompting.profile import Profile, load_profile
from onomast.replies import tags
from onomast.training.decoder import train_lessons
from onomast.training.decoder_states import Lesson
from onomast.training.loop import Run
from onomast.training.material import passages

BASE = Weights("HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674")
# Other types are rare in training, so the model is shy of them. Chosen on the ships of the VOC missives' dev file.
OTHER_TYPE_BONUS = 2

# How many passages of each corpus are read. None takes all.
REAL = {"newseye-de": None, "sonar": None, "europeana-de": 240, "newseye-fr": 192, "litbank": 96, "europeana-nl": 24}
# How many versions of each made-up passage: the first as written, the others with other names and misread letters.
MADE_UP = {"made-up-de": 3, "made-up-fr": 2, "made-up-en": 2}
# How often a passage comes up in each pass of the tag layer, if not once. Europeana misses names, so the last has none.
REPEATS = {"other": 3, "context": 2} | dict.fromkeys(MADE_UP, 2)
PASSES = [REPEATS] * 3 + [REPEATS | {"europeana-de": 0, "europeana-nl": 0}]
# How many passages the pass with LoRA gets. They have other names and misread letters, since by then the tag layer
# knows the passages themselves by heart.
JOINT = {
    "newseye-de": 144, "sonar": 24, "newseye-fr": 48, "litbank": 24,
    "made-up-de": 72, "made-up-fr": 24, "made-up-en": 48,
}  # fmt: skip

_PASSAGE = 800
_PER_PROMPT = 24
_TYPE_GROUPS = 12
_RICH_NOVEL_PASSAGES = 288


@dataclass(frozen=True)
class Prompted:
    """A passage under its prompt. `labels` gives the profile's label for PER, LOC and ORG."""

    source: str
    passage: Result
    messages: tuple[Message, ...]
    profile: Profile
    labels: Mapping[str, str]

    def lesson(self, others: Sequence[OtherType], chance: random.Random) -> Lesson:
        described = self.profile.wording()["types"]
        given = {label: (renamed, described[renamed]) for label, renamed in self.labels.items()}
        types, names = varied_types(self.passage, given, self.profile.name not in WITHOUT_TITLES, others, chance)
        return Lesson(self.messages, self.passage.text, tuple(types), tuple(names))


def main(root: Path, folder: Path) -> None:
    head_passes, joint = lessons({name: corpora.load(root, name) for name in REAL | MADE_UP})
    train_lessons(head_passes, joint, Run(folder, on_step=report), BASE, OTHER_TYPE_BONUS)


def lessons(loaded: Corpora) -> tuple[list[list[Lesson]], list[Lesson]]:
    chance, others = random.Random(0), other_types()
    pools = name_pools(result for name in ("newseye-de", "newseye-fr", "sonar", "litbank") for result in loaded[name])
    on_other_types = list(_on_other_types())
    first = [*_real(loaded), *_made_up(loaded, pools), *on_other_types, *_with_explained_names("context", 24, 36)]
    head_passes = [
        [one.lesson(others, chance) for one in first for _ in range(repeats.get(one.source, 1))] for repeats in PASSES
    ]
    fresh = [*_changed(loaded, pools), *on_other_types, *_with_explained_names("more context", 8, 28)]
    return head_passes, [one.lesson(others, chance) for one in fresh]


def _real(loaded: Corpora) -> Iterator[Prompted]:
    for name, limit in REAL.items():
        short = [without_papers(passage) for passage in _short(loaded[name]) if len(passage.text) > 80]
        if name == "litbank":  # novels name few people, and those again and again
            short.sort(key=lambda passage: -len({entity.text for entity in passage.entities}))
            del short[_RICH_NOVEL_PASSAGES:]
        random.Random(name).shuffle(short)
        yield from _under_varied_prompts(name, short[:limit])


def _made_up(loaded: Corpora, pools: Pools) -> Iterator[Prompted]:
    for name, versions in MADE_UP.items():
        written, chance = _short(loaded[name]), random.Random(name)
        changed = [misread(with_other_names(one, pools, 0.7, chance), chance) for one in written * (versions - 1)]
        yield from _under_varied_prompts(name, written + changed)


def _changed(loaded: Corpora, pools: Pools) -> Iterator[Prompted]:
    for name, count in JOINT.items():
        chance = random.Random(f"changed {name}")
        drawn = chance.choices if name in MADE_UP else chance.sample
        chosen = map(without_papers, drawn(richest(loaded[name])[: 2 * count], k=count))
        changed = [misread(with_other_names(one, pools, 0.6, chance), chance) for one in chosen]
        yield from _under_varied_prompts(f"changed {name}", changed)


def _under_varied_prompts(source: str, results: Sequence[Result]) -> Iterator[Prompted]:
    for start in range(0, len(results), _PER_PROMPT):
        chance = random.Random(f"{source}/{start}")
        profile, labels = varied_profile(chance)
        facts = results[start].document.meta if chance.random() < 0.7 else {}
        for passage in results[start : start + _PER_PROMPT]:
            yield Prompted(source, passage, build_messages(profile, passage.text, facts), profile, labels)


def _on_other_types() -> Iterator[Prompted]:
    """Once sentence by sentence, and once with all the sentences on a type as one passage."""
    for joined in (False, True):
        chance = random.Random(f"other/{joined:d}")
        wide = [other for other in other_types() if other.kin not in corpora.LABELS]
        narrow = [other for other in other_types() if other.kin in corpora.LABELS]
        chance.shuffle(wide)
        chance.shuffle(narrow)
        for first in range(_TYPE_GROUPS):
            group = wide[first::_TYPE_GROUPS] + narrow[first::_TYPE_GROUPS]
            profile, labels = varied_profile(chance, dict(chance.choice(other.wordings[:-1]) for other in group))
            for other in group:
                sentences = list(other.sentences)
                chance.shuffle(sentences)
                for parsed in map(tags.parse, [" ".join(sentences)] if joined else sentences):
                    document = Document(other.label, parsed.text)
                    passage = Result(document, document.entities(parsed.spans))
                    yield Prompted("other", passage, build_messages(profile, passage.text), profile, labels)


def _with_explained_names(seed: str, in_full: int, in_brief: int) -> Iterator[Prompted]:
    chance, labels = random.Random(seed), {label: label for label in corpora.LABELS}
    brief = dict.fromkeys(("instructions", "notes", "repeat", "reward", "penalty", "think"), False)
    for names, features in [(6, {})] * in_full + [(9, brief)] * in_brief:
        context, results = explained_names(chance, names)
        profile = load_profile("default").changed({"context": context, "features": features})
        for passage in results:
            yield Prompted("context", passage, build_messages(profile, passage.text), profile, labels)


def _short(results: Sequence[Result]) -> list[Result]:
    return [passage for result in results for passage in passages(result, _PASSAGE)]


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
