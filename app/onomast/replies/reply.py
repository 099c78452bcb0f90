"""Reads a reply in whichever form it comes, and notices when it is in neither."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from onomast.document import Unplaced
from onomast.labels import standard_label
from onomast.replies.inline import read_inline
from onomast.replies.listing import END_LINE, Entry, entries_of, with_marks
from onomast.replies.placing import read_listing
from onomast.replies.reading import Reading
from onomast.replies.tags import parse
from onomast.text.passage import Passage

_OFF_FORMAT = "the reply is not in the format that was asked for"
_LONGEST_REMARK = 300
_PLACEHOLDERS = ("TYPE", "TYP", "TAG", "LABEL")
_THINKING = re.compile(
    r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]|<\|channel\|>(?:analysis|(final))<\|message\|>"
)
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t\r]*$", re.MULTILINE)
_WORD_OR_MARKUP = re.compile(r"\w+|[<>\[\]{}*|]")
_WORD = re.compile(r"\w+")
_NUMBERED_WORD = re.compile(r"(?<!\d)(\d{1,7})(?:[-–]\d+)?\W+(?=(\w+))")
_AROUND_ITEMS = re.compile(r"^[^:]{0,30}:|\([^()]*\)")
_SENTENCE = re.compile(r"\D[^ ]*+ .*[^:*]$")
_NO_NAMES = re.compile(r"\b(?:no|none|nothing|any|kein\w*|nichts|aucun\w*)\b", re.IGNORECASE)
_HALF_A_MARK = re.compile(r"<<?[^<>\n]{0,100}(?:/\w+>)?\Z")


def read_reply(passage: Passage, reply: str, labels: Collection[str], cut: bool = False) -> Reading:
    """`cut` says that the reply is known to stop early."""

    def failure(fault: str) -> Reading:
        return Reading(missing=((0, len(passage.text)),), fault=fault)

    answer = answer_of(reply, passage.text)
    if not answer:
        return failure("the reply holds only reasoning" if reply.strip() else "the reply is empty")
    answer = _mended(answer, labels, passage.text)
    is_plain_list = answer != (answer := with_marks(answer, labels, passage.text))
    cut = cut or _stops_inside_a_mark(answer, passage.text)
    if cut and not is_plain_list:
        answer = _without_last_word(answer, labels)

    end = None if _is_babble(answer) else first_end(answer, labels, passage.text)
    entries = entries_of(answer[: end.start()] if end else answer, labels)
    tagged = parse(answer, labels)
    if not tagged.spans and _marks_names_otherwise(answer, passage.text, labels, is_copy=not end):
        return failure(_OFF_FORMAT)
    if tagged.spans and all(span.label in _PLACEHOLDERS and span.label not in labels for span in tagged.spans):
        return failure(_OFF_FORMAT)
    if end and not tagged.spans and _has_excuse(answer[: end.start()] + answer[end.end() :]):
        return failure("the reply has a remark in place of a list")
    if is_plain_list or _is_listing(entries, len(tagged.spans), passage.text, ended=bool(end)):
        reading = read_listing(passage, entries, ended=bool(end))
    else:
        reading = read_inline(passage.text, tagged, cut)
    # A type that nobody asked for is no result, but it does not vanish either.
    unasked = [span for span in reading.spans if span.label not in labels]
    return replace(
        reading,
        spans=tuple(span for span in reading.spans if span.label in labels),
        unplaced=(*reading.unplaced, *(Unplaced(span.label, passage.text[span.start : span.end]) for span in unasked)),
    )


def answer_of(reply: str, source: str = "") -> str:
    """A reply without its reasoning, and without what surrounds a fenced answer."""
    kept: list[str] = []
    position, is_thinking = 0, False
    for mark in _THINKING.finditer(reply):
        if mark[0] in source:
            continue
        closes = any(mark.groups())
        if not is_thinking and closes:  # the reasoning began with no mark
            kept.clear()
        elif not is_thinking:  # pasted replies to several parts have reasoning between them
            kept.append(reply[position : mark.start()])
        position, is_thinking = mark.end(), not closes
    reply = "".join(kept if is_thinking else [*kept, reply[position:]])
    if "```" not in source:
        parts = _FENCE.split(reply)
        fenced = "\n".join(parts[1::2])
        share = 0.9 if any("<<" in part for part in parts[::2]) else 0.5  # marks outside may answer other parts
        is_answer = "<<" in fenced and len(parts) % 2 and len(parse(fenced).text) > share * len(source)
        reply = fenced if is_answer else "\n".join(parts)
    return reply.strip()


def _mended(answer: str, labels: Collection[str], source: str) -> str:
    """Marks as they should be, where a chat window has escaped them or the model has dropped a bracket or a space."""
    for opening, closing in (("&lt;", "&gt;"), ("\\<", "\\>")):
        if opening * 2 in answer and opening not in source:
            answer = answer.replace(opening, "<").replace(closing, ">")
    known = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    # Only where the closing mark follows, since "<<PERSON" and a source's "<LOC cit." are no slips.
    slip = rf"<(?<!<<)(?:({known})[: ]|<({known})(?:[:=]|(?=[^\W_])))(?=[^<>\n]{{1,100}}/(?:\1|\2)>)"
    return re.sub(slip, lambda mark: mark[0] if mark[0] in source else f"<<{mark[1] or mark[2]} ", answer)


def _stops_inside_a_mark(answer: str, source: str) -> bool:
    """A pasted reply does not say that it was cut, and some servers do not either."""
    half = _HALF_A_MARK.search(answer, max(len(answer) - 150, 0))
    if not half or half[0] in source:
        return False
    return set(_WORD.findall(source[-100:])[-1:]).isdisjoint(_WORD.findall(half[0]))


def first_end(answer: str, labels: Collection[str], source: str) -> re.Match[str] | None:
    """The line that ends the first list. A copy may have the source's own "Ende"."""
    if not (end := END_LINE.search(answer)):
        return None
    words = _WORD.findall(parse(answer[max(end.start() - 100, 0) : end.end()], labels).text)[-3:]
    may_be_copied = len(words) > 1 and all(word in source for word in words)
    return None if may_be_copied and " ".join(words) in " ".join(_WORD.findall(source)) else end


