"""An ablation grid: a TOML file that says which settings and parts of the prompt to vary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from onomast.errors import InputError, TooLargeError
from onomast.files import Source, is_file
from onomast.settings import explain

MAX_CELLS = 500
PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
SETTING_KEYS = ("model", "profile", "shots", "reply", "votes", "threshold", "temperature", "reasoning", "chunk_size")
PROFILE_KEYS = ("language", "persona", "context", "notes", "types", "features", "examples")

_AXES = TypeAdapter(dict[str, Annotated[list[Any], Field(min_length=1)]])


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str = "Ablation"
    heading: str = "Row"
    reference: dict[str, Any] = {}
    all: dict[str, Any] = {}
    vary: dict[str, Any] = {}
    rows: Annotated[list[dict[str, Any]], Field(min_length=1)] = [{}]


@dataclass(frozen=True)
class Cell:
    """One run. `keys` holds its row's name and the varied values, which tell it from the others."""

    keys: Mapping[str, Any]
    settings: Mapping[str, Any]
    profile_changes: Mapping[str, Any]

    @property
    def shown(self) -> list[str]:
        return [str(value).lower() if isinstance(value, bool) else str(value) for value in self.keys.values()]

    @property
    def name(self) -> str:
        named = zip(self.keys, self.shown, strict=True)
        return ", ".join(value if key == "name" else f"{key} {value}" for key, value in named)


@dataclass(frozen=True)
class Grid:
    """`columns` are the headings of the cells' keys; `reference` is the index of a cell."""

    title: str
    columns: list[str]
    cells: list[Cell]
    reference: int


def load_grid(name_or_path: str) -> Grid:
    path = PRESETS.get(name_or_path.lower(), Path(name_or_path))
    if not is_file(path):
        raise InputError(f"There is no grid '{path}'. Give a TOML file or one of: {', '.join(PRESETS)}.")
    try:
        file = _File.model_validate(Source.open(path).toml())
        axes = _AXES.validate_python(dict(_flat(file.vary)))
    except ValidationError as error:
        raise InputError(f"Bad grid {path.name}. {explain(error)}") from error
    if len(file.rows) * prod(map(len, axes.values())) > MAX_CELLS:
        raise TooLargeError(f"{path.name} has more than {MAX_CELLS} cells. Split it into several grids.")
    cells = list(_cells(file, axes, path))
    if not cells[0].keys:
        raise InputError(f"{path.name} varies nothing. Add a [vary] table or [[rows]] with names.")
    if len({cell.name for cell in cells}) < len(cells):
        raise InputError(f"{path.name} repeats a row's name or a value under [vary].")
    wanted = dict(_flat(file.reference))
    fitting = [index for index, cell in enumerate(cells) if wanted.items() <= cell.keys.items()]
    if not fitting:
        raise InputError(f"{path.name}: no cell fits the reference. The first cell would be {dict(cells[0].keys)}.")
    columns = [file.heading if key == "name" else key.capitalize() for key in cells[0].keys]
    return Grid(file.title, columns, cells, fitting[0])


def _cells(file: _File, axes: dict[str, list[Any]], path: Path) -> Iterator[Cell]:
    for number, row in enumerate(file.rows, start=1):
        if "name" not in row and len(file.rows) > 1:
            raise InputError(f"{path.name}: row {number} has no name.")
        own = dict(_flat(row))
        name = {"name": str(own.pop("name"))} if "name" in own else {}
        if twice := own.keys() & axes.keys():
            raise InputError(f"{path.name}: row {number} sets {min(twice)}, which [vary] sets too.")
        for values in product(*axes.values()):
            varied = dict(zip(axes, values, strict=True))
            yield Cell(name | varied, *_sorted_out(dict(_flat(file.all)) | own | varied, path))


def _sorted_out(values: dict[str, Any], path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """A cell's settings, and its changes to the profile."""
    settings, changes = {}, dict[str, Any]()
    for key, value in values.items():
        table, _, inner = key.partition(".")
        if key in SETTING_KEYS:
            settings[key] = value
        elif key in ("examples.k", "examples.files"):
            raise InputError(
                f"{path.name}: in place of {key}, set shots in the grid and give the files with --examples."
            )
        elif table not in PROFILE_KEYS or bool(inner) != (table in ("types", "features", "examples")):
            keys = ", ".join([*SETTING_KEYS, *PROFILE_KEYS[:4], *(f"{table}.NAME" for table in PROFILE_KEYS[4:])])
            raise InputError(f"{path.name}: a grid cannot set '{key}'. It can set: {keys}.")
        elif inner:
            changes.setdefault(table, {})[inner] = value
        else:
            changes[key] = value
    if isinstance(profile := settings.get("profile"), str) and is_file(path.parent / profile):
        settings["profile"] = str(path.parent / profile)
    return settings, changes


def _flat(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Inner tables as dotted keys, so that a row can change one feature and keep the rest."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", item) for inner, item in value.items())
        else:
            yield key, value
