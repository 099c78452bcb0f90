"""A document cut into pieces, and the request for each."""

from dataclasses import dataclass, replace

from onomast.document import Document
from onomast.errors import ModelError
from onomast.models.chat import Guide, Limits, Request
from onomast.prompting.examples import ExamplePool
from onomast.prompting.messages import build_messages
from onomast.prompting.profile import Profile
from onomast.settings import Settings
from onomast.text.chunks import Range, split, stripped, with_margins
from onomast.text.passage import Passage
from onomast.text.prepare import prepare
from onomast.text.tokens import instruction_tokens, source_tokens

SMALLEST_PIECE = 40


@dataclass(frozen=True)
class Question:
    """The request for a piece. Its passage starts at `offset`, and may show some text on either side."""

    request: Request
    passage: Passage
    offset: int


class Plan:
    def __init__(
        self, document: Document, profile: Profile, examples: ExamplePool, settings: Settings, limits: Limits
    ) -> None:
        self.document = document
        self.prepared = prepare(document.text)
        self.text = self.prepared.text
        self._passage = Passage.of(document.text, self.prepared)
        self._profile, self._examples, self._limits = profile, examples, limits
        self._reply = "inline" if limits.guided else settings.reply
        self._size = settings.chunk_size or limits.chunk_size

    def pieces(self) -> list[Range]:
        """The pieces that have something to read."""
        if not self.text.strip():
            return []
        pieces = split(self.text, min(self._size, self._room()))
        return [piece for piece in pieces if any(map(str.isalnum, self.text[slice(*piece)]))]

    def passage(self, piece: Range, with_context: bool = True) -> tuple[Passage, int]:
        """What a model is shown of the text for this piece, and where that starts."""
        margin = min(max((piece[1] - piece[0]) // 8, SMALLEST_PIECE), 100) if with_context else 0
        start, end = stripped(self.text, with_margins(self.text, piece, margin))
        return self._passage.part(start, end), start

    def question(self, piece: Range, vote: int = 0, with_context: bool = True) -> Question:
        passage, start = self.passage(piece, with_context)
        request = self._request(passage)
        if window := self._limits.window:
            left = window - sum(instruction_tokens(message.content) for message in request.messages)
            request = replace(request, max_tokens=max(min(request.max_tokens, left), 32))
        return Question(replace(request, vote=vote), passage, start)

    def _request(self, passage: Passage) -> Request:
        chunk = passage.recut.numbered() if self._reply == "list" else passage.text
        examples = self._examples.choose(passage.text)
        messages = build_messages(self._profile, chunk, self.document.meta, examples, self._reply)
        types = self._profile.wording()["types"]
        guide = Guide(passage.text, tuple(types), tuple(types.values())) if self._limits.guided else None
        return Request(messages, 2 * source_tokens(chunk) + 256, guide=guide)

    def _room(self) -> int:
        """How many characters fit the window together with the instructions and the marked copy."""
        if not (window := self._limits.window):
            return self._size
        sample = self.text[: self._size]
        messages = self._request(Passage(sample)).messages
        fixed = sum(instruction_tokens(message.content) for message in messages) - instruction_tokens(sample)
        room = int((window - fixed) / 2.4 * len(sample) / source_tokens(sample))
        if room < min(SMALLEST_PIECE, len(sample)):
            raise ModelError(
                f"The prompt takes about {fixed} tokens and leaves no room for text in the model's window of {window}. "
                "Raise --window if the model allows it, or use fewer examples or a shorter profile."
            )
        return max(room - 2 * SMALLEST_PIECE, room // 2, SMALLEST_PIECE) if room < len(self.text) else len(self.text)
