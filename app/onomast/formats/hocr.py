"""hOCR, read only. It is HTML, and often not well-formed XML."""

import re
from collections.abc import Iterator

from lxml import etree

from onomast.document import Box, Document, Result
from onomast.errors import InputError, TooLargeError
from onomast.files import BOM, Source
from onomast.formats.base import Format, FormatOptions
from onomast.formats.layout import BLOCK, LINE, SPACE, Layout, bounding_box, numbers
from onomast.formats.xml.encoding import DECLARATION, codec_of, decode, head

_OCR_CLASS = re.compile(r"""\sclass\s*=\s*["']?ocrx?_(?:page|carea|block|par|line|word)\b""", re.IGNORECASE)
_BBOX = re.compile(r"\bbbox((?:\s+-?[\d.]+){4})")
_PRINTED_NUMBER = re.compile(r"""\blpageno\s+"?([^";]+)""")
_PHYSICAL_NUMBER = re.compile(r"\bppageno\s+(\d{1,9})")
_LINE_CLASSES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
_BLOCK_CLASSES = {"ocr_page", "ocr_carea", "ocr_par", "ocrx_block"}
_WORD_CLASSES = {"ocrx_word", "ocr_word"}


def detect(source: Source) -> bool:
    beginning = head(source)
    return beginning.lstrip(f"{BOM} \t\r\n").startswith("<") and bool(_OCR_CLASS.search(beginning))


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    text = source.text if codec_of(source) == "utf-8" else decode(source)  # HTML need not declare its encoding
    root = etree.fromstring(DECLARATION.sub("", text, count=1).lstrip(BOM).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise TooLargeError(
            f"{source.name}, line {fatal[0].line}: elements are nested too deep, or a text is too long."
        )
    if root is None or not any("ocr_page" in _classes(element) or _is_line(element) for element in root.iter()):
        raise InputError(f"{source.name} is not hOCR: no element has the class ocr_page or ocr_line.")
    etree.strip_elements(root, "head", "script", "style", "del", with_tail=False)  # `del` holds alternative readings
    layout = _HocrLayout()
    layout.add_element(root, None, in_page=False)
    languages = (element.get("lang") for element in root.iter() if _classes(element))
    language = next(filter(None, languages), None)
    yield Result(Document(source.name, layout.text, {"language": language} if language else {}, layout))


class _HocrLayout(Layout):
    def __init__(self) -> None:
        super().__init__()
        self._pages = 0

    def add_element(self, element: etree._Element, box: Box | None, in_page: bool) -> None:
        """`box` is that of the nearest enclosing element, for text that stands outside any word."""
        classes = _classes(element)
        if "ocr_page" in classes:
            self._pages += 1
            self.page = _page_number(element.get("title") or "", self._pages)
        in_page = in_page or any(name.startswith("ocr") for name in classes)
        box = _box(element) or box
        if classes & _WORD_CLASSES:
            self._add_text(_spelling(element), box)
            return
        separator = BLOCK if classes & _BLOCK_CLASSES or element.tag == "p" else ""
        separator = separator or (LINE if classes & _LINE_CLASSES or element.tag == "br" else "")
        # Kraken writes the spaces as words of their own. Other engines mean a space between any two words.
        spaces_are_words = any(_is_word(child) and _spelling(child).isspace() for child in element)
        self.part(separator)
        self._add_text(element.text if in_page else None, box)
        for child in element:
            self.add_element(child, box, in_page)
            if _is_word(child) and not spaces_are_words and not child.tail:
                self.part(SPACE)
            if in_page and not (spaces_are_words and (child.tail or "").isspace()):
                self._add_text(child.tail, box)
        self.part(separator)

    def _add_text(self, text: str | None, box: Box | None) -> None:
        if not text:
            return
        if text[0].isspace():
            self.part(SPACE)
        if words := text.split():
            self.add(" ".join(words), box)
        if text[-1].isspace():
            self.part(SPACE)


def _classes(element: etree._Element) -> set[str]:
    return set((element.get("class") or "").split())


def _is_word(element: etree._Element) -> bool:
    return bool(_classes(element) & _WORD_CLASSES)


def _is_line(element: etree._Element) -> bool:
    return bool(_classes(element) & _LINE_CLASSES)


def _spelling(word: etree._Element) -> str:
    """Letters with a box of their own stand on separate, indented lines. Nested ones are Tesseract's other guesses."""
    letters = [child for child in word if "ocrx_cinfo" in _classes(child)]
    if letters:
        return "".join((part or "").strip() for part in (word.text, *(letter.text for letter in letters)))
    return "".join(map(str, word.itertext()))


def _box(element: etree._Element) -> Box | None:
    found = _BBOX.search(element.get("title") or "")
    return bounding_box(numbers(found[1].split())) if found else None


def _page_number(properties: str, position: int) -> str:
    if printed := _PRINTED_NUMBER.search(properties):
        return printed[1].strip()
    physical = _PHYSICAL_NUMBER.search(properties)
    return str(max(int(physical[1]) + 1, position) if physical else position)  # `ppageno` counts from 0


FORMAT = Format("hocr", ".hocr", "text/vnd.hocr+html", detect, read)
