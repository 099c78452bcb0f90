"""Results as a file to download."""

import io
import json
import logging
import sys
import threading
import zipfile
from collections.abc import Iterable, Sequence
from logging.handlers import BufferingHandler
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi.responses import Response

from onomast.document import Result
from onomast.formats import Format, FormatOptions
from onomast.outputs import FileNames

_writers_log = logging.getLogger("onomast.formats")


def results_file(results: Sequence[Result], writer: Format, options: FormatOptions) -> Response:
    """An edition's file has no place for what is lacking in it, so the headers say that."""
    warnings = BufferingHandler(sys.maxsize)
    thread = threading.get_ident()
    warnings.addFilter(lambda record: record.thread == thread)
    _writers_log.addHandler(warnings)
    try:
        response = _written(results, writer, options)
    finally:
        _writers_log.removeHandler(warnings)
    response.headers["Onomast-Unprocessed"] = str(sum(result.unprocessed_characters for result in results))
    if warnings.buffer:
        messages = [record.getMessage()[:300] for record in warnings.buffer[:5]]
        response.headers["Onomast-Warnings"] = json.dumps({"count": len(warnings.buffer), "first": messages})
    return response


def _written(results: Sequence[Result], writer: Format, options: FormatOptions) -> Response:
    assert writer.write
    names = FileNames(writer.suffix)
    if writer.per_document and len(results) != 1:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
            for result in results:
                files.writestr(str(names.take(result.id)), b"".join(writer.write([result], options)))
        return download([archive.getvalue()], "results.zip", "application/zip")
    name = names.take(results[0].id if len(results) == 1 else "results")
    return download(writer.write(results, options), name, writer.media_type)


def download(chunks: Iterable[bytes], name: str | PurePosixPath, media_type: str) -> Response:
    # As an attachment, a user's XML or HTML never runs as a page of this server.
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(PurePosixPath(name).name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(b"".join(chunks), media_type=media_type, headers=headers)
