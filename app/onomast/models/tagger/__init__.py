"""`tagger:historic` and `tagger:FOLDER`: an encoder that gives each word a tag."""

from pathlib import Path
from typing import TYPE_CHECKING

from onomast.errors import InputError, ModelError, require_extra
from onomast.models.adapters import Adapter, read_adapter
from onomast.settings import Settings

if TYPE_CHECKING:
    from onomast.models.tagger.recogniser import Tagger

SHIPPED = "historic"


def load(name: str, settings: Settings) -> "Tagger":
    adapter = find_adapter(name)
    require_extra("local", "torch", "transformers", "peft")
    from onomast.models.tagger.recogniser import Tagger

    return Tagger(f"tagger:{name or SHIPPED}", adapter, settings)


def find_adapter(name: str) -> Adapter:
    folder = Path(__file__).parent / SHIPPED if name.lower() in ("", SHIPPED) else Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"There is no tagger '{name}'. Use tagger:{SHIPPED}, or the folder that `onomast train` wrote."
        )
    adapter = read_adapter(folder)
    if adapter.info.get("target") != "tagger":
        raise InputError(f"{folder} holds an adapter for the embedded language model. Use it as local:{name}.")
    match adapter.info:
        case {"labels": [str(), *_], "layers": int(), "threshold": float() | int()}:
            return adapter
    raise ModelError(f"The settings in {folder} are damaged. Copy or train it again.")