def _is_babble(answer: str) -> bool:
    """A model that babbles says anything, and so its end mark says nothing."""
    remarks = (line for line in answer.split("\n") if not line.lstrip()[:1].isdigit())
    return "<<" not in answer and sum(len(line) + 1 for line in remarks) > _LONGEST_REMARK


def _without_last_word(answer: str, labels: Collection[str]) -> str:
    """The end of a cut reply cannot be trusted: it may be half a tag, or a name that was not finished."""
    closed = answer.rfind(">>") + 2 if ">>" in answer else 0
    opening = answer.find("<", closed)
    answer = answer[:opening] if opening >= 0 else answer[: max(closed, answer.rfind(" "), len(answer) - 30)]
    while parse(answer[-200:], labels).unclosed:
        answer = answer[: answer.rfind("<<")]
    return answer


def _has_excuse(remarks: str) -> bool:
    """Whether an empty list comes with a sentence that does not say that there are no names. It may be a refusal."""
    return any(_SENTENCE.match(line.strip()) and not _NO_NAMES.search(line) for line in remarks.split("\n"))


def _is_listing(entries: list[Entry], names: int, source: str, ended: bool) -> bool:
    listed = [entry for entry in entries if entry.names.spans]
    if ended:
        return 2 * sum(len(entry.names.spans) for entry in listed) >= names
    if not listed:
        return False
    # A copy of an index has numbered lines too, but there each number and the word after it are the source's.
    own = {(int(number), word) for number, word in _NUMBERED_WORD.findall(source)}
    bare = [entry for entry in listed if _holds_only_names(entry) and not _is_copied(entry, own)]
    return 2 * sum(len(entry.names.spans) for entry in bare) > names


def _is_copied(entry: Entry, own: set[tuple[int, str]]) -> bool:
    first = _WORD.search(entry.names.text)
    return first is not None and (entry.line, first[0]) in own


def _holds_only_names(entry: Entry) -> bool:
    line = list(entry.names.text[: max(span.end for span in entry.names.spans)])
    for span in entry.names.spans:
        line[span.start : span.end] = " " * (span.end - span.start)
    return not any(map(str.isalnum, line))


def _marks_names_otherwise(answer: str, source: str, labels: Collection[str], is_copy: bool) -> bool:
    """Whether a reply without our tags has names in another notation, which must not pass for "no names"."""
    in_source = Counter(_WORD_OR_MARKUP.findall(source))
    wanted = {standard_label(label) for label in labels}
    if is_copy:
        again = (Counter(_WORD.findall(answer)) - in_source).keys() & in_source.keys()
        if any(_lists_some_of(again, line) for line in set(answer.split("\n")) - set(source.split("\n"))):
            return True
        answer = _without_remarks(answer, in_source.keys(), wanted)
    in_answer = Counter(_WORD_OR_MARKUP.findall(answer))
    added = in_answer - in_source if is_copy else in_answer
    quotes_source = any(word[0].isupper() and len(word) > 2 and word in in_source for word in added)
    has_label = any(word[0].isupper() and standard_label(word) in wanted for word in added)
    has_markup = sum(count for token, count in added.items() if not token[0].isalnum()) >= 2
    if not is_copy:
        return quotes_source and (has_label or has_markup or bool(entries_of(answer, labels)))
    if " ".join(source.split()) in " ".join(answer.split()) and not quotes_source:
        # A remark may name the types or our marks. Brackets without a type, or types in other brackets, are an attempt.
        return has_markup and has_label != ("<<" in answer and "<" in added)
    return has_label or has_markup


def _lists_some_of(words: Collection[str], line: str) -> bool:
    """Whether a line is like "People: Kant, Herr von Stein" or "- Kant (a scholar)", and not a sentence."""
    items = [word for word in _WORD.findall(_AROUND_ITEMS.sub(" ", line)) if word.isalpha()]
    names = [word for word in items if word[0].isupper() and word in words]
    return 3 * len(names) > 2 * len(items)


def _without_remarks(answer: str, source_words: Collection[str], labels: Collection[str]) -> str:
    """The lines that copy the source, if there are any. "The text has no PER" is not an attempt to mark a name."""

    def is_copied(line: str) -> bool:
        words = [word for word in _WORD.findall(line) if standard_label(word) not in labels]
        return 2 * sum(word in source_words for word in words) > len(words)

    return "\n".join(filter(is_copied, answer.split("\n"))) or answer
