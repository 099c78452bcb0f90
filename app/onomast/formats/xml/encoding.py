"""The characters of an XML file, and what kind of XML it is."""

import codecs
import re
from contextlib import suppress

from onomast.files import BOM, Source

DECLARATION = re.compile(rf"\A{BOM}*\s*<\?xml\s[^>]*\?>")
COMMENT_OR_INSTRUCTION = r"<!--.*?-->|<\?.*?\?>"
QUOTED = r""""[^"]*+"|'[^']*+'"""

# These codecs keep a byte-order mark as a character, so that encoding gives it back. UTF-32 begins like UTF-16.
_WIDE_CODECS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_ROOT = re.compile(
    rf"{BOM}*(?:\s|{COMMENT_OR_INSTRUCTION})*+<(?:!(?i:DOCTYPE)\s+)?(?:[\w.-]+:)?([\w.-]+)([^>]*)", re.DOTALL
)
_ONLY_IN_WINDOWS = re.compile(rb"[\x80-\x9f]")  # quotation marks and dashes there, control codes in ISO-8859-1
_HEAD_BYTES = 200_000


def codec_of(source: Source) -> str:
    """The bytes outrank the declaration, which editors leave as it was when they save in another encoding."""
    for codec in _WIDE_CODECS:
        if source.data.startswith((BOM.encode(codec), "<".encode(codec))):
            return codec
    declared = _DECLARED.match(source.data)
    name = declared[1].decode() if declared else "utf-8"
    if name.lower().startswith(("utf-16", "utf-32")):
        return "utf-8"
    if not _extends_ascii(name):
        raise source.fault(1, f"the encoding '{name}' is unknown. Save the file in UTF-8, and declare that.")
    codec = codecs.lookup(name).name
    if codec == "utf-8" or source.data.isascii():
        return codec
    with suppress(UnicodeDecodeError):
        source.data.decode()
        return "utf-8"
    return "cp1252" if codec == "iso8859-1" and _ONLY_IN_WINDOWS.search(source.data) else codec


def _extends_ascii(codec: str) -> bool:
    """Python also has codecs that are no character encodings, such as `unicode_escape`."""
    sample = r"<a+b \u0041>"
    try:
        return sample.encode().decode(codec, "replace") == sample and sample.encode(codec) == sample.encode()
    except (LookupError, UnicodeError):
        return False


def decode(source: Source) -> str:
    codec = codec_of(source)
    try:
        return source.data.decode(codec)
    except UnicodeDecodeError as error:
        line = source.data[: error.start].decode(codec, "replace").count("\n") + 1
        raise source.fault(
            line,
            f"the byte 0x{source.data[error.start]:02X} is not {codec.upper()}. "
            "Save the file in UTF-8, or name its real encoding in the XML declaration.",
        ) from None


def head(source: Source) -> str:
    """The beginning of any file, for telling its format."""
    return source.data[:_HEAD_BYTES].decode(codec_of(source), "replace")


def root_tag(source: Source) -> tuple[str, str]:
    """The local name of the root and the rest of its tag, from the first bytes, even if the file is malformed."""
    found = _ROOT.match(head(source))
    return (found[1], found[2]) if found else ("", "")
