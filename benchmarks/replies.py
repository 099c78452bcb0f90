"""How exactly replies are aligned, and how many output tokens recorded lists save.

python benchmarks/replies.py $ONOMAST_CORPORA
"""

import json
import random
import re
import sys
from pathlib import Path

from transformers import AutoTokenizer

from onomast import Annotator, Result, read
from onomast.replies.listing import END_MARK
from onomast.replies.tags import render

LABELS = ("PER", "LOC", "ORG")


def drifted(gold: Result, chance: random.Random, rate: float) -> str:
    """A reply with the gold names, in which broken words are joined and letters are replaced, dropped or added."""

    def misspell(match: re.Match[str]) -> str:
        letter = chance.choice("abcdefghijklmnopqrstuvwxyz")
        return match[0] if match[1] or chance.random() > rate else chance.choice([letter, "", match[0] + letter])

    marked = render(gold.text, [name for name in gold.entities if name.label in LABELS])
    return re.sub(r"(<<[A-Z]+ | /[A-Z]+>>)|[^\W\d]", misspell, marked).replace("¬\n", "")


def alignment(corpora: Path) -> None:
    for pattern in ("*hipe2020-dev-*.tsv", "*ajmc-dev-*.tsv", "*sonar-dev-*.tsv"):
        documents = [gold for path in sorted(corpora.glob(f"hipe2022/{pattern}")) for gold in read(path)]
        chance, exact, total = random.Random(1), 0, 0
        with Annotator() as annotator:
            for gold in documents:
                wanted = {(name.start, name.end, name.label) for name in gold.entities if name.label in LABELS}
                found = annotator.align(gold.document, drifted(gold, chance, 0.03)).entities
                exact += len(wanted & {(name.start, name.end, name.label) for name in found})
                total += len(wanted)
        print(f"{pattern}: {exact} of {total} names on their exact span ({exact / total:.2%})")


def output_tokens(corpora: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    lines = (corpora / "llm-replies/hipe2020-de/replies.jsonl").read_text("utf-8").splitlines()
    replies = [json.loads(line)["replies"] for line in lines]
    inline = sum(len(tokenizer.tokenize(reply["inline_context"])) for reply in replies)
    listed = sum(len(tokenizer.tokenize(reply["list_context"] + END_MARK)) for reply in replies)
    print(f"Output tokens of the recorded replies: inline {inline}, list {listed} ({inline / listed:.2f} times fewer)")


if __name__ == "__main__":
    alignment(Path(sys.argv[1]))
    output_tokens(Path(sys.argv[1]))
