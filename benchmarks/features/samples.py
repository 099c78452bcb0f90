"""The input files, made from the corpora in three sizes: one to warm up, a small one, and one ten times as large."""

import copy
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain
from pathlib import Path

from benchmarks.features import stand_in
from lxml import etree

from onomast import Document, Result, read
from onomast.document import Span
from onomast.files import Source
from onomast.formats import FormatOptions, get_writer
from onomast.formats.csv import write_table
from onomast.formats.xml.parsing import parse_tree
from onomast.text.chunks import split

SIZES = {"warm": 0, "small": 1, "large": 10}
_GOLD = (
    "gold/voc-missives/dev.conll",
    "gold/voc-missives/test.conll",
    "hipe2022/HIPE-2022-v2.1-newseye-test-de.tsv",
    "hipe2022/HIPE-2022-v2.1-newseye-test-fr.tsv",
)
_PAGE, _PAGES = 3_000, 20
# A real file, the element whose content is repeated, and how often for the small size.
_XML = {
    "tei": ("gold/schwerin/french_gold.xml", "{*}body", 2),
    "page": ("page/ocr-d/OCR-D-OCR-CALAMARI_0001.xml", "{*}Page", 3),
    "alto": ("alto/dbmdz/alto_float.xml", "{*}PrintSpace", 3),
    "hocr": ("hocr/ocr-fileformat-samples/wetzel_reisebegleiter_1901_0021.hocr", "{*}body", 10),
}
_IDS = ("id", "ID", "{http://www.w3.org/XML/1998/namespace}id")


class Samples:
    """The files of one size. The texts of the sizes differ, so that no cache helps one with another's work."""

    def __init__(self, corpora: Path, folder: Path, size: str) -> None:
        self.folder = folder / size
        self._corpora, self._scale = corpora, SIZES[size]
        self._share = {"warm": {0}, "small": {1}, "large": set(range(2, 12))}[size]  # of each dozen pages

    def make(self, name: str) -> int:
        """Writes the file or folder of that name unless it is there, and gives its size in bytes."""
        path = self.folder / name
        if not path.exists():
            files = {f"{name}/{p.id}.txt": p.text.encode() for p in self._pages} if name == "folder" else None
            for file, content in (files or {name: self._content(name)}).items():
                (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / file).write_bytes(content)
        return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))

    def _content(self, name: str) -> bytes:
        match name.split("."):
            case ["pages", "jsonl"]:
                return _written(self._pages, "jsonl")
            case ["guesses", "jsonl"]:
                return _written([stand_in.marked(page.document) for page in self._pages], "jsonl")
            case ["excerpt", length, "txt"]:
                return self._whole.text[: int(length) * self._scale or 200].encode()
            case ["reply", form, "txt"]:
                return stand_in.pasted_reply(self._whole.text, form).encode()
            case ["register", "csv"]:
                names = dict.fromkeys(
                    (name.text, name.label) for name in self._whole.entities if name.label in ("PER", "LOC")
                )
                return b"".join(write_table(("id", "name", "type"), ((f"r{n}", *name) for n, name in enumerate(names))))
            case ["words", "csv"]:
                return b"".join(write_table(("length", "name", "capital"), _word_rows(self._whole)))
            case ["one", "webanno"]:
                return "\n".join(_webanno_lines(self._whole)).encode()
            case ["one", format] if format in _XML:
                return self._repeated(*_XML[format])
            case ["one", format]:
                return _written([self._whole], format)
        raise ValueError(name)

    @cached_property
    def _pages(self) -> list[Result]:
        pages = [page for number, page in enumerate(_pages(self._corpora)) if number % 12 in self._share]
        return pages[: _PAGES * self._scale or 1]

    @cached_property
    def _whole(self) -> Result:
        """All pages as one document, which shows any cost that grows faster than the text."""
        document = Document("one", "\n\n".join(page.text for page in self._pages))
        starts = accumulate((len(page.text) + 2 for page in self._pages), initial=0)
        pages = zip(starts, self._pages, strict=False)
        spans = (Span(at + name.start, at + name.end, name.label) for at, page in pages for name in page.entities)
        return Result(document, document.entities(spans))

    def _repeated(self, file: str, holder: str, times: int) -> bytes:
        root = parse_tree(Source.open(self._corpora / file))
        parent = next(root.iter(holder))
        children = [child for child in parent if "ReadingOrder" not in str(child.tag)]
        for number in range(1, times * self._scale):
            copies = list(map(copy.deepcopy, children))
            for element in chain.from_iterable(child.iter(etree.Element) for child in copies):
                element.attrib.update({key: f"{element.get(key)}-{number}" for key in _IDS if key in element.attrib})
            parent.extend(copies)
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


@cache
def _pages(corpora: Path) -> list[Result]:
    pages = []
    for result in chain.from_iterable(read(corpora / file) for file in _GOLD):
        names = result.entities
        for start, end in split(result.text, _PAGE):
            first, last = (bisect_left(names, edge, key=lambda name: name.start) for edge in (start, end))
            document = Document(f"page-{len(pages)}", result.text[start:end])
            spans = (Span(n.start - start, n.end - start, n.label) for n in names[first:last] if n.end <= end)
            pages.append(Result(document, document.entities(spans)))
    return pages


def _written(results: Sequence[Result], format: str) -> bytes:
    return b"".join(get_writer(format).write(results, FormatOptions()))


def _word_rows(result: Result) -> Iterator[tuple[object, ...]]:
    """A capital letter predicts whether a word starts a name. The gold is known for every tenth word."""
    starts = {name.start for name in result.entities}
    for number, word in enumerate(re.finditer(r"\w+", result.text)):
        yield len(word[0]), "" if number % 10 else int(word.start() in starts), int(word[0][0].isupper())


def _webanno_lines(result: Result) -> Iterator[str]:
    """Onomast has no writer for it. A name's first word carries the label."""
    yield "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value\n"
    labels = {name.start: name.label for name in result.entities}
    text = re.sub(r"[^\w\n]|_", " ", result.text)  # leaves nothing to escape
    for number, line in enumerate(re.finditer(r"\w(?:.*\w)?", text), 1):
        yield f"\n#Text={line[0]}"
        for index, word in enumerate(re.finditer(r"\w+", line[0]), 1):
            start = line.start() + word.start()
            yield f"{number}-{index}\t{start}-{start + len(word[0])}\t{word[0]}\t{labels.get(start, '_')}"
