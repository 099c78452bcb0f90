"""Which of the layers of a WebAnno or INCEpTION project hold names, and which feature is the label."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from onomast.document import Document, Entity, in_text_order
from onomast.formats.base import limit_overlap
from onomast.labels import USUAL_LABELS, standard_label

_log = logging.getLogger(__name__)

_NER_PACKAGE = "de.tudarmstadt.ukp.dkpro.core.api.ner.type."
NAMED_ENTITY = f"{_NER_PACKAGE}NamedEntity"
_BUILT_IN = ("uima.", "de.tudarmstadt.ukp.", "org.dkpro.")
_NAME_LAYER = re.compile(r"(?i:entit)|NER|^Ner?$|^NE$")
_LABEL_FEATURES = ("value", "label", "type", "category", "class", "tag")
_REF_FEATURES = ("identifier", "wikidata_id", "entity_id", "ref")
_UNLABELLED = "UNLABELLED"


@dataclass(frozen=True)
class Mark:
    """An annotation, with offsets in code points and only those features that have a value."""

    layer: str
    start: int
    end: int
    features: Mapping[str, str]


def may_hold_names(layer: str) -> bool:
    return layer.startswith(_NER_PACKAGE) or not layer.startswith(_BUILT_IN)


def names(document: Document, marks: Iterable[Mark], declared: Collection[str] = ()) -> tuple[Entity, ...]:
    """The names among the marks. `declared` lists layers that are known to hold names."""
    by_layer: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.start < mark.end:
            by_layer[mark.layer].append(mark)
    chosen = [layer for layer, marked in by_layer.items() if layer in declared or _holds_names(layer, marked)]
    if by_layer and not chosen:
        _log.warning("%r: no layer is taken to hold names. The file has %r.", document.id, sorted(by_layer))
    entities = (entity for layer in chosen for entity in _entities(document, layer, by_layer[layer]))
    return in_text_order(limit_overlap(document.id, entities))


def _short(layer: str) -> str:
    return layer.rpartition(".")[2]


def _holds_names(layer: str, marks: list[Mark]) -> bool:
    return bool(
        layer.startswith(_NER_PACKAGE)
        or _NAME_LAYER.search(_short(layer))
        or standard_label(_short(layer)) in USUAL_LABELS
        or _feature_with_usual_labels(marks)
    )


def _feature_with_usual_labels(marks: list[Mark]) -> str | None:
    features = (item for mark in marks for item in mark.features.items())
    return next((feature for feature, value in features if standard_label(value) in USUAL_LABELS), None)


def _label_feature(layer: str, marks: list[Mark]) -> str | None:
    if standard_label(_short(layer)) in USUAL_LABELS:
        return None
    features = {feature.lower(): feature for mark in marks for feature in mark.features}
    others = [feature for key, feature in features.items() if key not in _REF_FEATURES]
    return (
        _feature_with_usual_labels(marks)
        or next((features[key] for key in _LABEL_FEATURES if key in features), None)
        or (others[0] if len(others) == 1 else None)
    )


def _entities(document: Document, layer: str, marks: list[Mark]) -> Iterator[Entity]:
    feature = _label_feature(layer, marks)
    fallback = _UNLABELLED if feature or _NAME_LAYER.search(_short(layer)) else _short(layer)
    for mark in marks:
        label = mark.features.get(feature or "", fallback)
        ref = next((mark.features[key] for key in _REF_FEATURES if key in mark.features), None)
        yield document.entity(mark.start, mark.end, standard_label(label), ref=ref)
