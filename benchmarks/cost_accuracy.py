"""Compares `onomast cost` with the tokens of recorded replies, counted by a real tokenizer.

    python benchmarks/cost_accuracy.py $ONOMAST_CORPORA/llm-replies/hipe2020-de/replies.jsonl TOKENIZER

TOKENIZER is o200k_base (needs bpe-openai), or a chat model on the Hugging Face hub (needs transformers).
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from onomast import Annotator, Document
from onomast.corpus.cost import Tally, tally_all
from onomast.document import total_usage
from onomast.models.chat import HOSTED_CHUNK_SIZE, Limits, Reply, Request
from onomast.replies.listing import render_listing
from onomast.replies.reply import read_reply
from onomast.text.passage import Passage
from onomast.text.prepare import prepare

PROBES = (5, 10)
Count = Callable[[list[dict[str, str]], str], tuple[int, int]]


class Recorded:
    def __init__(self, count: Count) -> None:
        self.identity = {"model": "recorded"}
        self.replies: dict[str, str] = {}
        self._count = count

    async def limits(self) -> Limits:
        return Limits(None, HOSTED_CHUNK_SIZE)

    async def complete(self, request: Request) -> Reply:
        text = self.replies.get(request.messages[-1].content, "")
        read, written = self._count([vars(message) for message in request.messages], text)
        return Reply(text, usage={"input_tokens": read, "output_tokens": written})

    async def aclose(self) -> None:
        pass


def counter(name: str) -> Count:
    if name == "o200k_base":
        import bpe_openai

        encode = bpe_openai.get_encoding(name).encode
        # OpenAI puts four tokens around a message, and three before the reply.
        return lambda messages, reply: (sum(len(encode(m["content"])) + 4 for m in messages) + 3, len(encode(reply)))

    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    return lambda messages, reply: (
        len(tokenizer.encode(tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False))),
        len(tokenizer.encode(reply)),
    )


def as_list(recorded: str, source: str) -> str:
    """A recorded list has marks and the source's own lines. This is the same answer to today's prompt."""
    passage = Passage.of(source, prepare(source))
    return render_listing(passage.recut, read_reply(passage, recorded, ("PER", "LOC", "ORG")).spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("replies", type=Path)
    parser.add_argument("tokenizer")
    arguments = parser.parse_args()
    records = [json.loads(line) for line in arguments.replies.read_text("utf-8").splitlines()]
    documents = [Document(record["id"], record["text"]) for record in records]
    model = Recorded(counter(arguments.tokenizer))
    for form in ("inline", "list"):
        with Annotator(model, "newspapers", reply=form) as annotator:
            for document, record in zip(documents, records, strict=True):
                (messages,) = annotator.prompts(document)
                reply = record["replies"][f"{form}_context"]
                model.replies[messages[-1].content] = as_list(reply, document.text) if form == "list" else reply
            real = total_usage(result.run["usage"] for result in annotator.annotate_many(documents))
            tallies = {"guessed": Tally(annotator)}
            if arguments.tokenizer != "o200k_base":
                tallies["--tokenizer"] = Tally(annotator, tokenizer=arguments.tokenizer)
            tallies |= {f"--probe {probes}": Tally(annotator, probes) for probes in PROBES}
            tally_all(list(tallies.values()), documents)
            for way, tally in tallies.items():
                estimate = tally.estimate()
                errors = (
                    f"{name} {getattr(estimate, name) / real[name] - 1:+.0%} of {real[name]:,}"
                    for name in ("input_tokens", "output_tokens")
                )
                print(f"{form}, {real['calls']} calls, {way}: {', '.join(errors)}")


if __name__ == "__main__":
    main()
