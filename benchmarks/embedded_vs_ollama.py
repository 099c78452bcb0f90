"""Times `local:default` and Ollama on the same requests: python benchmarks/embedded_vs_ollama.py FILE OLLAMA_MODEL

OLLAMA_MODEL should be the same chat model in Q4_K_M. Both are loaded and have seen the prompt before the clock starts.
Ollama may write no more tokens than the right reply has, so it never pays for rambling, and gains if it stops early.
"""

import argparse
import asyncio
import resource
import time
from collections.abc import Sequence
from pathlib import Path

import ollama

from onomast.inputs import read_all
from onomast.models.chat import Reply, Request
from onomast.models.embedded import load
from onomast.models.embedded.tokens import ChatTokens
from onomast.models.embedded.weights import Weights
from onomast.models.runtime import load_tokenizer
from onomast.pipeline.plan import Plan
from onomast.prompting.examples import ExamplePool
from onomast.prompting.profile import load_profile
from onomast.settings import Settings


async def main(path: Path, rival: str, count: int) -> None:
    settings, profile = Settings.load(), load_profile("default")
    model, examples = load("default", settings), ExamplePool((), profile.labels, profile.examples)
    limits = await model.limits()
    plans = [Plan(result.document, profile, examples, settings, limits) for result in read_all([path])]
    pieces = [(plan, piece) for plan in plans for piece in plan.pieces()][: count + 1]
    warm_up, *requests = [plan.question(piece).request for plan, piece in pieces]
    characters = sum(end - start for _, (start, end) in pieces[1:])

    await model.complete(warm_up)
    started = time.perf_counter()
    replies = await asyncio.gather(*map(model.complete, requests))
    ours = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{characters:,} characters in {len(requests)} requests")
    print(f"local:default: {characters / ours:,.0f} characters/s, peak memory {peak / 1e9:.1f} GB", flush=True)

    theirs, written, needed = time_ollama(rival, warm_up, requests, replies)
    print(f"Ollama: {characters / theirs:,.1f} characters/s, writing {written:,} tokens of the {needed:,} needed")
    print(f"local:default is {theirs / ours:.1f} times as fast")


def time_ollama(
    name: str, warm_up: Request, requests: Sequence[Request], replies: Sequence[Reply]
) -> tuple[float, int, int]:
    """Its seconds, the tokens that it wrote, and those of the right replies."""
    weights, client = Weights.named("default"), ollama.Client()
    tokens = ChatTokens(load_tokenizer(weights.base, weights.revision))

    def ask(request: Request, limit: int) -> int:
        options = {"num_predict": limit, "num_ctx": 4096, "temperature": 0}
        return client.chat(name, [vars(message) for message in request.messages], options=options).eval_count or 0

    lengths = [len(tokens.plain(reply.text)) for reply in replies]
    ask(warm_up, 1)
    started = time.perf_counter()
    written = sum(map(ask, requests, lengths))
    return time.perf_counter() - started, written, sum(lengths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("ollama_model")
    parser.add_argument("--requests", type=int, default=8)
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file, arguments.ollama_model, arguments.requests))
