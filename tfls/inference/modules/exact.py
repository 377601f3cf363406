"""What more is known where a scenario stands for one run of Terraform, and its values are shown."""

import os
from pathlib import Path

from tfls.inference.context import Context
from tfls.inference.modules.units import Unit
from tfls.language.blocks import META_ARGUMENTS
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.values import model as values
from tfls.values.faults import FaultError
from tfls.values.model import NEVER, Value


def make_exact(context: Context, workspace: str) -> None:
    context.is_exact = True
    root, folder = context.working_folder, context.environment.folder
    paths = {"module": Path(os.path.relpath(folder, root)).as_posix() if folder.drive == root.drive else str(folder)}
    paths |= {"root": ".", "cwd": root.as_posix()}
    context.scope["path"] = values.object_of({name: values.string(path) for name, path in paths.items()})
    name = values.string(workspace)
    context.scope |= dict.fromkeys(
        ("terraform", "tofu"), values.object_of({"workspace": name, "env": name, "applying": values.BOOL})
    )


def with_arguments(context: Context, unit: Unit, schema: Schema, instance: Value) -> Value:
    """A resource as it is planned, with what its block sets. A provider may fill in whatever is null."""
    attributes = dict(instance.attributes)
    for item in unit.items:
        if isinstance(item, tree.Attribute) and item.name in schema.attributes and item.name not in META_ARGUMENTS:
            outcome, declared = context.attempt(item.value), schema.attributes[item.name]
            if outcome.fails or declared.is_write_only or not _is_plain(declared.type):
                continue
            try:
                given = context.convert(outcome.value, declared.type)
            except FaultError:
                continue
            if given.null is NEVER or given.is_tainted:
                attributes[item.name] = context.as_secret(given, instance.attributes[item.name].taints)
    return values.object_of(attributes).in_place_of(instance) if attributes else instance


def _is_plain(type_: Type) -> bool:
    """A provider fills in the objects inside an argument, too."""
    return type_.kind != "object" and all(map(_is_plain, type_.parts))
