"""Finds names with a chat model, and asks again for whatever a reply leaves open."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from onomast.document import Document, Result
from onomast.errors import ModelError
from onomast.models.chat import ChatModel, Limits, Reply
from onomast.pipeline.findings import Findings, joined, voted, within
from onomast.pipeline.plan import SMALLEST_PIECE, Plan, Question
from onomast.prompting.examples import ExamplePool
from onomast.prompting.profile import Profile
from onomast.replies.reading import Reading
from onomast.replies.reply import read_reply
from onomast.settings import Settings
from onomast.tasks import all_or_nothing
from onomast.text.chunks import Range, split

_FRUITLESS_ROUNDS = 3
_CALLS_PER_PIECE = 32
_CLOSE_GAPS = 120
_VOTE_THRESHOLD = 1 / 3


@dataclass
class _Allowance:
    calls: int = _CALLS_PER_PIECE


class LlmRecogniser:
    def __init__(self, model: ChatModel, profile: Profile, examples: ExamplePool, settings: Settings) -> None:
        self._model, self._profile, self._examples, self._settings = model, profile, examples, settings
        self._record = profile.record
        # Bounds the prompts held in memory; the model bounds the requests in flight.
        self._pieces = asyncio.Semaphore(max(2 * (settings.concurrency or 0), 128))

    def plan(self, document: Document, limits: Limits) -> Plan:
        return Plan(document, self._profile, self._examples, self._settings, limits)

    async def recognise(self, document: Document, on_piece: Callable[[Result, float], None] | None = None) -> Result:
        """`on_piece` gets each finished piece's result, with its range in `run["piece"]`, and its share of the text."""
        run = {"model": self._model.identity["model"], **self._record}
        if not document.text.strip():
            return Result(document, run={**run, "usage": {}})
        plan = self.plan(document, await self._model.limits())

        async def read(piece: Range) -> Findings:
            findings = await self.read_piece(plan, piece)
            if on_piece:
                partial = findings.result(document, plan.prepared, {**run, "piece": plan.prepared.to_source(*piece)})
                on_piece(partial, (piece[1] - piece[0]) / len(plan.text))
            return findings

        return joined(await all_or_nothing(map(read, plan.pieces()))).result(document, plan.prepared, run)

    async def read_piece(self, plan: Plan, piece: Range) -> Findings:
        async with self._pieces:
            votes = range(self._settings.votes)
            samples = await all_or_nothing(self._ask(plan, piece, vote, _Allowance()) for vote in votes)
        threshold = _VOTE_THRESHOLD if self._settings.threshold is None else self._settings.threshold
        return voted(samples, threshold) if len(samples) > 1 else samples[0]

    async def aclose(self) -> None:
        await self._model.aclose()

    async def _ask(
        self, plan: Plan, piece: Range, vote: int, allowance: _Allowance, fruitless: int = 0, attempt: int = 0
    ) -> Findings:
        """A stored reply stays if it leads somewhere, so that a second run takes the same way at no cost."""
        # On the last try the piece stands alone, in case its neighbours were the obstacle.
        question = plan.question(piece, vote, with_context=fruitless < _FRUITLESS_ROUNDS)
        reply = await self._model.complete(replace(question.request, attempt=attempt))
        findings = within(self._read(question, reply), plan.text, question.offset, piece)
        findings = replace(findings, usage={"calls": 1, **reply.usage})
        length = piece[1] - piece[0]

        if reply.outcome == "overflow":
            try:
                if length <= SMALLEST_PIECE:
                    raise ModelError(
                        f"The prompt does not fit the model's window even with {length} characters ({reply.detail}). "
                        "Give the model a larger window, or use fewer examples or a shorter profile."
                    )
                halves = _halves(plan.text, piece)
                again = [await self._ask(plan, half, vote, _Allowance(), fruitless, attempt + 1) for half in halves]
            except BaseException:
                reply.discard()  # the window may be larger next time
                raise
            return joined([replace(findings, unprocessed=()), *again])

        gaps = _close_together([(gap.start, gap.end) for gap in findings.unprocessed])
        left = sum(end - start for start, end in gaps)
        fruitless += _is_fruitless(left, length)
        pieces = [half for gap in gaps for half in _halves(plan.text, gap)] if 2 * left > length else gaps
        if reply.outcome == "failed" or fruitless > _FRUITLESS_ROUNDS or len(pieces) > allowance.calls:
            if gaps:
                reply.discard()
            return findings
        allowance.calls -= len(pieces)
        again = await all_or_nothing(self._ask(plan, part, vote, allowance, fruitless, attempt + 1) for part in pieces)
        merged = joined([replace(findings, unprocessed=()), *again])
        if _is_fruitless(sum(gap.end - gap.start for gap in merged.unprocessed), length):
            reply.discard()
        found = {plan.text[span.start : span.end] for span in merged.spans} if gaps else set()
        return replace(merged, unplaced=tuple(name for name in merged.unplaced if name.text not in found))

    def _read(self, question: Question, reply: Reply) -> Reading:
        if reply.spans is not None:
            return Reading(reply.spans)
        if reply.outcome == "complete" or (reply.outcome == "cut" and reply.text.strip()):
            reading = read_reply(question.passage, reply.text, self._profile.labels, cut=reply.outcome == "cut")
            return replace(reading, fault="; ".join(filter(None, (reply.detail, reading.fault))))
        return Reading(missing=((0, len(question.passage.text)),), fault=reply.detail or f"the request {reply.outcome}")


def _is_fruitless(left: int, length: int) -> bool:
    return 10 * left > 9 * length


def _halves(text: str, piece: Range) -> list[Range]:
    start, end = piece
    if end - start <= SMALLEST_PIECE:
        return [piece]
    cut = split(text, (end - start) * 2 // 3, start, end)[0][1]
    return [half for half in ((start, cut), (cut, end)) if text[slice(*half)].strip()]


def _close_together(gaps: list[Range]) -> list[Range]:
    """Gaps with little between them are asked for in one go."""
    merged: list[Range] = []
    for start, end in gaps:
        merged.append((merged.pop()[0] if merged and start - merged[-1][1] < _CLOSE_GAPS else start, end))
    return merged
