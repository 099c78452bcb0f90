"""HTML from templates, with users' text escaped."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


@cache
def html_environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("onomast")])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def render_html(package: str, template: str, /, **values: Any) -> str:
    return html_environment(package).get_template(template).render(values)
