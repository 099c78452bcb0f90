"""What a run will take: tokens, money and time. The requests are the real ones."""

import heapq
import math
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from onomast.annotator import Annotator
from onomast.corpus.token_counts import GUESS_RANGE, Guessed, token_counts
from onomast.document import Document, total_usage
from onomast.errors import InputError, ModelError
from onomast.models.budget import Prices, new_usage
from onomast.models.chat import ChatModel
from onomast.models.remote import RemoteModel
from onomast.models.stored import StoredModel
from onomast.pipeline.plan import Plan
from onomast.pipeline.recogniser import LlmRecogniser
from onomast.settings import ReplyForm
from onomast.tasks import all_or_nothing
from onomast.text.chunks import Range


@dataclass(frozen=True)
class Estimate:
    """For the whole corpus. `stored` of the requests have a reply already, and `price` is for all of them.

    Where tokens are guessed, the real figures should lie between the two multiples of these that `margin` gives.
    """

    reply: ReplyForm
    requests: int
    stored: int
    input_tokens: int
    output_tokens: int
    price: float | None
    seconds: float
    probed: int
    margin: tuple[float, float] | None


@dataclass(order=True)
class _Piece:
    rank: int
    plan: Plan = field(compare=False)
    range: Range = field(compare=False)
    usage: Mapping[str, float] = field(compare=False)


class Tally:
    """Counts the requests for one reply form. A probe sends some of them, and corrects the counts by the server's."""

    def __init__(self, annotator: Annotator, probes: int = 0, tokenizer: str | None = None) -> None:
        recogniser, model = annotator.recogniser, annotator.chat_model
        if not isinstance(recogniser, LlmRecogniser) or model is None:
            raise InputError(f"{annotator.settings.model} uses no tokens. Name an openai:, ollama: or local: model.")
        self._annotator, self._recogniser, self._settings = annotator, recogniser, annotator.settings
        self._model: ChatModel = model
        self._limits = annotator.run(model.limits())
        behind_the_store = model.model if isinstance(model, StoredModel) else model
        self._concurrency = behind_the_store.concurrency if isinstance(behind_the_store, RemoteModel) else 1
        self.counts = token_counts(behind_the_store, tokenizer)
        self._probes = probes
        self._sample: list[_Piece] = []
        self._usage: dict[str, float] = dict.fromkeys(("calls", "input_tokens", "output_tokens", "slow_tokens"), 0)
        self._stored = 0

    @property
    def is_offered(self) -> bool:
        """The embedded model has no list form."""
        return self._settings.reply == "inline" or not self._limits.guided

    def add(self, document: Document) -> None:
        plan = self._recogniser.plan(document, self._limits)
        for piece in plan.pieces():
            questions = [plan.question(piece, vote) for vote in range(self._settings.votes)]
            expected = {"calls": 1, **self.counts.expected(questions[0], self._settings.reply)}
            usage = {name: count * len(questions) for name, count in expected.items()}
            for name, count in usage.items():
                self._usage[name] += count
            if isinstance(self._model, StoredModel):
                self._stored += sum(self._model.holds(question.request) for question in questions)
            # A hash is as good as chance, and picks the same pieces next time, when their replies are stored.
            heapq.heappush(self._sample, _Piece(zlib.crc32(f"{document.id}{piece}".encode()), plan, piece, usage))
            if len(self._sample) > self._probes:
                heapq.heappop(self._sample)

    def estimate(self, tokens_a_second: float | None = None) -> Estimate:
        """`tokens_a_second` is how fast one request is answered, if no probe measures it."""
        usage, seconds = self._usage, None
        if self._sample:
            usage, seconds = self._annotator.run(self._probe())
        if seconds is None:
            at_once = max(min(self._concurrency, usage["calls"]), 1)
            seconds = (
                (usage["output_tokens"] or self._usage["slow_tokens"])
                / (tokens_a_second or self.counts.speed)
                / at_once
            )
        settings, prices = self._settings, Prices.of(self._settings)
        limits = (
            (usage["calls"], settings.requests_per_minute),
            (usage["input_tokens"] + usage["output_tokens"], settings.tokens_per_minute),
        )
        return Estimate(
            settings.reply,
            round(usage["calls"]),
            self._stored,
            round(usage["input_tokens"]),
            round(usage["output_tokens"]),
            prices.cost(usage) if prices else None,
            max([seconds, *(60 * count / rate for count, rate in limits if rate)]),
            len(self._sample),
            GUESS_RANGE if isinstance(self.counts, Guessed) and not self._sample else None,
        )

    async def _probe(self) -> tuple[dict[str, float], float | None]:
        """The usage of the whole run, and its seconds unless the store has answered for the server."""
        started = time.monotonic()
        found = await all_or_nothing(self._recogniser.read_piece(piece.plan, piece.range) for piece in self._sample)
        elapsed = time.monotonic() - started
        measured = Counter(total_usage(findings.usage for findings in found))
        gaps = [gap for findings in found for gap in findings.unprocessed]
        if 2 * sum(gap.end - gap.start for gap in gaps) > sum(
            end - start for start, end in (p.range for p in self._sample)
        ):
            raise ModelError(f"The probe left most of its text unprocessed, so it shows no cost: {gaps[0].reason}.")
        if not measured["input_tokens"]:
            raise ModelError("The server reports no token usage, so --probe cannot measure it.")
        growth = {name: total / (sum(p.usage[name] for p in self._sample) or 1) for name, total in self._usage.items()}
        growth["cached_tokens"] = growth["input_tokens"]
        usage = {name: measured[name] * factor for name, factor in growth.items()}
        if new_usage(measured)["calls"] < measured["calls"]:
            return usage, None
        sent, at_once = len(self._sample) * self._settings.votes, self._concurrency
        rounds = math.ceil(self._usage["calls"] / at_once) / math.ceil(sent / at_once)
        return usage, elapsed * rounds * growth["slow_tokens"] / growth["calls"]


def tally_all(tallies: Sequence[Tally], documents: Iterable[Document]) -> Counter[str]:
    """Adds each document to each tally, and counts the `documents` and their `characters`."""
    size: Counter[str] = Counter()
    for document in documents:
        size.update(documents=1, characters=len(document.text))
        for tally in tallies:
            tally.add(document)
    return size
