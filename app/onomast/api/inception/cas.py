"""Adds suggestions to a document of INCEpTION. dkpro-cassis converts the UTF-16 offsets in both directions."""

import io
from collections.abc import Iterator, Sequence
from typing import Literal

from lxml import etree
from pydantic import BaseModel

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.xml.parsing import parse_tree
from onomast.labels import standard_label
from onomast.text.chunks import Range, overlapped, stripped

_PREDICTED = "inception_internal_predicted"
_SEGMENTATION = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"


class Layer(BaseModel):
    layer: str
    feature: str
    anchoringMode: Literal["characters", "singleToken", "tokens", "sentences"] = "tokens"
    crossSentence: bool = True


class Suggestions:
    """A label is spelled as among the layer's `tags`, where one of them means the same."""

    def __init__(self, type_system: str, xmi: str, layer: Layer, tags: Sequence[str]) -> None:
        import cassis

        if layer.anchoringMode == "sentences":
            raise InputError("This layer marks whole sentences. Attach the recommender to a layer for names.")
        safe_types, safe_xmi = _safe("The type system", type_system), _safe("The document", xmi)
        try:
            types = cassis.load_typesystem(safe_types)
            self._cas = cassis.load_cas_from_xmi(safe_xmi, types, trusted=True)
            self._type = types.get_type(layer.layer)
        except Exception as error:  # cassis does not check its input, and fails in any way
            raise InputError(f"The request holds no UIMA CAS with this layer ({type(error).__name__}).") from error
        self._features = {feature.name for feature in self._type.all_features}
        if missing := {"begin", layer.feature, _PREDICTED} - self._features:
            raise InputError(f"The layer lacks the feature {min(missing)}. Attach the recommender to a span layer.")
        self.text: str = self._cas.sofa_string or ""
        self._layer = layer
        self._tags = {standard_label(tag): tag for tag in reversed(tags)} | {tag: tag for tag in tags}
        self._tokens = [] if layer.anchoringMode == "characters" else self._ranges("Token")
        self._sentences = [] if layer.crossSentence else self._ranges("Sentence")

    def xmi(self, result: Result) -> str:
        feature, score = self._layer.feature, f"{self._layer.feature}_score"
        suggested = {(*part, e.label): e for e in result.entities for part in self._anchored(e.start, e.end)}
        for (start, end, label), entity in suggested.items():
            values = {score: entity.confidence} if score in self._features else {}
            tag = self._tags.get(label) or self._tags.get(standard_label(label), label)
            self._cas.add(self._type(begin=start, end=end, **{feature: tag, _PREDICTED: True, **values}))
        return str(self._cas.to_xmi())

    def _ranges(self, kind: str) -> list[Range]:
        name = f"{_SEGMENTATION}.{kind}"
        units = self._cas.select(name) if self._cas.typesystem.contains_type(name) else ()
        return sorted((unit.begin or 0, unit.end or 0) for unit in units)

    def _anchored(self, start: int, end: int) -> Iterator[Range]:
        """The name as the layer allows it: on whole tokens or on single ones, and cut where a sentence ends."""
        for first, last in _touched(self._sentences, start, end) or [(start, end)]:
            part = stripped(self.text, (max(first, start), min(last, end)))
            tokens = _touched(self._tokens, *part) or [part]
            yield from tokens if self._layer.anchoringMode == "singleToken" else [(tokens[0][0], tokens[-1][1])]


def _touched(ranges: Sequence[Range], start: int, end: int) -> Sequence[Range]:
    return ranges[slice(*overlapped(ranges, start, end))]


def _safe(name: str, xml: str) -> io.BytesIO:
    """cassis would resolve entities by itself."""
    return io.BytesIO(etree.tostring(parse_tree(Source(name, xml.encode(errors="replace"))), encoding="UTF-8"))
