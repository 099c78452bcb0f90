"""One self-contained page that shows the texts with their names."""

from collections import Counter
from collections.abc import Iterable, Iterator

from onomast.document import Result
from onomast.formats.base import Format, FormatOptions
from onomast.labels import standard_label
from onomast.rendering import html_environment
from onomast.text.segments import segments


def _write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    documents = ((result, Counter(entity.label for entity in result.entities), segments(result)) for result in results)
    page = html_environment("onomast").get_template("results.html").stream(documents=documents, standard=standard_label)
    page.enable_buffering(500)
    return (part.encode(errors="replace") for part in page)


FORMAT = Format("html", ".html", "text/html", write=_write)
