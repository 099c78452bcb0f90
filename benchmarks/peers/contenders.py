"""The tools, with the settings that were tried for each. The first is the one that placed names best."""

import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.peers import oracle


@dataclass(frozen=True)
class Contender:
    """A peer has a `requirement`. Onomast runs from this environment."""

    name: str
    module: str
    answer: oracle.Answer
    settings: list[dict[str, Any]]
    requirement: str | None = None

    def python(self, folder: Path) -> Path:
        """Installs a peer in an environment of its own, unless it is there."""
        if not self.requirement:
            return Path(sys.executable)
        home = folder.absolute() / self.module
        python, installed = home / "bin" / "python", home / "installed.txt"
        if not installed.exists() or installed.read_text() != self.requirement:
            venv.create(home, with_pip=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", self.requirement], check=True, stdout=sys.stderr)
            installed.write_text(self.requirement)
        return python


def _langextract(max_char_buffer: int, line_breaks: bool = False, tokenizer: str = "regex") -> dict[str, Any]:
    return {"max_char_buffer": max_char_buffer, "line_breaks": line_breaks, "tokenizer": tokenizer}


def _spacy_llm(task: str) -> list[dict[str, Any]]:
    best = {"task": task, "context_length": None, "alignment_mode": "contract", "case_sensitive_matching": True}
    changes = {"context_length": 400, "alignment_mode": "expand", "case_sensitive_matching": False}
    return [best, *(best | {name: value} for name, value in changes.items())]


_LANGEXTRACT = [
    _langextract(30_000),
    _langextract(6_000),
    _langextract(3_000),
    _langextract(1_000),
    _langextract(6_000, tokenizer="unicode"),
    _langextract(6_000, line_breaks=True),
    _langextract(1_000, line_breaks=True),  # its defaults
]
CONTENDERS = (
    Contender("Onomast, list", "with_onomast", oracle.onomast_list, [{"reply": "list", "no_cache": True}]),
    Contender("Onomast, list, storing replies", "with_onomast", oracle.onomast_list, [{"reply": "list"}]),
    Contender("Onomast, inline", "with_onomast", oracle.onomast_inline, [{"reply": "inline", "no_cache": True}]),
    Contender("LangExtract", "with_langextract", oracle.langextract, _LANGEXTRACT, "langextract[openai]==1.7.1"),
    Contender("spacy-llm, NER.v3", "with_spacy_llm", oracle.spacy_v3, _spacy_llm("v3"), "spacy-llm==0.7.4"),
    Contender("spacy-llm, NER.v2", "with_spacy_llm", oracle.spacy_v2, _spacy_llm("v2"), "spacy-llm==0.7.4"),
)
