"""The licensed training corpora as short passages, their PER, LOC and ORG brought to one convention.

The convention is that of the impresso guidelines: a person includes titles and forms of address, names do not nest,
and a newspaper is no organisation. `root` is the folder of corpora that docs/tagger.md describes.
The tagger's model card credits those who labelled them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from onomast import formats
from onomast.document import Document, Entity, Result, Span
from onomast.replies import tags
from onomast.text.prepare import prepare
from onomast.training.material import outermost, passages

LABELS = ("PER", "LOC", "ORG")
PASSAGE = 1500
MADE_UP = Path(__file__).parent / "made_up"

_TITLES = """
    Herr Herrn Herren Hr Hrn Hrr HH Frau Fr Frl Fräulein Dr Doktor Doctor Prof Professor Professors Abg Abgeordnete
    Abgeordneten Abgeordneter Graf Grafen Gräfin Fürst Fürsten Fürstin Baron Barons Baronin Freiherr Freiherrn Frhr
    Prinz Prinzen Prinzessin König Königs Königin Kaiser Kaisers Kaiserin Herzog Herzogs Herzogin Erzherzog Erzherzogs
    Erzherzogin Großherzog Kronprinz Kronprinzen Papst Papstes Kardinal Cardinal Bischof Bischofs Pfarrer Pater Ritter
    General Generals Generale Oberst Obersten Major Hauptmann Lieutenant Leutnant Oberlieutenant Oberleutnant Admiral
    Marschall Feldmarschall Kapitän Capitän Bürgermeister Senator Ingenieur Ing Genosse Kaufmann Gesandter Gesandte
    Botschafter Lord Lords Lady Sir Mr Mrs Miss Marquis Don Cav Comm On Hofrat Hofrath v
    M MM Mme Mmes Mlle Mlles Me Mgr Monsieur monsieur Madame madame docteur professeur abbé comte comtesse duc duchesse
    baron baronne marquis marquise prince princesse roi reine empereur pape cardinal général colonel commandant
    capitaine lieutenant lieutenant-colonel amiral maréchal sergent président ministre lord sir sieur citoyen veuve
    heer Heer Mevr Mej Jhr Ds Koning Koningin Prins Graaf Generaal generaal minister
