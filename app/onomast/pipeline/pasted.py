"""Reads replies that a person got from a chat window."""

from collections.abc import Collection
from itertools import pairwise

from onomast.document import Document
from onomast.errors import InputError, TooLargeError
from onomast.models.chat import HOSTED_CHUNK_SIZE, Limits
from onomast.pipeline.findings import Findings, joined, within
from onomast.pipeline.plan import Plan
from onomast.prompting.examples import ExamplePool
from onomast.prompting.profile import Profile
from onomast.replies.listing import END_LINE, entries_of, with_marks
from onomast.replies.placing import best_fit
from onomast.replies.reading import Reading
from onomast.replies.reply import answer_of, first_end, read_reply
from onomast.settings import Settings
from onomast.text.passage import Passage
from onomast.wording import plural

MAX_PASTED_CHARACTERS = 2_000_000


def pasted_plan(document: Document, profile: Profile, examples: ExamplePool, settings: Settings) -> Plan:
    """The same parts whatever model is set, so that prompts and replies always fit each other."""
    return Plan(document, profile, examples, settings, Limits(settings.window, HOSTED_CHUNK_SIZE))


def read_pasted(plan: Plan, reply: str, labels: Collection[str]) -> Findings:
    """The reply may answer the whole text at once, or be the replies to its prompts one after the other."""
    if max(len(plan.text), len(reply)) > MAX_PASTED_CHARACTERS:
        raise TooLargeError(f"A pasted reply and its source may have {MAX_PASTED_CHARACTERS:,} characters each.")
    pieces = plan.pieces()
    if not pieces:
        return Findings()
    lists = _lists(answer_of(reply, plan.text), labels, plan.text)
    if len(lists) > len(pieces):
        raise InputError(
            f"The reply holds {len(lists)} lists, but the source makes {plural(len(pieces), 'prompt')}. "
            "Give one list for each, and the --chunk-size and --window that the prompts were made with."
        )
    whole = (0, len(plan.text))
    all_at_once, start = plan.passage(whole)
    if len(pieces) > 1 and _are_for_parts(lists, plan.passage(pieces[0])[0], all_at_once, labels):
        parts = []
        for index, piece in enumerate(pieces):
            passage, offset = plan.passage(piece)
            reading = _read_part(passage, lists[index] if index < len(lists) else None, labels)
            parts.append(within(reading, plan.text, offset, piece))
        return joined(parts)
    return within(read_reply(all_at_once, reply, labels), plan.text, start, whole)


def _are_for_parts(lists: list[str], first: Passage, whole: Passage, labels: Collection[str]) -> bool:
    """Each prompt numbers its lines from 1. A single list for the whole text has names that the first part lacks."""
    if len(lists) != 1:
        return bool(lists)
    entries = entries_of(with_marks(lists[0], labels, whole.text), labels)
    return best_fit([first.recut, first, whole.recut, whole], entries).text == first.text


def _read_part(passage: Passage, reply: str | None, labels: Collection[str]) -> Reading:
    whole = ((0, len(passage.text)),)
    if reply is None:
        return Reading(missing=whole, fault="no reply was given for this part")
    reading = read_reply(passage, reply, labels)
    if sum(name.label in labels for name in reading.unplaced) > max(len(reading.spans), 2):
        return Reading(missing=whole, fault="the list is for another part; give one for each, in order")
    return reading


def _lists(answer: str, labels: Collection[str], source: str) -> list[str]:
    """The lists in an answer, each with its end mark unless it was cut; none if it is not in the list form."""
    if not first_end(answer, labels, source):
        return []
    ends = [mark.end() for mark in END_LINE.finditer(answer)]
    lists = [answer[start:end] for start, end in pairwise([0, *ends])]
    rest = answer[ends[-1] :]
    return [*lists, rest] if "<<" in with_marks(rest, labels, source) else lists
