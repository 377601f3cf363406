"""Values that are written down, and that something else always takes the place of."""

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.name_heuristics import is_a_stand_in, is_library_folder
from tfls.scenarios.listing import choices_for, defaults_of
from tfls.scenarios.scenario import Scenario
from tfls.values.model import ALWAYS, Value
from tfls.workspace.call_graph import Role
from tfls.workspace.scripts import variables_set_in_tfvars
from tfls.workspace.workspace import Workspace


def is_overridden(workspace: Workspace, module: Module, assignment: Unit) -> bool:
    """In every environment that has its file. Terraform converts only the value that wins."""
    path = assignment.declaration.path
    having = [one for one in _environments(workspace, module) if any(file.path == path for file in one.files)]
    winners = (one.settings.get(assignment.name) for one in having)
    return bool(having) and all(winner and winner.place is not assignment.declaration for winner in winners)


def is_always_replaced(workspace: Workspace, module: Module, name: str) -> bool:
    """By every call in the workspace, or by the tfvars of every environment, of which there must be one."""
    defaults = defaults_of(module)
    if name in defaults.settings or defaults.is_damaged:
        return True
    environments = (one for one in _environments(workspace, module) if one.origin != "defaults")
    named = [name in one.settings or one.is_open for one in environments]
    calls = [bool(call.attribute(name)) for _, call in workspace.calls_to(module)] if all(named) else []
    return bool(named or calls) and all([*named, *calls])


def has_replaced_default(workspace: Workspace, module: Module, unit: Unit) -> bool:
    """Whether a unit depends on a stand-in that Terraform is never run with, or on a child's `{}` for a type."""
    upstream = {key.address for key in module.graph.upstream_of(unit.key)} if unit.key in module.graph.units else ()
    folder = module.environment.folder
    for name, variable in module.inputs().items():
        if not (default := variable.default) or variable.unit.address not in upstream:
            continue
        is_empty = default.length == 0
        is_for_a_type = is_empty and not variable.unit.attribute("type")
        if is_for_a_type and (is_library_folder(folder) or workspace.is_called(folder)):
            return True
        if is_empty and _may_be_set_from_outside(workspace, module, name):
            return True
        may_stand_in = is_empty or default.null is ALWAYS or default.kind == "string" or _holds_a_stand_in(default)
        if may_stand_in and is_always_replaced(workspace, module, name):
            return True
    return False


def _holds_a_stand_in(value: Value) -> bool:
    return is_a_stand_in(value.string) if value.string is not None else any(map(_holds_a_stand_in, value.parts))


def _may_be_set_from_outside(workspace: Workspace, module: Module, name: str) -> bool:
    """By a script, or by tfvars that lie elsewhere, in a root module whose environments are not known."""
    is_root = workspace.calls.role(module) in (Role.DEPLOYED, Role.ROOT)
    if not is_root or any(one.files or one.origin == "unit" for one in _environments(workspace, module)):
        return False
    return name in workspace.files.searched(variables_set_in_tfvars, *workspace.roots) or workspace.is_set_by_a_script(
        name
    )


def _environments(workspace: Workspace, module: Module) -> list[Scenario]:
    """Where there are files to choose from, the defaults alone are none."""
    defaults, *others = choices_for(workspace, module)
    return [one for one in others if one.origin != "workspace"] or [defaults]
