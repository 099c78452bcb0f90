"""A profile: what a historian says about a source and the names wanted."""

import hashlib
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from onomast.errors import InputError
from onomast.files import Source, is_file
from onomast.settings import explain

_BUILT_IN = files("onomast_prompts") / "profiles"


def _by_label(table: dict[str, str]) -> dict[str, str]:
    for label in table:
        if label in ("context", "persona", "notes", "based_on"):
            raise ValueError(f"put the line with {label} above the first [table] heading")
        if not re.fullmatch(r"[^\W\d_][\w-]{0,39}", label):
            raise ValueError(
                f"'{label[:50]}' cannot be a tag. Use one word of up to 40 letters, digits or _, such as SHIP"
            )
    in_capitals = {label.upper(): value for label, value in table.items()}
    if len(in_capitals) < len(table):
        raise ValueError("two types differ only in letter case")
    return in_capitals


_any_case = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Language = Annotated[Literal["en", "de"], _any_case]
Prose = Annotated[str, Field(max_length=20_000)]
ByLabel = Annotated[dict[str, Prose], Field(max_length=100), AfterValidator(_by_label)]
Notes = Annotated[
    tuple[Prose, ...],
    Field(max_length=200),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Features(_Table):
    """The parts of the prompt. Persona, context, the profile's notes and a document's facts need `specific`."""

    context: Annotated[Literal["none", "generic", "specific"], _any_case] = "specific"
    instructions: bool = True
    notes: bool = True
    markdown: bool = True
    repeat: bool = True
    reward: bool = True
    penalty: bool = True
    think: bool = True
    system_prompt: bool = True


class ExampleSettings(_Table):
    files: tuple[Path, ...] = ()
    k: int = Field(default=0, ge=0, le=256)
    selection: Literal["balanced", "similar"] = "balanced"
    seed: int = 0


class Wording(_Table):
    """The part of a profile that the model reads."""

    persona: Prose = ""
    context: Prose = ""
    types: ByLabel = {}
    notes: Notes = ()


class Profile(Wording):
    name: str = "custom"
    description: Prose = ""
    language: Language = "en"
    types: Annotated[ByLabel, Field(min_length=1)]
    features: Features = Features()
    examples: ExampleSettings = ExampleSettings()
    tei: ByLabel = {}
    translations: dict[Language, Wording] = {}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.types)

    @property
    def digest(self) -> str:
        """A hash of all that shapes the prompt, whatever the file is called and wherever it lies."""
        content = self.model_dump_json(exclude={"name": True, "description": True, "examples": {"files"}})
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @property
    def record(self) -> dict[str, str]:
        """What a result says about the profile that made it."""
        return {"profile": self.name, "profile_hash": self.digest}

    def wording(self) -> dict[str, Any]:
        """Persona, context, types and notes, in the prompt's language where the profile has them in it."""
        translated = self.translations.get(self.language, Wording())
        wording = {key: getattr(translated, key) or getattr(self, key) for key in Wording.model_fields}
        return wording | {"types": {label: translated.types.get(label, own) for label, own in self.types.items()}}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy in which `features` and `examples` are merged with the changes, and anything else is replaced."""
        values = self.model_dump()
        for translation in values["translations"].values():
            for outdated in translation.keys() & changes.keys():
                del translation[outdated]
        for key, value in changes.items():
            merges = key in ("features", "examples") and isinstance(value, Mapping)
            values[key] = {**values[key], **value} if merges else value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(f"Bad profile '{values['name']}'. {explain(error)}") from error


@cache
def built_in_profiles() -> dict[str, Profile]:
    tables = {file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in _BUILT_IN.iterdir()}
    default = Profile(name="default", **tables.pop("default"))
    profiles = {"default": default}
    for name, table in sorted(tables.items()):
        if "types" not in table:
            table["translations"]["de"]["types"] = default.translations["de"].types
        profiles[name] = default.changed({"name": name, **table})
    return profiles


def load_profile(name_or_path: str | Path) -> Profile:
    """A built-in profile, or a TOML file. What the file leaves out comes from the profile it is `based_on`."""
    if isinstance(name_or_path, str) and name_or_path.lower() in built_in_profiles():
        return built_in_profiles()[name_or_path.lower()]
    path = Path(name_or_path)
    if not is_file(path):
        raise InputError(f"There is no profile '{path}'. Give a TOML file or one of: {', '.join(built_in_profiles())}.")
    table = Source.open(path).toml()
    base = built_in_profiles().get(str(table.pop("based_on", "default")).lower())
    if base is None:
        raise InputError(f"{path.name}: based_on must be one of: {', '.join(built_in_profiles())}.")
    profile = base.changed({"name": path.stem, "description": "", **table})
    return profile.changed({"examples": {"files": [path.parent / file for file in profile.examples.files]}})


def profile_file(name_or_path: str) -> list[Path]:
    """The file that a profile is read from, if any. A folder may well have the name of a built-in one."""
    return [] if name_or_path.lower() in built_in_profiles() else [Path(name_or_path)]
