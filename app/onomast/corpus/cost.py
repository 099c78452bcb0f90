"""What a run will take: tokens, money and time. The requests are the real ones, and their tokens are estimated."""

import heapq
import math
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from onomast.annotator import Annotator
from onomast.document import Document, total_usage
from onomast.errors import InputError, ModelError
from onomast.models.budget import Prices, new_usage
from onomast.models.chat import ChatModel
from onomast.models.remote import RemoteModel
from onomast.models.stored import StoredModel
from onomast.pipeline.plan import Plan, Question
from onomast.pipeline.recogniser import LlmRecogniser
from onomast.settings import ReplyForm
from onomast.tasks import all_or_nothing
from onomast.text.chunks import Range

# Tokens for each sign of a kind, fitted to OpenAI's o200k_base on historical text in six languages.
_TOKENS = (
    (re.compile(r"\d{1,3}"), 0.5),
    (re.compile(r"[^\w\s]+"), 1.0),
    (re.compile(r"\b(?:the|and|of|to|that|with)\b"), -0.7),
)
_TOKENS_FOR_A_LETTER = 0.27
_TOKENS_FOR_A_FURTHER_BYTE = 0.65
_TOKENS_AROUND_A_MESSAGE = 5
# As a strong model answered for German newspapers.
_NAMES_IN_A_CHARACTER = 0.008
_TOKENS_FOR_A_NAME = {"inline": 4.7, "list": 6.6}


@dataclass(frozen=True)
class Estimate:
    """For the whole corpus. `stored` of the requests have a reply already, and `price` is for all of them."""

    reply: ReplyForm
    requests: int
    stored: int
    input_tokens: int
    output_tokens: int
    price: float | None
    seconds: float
    probed: int


@dataclass(order=True)
class _Piece:
    rank: int
    plan: Plan = field(compare=False)
    range: Range = field(compare=False)
    usage: Mapping[str, float] = field(compare=False)


class Tally:
    """Counts the requests for one reply form. A probe sends some of them, and corrects the counts by the server's."""

    def __init__(self, annotator: Annotator, probes: int = 0) -> None:
        recogniser, model = annotator.recogniser, annotator.chat_model
        if not isinstance(recogniser, LlmRecogniser) or model is None:
            raise InputError(f"{annotator.settings.model} uses no tokens. Name an openai:, ollama: or local: model.")
        self._annotator, self._recogniser, self._settings = annotator, recogniser, annotator.settings
        self._model: ChatModel = model
        self._limits = annotator.run(model.limits())
        self._probes = probes
        self._sample: list[_Piece] = []
        self._usage: dict[str, float] = dict.fromkeys(("calls", "input_tokens", "output_tokens"), 0)
        self._stored = 0

    @property
    def is_offered(self) -> bool:
        """The embedded model has no list form."""
        return self._settings.reply == "inline" or not self._limits.guided

    def add(self, document: Document) -> None:
        plan = self._recogniser.plan(document, self._limits)
        for piece in plan.pieces():
            questions = [plan.question(piece, vote) for vote in range(self._settings.votes)]
            usage = {name: count * len(questions) for name, count in self._expected(questions[0]).items()}
            for name, count in usage.items():
                self._usage[name] += count
            if isinstance(self._model, StoredModel):
                self._stored += sum(self._model.holds(question.request) for question in questions)
            # A hash is as good as chance, and picks the same pieces next time, when their replies are stored.
            heapq.heappush(self._sample, _Piece(zlib.crc32(f"{document.id}{piece}".encode()), plan, piece, usage))
            if len(self._sample) > self._probes:
                heapq.heappop(self._sample)

    def estimate(self, tokens_a_second: float) -> Estimate:
        """`tokens_a_second` is how fast one reply is written, if no probe measures it."""
        usage, seconds = self._usage, None
        if self._sample:
            usage, seconds = self._annotator.run(self._probe())
        if seconds is None:
            seconds = usage["output_tokens"] / tokens_a_second / max(min(self._concurrency, usage["calls"]), 1)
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
        )

    @property
    def _concurrency(self) -> int:
        model = self._model.model if isinstance(self._model, StoredModel) else self._model
        return model.concurrency if isinstance(model, RemoteModel) else 1

    def _expected(self, question: Question) -> dict[str, float]:
        *instructions, last = question.request.messages
        read = sum(_fixed_tokens(message.content) for message in instructions) + (chunk := tokens(last.content))
        text, form = question.passage.text, self._settings.reply
        written = len(text) * _NAMES_IN_A_CHARACTER * _TOKENS_FOR_A_NAME[form] + 2
        if form == "inline":
            written += chunk if instructions else tokens(text)
        read += _TOKENS_AROUND_A_MESSAGE * len(question.request.messages)
        return {"calls": 1, "input_tokens": read, "output_tokens": written}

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
        growth = {name: total / sum(piece.usage[name] for piece in self._sample) for name, total in self._usage.items()}
        growth["cached_tokens"] = growth["input_tokens"]
        usage = {name: measured[name] * factor for name, factor in growth.items()}
        if new_usage(measured)["calls"] < measured["calls"]:
            return usage, None
        sent, at_once = len(self._sample) * self._settings.votes, self._concurrency
        rounds = math.ceil(self._usage["calls"] / at_once) / math.ceil(sent / at_once)
        return usage, elapsed * rounds * growth["output_tokens"] / growth["calls"]


def tally_all(tallies: Sequence[Tally], documents: Iterable[Document]) -> Counter[str]:
    """Adds each document to each tally, and counts the `documents` and their `characters`."""
    size: Counter[str] = Counter()
    for document in documents:
        size.update(documents=1, characters=len(document.text))
        for tally in tallies:
            tally.add(document)
    return size


def tokens(text: str) -> float:
    """The likeliest number, unlike the upper bounds that decide what fits a window."""
    letters = sum(map(str.isalpha, text))
    signs = sum(weight * len(pattern.findall(text)) for pattern, weight in _TOKENS)
    return letters * _TOKENS_FOR_A_LETTER + (len(text.encode()) - len(text)) * _TOKENS_FOR_A_FURTHER_BYTE + signs


_fixed_tokens = lru_cache(maxsize=16)(tokens)
