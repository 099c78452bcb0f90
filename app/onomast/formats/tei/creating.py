"""A new TEI file for a text that did not come from one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from onomast.document import Entity, Result
from onomast.files import Source
from onomast.formats.tei import vocabulary
from onomast.formats.tei.elements import NameElements
from onomast.formats.tei.marking import mark
from onomast.formats.tei.reading import TeiOrigin
from onomast.formats.xml.merging import AGENT, trimmed
from onomast.formats.xml.parsing import XmlFile
from onomast.formats.xml.splicing import escape, format_attributes
from onomast.text.offsets import MappedText

_LINE = re.compile(r"[^\n\r\v\f]+")
_LINE_END = re.compile(r"\r\n|[\n\r\v\f]")
_RUN = re.compile(r"[^&<>]+|.")
_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8})*")


def create(result: Result, elements: NameElements) -> bytes:
    """Writes the text without names, then adds them as to any other TEI file."""
    markup = _Markup(_opening(result))
    markup.add_body(result)
    data = ("".join(markup.parts) + "\n    </body>\n  </text>\n</TEI>\n").encode()
    origin = TeiOrigin(XmlFile(Source(result.id, data)), elements)
    return mark(origin, list(_moved(result, markup.positions, origin)), f"#{AGENT}" if result.run else None)


class _Markup:
    def __init__(self, opening: str) -> None:
        self.parts = [opening]
        self.positions = MappedText()  # from the result's text into the markup
        self._length = len(opening)

    def add_body(self, result: Result) -> None:
        text, origin = result.text, result.document.origin
        page = None
        self._add("\n      <p>")
        for line in _LINE.finditer(text):
            if not line[0].strip():
                continue
            between = text[len(self.positions) : line.start()]
            if len(self.positions):
                self._add("</p>\n      <p>" if len(_LINE_END.findall(between)) > 1 else "\n        <lb/>")
            line_page = origin.locate(*line.span())[0] if origin else None
            if (line_page and line_page != page) or "\f" in between:
                page = line_page
                self._add(f"<pb{format_attributes({'n': page})}/>")
            self.positions.append_unmapped(between)
            for run in _RUN.findall(line[0]):
                escaped = escape(run)
                self.positions.append(run, self._length, self._length + len(escaped))
                self._add(escaped)
        self._add("</p>")

    def _add(self, markup: str) -> None:
        self.parts.append(markup)
        self._length += len(markup)


def _moved(result: Result, positions: MappedText, origin: TeiOrigin) -> Iterator[Entity]:
    """The names, with offsets into the text as it is read from the new file."""
    for entity in trimmed(result.entities):
        if extent := origin.flows[0].text_range(*positions.to_source(entity.start, entity.end)):
            start, end = extent
            yield replace(entity, start=start, end=end, text=origin.text[start:end])


def _opening(result: Result) -> str:
    meta = result.document.meta
    language = str(meta.get("language", ""))
    date = f" <date>{escape(str(meta['date']))}</date>" if meta.get("date") else ""
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{vocabulary.NAMESPACE}">
  <teiHeader>
    <fileDesc>
      <titleStmt>
        <title>{escape(str(meta.get("title") or result.id))}</title>{_responsibility(result)}
      </titleStmt>
      <publicationStmt>
        <p>Unpublished.</p>
      </publicationStmt>{_unprocessed_notes(result)}
      <sourceDesc>
        <bibl><idno>{escape(result.id)}</idno>{date}</bibl>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text{format_attributes({"xml:lang": language if _LANGUAGE_TAG.fullmatch(language) else None})}>
    <body>"""


def _responsibility(result: Result) -> str:
    if not result.run:
        return ""
    model = escape(str(result.run.get("model", "a model")))
    return f"""
        <respStmt xml:id="{AGENT}">
          <resp>Names marked automatically with {model} by</resp>
          <name type="software">Onomast</name>
        </respStmt>"""


def _unprocessed_notes(result: Result) -> str:
    notes = "".join(
        f'\n        <note type="unprocessed">Not searched for names: characters {passage.start} to {passage.end}, '
        f"from “{escape(result.text[passage.start : passage.end][:40])}”. Reason: {escape(passage.reason)}</note>"
        for passage in result.unprocessed
    )
    return f"\n      <notesStmt>{notes}\n      </notesStmt>" if notes else ""
