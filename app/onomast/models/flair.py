"""`flair:NAME`: a flair sequence tagger from the Hugging Face hub or from a file."""

import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from onomast.document import Recogniser, Span
from onomast.errors import ModelError, require_extra
from onomast.models.baseline import Baseline, FindNames
from onomast.settings import Settings
from onomast.text.chunks import split

DEFAULT = "flair/ner-german-large"

# flair deletes these before it counts offsets. One space for each keeps the count.
_DELETED = re.compile("[\u200b\u200c\ufe0f\ufeff\u2028\u2029\x81\x8d\x8f\x90]")
# OCR may run on for pages without a full stop, and flair pads a whole batch to its longest sentence.
_LONGEST_SENTENCE = 1500


def load(name: str, settings: Settings) -> Recogniser:
    require_extra("flair", "flair", note="in an environment of its own: flair cannot share one with `local`")
    return Baseline(f"flair:{name or DEFAULT}", lambda: _start(name or DEFAULT))


def _start(name: str) -> FindNames:
    from flair.models import SequenceTagger

    # flair logs to standard output, where the results go, and warns of every empty line.
    log = logging.getLogger("flair")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.ERROR)
    try:
        tagger = SequenceTagger.load(str(Path(name).expanduser()) if name.startswith("~") else name)
    except Exception as error:  # a download, then unpickling: either can raise anything
        reason = error.__context__ or error  # flair's clean-up after a failed download can itself fail
        raise ModelError(
            f"flair cannot load {name} ({reason}). "
            "Give the file of a sequence tagger, or a name that can be downloaded from huggingface.co."
        ) from error
    return lambda text: _names(tagger, _DELETED.sub(" ", text))


def _names(tagger: Any, text: str) -> Iterator[Span]:
    from flair.data import Sentence

    sentences = [Sentence(text[start:end], start_position=start) for start, end in _sentences(text)]
    tagger.predict(sentences)
    for sentence in sentences:
        for label in sentence.get_labels(tagger.label_type):
            offset, found = sentence.start_position, label.data_point
            yield Span(offset + found.start_position, offset + found.end_position, label.value)


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    from flair.splitter import SegtokSentenceSplitter

    for sentence in filter(len, SegtokSentenceSplitter().split(text)):
        start = sentence.start_position
        yield from split(text, _LONGEST_SENTENCE, start, start + sentence[-1].end_position)
