"""What is timed: each feature with its files, and how it is reached through each interface."""

from dataclasses import dataclass

from benchmarks.features.routes import Route, job, texts, upload


@dataclass(frozen=True)
class Feature:
    """`library` is a function of that module with its arguments. Of several `runs`, the last is timed."""

    name: str
    files: list[str]
    library: tuple[str, ...] | None
    command: str | None
    route: Route | None
    model: str = "openai:scripted"
    reply: str = "inline"
    runs: int = 1


def _reader(format: str) -> Feature:
    file = f"one.{format}"
    return Feature(f"Read {format}", [file], ("reading", file), f"convert {file}", upload("files/convert", file))


def _writer(format: str) -> Feature:
    file, route = "one.jsonl", upload("files/convert", "one.jsonl", to=format)
    return Feature(f"Write {format}", [file], ("writing", file, format), f"convert {file} --to {format}", route)


def _marker(format: str) -> Feature:
    file = f"one.{format}"
    command, route = f"annotate {file} --to {format}", upload("files/annotate", file, to=format)
    return Feature(f"Add names to {format}", [file], ("writing", file, format), command, route)


def _annotation(name: str, file: str, **settings: str | int) -> Feature:
    return Feature(name, [file], ("annotating", file), f"annotate {file}", upload("files/annotate", file), **settings)


def _alignment(form: str) -> Feature:
    text, reply = files = ["one.text", f"reply.{form}.txt"]
    route = texts("align", text=text, reply=reply)
    return Feature(f"Align a pasted reply, {form}", files, ("aligning", *files), f"align {text} {reply}", route)


_READ = ("text", "jsonl", "inline", "conll", "hipe", "prodigy", "webanno", "xmi", "tei", "page", "alto", "hocr")
_WRITTEN = ("text", "jsonl", "inline", "html", "csv", "conll", "hipe", "prodigy", "xmi", "tei")
FEATURES = (
    *map(_reader, _READ),
    *map(_writer, _WRITTEN),
    *map(_marker, ("tei", "page", "alto")),
    Feature("Prompt", ["one.text"], ("prompting", "one.text"), "prompt one.text", texts("prompt", text="one.text")),
    *map(_alignment, ("inline", "list")),
    _annotation("Annotate one text, inline", "one.text"),
    _annotation("Annotate many files, list", "folder", reply="list"),
    _annotation("Annotate again, from the store", "pages.jsonl", runs=2),
    Feature("Job of many files", ["folder"], None, None, job),
    Feature(
        "Link to a register",
        ["pages.jsonl", "register.csv"],
        ("linking", "pages.jsonl", "register.csv"),
        "convert pages.jsonl --register register.csv",
        upload("files/convert", "pages.jsonl", "register.csv"),
    ),
    Feature(
        "Index",
        ["pages.jsonl"],
        ("indexing", "pages.jsonl"),
        "index pages.jsonl --to html",
        upload("files/index", "pages.jsonl", to="html"),
    ),
    Feature(
        "Score",
        ["pages.jsonl", "guesses.jsonl"],
        ("scoring", "pages.jsonl", "guesses.jsonl"),
        "eval pages.jsonl --pred guesses.jsonl --to json",
        None,
    ),
    Feature("Estimate the cost", ["pages.jsonl"], None, "cost pages.jsonl", None),
    Feature(
        "Estimate a regression",
        ["words.csv"],
        ("estimating", "words.csv"),
        "estimate words.csv --formula length~name --predicted name=capital --prob 0.1 --to json",
        None,
    ),
    _annotation("Model `tagger:historic`", "excerpt.5000.txt", model="tagger:historic"),
    _annotation("Model `local:default`", "excerpt.1000.txt", model="local:default"),
)
