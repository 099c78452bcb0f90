"""Renders the prompt templates of `onomast_prompts`. Users' words enter as values, never as template code."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

environment = Environment(
    loader=PackageLoader("onomast_prompts", ""),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render_prompt(language: str, name: str, /, **values: Any) -> str:
    rendered = environment.get_template(f"{language}/{name}.jinja").render(values)
    return re.sub(r"\n{3,}", "\n\n", rendered).strip()
