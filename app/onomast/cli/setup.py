"""The annotator that a command's options describe."""

from pathlib import Path
from typing import Any

from onomast.annotator import Annotator
from onomast.errors import InputError
from onomast.formats import FormatOptions
from onomast.inputs import read_all
from onomast.prompting.profile import load_profile, profile_file
from onomast.settings import Settings


class Setup:
    """`files` are those that the annotator is made from. They are inputs too, which no output may replace."""

    def __init__(
        self, settings: dict[str, Any], examples: list[Path] | None = None, register: list[Path] | None = None
    ) -> None:
        chosen = Settings.load(**settings)
        profile = load_profile(chosen.profile)
        if examples and not chosen.shots and not profile.examples.k:
            raise InputError("Say how many examples to show, such as --shots 16.")
        pool = list(read_all(examples, options=FormatOptions(profile.tei))) if examples else None
        keywords: dict[str, Any] = settings | {"profile": profile}
        self.annotator = Annotator(**keywords, examples=pool, register=register or ())
        self.files = [*profile_file(chosen.profile), *profile.examples.files, *(examples or ()), *(register or ())]
