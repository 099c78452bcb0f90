"""A run as a zip archive of plain files, each with its SHA-256 in the manifest."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError, field_validator

from onomast.document import Result
from onomast.errors import InputError, TooLargeError
from onomast.files import Source, json_line
from onomast.formats import read
from onomast.formats.jsonl import objects, to_line
from onomast.models.chat import Limits, Reply
from onomast.models.stored import encode_reply
from onomast.prompting.messages import Message
from onomast.prompting.profile import Profile
from onomast.settings import explain
from onomast_eval.replication.calls import Call
from onomast_eval.replication.running import RECORDED_SETTINGS, Recipe, Run

MAX_PACKAGE_BYTES = 2_000_000_000
_MANIFEST = "manifest.json"
_UNSAFE = re.compile(r"[^\w.-]|\.$", re.ASCII)
_MESSAGE, _REPLY = TypeAdapter(Message), TypeAdapter(Reply)
_README = """\
This is a replication package for a search for names, made with Onomast.

manifest.json    the model and its revision, the settings, the software versions, and each file's SHA-256
inputs/          the sources, byte for byte; registers/ likewise, if names were linked
profile.json     what the model was told about the sources and the types of name
examples.jsonl   the annotated texts that examples were cut from
prompts.jsonl    each distinct message that the model was sent
replies.jsonl    each request, as the numbers of its messages, with the model's reply
results.jsonl    the texts with the names found

onomast reproduce replay PACKAGE                  derives the results again from the replies, with no model
onomast reproduce rerun PACKAGE --model MODEL     asks a model again, and reports how far the results agree
"""


class Manifest(BaseModel):
    """`inputs` and `registers` map a file of the package to the name that it had in the run."""

    format: Literal[1] = 1
    created: datetime
    model: dict[str, Any]
    limits: Limits | None
    settings: dict[str, Any]
    versions: dict[str, str]
    input_format: str | None
    inputs: dict[str, str]
    registers: dict[str, str]
    sha256: dict[str, str]

    @field_validator("settings")
    @classmethod
    def _only_recorded(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if settings.keys() - RECORDED_SETTINGS or not isinstance(settings.get("model"), str):
            raise ValueError(f"must name the model, and can hold only {', '.join(sorted(RECORDED_SETTINGS))}")
        return settings


def pack(run: Run) -> bytes:
    recipe = run.recipe
    inputs, registers = _placed("inputs", recipe.inputs), _placed("registers", recipe.registers)
    files = {
        "README.txt": _README.encode(),
        # Where the example files lay is private, and their content is in the package.
        "profile.json": recipe.profile.model_dump_json(indent=2, exclude={"examples": {"files"}}).encode(),
        "examples.jsonl": _jsonl(recipe.examples),
        **_call_files(run.calls),
        "results.jsonl": _jsonl(run.results),
        **{path: source.data for path, source in (inputs | registers).items()},
    }
    _check_size(sum(map(len, files.values())), "The package")
    manifest = Manifest(
        created=datetime.now(UTC).replace(microsecond=0),
        model=dict(run.model),
        limits=run.limits,
        settings=dict(recipe.settings),
        versions=dict(run.versions),
        input_format=recipe.format,
        inputs={path: source.name for path, source in inputs.items()},
        registers={path: source.name for path, source in registers.items()},
        sha256={path: hashlib.sha256(data).hexdigest() for path, data in files.items()},
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        for path, data in {_MANIFEST: manifest.model_dump_json(indent=2).encode(), **files}.items():
            package.writestr(path, data)
    return archive.getvalue()


def unpack(path: Path) -> Run:
    """From the archive, or the folder that it was unpacked into. Every file is checked against its hash."""
    try:
        if path.is_dir():
            files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
            _check_size(sum(file.stat().st_size for file in files.values()), str(path))
            return _read_run(path, lambda name: files[name].read_bytes())
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), str(path))
            return _read_run(path, archive.read)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is not a package of `onomast reproduce pack`, or is damaged: {error}.") from error
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or from a newer Onomast. {explain(error)}") from error


def _read_run(path: Path, load: Callable[[str], bytes]) -> Run:
    def content(name: str) -> bytes:
        try:
            return load(name)
        except KeyError:
            raise InputError(f"{path} is not a whole replication package: it lacks {name}.") from None

    def checked(name: str, shown: str | None = None) -> Source:
        data = content(name)
        if hashlib.sha256(data).hexdigest() != manifest.sha256.get(name):
            raise InputError(f"{name} in {path} has changed since the package was made: its SHA-256 differs.")
        return Source(shown or name, data)

    def results(name: str) -> list[Result]:
        source = checked(name)
        return list(read(source, "jsonl")) if source.data else []

    manifest = Manifest.model_validate_json(content(_MANIFEST))
    recipe = Recipe(
        [checked(*names) for names in manifest.inputs.items()],
        manifest.input_format,
        Profile.model_validate_json(checked("profile.json").data).changed({"examples": {"files": ()}}),
        results("examples.jsonl"),
        [checked(*names) for names in manifest.registers.items()],
        manifest.settings,
    )
    calls = _read_calls(checked("prompts.jsonl"), checked("replies.jsonl"))
    model = {"model": manifest.settings["model"], **manifest.model}
    return Run(recipe, results("results.jsonl"), model, manifest.limits, calls, manifest.versions)


def _call_files(calls: Mapping[str, Call]) -> dict[str, bytes]:
    """The instructions are the same for most requests, so each message stands once."""
    distinct = dict.fromkeys(message for call in calls.values() for message in call.messages)
    numbers = {message: number for number, message in enumerate(distinct, 1)}
    prompts = ({"number": number, "role": said.role, "content": said.content} for said, number in numbers.items())
    replies = (
        {"request": key, "messages": [numbers[said] for said in call.messages], **json.loads(encode_reply(call.reply))}
        for key, call in calls.items()
    )
    return {"prompts.jsonl": b"".join(map(json_line, prompts)), "replies.jsonl": b"".join(map(json_line, replies))}


def _read_calls(prompts: Source, replies: Source) -> dict[str, Call]:
    try:
        messages = {line["number"]: _MESSAGE.validate_python(line) for _, line in objects(prompts)}
        return {
            line["request"]: Call(tuple(messages[number] for number in line["messages"]), _REPLY.validate_python(line))
            for _, line in objects(replies)
        }
    except (LookupError, TypeError) as error:
        raise InputError(f"The package's prompts or replies are damaged: {error!r}.") from error


def _placed(folder: str, sources: Sequence[Source]) -> dict[str, Source]:
    """Under numbered names that any file system can hold."""
    width = len(str(len(sources)))
    return {
        f"{folder}/{number:0{width}}-{_UNSAFE.sub('_', source.name)[-100:]}": source
        for number, source in enumerate(sources, 1)
    }


def _jsonl(results: Iterable[Result]) -> bytes:
    return b"".join(map(to_line, results))


def _check_size(size: int, name: str) -> None:
    if size > MAX_PACKAGE_BYTES:
        raise TooLargeError(f"{name} holds more than {MAX_PACKAGE_BYTES // 10**9} GB. Pack the corpus in parts.")
