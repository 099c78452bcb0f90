"""What can be known of a chat model without its network. That is enough to plan requests and find stored replies."""

from functools import cached_property

from onomast.models.embedded.tokens import ChatTokens
from onomast.models.embedded.weights import Weights
from onomast.models.runtime import commit_of, load_config, load_tokenizer


class Facts:
    def __init__(self, weights: Weights, window: int | None) -> None:
        self.weights = weights
        config = load_config(weights.base, weights.revision).get_text_config()
        self.revision = commit_of(weights.base, weights.revision)
        windows = (getattr(config, "max_position_embeddings", None), window)
        self.window: int | None = min(filter(None, windows), default=None)

    @cached_property
    def tokens(self) -> ChatTokens:
        return ChatTokens(load_tokenizer(self.weights.base, self.weights.revision))
