"""How far two runs over the same texts agree: exactly, or within ε."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

from onomast.document import Result
from onomast.formats.jsonl import to_record
from onomast.labels import standard_label
from onomast.wording import columns
from onomast_eval.replication.running import Run
from onomast_eval.scoring import score

_ALL = "all names"


class Count(NamedTuple):
    recorded: int
    rerun: int

    @property
    def change(self) -> float | None:
        """As a share of the recorded count. None if that is zero and the new one is not."""
        return (self.rerun - self.recorded) / self.recorded if self.recorded else None if self.rerun else 0.0

    def is_within(self, epsilon: float) -> bool:
        return self.change is not None and abs(self.change) <= epsilon


@dataclass(frozen=True)
class Agreement:
    """`spans` holds F1 between the runs; `changes` lists how the model, prompts or software differed."""

    epsilon: float
    counts: Mapping[str, Count]
    spans: Mapping[str, float]
    documents: int
    identical_documents: int
    unprocessed: Count
    changes: Sequence[str]

    @property
    def is_reproducible(self) -> bool:
        """Text that only the rerun left unread may hide any difference."""
        within = all(count.is_within(self.epsilon) for count in self.counts.values())
        return within and self.unprocessed.rerun <= self.unprocessed.recorded * (1 + self.epsilon)

    def data(self) -> dict[str, Any]:
        return {
            "reproducible": self.is_reproducible,
            "epsilon": self.epsilon,
            "counts": {label: {**count._asdict(), "change": count.change} for label, count in self.counts.items()},
            "span_f1": self.spans,
            "documents": self.documents,
            "identical_documents": self.identical_documents,
            "unprocessed_characters": self.unprocessed._asdict(),
            "changes": self.changes,
        }

    def text(self) -> str:
        counts = {**self.counts, **({"unprocessed characters": self.unprocessed} if any(self.unprocessed) else {})}
        rows = [("", "recorded", "rerun", "change")]
        for label, count in counts.items():
            change = "new" if count.change is None else f"{count.change:+.2%}"
            rows.append((label, f"{count.recorded:,}", f"{count.rerun:,}", change))
        limit = f"{100 * self.epsilon:g}%"
        lines = [
            *columns(rows),
            "",
            f"Agreement of spans: F1 {self.spans['strict']:.4f} strict, {self.spans['lenient']:.4f} lenient.",
            f"{self.identical_documents:,} of {self.documents:,} documents have exactly the same names.",
            *self.changes,
            f"ε-reproducible: every count is within {limit}."
            if self.is_reproducible
            else f"Not ε-reproducible: a count has changed by more than {limit}.",
        ]
        return "\n".join([*lines, ""])


def compare(recorded: Run, rerun: Run, epsilon: float) -> Agreement:
    runs = recorded.results, rerun.results
    # The recorded run is no gold: a name in a passage that it left unread is a disagreement like any other.
    scores = score([replace(result, unprocessed=()) for result in recorded.results], rerun.results, name="The rerun")
    before, after = (Counter(standard_label(e.label) for result in run for e in result.entities) for run in runs)
    counts = {label: Count(before[label], after[label]) for label in sorted(before | after)}
    counts[_ALL] = Count(before.total(), after.total())
    strict, lenient = (scores.micro[scheme].f1 if any(counts[_ALL]) else 1.0 for scheme in ("strict", "ent_type"))
    return Agreement(
        epsilon,
        counts,
        {"strict": strict, "lenient": lenient},
        len(scores.pages),
        sum(all(pair.kind == "correct" for pair in page.pairs) for page in scores.pages),
        Count(*(sum(result.unprocessed_characters for result in run) for run in runs)),
        _changes(recorded, rerun),
    )


def differing_documents(first: Sequence[Result], second: Sequence[Result]) -> list[str]:
    """The ids of those that differ in text, names, confidences, links or gaps. Cost and file names play no part."""

    def content(result: Result | None) -> dict[str, Any]:
        record = to_record(result) if result else {}
        return {key: value for key, value in record.items() if key not in ("id", "meta", "run")}

    return [(one or other).id for one, other in zip_longest(first, second) if content(one) != content(other)]


def _changes(recorded: Run, rerun: Run) -> list[str]:
    changes = [
        f"Changed {key}: {before.get(key)} to {after.get(key)}."
        for before, after in ((recorded.model, rerun.model), (recorded.versions, rerun.versions))
        for key in {**before, **after}
        if before.get(key) != after.get(key)
    ]
    if recorded.calls and (new := len(rerun.calls.keys() - recorded.calls.keys())):
        changes.append(f"{new:,} of the rerun's {len(rerun.calls):,} requests are not in the package.")
    return changes
