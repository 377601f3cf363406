"""Who gives a module's variable a value."""

from collections.abc import Sequence
from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit
from tfls.language.addresses import address_read_by
from tfls.language.file_kinds import is_tfvars
from tfls.language.terragrunt import UNIT_FILE
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree

_EVERY = "[*]"
_Seen = frozenset[Unit]


def settings_of(context: RuleContext, name: str) -> list[tree.Attribute]:
    """The arguments of calls, and what the module's own tfvars files and Terragrunt units set."""
    arguments = (argument for _, argument in _arguments(context, context.module, name))
    return list(dict.fromkeys((*arguments, *_own_settings(context, context.module, name))))


def gets_only_shared_values(context: RuleContext, name: str, steps: Sequence[str]) -> bool:
    """Whether a part of a variable is set, and only to what is there for others too, such as a whole resource."""
    return _is_given_shared(context, context.module, name, steps, frozenset())


def _is_given_shared(context: RuleContext, module: Module, name: str, steps: Sequence[str], seen: _Seen) -> bool:
    if _own_settings(context, module, name):
        return False
    if arguments := _arguments(context, module, name):
        return all(_is_shared(context, caller, one.value, steps, seen) for caller, one in arguments)
    return any(name in one.settings or one.is_open for one in context.choices(module))


def _is_shared(context: RuleContext, module: Module, node: tree.Node, steps: Sequence[str], seen: _Seen) -> bool:
    if steps and isinstance(node, tree.ObjectOf | tree.TupleOf):
        parts = _parts(node, steps[0])
        return bool(parts) and all(_is_shared(context, module, part, steps[1:], seen) for part in parts)
    address = address_read_by(node)
    if not (unit := module.graph.declared.get(address)) or unit in seen:
        return False
    readers = {key.address for key in module.graph.readers.get(Key(address), ())} - {address}
    is_a_part = tree.dotted_name(node) != address
    if not address.startswith(("var.", "local.")) or len(readers) > 1:
        return True
    if isinstance(unit.declaration, tree.Attribute):
        return _is_shared(context, module, unit.declaration.value, () if is_a_part else steps, seen | {unit})
    return _is_given_shared(context, module, unit.name, () if is_a_part else steps, seen | {unit})


def _parts(node: tree.ObjectOf | tree.TupleOf, step: str) -> list[tree.Node]:
    if isinstance(node, tree.TupleOf):
        return list(node.items)
    return [entry.value for entry in node.entries if step in (_EVERY, tree.string_of(entry.key))]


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
