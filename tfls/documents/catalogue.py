"""What AWS publishes of containers, actions and ARNs. Each part is read when it is first asked for."""

import functools
import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ARCHIVE = Path(__file__).with_name("aws.zip")
# These stand for what is not known in a string: any text, and a name with no colon or slash.
TEXT, NAME = "\udbf0", "\udbf1"


class Action(NamedTuple):
    """`resources` has the forms of ARN for each type of resource that it applies to."""

    name: str
    resources: Mapping[str, Sequence[str]]


def container_model() -> Any:
    return _read("container")


@functools.cache
def services() -> frozenset[str]:
    return _names_under("actions/")


@functools.cache
def arn_services() -> frozenset[str]:
    return _names_under("arns/") | services()


def actions_of(service: str) -> Mapping[str, str]:
    """By their names in lower case, since IAM ignores case."""
    return _service(service)[0] if service in services() else {}


def action_named(service: str, name: str) -> Action | None:
    if not (spelt := actions_of(service).get(name.lower())):
        return None
    data = _service(service)[1]
    # A type that the catalogue names and does not describe may be anything.
    return Action(f"{service}:{spelt}", {kind: data["resources"].get(kind, [TEXT]) for kind in data["actions"][spelt]})


@functools.lru_cache(maxsize=512)
def arn_forms(service: str) -> Sequence[str]:
    return _read(f"arns/{service}") if f"arns/{service}" in _archive().NameToInfo else []


@functools.cache
def _service(service: str) -> tuple[dict[str, str], Any]:
    data = _read(f"actions/{service}")
    return dict(zip(map(str.lower, data["actions"]), data["actions"], strict=True)), data


def _names_under(folder: str) -> frozenset[str]:
    return frozenset(name.removeprefix(folder) for name in _archive().NameToInfo if name.startswith(folder))


def _read(name: str) -> Any:
    return json.loads(_archive().read(name))


@functools.cache
def _archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(ARCHIVE.read_bytes()))
