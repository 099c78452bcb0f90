"""Safe parsing. libxml2 judges whether a file is well-formed; a scan of its tags then adds the positions it lacks."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lxml import etree

from onomast.errors import InputError, TooLargeError
from onomast.files import BOM, Source
from onomast.formats.xml.encoding import COMMENT_OR_INSTRUCTION, DECLARATION, QUOTED, codec_of, decode
from onomast.formats.xml.references import References

MAX_DEPTH = 200
MAX_NAMESPACES = 1000
_RESOURCE_LIMIT = 114  # libxml2's XML_ERR_RESOURCE_LIMIT

_SUBSET = rf"""\[(?:{COMMENT_OR_INSTRUCTION}|{QUOTED}|[^\]"'])*+\]"""
_PROLOG = re.compile(
    rf"""{BOM}*(?:\s|{COMMENT_OR_INSTRUCTION}|<!DOCTYPE(?:[^\[>"']|{QUOTED}|{_SUBSET})*+>)*+""", re.DOTALL
)
_TAG = re.compile(
    rf"""{COMMENT_OR_INSTRUCTION}|<!\[CDATA\[.*?\]\]>|<(/?)([^\s/>]++)((?:[^>"']++|{QUOTED})*+)>""", re.DOTALL
)
_ATTRIBUTE = re.compile(rf"\s([^\s=]++)\s*=\s*({QUOTED})")
_CHARACTER_DATA = re.compile(rf"([^<&]++)|&([^;]+);|<!\[CDATA\[(.*?)\]\]>|{COMMENT_OR_INSTRUCTION}", re.DOTALL)
_ATTRIBUTE_SPACE = re.compile(r"\r\n|[\t\r\n]")
_NOT_LITERAL = re.compile(r"[&\t\r\n]")
_LINE_END = re.compile(r"\r\n?")


class Element:
    """An element and where it lies in the file's characters: `start <= content_start <= content_end <= end`.

    Attributes and text are read from the file on demand, which keeps a tree of a million elements small.
    """

    __slots__ = ("children", "content_end", "content_start", "end", "file", "name", "prefix", "scope", "start")

    def __init__(self, file: "XmlFile", qualified_name: str, start: int, end: int, scope: Mapping[str, str]) -> None:
        prefix, _, name = qualified_name.rpartition(":")
        self.file = file
        self.prefix = sys.intern(prefix)
        self.name = sys.intern(name)
        self.scope = scope
        self.start = start
        self.content_start = self.content_end = self.end = end
        self.children: Sequence[Element] = ()

    @property
    def namespace(self) -> str:
        return self.scope.get(self.prefix, "")

    @property
    def attributes(self) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.file.text, self.start, self.content_start)
        if not _NOT_LITERAL.search(self.file.text, self.start, self.content_start):
            return {name: quoted[1:-1] for name, quoted in found}
        return {name: self.file.references.expand(_ATTRIBUTE_SPACE.sub(" ", quoted[1:-1])) for name, quoted in found}

    def get(self, *names: str) -> str:
        """The value of the first of these attributes that is not empty, or else the empty string."""
        attributes = self.attributes
        return next((value for name in names if (value := attributes.get(name, "").strip())), "")

    def value_range(self, name: str) -> tuple[int, int] | None:
        """Where the value of an attribute stands, between its quotes."""
        for found in _ATTRIBUTE.finditer(self.file.text, self.start, self.content_start):
            if found[1] == name:
                return found.start(2) + 1, found.end(2) - 1
        return None

    def all(self, *names: str) -> list["Element"]:
        return [child for child in self.children if child.name in names]

    def first(self, *path: str) -> "Element | None":
        """The first element down a path of local names."""
        if not path:
            return self
        return next(filter(None, (child.first(*path[1:]) for child in self.all(path[0]))), None)

    def descendants(self, *names: str) -> Iterator["Element"]:
        stack = list(reversed(self.children))
        while stack:
            element = stack.pop()
            if element.name in names:
                yield element
            stack.extend(reversed(element.children))

    @property
    def text(self) -> str:
        """All text inside the element, as an XML parser gives it."""
        parts, position = [], self.content_start
        for child in self.children:
            parts += [self.file.text_between(position, child.start), child.text]
            position = child.end
        return "".join(parts) + self.file.text_between(position, self.content_end)

    @property
    def line(self) -> int:
        return self.file.line_at(self.start)


class XmlFile:
    """A well-formed file. Positions count the characters of `text`, which is the whole file with its markup."""

    def __init__(self, source: Source, root: str | None = None) -> None:
        self.source = source
        self.codec = codec_of(source)
        self.text = decode(source)
        check_well_formed(source, self.text)
        prolog = _prolog(self.text)
        self.references = References(source.name, prolog)
        self.root = self._scan(len(prolog))
        # libxml2 omits this check after a fault that it tolerates, such as an undeclared prefix.
        if (end := self.root.end + len(_prolog(self.text[self.root.end :]))) < len(self.text):
            raise _malformed(source, self.line_at(end), "Extra content at the end of the document")
        if root and self.root.name.lower() != root.lower():
            raise source.fault(self.root.line, f"the root element is <{self.root.name}>; this format has <{root}>.")

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def character_data(self, start: int, end: int) -> Iterator[tuple[str, int, int, bool]]:
        """The text between two tags: each piece, its range, and whether an element may begin inside it."""
        for found in _CHARACTER_DATA.finditer(self.text, start, end):
            plain, reference, section = found.groups()
            if text := plain or section or (reference and self.references.resolve(reference)):
                yield text, found.start(), found.end(), bool(plain)

    def text_between(self, start: int, end: int) -> str:
        return "".join(_LINE_END.sub("\n", text) for text, *_ in self.character_data(start, end))

    def _scan(self, position: int) -> Element:
        top: list[Element] = []
        siblings = top
        ancestors: list[tuple[Element, list[Element]]] = []
        for found in _TAG.finditer(self.text, position):
            closes, name, rest = found.groups()
            if closes:
                children = siblings
                element, siblings = ancestors.pop()
                element.children = tuple(children)
                element.content_end, element.end = found.span()
            elif name:
                element = Element(self, name, *found.span(), ancestors[-1][0].scope if ancestors else {"": ""})
                if "xmlns" in rest:
                    declared = {key[6:]: uri for key, uri in element.attributes.items() if key.startswith("xmlns")}
                    element.scope = {**element.scope, **declared}
                    if len(element.scope) > MAX_NAMESPACES:
                        raise self._too_large(element, f"more than {MAX_NAMESPACES} namespaces are declared.")
                siblings.append(element)
                if not rest.endswith("/"):
                    ancestors.append((element, siblings))
                    siblings = []
                    if len(ancestors) > MAX_DEPTH:
                        raise self._too_large(element, f"elements are nested more than {MAX_DEPTH} deep.")
            if top and not ancestors:
                break
        return top[0]

    def _too_large(self, element: Element, cause: str) -> TooLargeError:
        return TooLargeError(f"{self.source.name}, line {element.line}: {cause}")


def parse_tree(source: Source) -> etree._Element:
    """The file as an lxml tree with its entities resolved, for reading a file that is not written back."""
    text = decode(source)
    root: etree._Element = _parse(source, text, target=None)
    references = References(source.name, _prolog(text))
    for reference in root.iter(etree.Entity):
        reference.tail = references.expand(reference.text or "") + (reference.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def check_well_formed(source: Source, text: str) -> None:
    _parse(source, text, target=_NoTree())


class _NoTree:
    def close(self) -> None:
        pass


class _NoOtherFiles(etree.Resolver):
    """With `collect_ids` off, libxml2 asks for a file's external DTD whatever `load_dtd` says."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def _prolog(text: str) -> str:
    found = _PROLOG.match(text)
    return found[0] if found else ""


def _parse(source: Source, text: str, target: Any) -> Any:
    if declaration := DECLARATION.match(text):  # it may name an encoding that the text has left behind
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    parser = etree.XMLParser(
        target=target, resolve_entities=False, load_dtd=False, no_network=True, collect_ids=False, huge_tree=True
    )
    parser.resolvers.add(_NoOtherFiles())
    try:
        return etree.fromstring(text.lstrip(BOM).encode(), parser)
    except etree.XMLSyntaxError as error:
        if error.code == _RESOURCE_LIMIT:  # type: ignore[attr-defined]
            raise TooLargeError(
                f"{source.name}, line {error.lineno}: entities expand too far, or elements are nested too deep."
            ) from None
        reason = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        raise _malformed(source, error.lineno or 1, reason) from None


def _malformed(source: Source, line: int, reason: str) -> InputError:
    return source.fault(line, f"not well-formed XML ({reason}). Mend it in an XML editor.")
