"""Character and entity references, resolved without opening any other file."""

import logging
import re
from html.entities import html5

from onomast.errors import TooLargeError
from onomast.formats.xml.encoding import COMMENT_OR_INSTRUCTION, QUOTED

MAX_ENTITY_DEPTH = 20
MAX_EXPANDED_CHARACTERS = 20_000_000

_REFERENCE = re.compile(r"&([^;&\s]+);")
_CHARACTER_REFERENCE = re.compile(r"&(#[^;]+);")
_NUMBER = re.compile(r"#(?:x0*([0-9A-Fa-f]{1,6})|0*([0-9]{1,7}))")
_DECLARATION = re.compile(rf"{COMMENT_OR_INSTRUCTION}|<!ENTITY\s+([^%\s]+)\s+({QUOTED})?|{QUOTED}", re.DOTALL)
_MARKUP = re.compile(r"<[^<>]*>")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

_log = logging.getLogger(__name__)


def _character(name: str) -> str | None:
    """The parser does not check a reference that stands in a comment or CDATA section of an entity."""
    if not (number := _NUMBER.fullmatch(name)):
        return None
    code = int(number[1], 16) if number[1] else int(number[2])
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else None


class References:
    """Resolves the references of one file. `prolog` is all that stands before its root element."""

    def __init__(self, file_name: str, prolog: str) -> None:
        self._file_name = file_name
        self._declared: dict[str, str | None] = {}  # None for an entity that is another file
        self._known = dict(_PREDEFINED)
        self._expanded = 0
        for name, quoted in _DECLARATION.findall(prolog):
            self._declared.setdefault(name, quoted[1:-1] if quoted else None)

    def expand(self, text: str, depth: int = 0) -> str:
        return _REFERENCE.sub(lambda found: self.resolve(found[1], depth), text) if "&" in text else text

    def resolve(self, name: str, depth: int = 0) -> str:
        """What `&name;` stands for. A reference that cannot be resolved stands for itself."""
        if name.startswith("#"):
            return _character(name) or f"&{name};"
        if name not in self._known:
            self._known[name] = self._look_up(name, depth)
        value = self._known[name]
        self._expanded += max(len(value) - len(name) - 2, 0)
        if self._expanded > MAX_EXPANDED_CHARACTERS:
            raise TooLargeError(
                f"The entities of {self._file_name} expand to more than {MAX_EXPANDED_CHARACTERS:,} characters."
            )
        return value

    def _look_up(self, name: str, depth: int) -> str:
        if name not in self._declared:
            # The DTDs that we do not fetch take their entities from the ISO sets, and so does HTML.
            return html5.get(f"{name};", f"&{name};")
        value = self._declared[name]
        if value is None:
            _log.warning("%s: &%s; stands for another file, which is not read with it.", self._file_name, name)
            return f"&{name};"
        if depth >= MAX_ENTITY_DEPTH:
            raise TooLargeError(f"The entities of {self._file_name} are nested more than {MAX_ENTITY_DEPTH} deep.")
        # XML resolves character references once in the declaration, and once more where the entity is used.
        value = _CHARACTER_REFERENCE.sub(lambda found: self.resolve(found[1]), value)
        return self.expand(_MARKUP.sub("", value), depth + 1)
