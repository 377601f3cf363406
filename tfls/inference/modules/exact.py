"""What more is known where a scenario stands for one run of Terraform, and its values are shown."""

import functools
import os
from pathlib import Path

from tfls.inference.context import Context
from tfls.inference.modules.blocks import arguments_of
from tfls.inference.modules.units import Unit
from tfls.schemas.model import Schema
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.model import NEVER, Value


def make_exact(context: Context) -> None:
    context.is_exact = True
    context.scope["path"] = _paths(context.working_folder, context.environment.folder)


@functools.lru_cache(maxsize=256)
def _paths(root: Path, folder: Path) -> Value:
    paths = {"module": Path(os.path.relpath(folder, root)).as_posix() if folder.drive == root.drive else str(folder)}
    paths |= {"root": ".", "cwd": root.as_posix()}
    return values.object_of({name: values.string(path) for name, path in paths.items()})


def quiet_arguments(context: Context, unit: Unit, schema: Schema | None, instance: Value) -> dict[str, Value]:
    """The block's body has the facts."""
    arguments: dict[str, Value] = {}
    context.isolated(lambda: arguments.update(arguments_of(context, unit, schema, instance)) or instance)
    return arguments


def with_arguments(context: Context, schema: Schema, instance: Value, arguments: dict[str, Value]) -> Value:
    """A resource as it is planned, with what its block sets. A provider may fill in whatever is null."""
    attributes = dict(instance.attributes)
    for name, given in arguments.items():
        declared = schema.attributes.get(name)
        is_set = given.null is NEVER or given.is_tainted
        if is_set and declared and not declared.is_write_only and _is_plain(declared.type):
            attributes[name] = context.as_secret(given, instance.attributes[name].taints)
    return values.object_of(attributes).in_place_of(instance) if attributes else instance


def _is_plain(type_: Type) -> bool:
    """A provider fills in the objects inside an argument, too."""
    return type_.kind != "object" and all(map(_is_plain, type_.parts))
