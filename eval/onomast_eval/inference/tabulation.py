"""Tables made from annotated documents: a row for each document, or for each gold name."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.labels import standard_label
from onomast_eval.groups import UNKNOWN, known_keys, values_of
from onomast_eval.inference.debiasing import Question
from onomast_eval.inference.review import Reviewed
from onomast_eval.inference.table import Column, Table, label_key, loose
from onomast_eval.scoring import Scores, labels_in, names_in

ALL_NAMES = "names"
_PROBABILITY, _STRATUM = "(probability)", "(stratum)"


def document_table(reviewed: Reviewed, question: Question) -> tuple[Table, Question]:
    """A name type's column counts its names. Returns the question with those columns marked as predicted."""
    results = reviewed.frame.results
    documents = [result.document for result in results]
    labels = labels_in([*results, *reviewed.gold.values()])
    columns = {_PROBABILITY: list(map(str, reviewed.frame.probabilities(len(reviewed.gold))))}
    columns[_STRATUM] = list(map(str, reviewed.frame.codes))
    predicted = {}
    for name in dict.fromkeys([*question.formula.columns, *question.labels]):
        label = standard_label(name)
        facts = _document_column(documents, name)
        # A metadata key such as `place` goes before the type that it is another word for.
        if name in labels or (facts is None and (label in labels or loose(name) == ALL_NAMES)):
            counted = {label} if label in labels else labels
            gold = {index: _count(result, counted) for index, result in reviewed.gold.items()}
            predicted[name] = f"{name} (predicted)"
            columns[name] = [gold.get(index, "") for index in range(len(results))]
            columns[predicted[name]] = [_count(result, counted) for result in results]
        elif facts is None:
            raise _unknown(name, [*sorted(labels), ALL_NAMES], documents)
        else:
            columns[name] = facts
    cells = {name: Column(values) for name, values in columns.items()}
    table = Table("the results", cells, lambda row: f"document {documents[row].id}")
    return table, replace(question, predicted=predicted, probability=_PROBABILITY, strata=_STRATUM)


def name_table(scores: Scores, names: Iterable[str]) -> Table:
    """`found` is 1 if a prediction of the right type overlaps the gold name, and `exact` if its bounds agree too."""
    documents = [page.gold.document for page in scores.pages]
    rows = sorted(
        (index, pair.gold, pair.kind) for index, page in enumerate(scores.pages) for pair in page.pairs if pair.gold
    )
    if not rows:
        raise InputError("The gold holds no names of these types.")
    texts = [documents[index].text[start:end] for index, (start, end, _), _ in rows]
    own = {
        "found": [str(int(kind in ("correct", "boundary"))) for _, _, kind in rows],
        "exact": [str(int(kind == "correct")) for _, _, kind in rows],
        "label": [label for _, (_, _, label), _ in rows],
        "name characters": [str(len(text)) for text in texts],
        "name words": [str(len(text.split())) for text in texts],
    }
    columns = {}
    for name in names:
        if loose(name) in own:
            columns[name] = Column(own[loose(name)])
        elif facts := _document_column(documents, name):
            columns[name] = Column([facts[index] for index, _, _ in rows])
        else:
            raise _unknown(name, [key.replace(" ", "_") for key in own], documents)
    return Table("the gold", columns, lambda row: f"document {documents[rows[row][0]].id}")


def with_membership(catalogue: Table, corpus: Table, key: str, name: str) -> tuple[Table, list[str]]:
    """The catalogue with a column that says whether the corpus lists each row's key, and any warning."""
    keys, listed = catalogue.categories(key), corpus.categories(key)
    catalogue.refuse(keys.codes < 0, f"'{key}' has no value.")
    present = {label_key(level) for level in listed.levels}
    flags = [str(int(label_key(level) in present)) for level in keys.levels]
    strays = len(present) - flags.count("1")
    warnings = [f"{strays:,} keys of {corpus.name} are not in {catalogue.name}."] if strays else []
    column = Column([flags[code] for code in keys.codes.tolist()])
    return replace(catalogue, columns={**catalogue.columns, name: column}), warnings


def _count(result: Result, labels: Collection[str]) -> str:
    return str(sum(label in labels for _, _, label in names_in(result)))


def _document_column(documents: Sequence[Document], name: str) -> list[str] | None:
    if values := values_of(documents, name):
        return ["" if value == UNKNOWN else value for value in values]
    if loose(name) == "words":
        return [str(len(document.text.split())) for document in documents]
    return [str(len(document.text)) for document in documents] if loose(name) == "characters" else None


def _unknown(name: str, own: Sequence[str], documents: Sequence[Document]) -> InputError:
    known = dict.fromkeys([*own, "words", "characters", *known_keys(documents)])
    return InputError(f"The documents give no column '{name}'. They give: {', '.join(known)}.")