"""
TITLE = "|".join(_TITLES.split())
OFFICE = r"\w*(?:[Mm]inister|[Pp]räsident|[Dd]ire[kc]tor|[Ss]e[kc]retär|[Kk]anzler)(?:s|en)?"
_EDGE = r"""[\s,;:!?/«»„“”"^*<>•■—-]"""

_REPAIRS = [
    # NewsEye often ends a name at a line-end hyphen, and marks the other half on its own or not at all.
    (r"¬ /(\w+)>>\s*<<\1 ", "¬"),
    (r"¬ (/\w+>>)\s*(\w+)", r"¬\2 \1"),
    (r"(\b\w+¬)\s*(<<\w+ )", r"\2\1"),
    (r"([=-]) /(\w+)>>\s*<<\2 ", r"\1"),
    (r"(?<=\w)=\s*(?=[A-ZÄÖÜ])", "-"),
    (r"(?<=\w)⸗ (?=[A-ZÄÖÜJ])", "-"),
    # Token files have lost their spacing.
    (r" +([.,)\]])", r"\1"),
    (r"([(\[„]) +", r"\1"),
    (r"\b((?:[cdjlmnstCDJLMNS]|[qQ]u)['’]) ", r"\1"),
    (r" (['’]s|n't)\b", r"\1"),
    (r"(?<=[^\W\d]) - (?=[A-ZÄÖÜ])", "-"),
    (r"(/\w+>>) ?(['’]s\b)", r"\1\2"),
    (rf"((?:\b(?:{TITLE}|{OFFICE})\.? )+(?:von )?)<<PER ", r"<<PER \1"),
    # "Wiener" is no place, and the end of a sentence is no part of a name.
    (r"<<LOC ([\w¬ ]+) /LOC>> (er)\b", r"\1\2"),
    (r"(?<=[a-zäöüß]{4})(?<!str)\. (/(?:PER|LOC)>>)", r" \1."),
]
# Europeana marks newspapers as organisations, and they stand in quotation marks.
_QUOTED_ORG = re.compile(r"""([„»«"] ?)<<ORG ([^<>]*?) /ORG>>|<<ORG ([„»«"][^<>]*?) /ORG>>""")


def load(root: Path, name: str) -> list[Result]:
    return [passage for result in CORPORA[name](root) for passage in passages(result, PASSAGE)]


def from_tagged(name: str, tagged: str, meta: Mapping[str, Any]) -> Result:
    """The prepared text of `tagged`, with names that neither start nor end with a stray sign."""
    parsed = tags.parse(tagged, LABELS)
    prepared = prepare(parsed.text)
    sources = [prepared.to_source(index, index + 1)[0] for index in range(len(prepared))]
    before = [0] * (len(parsed.text) + 1)
    for source in sources:
        before[source + 1] += 1
    before = list(accumulate(before))
    document = Document(name, prepared.text, meta)
    spans = []
    for span in parsed.spans:
        start, end = before[span.start], before[span.end]
        if core := re.fullmatch(rf"{_EDGE}*(.*?[^\W\d].*?){_EDGE}*", document.text[start:end]):
            spans.append(Span(start + core.start(1), start + core.end(1), span.label))
    return Result(document, document.entities(spans))


def _reconciled(name: str, text: str, names: Iterable[Span | Entity], meta: Mapping[str, Any]) -> Result:
    tagged = tags.render(re.sub("[<>]", " ", text), outermost(span for span in names if span.label in LABELS))
    tagged = re.sub(r"[^\S\n]+", " ", tagged)
    if name.startswith("europeana"):
        tagged = _QUOTED_ORG.sub(lambda match: "".join(filter(None, match.groups())), tagged)
    for pattern, replacement in _REPAIRS:
        tagged = re.sub(pattern, replacement, tagged)
    return from_tagged(name, tagged, meta)


def _hipe(pattern: str, root: Path) -> Iterator[Result]:
    for path in sorted((root / "hipe2022").glob(f"HIPE-2022-v2.1-{pattern}.tsv")):
        for result in formats.read(path, "hipe"):
            # Whole pages of German NewsEye were left without labels, which must not be learnt as "no names".
            if len(result.entities) * 1000 > len(result.text):
                yield from _labelled_stretches(_respaced(result, f"{path.stem}/{result.id}"))


def _respaced(result: Result, name: str) -> Result:
    """NewsEye flags the last word of a line NoSpaceAfter, which would glue it to the next."""
    table: Any = result.document.origin
    text, shifts, position = "", {}, 0
    for start, end in table.tokens:
        gap, token = result.text[position:start], result.text[start:end]
        if not gap and token[:1].isalnum() and (text[-1:].isalnum() or re.search(r"(\w\w\.|[,;:!?])$", text[-3:])):
            gap = " "
        text += gap + token
        shifts[start], position = len(text) - end, end
    ends = {end: end + shifts[start] for start, end in table.tokens}
    spans = [Span(entity.start + shifts[entity.start], ends[entity.end], entity.label) for entity in result.entities]
    return _reconciled(name, text, spans, result.document.meta)


def _labelled_stretches(result: Result) -> Iterator[Result]:
    """Labelling also stops within a page, so a long passage without a single name is not trusted."""
    return (passage for passage in passages(result, PASSAGE) if passage.entities)


def _conll(pattern: str, language: str, root: Path) -> Iterator[Result]:
    for path in sorted(root.glob(pattern)):
        for result in formats.read(path, "conll"):
            name = f"{path.parent.name}/{result.id}"
            yield _reconciled(name, result.text, result.entities, {"language": language})


def _litbank(root: Path) -> Iterator[Result]:
    labels = {"PER": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
    for path in sorted((root / "litbank").glob("*.txt")):
        lines = path.read_text("utf-8").split("\n")
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        spans = []
        for row in (row.split("\t") for row in path.with_suffix(".ann").read_text("utf-8").splitlines()):
            if row[0] == "MENTION" and row[8] == "PROP" and row[7] in labels:
                line, token = int(row[2]), int(row[3])
                start = starts[line] + sum(len(word) + 1 for word in lines[line].split(" ")[:token])
                article = len(match[0]) if (match := re.match("[Tt]he ", row[6])) else 0
                spans.append(Span(start + article, start + len(row[6]), labels[row[7]]))
        yield _reconciled(f"litbank/{path.stem}", " ".join(lines).replace("_", " "), spans, {"language": "en"})


def made_up(name: str) -> Iterator[Result]:
    """The passages of a file in `made_up/`, whose name ends with its language."""
    for number, tagged in enumerate((MADE_UP / f"{name}.txt").read_text("utf-8").split("\n\n"), 1):
        yield from_tagged(f"made-up-{name}/{number}", tagged, {"language": name[-2:]})


def _made_up(language: str, root: Path) -> Iterator[Result]:
    return made_up(language)


CORPORA: dict[str, Callable[[Path], Iterator[Result]]] = {
    **{f"newseye-{language}": partial(_hipe, f"newseye-*-{language}") for language in ("de", "fr", "fi", "sv")},
    "sonar": partial(_hipe, "sonar-*"),
    "litbank": _litbank,
    **{f"made-up-{language}": partial(_made_up, language) for language in ("de", "fr", "en")},
    **{f"europeana-{code}": partial(_conll, f"europeana/enp_{code.upper()}.*", code) for code in ("de", "fr", "nl")},
}
