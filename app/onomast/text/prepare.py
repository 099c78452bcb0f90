"""The text as a model reads it: broken words joined and white space folded, with the map back to the source."""

import re

from onomast.text.offsets import MappedText

_BREAK = r"[\n\r\v\f\x85\u2028\u2029](?:(?<=\r)\n)?"  # with the set in front, a search skips ahead quickly
_BLANK = r"[^\S\n\r\v\f\x85\u2028\u2029]"
LINE_BREAK = re.compile(_BREAK)
_LETTER = r"[^\W\d_]"
_CHANGES = re.compile(
    rf"""
    (?![^\W_]|\ \w)(?:  # no change starts in a word or at a plain space: saying so first triples the speed
      (?P<hyphen>(?:(?<={_LETTER})|(?<=[\u0300-\u036f]))
        (?:\ ?¬\s*+|\xad\s++|[-‐‑⸗=]{_BLANK}*+{_BREAK}{_BLANK}*+)(?={_LETTER}))
    | (?P<space>[\s\x00-\x08\x0e-\x1f]{{2,}}|\u2029)
    | (?P<invisible>[\xad\u200b\u2060\ufeff]|(?<=[A-Za-zÀ-ɏ])[\u200c\u200d])
    | (?P<leader>(?P<dot>[-._·…–—=*])(?:\s*+(?P=dot)){{7,}})
    | (?P<opening><<(?=\ ?[A-ZÀ-Þ][A-ZÀ-Þ\d_-]++[\s>:]))
    | (?P<closing>/(?=[A-ZÀ-Þ][A-ZÀ-Þ\d_-]{{0,39}}+>>))
    )""",
    re.VERBOSE,
)
_ODD_SPACE = re.compile(r"[\x00-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u202f\u205f\u3000]")
# After these, a hyphen at the line end stands for a left-out word part: "Nord- und Südsee".
_CONJUNCTION = re.compile(r"(?:und|oder|and|or|och)\s|u\.\s")


def prepare(source: str) -> MappedText:
    prepared = MappedText()
    position = 0
    kept = _ODD_SPACE.sub(" ", source)  # one for one, so that a line end needs no piece of its own in the map
    for match in _CHANGES.finditer(source):
        start = match.start() + (match.lastgroup == "leader")  # its first dot may end a name: "Kant jun........."
        prepared.append(kept[position:start], position, start)
        prepared.append(_replacement(match), start, match.end())
        position = match.end()
    prepared.append(kept[position:], position, len(source))
    return prepared


def _replacement(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "hyphen":
            if _CONJUNCTION.match(match.string, match.end()):
                return "- "
            is_compound = match.string[match.end()].isupper() and not match.string[match.start() - 1].isupper()
            return "-" if is_compound else ""
        case "space":
            return "\n\n" if len(LINE_BREAK.findall(match[0])) > 1 or "\u2029" in match[0] else " "
        case "leader":  # a long run of dots trips servers' guards against repetition
            return match["dot"] * 2
        case "opening":  # a source's own "<<PER … /PER>>" must not come back as a name
            return "«"
        case "closing":
            return "⁄"
        case _:
            return ""
