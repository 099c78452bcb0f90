"""`spacy:NAME`: an installed spaCy pipeline, or the folder of one."""

from pathlib import Path

from onomast.document import Recogniser, Span
from onomast.errors import ModelError, require_extra
from onomast.models.baseline import Baseline, FindNames
from onomast.settings import Settings

DEFAULT = "de_core_news_lg"


def load(name: str, settings: Settings) -> Recogniser:
    require_extra("spacy", "spacy")
    return Baseline(f"spacy:{name or DEFAULT}", lambda: _start(name or DEFAULT))


def _start(name: str) -> FindNames:
    import spacy

    try:
        pipeline = spacy.load(_folder(name) or name)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        raise ModelError(
            f"spaCy cannot load {name}: {error} "
            f"Give the folder of a pipeline, or install one: python -m spacy download {_package(name)}"
        ) from error
    if not any("doc.ents" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise ModelError(f"The spaCy pipeline {name} does not find names. Choose one that does, such as {DEFAULT}.")
    return lambda text: [Span(found.start_char, found.end_char, found.label_) for found in pipeline(text).ents]


def _folder(name: str) -> Path | None:
    """An unpacked model package keeps its pipeline one level down."""
    folder = Path(name).expanduser()
    return next((config.parent for pattern in ("config.cfg", "*/config.cfg") for config in folder.glob(pattern)), None)


def _package(name: str) -> str:
    return name if name.isidentifier() else DEFAULT
