"""Reads a reply in whichever form it comes, and notices when it is in neither."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from onomast.document import Unplaced
from onomast.labels import standard_label
from onomast.replies.inline import read_inline
from onomast.replies.listing import END_LINE, Entry, entries_of, read_listing, with_marks
from onomast.replies.reading import Reading
from onomast.replies.tags import parse
from onomast.text.passage import Passage

_OFF_FORMAT = "the reply is not in the format that was asked for"
_PLACEHOLDERS = ("TYPE", "TYP")
_THINKING = re.compile(r"<(/?)(?:think|thinking|reasoning)>|\[(/?)THINK\]")
_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t\r]*$", re.MULTILINE)
_WORD_OR_MARKUP = re.compile(r"\w+|[<>\[\]{}*|]")


def read_reply(passage: Passage, reply: str, labels: Collection[str], cut: bool = False) -> Reading:
    """`cut` says that the reply is known to stop early."""

    def failure(fault: str) -> Reading:
        return Reading(missing=((0, len(passage.text)),), fault=fault)

    answer = answer_of(reply, passage.text)
    if not answer:
        return failure("the reply holds only reasoning" if reply.strip() else "the reply is empty")
    is_plain_list = answer != (answer := with_marks(answer, labels, passage.text))
    if cut and not is_plain_list:
        answer = _without_last_word(answer, labels)

    end = END_LINE.search(answer)
    if end and passage.text.lower().endswith(answer[-len(end[0]) - 8 :].lower().replace("\n", " ").strip()):
        end = None  # the source's own last word
    entries = entries_of(answer[: end.start()] if end else answer, labels)
    tagged = parse(answer, labels)
    if not tagged.spans and _marks_names_otherwise(answer, passage.text, labels, is_copy=not end):
        return failure(_OFF_FORMAT)
    if tagged.spans and all(span.label in _PLACEHOLDERS and span.label not in labels for span in tagged.spans):
        return failure(_OFF_FORMAT)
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
    marks = [mark for mark in _THINKING.finditer(reply) if mark[0] not in source]
    if closing := [mark for mark in marks if mark[1] or mark[2]]:
        reply = reply[closing[-1].end() :] if marks[-1] is closing[-1] else reply[closing[-1].end() : marks[-1].start()]
    elif marks:
        reply = reply[: marks[0].start()]
    if "```" not in source:
        parts = _FENCE.split(reply)
        fenced = "\n".join(parts[1::2])
        reply = fenced if "<<" in fenced and len(parts) % 2 and len(fenced) > len(source) // 2 else "\n".join(parts)
    return reply.strip()


def _without_last_word(answer: str, labels: Collection[str]) -> str:
    """The end of a cut reply cannot be trusted: it may be half a tag, or a name that was not finished."""
    closed = answer.rfind(">>") + 2 if ">>" in answer else 0
    opening = answer.find("<", closed)
    answer = answer[:opening] if opening >= 0 else answer[: max(closed, answer.rfind(" "), len(answer) - 30)]
    while parse(answer[-200:], labels).unclosed:
        answer = answer[: answer.rfind("<<")]
    return answer


def _is_listing(entries: list[Entry], names: int, source: str, ended: bool) -> bool:
    listed = [entry for entry in entries if entry.names.spans]
    if ended:
        return 2 * sum(len(entry.names.spans) for entry in listed) >= names
    # A copy of an index has numbered lines too, but there the numbers are part of the source.
    bare = [
        entry
        for entry in listed
        if f"{entry.line} {entry.names.text.split()[0]}" not in source and _holds_only_names(entry)
    ]
    return bool(listed) and 2 * sum(len(entry.names.spans) for entry in bare) > names


def _holds_only_names(entry: Entry) -> bool:
    line = list(entry.names.text[: max(span.end for span in entry.names.spans)])
    for span in entry.names.spans:
        line[span.start : span.end] = " " * (span.end - span.start)
    return not any(map(str.isalnum, line))


def _marks_names_otherwise(answer: str, source: str, labels: Collection[str], is_copy: bool) -> bool:
    """Whether a reply without our tags has names in another notation, which must not pass for "no names"."""
    in_source = Counter(_WORD_OR_MARKUP.findall(source))
    in_answer = Counter(_WORD_OR_MARKUP.findall(answer))
    added = in_answer - in_source if is_copy else in_answer
    quotes_source = any(word[0].isupper() and len(word) > 2 and word in in_source for word in added)
    wanted = {standard_label(label) for label in labels}
    has_label = any(word[0].isupper() and standard_label(word) in wanted for word in added)
    has_markup = sum(count for token, count in added.items() if not token[0].isalnum()) >= 2
    if not is_copy:
        return quotes_source and (has_label or has_markup or bool(entries_of(answer, labels)))
    if " ".join(source.split()) in " ".join(answer.split()) and not quotes_source:
        # A remark may name the types or our marks. Brackets without a type, or types in other brackets, are an attempt.
        return has_markup and has_label != ("<<" in answer and "<" in added)
    return has_label or has_markup
