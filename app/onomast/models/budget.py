"""Prices, and a limit on what a run may spend."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from onomast.errors import OnomastError
from onomast.models.chat import REUSED, Request, without_reuse
from onomast.settings import Settings
from onomast.text.tokens import source_tokens

BATCH_DISCOUNT = 0.5
_TOKENS_AROUND_A_MESSAGE = 8


class BudgetReached(OnomastError):
    pass


@dataclass(frozen=True)
class Prices:
    """For a million tokens, in the user's currency. `cached` is for input that the provider has seen before."""

    input: float
    output: float
    cached: float

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        if settings.input_price is None or settings.output_price is None:
            return None
        cached = settings.input_price if settings.cached_price is None else settings.cached_price
        return cls(settings.input_price, settings.output_price, cached)

    def cost(self, usage: Mapping[str, float]) -> float:
        read, cached, written = (usage.get(f"{kind}_tokens", 0) for kind in ("input", "cached", "output"))
        return ((read - cached) * self.input + cached * self.cached + written * self.output) / 1e6


@dataclass
class Budget:
    """A request goes out only if the most that it can cost is still there. That sum is held until it is answered."""

    limit: float
    prices: Prices
    spent: float = 0
    held: float = 0
    is_reached: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        prices = Prices.of(settings)
        return cls(settings.budget, prices) if settings.budget is not None and prices else None

    def covers(self, usage: Mapping[str, float]) -> bool:
        return not self.is_reached and self.spent + self.held + self.prices.cost(usage) <= self.limit

    def stop(self) -> BudgetReached:
        """From now on even a cheaper request is refused: it would be cut off when the run ends."""
        self.is_reached = True
        return BudgetReached(
            f"Stopped at the budget: {self.spent:.4g} of {self.limit:g} is spent, and the next request could cost more "
            "than the rest. The replies so far are stored. Run the command again to go on with a new budget, or with "
            "--stored-only to get what is there."
        )


def greatest_usage(request: Request) -> dict[str, int]:
    read = sum(source_tokens(message.content) + _TOKENS_AROUND_A_MESSAGE for message in request.messages)
    return {"input_tokens": read, "output_tokens": request.max_tokens}


def new_usage(usage: Mapping[str, int]) -> Counter[str]:
    """The part of a usage that did not come from the store."""
    return Counter({name: count - usage.get(REUSED + name, 0) for name, count in without_reuse(usage).items()})


def usage_summary(usage: Mapping[str, int], prices: Prices | None) -> str:
    new = new_usage(usage)
    tokens = f" ({new['input_tokens']:,} tokens in, {new['output_tokens']:,} out)" * bool(new["input_tokens"])
    cost = f" The new ones cost {prices.cost(new):.4g}." if prices and tokens else ""
    return f"Replies: {new['calls']:,} new{tokens}, {usage['calls'] - new['calls']:,} from the store.{cost}"
