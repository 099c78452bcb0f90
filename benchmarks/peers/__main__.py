"""Onomast beside LangExtract and spacy-llm, all answered by the same perfect model. See docs/benchmarks.md."""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks import markdown
from benchmarks.peers.contenders import CONTENDERS
from benchmarks.peers.trial import TYPES, Trial
from tokenizers import Tokenizer

from onomast import Entity, Result, read

CORPORA = {
    "hipe2020 dev": ("hipe2020-dev-de", "hipe2020-dev-en", "hipe2020-dev-fr"),
    "sonar and topres19th dev": ("sonar-dev-de", "topres19th-dev-en"),
}
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
DELAY = 0.05
COUNTS = ("Names missed", "Wrong marks", "Requests", "Tokens sent", "Tokens received")


def load_gold(corpora: Path, files: tuple[str, ...]) -> list[Result]:
    def counts(name: Entity) -> bool:
        return name.label in TYPES and any(map(str.isalnum, name.text))

    results = (result for file in files for result in read(corpora / f"hipe2022/HIPE-2022-v2.1-{file}.tsv"))
    return [replace(result, entities=tuple(filter(counts, result.entities))) for result in results]


def counts_of(trial: Trial, tokenizer: Tokenizer) -> list[str]:
    tokens = (sum(map(len, tokenizer.encode_batch(texts, add_special_tokens=False))) for texts in trial.texts())
    return [f"{count:,}" for count in (*trial.errors(), len(trial.first.requests), *tokens)]


def compare(gold: list[Result], folder: Path, tokenizer: Tokenizer, repeats: int) -> None:
    trials = [Trial(contender, contender.settings[0], folder, gold) for contender in CONTENDERS]
    # Taking turns spreads any other load on the machine over all tools.
    rounds = [[trial.run() for trial in trials] for _ in range(repeats)]
    times = ("Start-up, CPU s", "CPU s", "Wall s", f"Wall s, at {DELAY} s a reply")
    print(markdown.header(["Tool"], [*COUNTS, *times]))
    for contender, trial, *runs in zip(CONTENDERS, trials, *rounds, strict=True):
        best = [min(getattr(run, time) for run in runs) for time in ("start_up", "cpu", "wall")]
        seconds = (f"{time:.2f}" for time in (*best, trial.run(DELAY).wall))
        print(markdown.row([contender.name, *counts_of(trial, tokenizer), *seconds]), flush=True)


def tune(gold: list[Result], folder: Path, tokenizer: Tokenizer) -> None:
    print(markdown.header(["Tool", "Settings"], [*COUNTS, "CPU s"]))
    for peer in (contender for contender in CONTENDERS if contender.requirement):
        for settings in peer.settings:
            trial = Trial(peer, settings, folder, gold)
            shown = ", ".join(f"{name}={value}" for name, value in settings.items())
            print(markdown.row([peer.name, shown, *counts_of(trial, tokenizer), f"{trial.first.cpu:.2f}"]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds hipe2022/")
    parser.add_argument("folder", type=Path, help="where the peers' environments are made and kept")
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=2, help="timed runs; the fastest counts")
    parser.add_argument("--tune", action="store_true", help="try all settings of the peers instead")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    for name, files in CORPORA.items():
        gold = load_gold(arguments.corpora, files)
        characters, names = sum(len(result.text) for result in gold), sum(len(result.entities) for result in gold)
        print(f"\n{name}: {len(gold)} documents, {characters:,} characters, {names:,} names.\n")
        if arguments.tune:
            tune(gold, arguments.folder, tokenizer)
        else:
            compare(gold, arguments.folder, tokenizer, arguments.repeats)


main()
