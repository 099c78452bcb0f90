"""Writes a profile as a commented TOML file, for a person to edit."""

from importlib.resources import files

import tomli_w
from jinja2 import Template

from onomast.prompting.profile import Profile


def commented_profile(profile: Profile) -> str:
    wording = profile.wording()
    settings = {**profile.examples.model_dump(mode="json"), "features": profile.features.model_dump()}
    values = {"language": profile.language, **wording, **settings}
    template: Template = Template(
        (files("onomast") / "templates" / "profile.toml").read_text("utf-8"), keep_trailing_newline=True
    )
    return template.render(values, toml=_value, table=tomli_w.dumps, tei=profile.tei)


def _value(value: object) -> str:
    return tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v = ").rstrip("\n")
