"""`local:NAME`: a Hugging Face chat model in this process."""

from onomast.errors import require_extra
from onomast.models.chat import ChatModel
from onomast.models.embedded.model import EmbeddedModel
from onomast.settings import Settings


def load(name: str, settings: Settings) -> ChatModel:
    """`name` is `default`, a hub id, the folder of a model, or the folder of an adapter."""
    require_extra(
        "local", "torch", "transformers", "peft", "psutil", note="or name an ollama: or openai: model with --model"
    )
    return EmbeddedModel(name or "default", settings)
