"""Files as they arrive, and files written whole or not at all."""

import codecs
import hashlib
import json
import os
import re
import shutil
import tomllib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

import chardet

from onomast.errors import InputError, OnomastError, TooLargeError

MAX_FILE_BYTES = 500_000_000
BLOCK_BYTES = 1_000_000
# Scripts that join or convert files leave further ones. They are content in plain text, and in no other format.
BOM = "\ufeff"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# Nearly any bytes are valid Windows-1252. These are offered to chardet only so that such files can be refused.
_LOOKALIKES = ["mac-roman", "cp850", "cp1250", "cp1251"]
# What chardet overlooks, read as Windows-1252: damaged UTF-8, and a few Polish, Mac or DOS letters in a table.
_GARBLED = re.compile(
    r"""Ã[¡-¿Ÿ] | â€ | [A-Za-z][³¹][a-zê]
    | \A(?=[^àä-öø-ÿ]*+\Z).*?  # OCR strews the signs below too, but leaves accented letters as well
      (?:[A-Za-z][ŠŽŸ„”‚‡ˆ§‰][a-z] | [a-z][ŠŽŸÈÒÓÕ] | [B-DF-HJ-NP-TV-Zb-df-hj-np-tv-z]š | \ ˆ\ )""",
    re.VERBOSE | re.DOTALL,
)
# The time and memory that tomllib takes grow with the square of a key's parts.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")


@dataclass(frozen=True)
class Source:
    """The bytes of a file, an upload or standard input. Only a file on disk has a `path`."""

    name: str
    data: bytes
    path: Path | None = None

    @classmethod
    def open(cls, path: Path, name: str | None = None) -> Self:
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise too_large(str(path))
            return cls(name or path.name, path.read_bytes(), path)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @cached_property
    def text(self) -> str:
        """The content without a byte-order mark, line ends kept."""
        return "".join(_decoded([self.data], _encoding(self.data), self.name))

    def text_blocks(self) -> Iterator[str]:
        """The text in parts that may end anywhere."""
        yield self.text

    def toml(self) -> dict[str, Any]:
        if _ENDLESS_KEY.search(self.text):
            raise TooLargeError(f"{self.name} has a key of more than 100 parts. Shorten it.")
        try:
            return tomllib.loads(re.sub(r"\r\n?", "\n", self.text.lstrip(BOM)))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name} is not valid TOML: {error}.") from error

    def fault(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")


@dataclass(frozen=True)
class StreamedSource(Source):
    """A text file that is not held in memory. `data` and `text` are its beginning, and `text_blocks` gives all."""

    file: IO[bytes] = field(kw_only=True)
    encoding: str = field(kw_only=True)

    @classmethod
    def of(cls, name: str, file: IO[bytes]) -> Self:
        """`file` can seek, and stays open while the source is in use."""
        blocks = _blocks(file)
        beginning = next(blocks, b"")
        # Plain ASCII fits several encodings, so the first block with anything else decides.
        encoding = _encoding(next((block for block in chain([beginning], blocks) if not block.isascii()), beginning))
        text = _decoded(_blocks(file), encoding, name)
        first = next(text, "")
        deque(text, maxlen=0)
        return cls(name, first.encode(), file=file, encoding=encoding)

    def text_blocks(self) -> Iterator[str]:
        return _decoded(_blocks(self.file), self.encoding, self.name)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def _encoding(data: bytes) -> str:
    # Windows-1252 is by far the most common, so a rival must lead clearly, and more so in a short text.
    lead = 1.05 + 10 / (len(data) + 1)
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=_ENCODINGS + _LOOKALIKES,
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * (lead if guess["encoding"] == "cp1252" else 1))
    return best["encoding"] or "utf-8-sig"


def _decoded(blocks: Iterable[bytes], encoding: str, name: str) -> Iterator[str]:
    try:
        for text in codecs.iterdecode(blocks, encoding):
            if "\0" in text or (not encoding.startswith("utf") and not _is_western(text, encoding)):
                raise _not_text(name)
            yield text
    except UnicodeError as error:
        raise _not_text(name) from error


def _is_western(text: str, encoding: str) -> bool:
    """Whether Windows-1252 reads the same bytes alike, as it does "Köln" in Windows-1250."""
    return text.isascii() or (text.encode(encoding).decode("cp1252") == text and not _GARBLED.search(text))


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is binary, or its encoding is not clearly UTF-8, UTF-16 or Windows-1252. "
        "Save it as plain text in UTF-8."
    )


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises if the name is too long)


def too_large(name: str) -> TooLargeError:
    return TooLargeError(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into several files.")


def json_line(value: object, indent: int | None = None) -> bytes:
    """In readable UTF-8, with a line end. backslashreplace spells half a character as JSON does."""
    return f"{json.dumps(value, ensure_ascii=False, indent=indent)}\n".encode(errors="backslashreplace")


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/null, must not be replaced
            with path.open("wb") as device:
                return device.writelines(chunks)
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        # The name follows from the target, so that a run clears away what a killed one has left.
        partial = path.with_name(f".onomast-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.part")
        partial.unlink(missing_ok=True)
        file = partial.open("xb")
        created = os.fstat(file.fileno())
        try:
            with file:
                if path.exists():
                    shutil.copymode(path, partial)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
                if not _is_still(partial, created):
                    raise OnomastError(f"Cannot write {path}: another run has started to write it.")
            partial.replace(path)
        except BaseException:
            if _is_still(partial, created):
                partial.unlink()
            raise
    except OSError as error:
        raise OnomastError(f"Cannot write {path}: {error.strerror}.") from error


def _is_still(path: Path, status: os.stat_result) -> bool:
    return path.exists() and os.path.samestat(path.stat(), status)
