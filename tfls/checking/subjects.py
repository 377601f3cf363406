"""What the check of a folder goes through."""

from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.language.terragrunt import STACK_FILE
from tfls.workspace.terragrunt.config import Place
from tfls.workspace.workspace import Workspace


def modules_checked_in(workspace: Workspace, folder: Path) -> list[Module]:
    """Its own, and each file of its Terragrunt units. A unit's module is there too, if the unit changes its code."""
    terragrunt, units = workspace.terragrunt, workspace.terragrunt.units_in(folder)
    found = [] if _is_only_added(workspace, folder) else [workspace.as_deployed(folder)]
    if terragrunt.unread_members(folder):
        found.append(terragrunt.config(Place(folder / STACK_FILE, folder, folder)).module)
    for unit in units:
        found += [config.module for config in terragrunt.configs_of(unit)]
        module = terragrunt.module_of(unit)
        found += [module] if module and terragrunt.additions(unit).files else []
    return list(dict.fromkeys(found))


def _is_only_added(workspace: Workspace, folder: Path) -> bool:
    """Whether its `.tf` files, if any, are parts that Terragrunt puts into another module."""
    terragrunt = workspace.terragrunt
    own = [unit for unit in terragrunt.units_in(folder) if unit.path.parent == folder and not unit.place.stack]
    return any(terragrunt.source(unit).folder != folder and terragrunt.source(unit).setting for unit in own)
