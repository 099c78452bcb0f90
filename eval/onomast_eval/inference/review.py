"""Joins a corpus to its reviewed sample, and makes sure that the sample is the one that was drawn."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from onomast.document import Result, is_reviewed, review_of
from onomast.errors import InputError
from onomast.settings import explain
from onomast_eval.inference.sampling import META_KEY, Frame, SampleRecord
from onomast_eval.matching import NO_PREDICTION, OtherTextError, match_documents
from onomast_eval.scoring import names_in


class Reviewed(NamedTuple):
    """`gold` holds the first documents of the frame's order, by their index in the corpus."""

    frame: Frame
    gold: Mapping[int, Result]
    warnings: Sequence[str]


def join_review(results: Sequence[Result], gold: Sequence[Result], drawn: Iterable[Result] = ()) -> Reviewed:
    """`drawn` is the sample as it was written. It is needed only if the gold has lost its metadata."""
    if corrected := next((result for result in results if (review_of(result) or {}).get("decisions")), None):
        raise InputError(
            f"The corpus holds corrections, as in {corrected.id}, which would hide the recogniser's errors. "
            "Give its results as `annotate` wrote them, and the corrected sample apart."
        )
    frame, size = _frame(results, [*gold, *drawn])
    once = {(result.id, result.text, names_in(result), is_reviewed(result)): result for result in gold}
    finished = [result for result in once.values() if is_reviewed(result)]
    try:
        matched = match_documents([results[index] for index in frame.order], finished, "the gold", "corpus")
    except OtherTextError as error:
        raise InputError(f"The gold's documents are not those of the corpus: {error.difference}.") from error
    present = [not any(gap.reason == NO_PREDICTION for gap in result.unprocessed) for result in matched]
    done = [*present[:size], False].index(False)

    blank = [not result.text.strip() for result in matched]
    if done < size and any(present[at] and not blank[at] for at in range(done, size)):
        missing = [matched[at].id for at in range(size) if not present[at]]
        raise InputError(
            f"{len(missing):,} of the {size:,} sampled documents are not reviewed to the end: {', '.join(missing[:5])}"
            f"{' …' * (len(missing) > 5)}. Passing over some would bias the estimate: review them too."
        )
    if done < frame.smallest:
        raise InputError(f"Only {done} of the sample's first {frame.smallest} documents are reviewed to the end.")
    reviewed = dict(zip(frame.order[:done], matched, strict=False))
    if all(
        names_in(result) == names_in(results[index]) and not review_of(result) for index, result in reviewed.items()
    ):
        raise InputError("The gold equals the predictions and has no record of a review. Correct the sample first.")

    warnings = []
    if done < size:
        warnings.append(f"The first {done:,} of {size:,} sampled documents are reviewed, and form a smaller sample.")
    if others := sum(present[at] and not blank[at] for at in range(size, len(matched))):
        warnings.append(f"{others:,} reviewed documents were not drawn by chance, and are not used as gold.")
    return Reviewed(frame, reviewed, warnings)


def _frame(results: Sequence[Result], carriers: Iterable[Result]) -> tuple[Frame, int]:
    try:
        metas = (result.document.meta for result in carriers)
        records = [
            SampleRecord.model_validate(meta[META_KEY]) for meta in metas if isinstance(meta.get(META_KEY), dict)
        ]
    except ValidationError as error:
        raise InputError(f"A document's record of its sample is damaged. {explain(error)}") from error
    if not records:
        raise InputError(
            "The inclusion probabilities are unknown: the gold holds no record of a sample. Draw one with "
            "`onomast sample`; if it was corrected in another format, add its JSONL file with --sample."
        )
    if len({(record.design, record.corpus) for record in records}) > 1:
        raise InputError("The gold mixes samples of different seeds, strata or corpora. Enlarge one with --pilot.")
    frame = Frame(results, records[0].design)
    if frame.digest != records[0].corpus:
        raise InputError(
            "The sample was drawn from other documents than these, so their inclusion probabilities are unknown. "
            "Give the results of the whole corpus that was sampled, with the same ids, texts and strata."
        )
    return frame, min(max(record.size for record in records), len(results))
