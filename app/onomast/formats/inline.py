"""Text with `<<TAG … /TAG>>` marks, as models write it."""

import re
from collections.abc import Iterable, Iterator

from onomast.document import Document, Result, in_text_order
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions, limit_overlap
from onomast.labels import USUAL_LABELS, standard_label
from onomast.replies.tags import parse, render
from onomast.text.prepare import LINE_BREAK

_CLOSING = re.compile(r"/([^\W\d_][\w-]{0,39})>>")


def _detect(source: Source) -> bool:
    return bool(_CLOSING.search(source.text) and parse(source.text).spans)


def _read(source: Source, options: FormatOptions) -> Iterator[Result]:
    tagged = parse(source.text)
    # What is left over of a mark with a known label is a slip, and would shift or lose a name of the gold.
    labels = "|".join(map(re.escape, {*USUAL_LABELS, *(span.label for span in tagged.spans)}))
    if slip := re.search(rf"<<(?:{labels})\s|/(?:{labels})>>", tagged.text):
        line = len(LINE_BREAK.findall(tagged.text, 0, slip.start())) + 1
        raise source.fault(line, f"the mark '{slip[0].strip()}' has no partner. Write names as <<PER name /PER>>.")
    document = Document(source.name, tagged.text)
    names = (document.entity(span.start, span.end, standard_label(span.label)) for span in tagged.spans)
    yield Result(document, in_text_order(limit_overlap(document.id, names)))


def _write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    for result in results:
        marked = render(result.text, result.entities)
        if parse(marked).text != result.text:
            raise InputError(
                f"{result.id} cannot be written inline: its text or labels would be misread as marks. Use jsonl."
            )
        yield marked.encode()


FORMAT = Format("inline", ".inline.txt", "text/plain", _detect, _read, _write, per_document=True)
