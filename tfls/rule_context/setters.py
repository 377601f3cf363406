"""Who gives a module's variable a value."""

from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key
from tfls.language.addresses import address_read_by
from tfls.language.file_kinds import is_tfvars
from tfls.language.terragrunt import UNIT_FILE
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree


def settings_of(context: RuleContext, name: str) -> list[tree.Attribute]:
    """The arguments of calls, and what the module's own tfvars files and Terragrunt units set."""
    arguments = (argument for _, argument in _arguments(context, context.module, name))
    return list(dict.fromkeys((*arguments, *_own_settings(context, context.module, name))))


def gets_only_shared_values(context: RuleContext, name: str) -> bool:
    """Whether a variable is set, and only to what is there for others too, such as the whole of another module."""
    return _is_shared(context, context.module, name, frozenset())


def _is_shared(context: RuleContext, module: Module, name: str, below: frozenset[Module]) -> bool:
    if module in below or _own_settings(context, module, name):
        return False
    if arguments := _arguments(context, module, name):
        return all(_hands_on_shared(context, caller, one, below | {module}) for caller, one in arguments)
    return any(name in one.settings or one.is_open for one in context.choices(module))


def _hands_on_shared(context: RuleContext, caller: Module, argument: tree.Attribute, below: frozenset[Module]) -> bool:
    address = address_read_by(argument.value)
    if not (unit := caller.graph.declared.get(address)):
        return False
    readers = {key.address for key in caller.graph.readers.get(Key(address), ())} - {address}
    if not address.startswith(("var.", "local.")) or len(readers) > 1:
        return True
    return address.startswith("var.") and _is_shared(context, caller, unit.name, below)


def _arguments(context: RuleContext, module: Module, name: str) -> list[tuple[Module, tree.Attribute]]:
    calls = context.workspace.calls_to(module)
    return [(caller, argument) for caller, call in calls if (argument := call.attribute(name))]


def _own_settings(context: RuleContext, module: Module, name: str) -> list[tree.Attribute]:
    """A unit's inputs from a shared file are for many modules."""
    given = (one.settings[name].place for one in context.choices(module) if name in one.settings)
    folder = module.environment.folder
    return [place for place in given if place.path.name == UNIT_FILE or _is_for(context, folder, place.path)]


def _is_for(context: RuleContext, folder: Path, path: Path) -> bool:
    is_for_it = path.is_relative_to(folder) or path.name.startswith(f"{folder.name}.")
    return is_tfvars(path.name) and is_for_it and not context.is_shared(path)
