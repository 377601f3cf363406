"""Values that are written down, and that something else always takes the place of."""

from collections.abc import Iterator
from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit, assignment_key
from tfls.language.name_heuristics import is_library_folder
from tfls.syntax import tree
from tfls.values.model import ALWAYS, NEVER, Value
from tfls.workspace.module_sources import is_local, local_folder
from tfls.workspace.workspace import Workspace


def is_overridden(module: Module, assignment: Unit) -> bool:
    """By a later automatic tfvars file, or by every named one. Terraform converts only the value that wins."""
    automatic = [document.path for document in module.sources.automatic_tfvars]
    if assignment.declaration.path not in automatic:
        return False
    setting = _files_that_set(module, assignment.name)
    later, named = automatic[automatic.index(assignment.declaration.path) + 1 :], module.sources.named_tfvars
    return not setting.isdisjoint(later) or (bool(named) and all(document.path in setting for document in named))


def is_always_replaced(workspace: Workspace, module: Module, name: str) -> bool:
    """By every call in the workspace, or by the tfvars of every environment, of which there must be one."""
    setting = _files_that_set(module, name)
    if any(document.path in setting or document.is_damaged for document in module.sources.automatic_tfvars):
        return True
    if not all(document.path in setting for document in module.sources.named_tfvars):
        return False
    is_used = bool(module.sources.named_tfvars)
    for _, call in _calls_of(workspace, module):
        if not call.attribute(name):
            return False
        is_used = True
    return is_used


def has_replaced_default(workspace: Workspace, module: Module, unit: Unit) -> bool:
    """Whether a unit depends on a stand-in that Terraform is never run with, or on a child's `{}` for a type."""
    upstream = {key.address for key in module.graph.upstream_of(unit.key)} if unit.key in module.graph.units else ()
    folder = module.environment.folder
    for name, variable in module.inputs().items():
        if not (default := variable.default) or variable.unit.address not in upstream:
            continue
        is_empty = default.length == 0
        if (
            is_empty
            and not variable.unit.attribute("type")
            and (is_library_folder(folder) or workspace.is_called(folder))
        ):
            return True
        if (is_empty or default.null is ALWAYS or default.kind == "string") and is_always_replaced(
            workspace, module, name
        ):
            return True
    return False


def is_always_given(workspace: Workspace, module: Module, name: str, attribute: str) -> bool:
    """Whether every call in the workspace, of which there must be one, writes out an optional attribute of an input."""
    is_used = False
    for caller, call in _calls_of(workspace, module):
        argument = call.attribute(name)
        keys = (node.key for node in tree.walk(argument) if isinstance(node, tree.Entry)) if argument else ()
        if not argument or attribute not in map(tree.string_of, keys):
            return False
        given = caller.generic.trace(call).get(argument.key)
        if not given or not (found := list(_attributes_named(given, attribute))):
            return False
        if any(value.null is not NEVER for value in found):
            return False
        is_used = True
    return is_used


def _attributes_named(value: Value, name: str) -> Iterator[Value]:
    if name in value.attributes:
        yield value.attributes[name]
    for part in value.parts:
        yield from _attributes_named(part, name)


def _calls_of(workspace: Workspace, module: Module) -> Iterator[tuple[Module, Unit]]:
    """It goes by each call's `source`, so that the callers' other children are not loaded."""
    folder = module.environment.folder
    for caller in map(workspace.module, workspace.callers(folder)):
        for call in caller.graph.of_kind("call"):
            source = tree.string_of(call.attribute("source")) or ""
            if is_local(source) and workspace.files.searched(local_folder, caller.environment.folder, source) == folder:
                yield caller, call


def _files_that_set(module: Module, name: str) -> set[Path]:
    paths = (document.path for document in (*module.sources.automatic_tfvars, *module.sources.named_tfvars))
    return {path for path in paths if assignment_key(name, path) in module.graph.units}
