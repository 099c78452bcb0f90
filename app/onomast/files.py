"""Files as they arrive, and files written whole or not at all."""

import os
import secrets
import shutil
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from charset_normalizer import from_bytes

from onomast.errors import InputError, OnomastError, TooLargeError

MAX_FILE_BYTES = 500_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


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
        match = from_bytes(self.data, cp_isolation=_ENCODINGS).best()
        if match is None or "\0" in str(match):
            raise InputError(
                f"{self.name} is binary, or text in an encoding other than UTF-8, UTF-16 or Windows-1252. "
                "Save it as plain text in UTF-8."
            )
        return str(match)

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name} is not valid TOML: {error}.") from error

    def fault(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")


def too_large(name: str) -> TooLargeError:
    return TooLargeError(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into several files.")


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, must not be replaced
            with path.open("wb") as device:
                return device.writelines(chunks)
        path = path.resolve()
        partial = path.with_name(f".onomast-{secrets.token_hex(6)}.part")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OnomastError(f"Cannot write {path}: {error.strerror}.") from error
