"""Gold, and the systems that are scored against it: the work behind `onomast eval` and `onomast ablate`."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from onomast.document import Result, is_reviewed, total_usage
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast_eval.comparison import Comparison
from onomast_eval.counts import SCHEMES, Scheme
from onomast_eval.groups import group_by
from onomast_eval.matching import match_documents
from onomast_eval.reports.wording import NO_GOLD_NAMES, cautions
from onomast_eval.running import FillStore, OnProgress, Runner
from onomast_eval.scoring import labels_in, score
from onomast_eval.trials import Trial

_SCHEME_NAMES: dict[str, Scheme] = {"lenient": "ent_type", **{scheme: scheme for scheme in SCHEMES}}


class Study:
    """Bad choices are refused here, before a model is paid. `sample` limits the number of gold documents."""

    def __init__(
        self,
        gold: Iterable[Result],
        labels: Sequence[str] | None = None,
        scheme: str = "ent_type",
        by: Sequence[str] = (),
        sample: int | None = None,
    ) -> None:
        self._whole_gold = list(gold)
        if not self._whole_gold:
            raise InputError("The gold files hold no documents.")
        if scheme.lower() not in _SCHEME_NAMES:
            raise InputError(f"There is no scheme '{scheme}'. Choose one of: {', '.join(SCHEMES)}.")
        self._scheme = _SCHEME_NAMES[scheme.lower()]
        self._chosen = _sample(self._whole_gold, sample)
        self.gold = [self._whole_gold[index] for index in self._chosen]
        self._by = list(dict.fromkeys(by))
        for key in self._by:
            group_by([result.document for result in self.gold], key)
        self._labels = {standard_label(label) for label in labels} if labels else None
        self._gold_labels = labels_in(self.gold)
        self._predictions: dict[str, list[Result]] = {}
        self._model_labels: set[str] = set()

    def add_predictions(self, name: str, results: Iterable[Result]) -> None:
        matched = match_documents(self._whole_gold, results, name)
        self._predictions[name] = [matched[index] for index in self._chosen]

    def run(
        self,
        trials: Sequence[Trial],
        examples: Sequence[Path],
        on_progress: OnProgress,
        fill_store: FillStore | None = None,
    ) -> dict[str, int]:
        """Adds the trials' results, and returns the sum of their usage."""
        if not self._gold_labels:
            raise InputError(NO_GOLD_NAMES)
        if examples and not any(trial.shots for trial in trials):
            raise InputError("Say how many examples to show, such as --shots 16.")
        runner = Runner(self.gold, examples)
        runs = runner.run(runner.batched(trials, fill_store) if fill_store else trials, on_progress)
        for name, results in runs.items():
            self._predictions[name] = results
            self._model_labels |= labels_in(results) & self._gold_labels
        self._model_labels |= {standard_label(label) for trial in trials for label in trial.profile.labels}
        return total_usage(result.run.get("usage", {}) for results in runs.values() for result in results)

    def compare(self) -> tuple[Comparison, list[str]]:
        """The scores, and notes on what they leave out. Models are scored on the types that they were asked for."""
        labels = self._labels or self._model_labels or None
        systems = [score(self.gold, results, labels, name) for name, results in self._predictions.items()]
        comparison = Comparison(systems, self._scheme, self._by)
        notes = list(cautions(comparison))
        if self._labels and (absent := self._labels - set(comparison.labels)):
            found = ", ".join(sorted(self._gold_labels)) or "no names"
            notes.append(f"No name has the label {', '.join(sorted(absent))}. The gold has {found}.")
        elif not self._labels and labels and (unasked := self._gold_labels - labels):
            notes.append(f"Not scored, since no model was asked for it: {', '.join(sorted(unasked))}. See --labels.")
        if unfinished := sum(not is_reviewed(result) for result in self.gold if "review" in result.run):
            notes.append(f"Unfinished reviews in the gold: {unfinished}. Their unchecked proposals count as correct.")
        return comparison, notes


def _sample(gold: Sequence[Result], size: int | None) -> Sequence[int]:
    """Indexes, drawn by the documents' text, so that a larger sample holds every smaller one."""
    if size is None:
        return range(len(gold))
    lots = [hashlib.sha256(result.text.encode(errors="replace")).digest() for result in gold]
    return sorted(sorted(range(len(gold)), key=lots.__getitem__)[:size])
