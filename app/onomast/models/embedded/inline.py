"""Guided decoding for a model without an adapter: the source is fed as its reply, and it chooses only the tags."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, takewhile

import torch

from onomast.document import Span
from onomast.models.chat import Guide
from onomast.models.embedded.speaker import Speaker
from onomast.models.embedded.tokens import ChatTokens, Tokens, shared_length
from onomast.models.tagger.words import PARAGRAPH_END, source_words

# A pass over this many words costs little more than a pass over one token.
_AHEAD = 16
_LONGEST_NAME = 8
_LONGEST_WORD = 100

# How the reply goes on with a word, and how it would go on instead with a tag.
Fork = tuple[Tokens, Tokens]


class InlineReply:
    def __init__(self, speaker: Speaker, tokens: ChatTokens, prompt: Tokens, guide: Guide) -> None:
        self._speaker, self._encode, self._labels = speaker, tokens.plain, guide.labels
        self._words = [word for word in source_words(guide.text) if word.form != PARAGRAPH_END]
        ends = [0, *(word.end for word in self._words)]
        self._gaps = [guide.text[end : word.start] for end, word in zip(ends, self._words, strict=False)]
        self._forms = [guide.text[word.start : word.end][:_LONGEST_WORD] for word in self._words]
        self._plain = [self._encode(gap + form) for gap, form in zip(self._gaps, self._forms, strict=True)]
        self._prompt = self._said = prompt

    @property
    def length(self) -> int:
        """The tokens of the reply so far."""
        return len(self._said) - len(self._prompt)

    def names(self, threshold: Callable[[], float]) -> Iterator[Span]:
        """A name's confidence is the chance of a tag before it, times that of its label among the labels."""
        place = 0
        while place < len(self._words):
            ahead = range(place, min(place + _AHEAD, len(self._words)))
            forks = [(self._plain[index], self._encode(self._gaps[index] + "<<")) for index in ahead]
            for index, (_, opener), chance in zip(ahead, forks, self._tag_chances(self._said, forks), strict=True):
                if self._forms[index][0].isalnum() and chance >= (least := threshold()):
                    label, share = self._label(self._said + opener, index)
                    if chance * share >= least:
                        place = self._mark(opener, label, index)
                        yield Span(self._words[index].start, self._words[place - 1].end, label, chance * share)
                        break
                self._said += self._plain[index]
                place = index + 1

    def _tag_chances(self, said: Tokens, forks: Sequence[Fork]) -> list[float]:
        """At each fork in turn, the chance of the tag against that of the word, if no tag was taken before."""
        ahead = tuple(token for plain, _ in forks for token in plain)
        scores = self._speaker.chances(said + ahead, len(ahead) + 1)
        chances = []
        for start, (plain, tagged) in zip(
            accumulate((len(plain) for plain, _ in forks), initial=0), forks, strict=False
        ):
            same = shared_length(plain, tagged)
            if same == min(len(plain), len(tagged)):
                chances.append(0.0)  # the source itself reads like the tag here
            else:
                row = scores[start + same]
                chances.append(float(torch.sigmoid(row[tagged[same]] - row[plain[same]])))
        return chances

    def _label(self, said: Tokens, index: int) -> tuple[str, float]:
        """Follows the likeliest token wherever the labels' spellings part."""
        spellings = {label: self._opened(label, index) for label in self._labels}
        share = 1.0
        while len(spellings) > 1:
            first, *others = spellings.values()
            same = min(shared_length(first, other) for other in others)
            options = sorted({spelling[same] for spelling in spellings.values() if len(spelling) > same})
            if not options:
                break  # to this tokenizer the labels look alike
            chances = self._speaker.chances(said + first[:same])[0, options].softmax(0)
            chosen = (options[int(chances.argmax())],)
            share *= float(chances.max())
            spellings = {label: tokens for label, tokens in spellings.items() if tokens[same : same + 1] == chosen}
        return next(iter(spellings)), share

    def _mark(self, opener: Tokens, label: str, first: int) -> int:
        """Says the name with its likeliest length, and returns the index of the word after it."""
        self._said += opener + self._opened(label, first)
        closer = self._encode(f" /{label}>>")
        near = range(first + 1, min(first + _LONGEST_NAME, len(self._words)))
        following = list(takewhile(lambda index: "\n\n" not in self._gaps[index], near))
        closings = self._tag_chances(self._said, [(self._plain[index], closer) for index in following])
        lengths = [closing * math.prod(1 - c for c in closings[:more]) for more, closing in enumerate([*closings, 0])]
        after = first + 1 + lengths.index(max(lengths))
        if len(following) < _LONGEST_NAME - 1 and math.prod(1 - closing for closing in closings) > max(lengths):
            after = first + 1 + len(following)  # the name runs to the end of its paragraph
        self._said += tuple(token for plain in self._plain[first + 1 : after] for token in plain) + closer
        return after

    def _opened(self, label: str, index: int) -> Tokens:
        return self._encode(f"{label} {self._forms[index]}")
