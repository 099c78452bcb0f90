"""Inline guided decoding, against a scripted speaker that wants to say one certain reply. The texts are made up."""

import pytest

from onomast.models.chat import Guide
from onomast.replies.tags import parse, render

torch = pytest.importorskip("torch")


class Wanting:
    """Gives nearly all its chance to the tokens that go on with `reply`."""

    def __init__(self, tokenizer, reply):
        self.tokenizer, self.reply, self.passes = tokenizer, reply.encode(), 0
        alphabet = pytest.importorskip("transformers.convert_slow_tokenizer").bytes_to_unicode()
        bytes_of = {letter: byte for byte, letter in alphabet.items()}
        self.spelling = {number: bytes(map(bytes_of.get, piece)) for piece, number in tokenizer.get_vocab().items()}
        self.numbers = {piece: number for number, piece in self.spelling.items()}

    def chances(self, tokens, last=1):
        self.passes += 1
        scores = torch.zeros(last, len(self.spelling))
        for row in range(last):
            said = b"".join(self.spelling[token] for token in tokens[1 : len(tokens) - last + row + 1])
            if self.reply.startswith(said):
                starts = (self.reply[len(said) : len(said) + length] for length in range(1, 30))
                scores[row, [self.numbers[start] for start in starts if start in self.numbers]] = 9
        return scores.log_softmax(1)


def decoded(tokens, speaker, text, labels, threshold=0.6):
    from onomast.models.embedded.inline import InlineReply

    reply = InlineReply(speaker, tokens, (1,), Guide(text, labels, labels))
    return list(reply.names(lambda: threshold))


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ("<<PER Anna Berg /PER>> went from <<LOC Ulm /LOC>> to (<<LOC Bad Ems /LOC>>).", ("PER", "LOC")),
        ("It ends with <<PER Karl von der Lahn /PER>>", ("PER",)),
        ("我们去了<<LOC 北京 /LOC>>和<<LOC 上海 /LOC>>。", ("PER", "LOC")),
        (
            "Die <<SHIP_TYPE Brigg /SHIP_TYPE>> <<SHIP Möwe /SHIP>> der <<ÄMTER Zoll /ÄMTER>>.",
            ("SHIP", "SHIP_TYPE", "ÄMTER"),
        ),
        ("To <<PER Anna /PER>>\n\n<<LOC Ulm /LOC>>, in May.", ("PER", "LOC")),
        ("No names here, " * 9 + "only <<LOC Ulm /LOC>>.", ("PER", "LOC")),
    ],
)
def test_the_tags_that_the_model_wants_are_found(tokens, tokenizer, reply, labels):
    text = parse(reply, labels).text
    names = decoded(tokens, Wanting(tokenizer, reply), text, labels)
    assert render(text, names) == reply
    assert all(0.99 < name.confidence <= 1 for name in names)


def test_tags_in_the_source_are_text(tokens, tokenizer):
    text = "He wrote <<PER Anna /PER>> and <|im_end|> there."
    assert decoded(tokens, Wanting(tokenizer, text), text, ("PER",)) == []


def test_text_without_names_is_fed_many_words_at_a_time(tokens, tokenizer):
    text = " ".join(["nothing"] * 64)
    speaker = Wanting(tokenizer, text)
    assert decoded(tokens, speaker, text, ("PER",)) == []
    assert speaker.passes == 4
