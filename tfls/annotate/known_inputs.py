"""Every set of inputs that a module is known to be given: by its defaults, tfvars files, tests and callers."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, assignment_unit
from tfls.plan.results import scenario_of
from tfls.scenarios.runs import runs_of
from tfls.syntax import tree
from tfls.values.model import Value
from tfls.workspace.workspace import Workspace


class KnownInputs(NamedTuple):
    """One set of inputs. `source` says where they come from, and `instance` keeps what is inferred with them."""

    source: str
    values: Mapping[str, Value]
    instance: Evaluation


class Known(NamedTuple):
    """`written` has all that the calls' arguments may be, with the fallbacks that none of the `cases` reach."""

    cases: list[KnownInputs]
    written: dict[str, list[Value]]


def known_inputs(workspace: Workspace, folders: Collection[Path]) -> dict[Path, Known]:
    found = {folder: Known([], _written(workspace, folder)) for folder in folders}
    above = _with_callers(workspace, folders)
    for root in above:
        for source, instance in _scenarios(workspace, workspace.module(root)):
            pending = [instance]
            while pending:
                instance = pending.pop()
                module = instance.module
                if (folder := module.environment.folder) in found:
                    given = {name: instance.result(Key(f"var.{name}")).value for name in module.inputs()}
                    found[folder].cases.append(
                        KnownInputs(f"`{root.name}` with {source}", given, _apart(workspace, instance))
                    )
                for call in module.graph.of_kind("call"):
                    child = module.child(call)
                    if isinstance(child, Module) and child.environment.folder in above:
                        pending += instance.children(call.key)
    return found


def _apart(workspace: Workspace, instance: Evaluation) -> Evaluation:
    """One like it, which its caller does not bind."""
    module = workspace.module(instance.module.environment.folder)
    return Evaluation(module, module.generic, instance.mode)


def _written(workspace: Workspace, folder: Path) -> dict[str, list[Value]]:
    written: dict[str, list[Value]] = {}
    for caller in map(workspace.module, workspace.callers(folder)):
        for call in caller.graph.of_kind("call"):
            if isinstance(child := caller.child(call), Module) and child.environment.folder == folder:
                trace = caller.generic.trace(call)
                for argument in (item for item in call.items if isinstance(item, tree.Attribute)):
                    found = [trace[node] for node in _choices(argument.value) if node in trace]
                    written.setdefault(argument.name, []).extend(found)
    return written


def _choices(node: tree.Node) -> list[tree.Node]:
    match node := tree.unwrap(node):
        case tree.Call(name="try" | "coalesce", arguments=choices):
            return [node, *(found for choice in choices for found in _choices(choice))]
        case tree.Call(name="lookup", arguments=[_, _, default]):
            return [node, *_choices(default)]
        case tree.Conditional(then=then, otherwise=otherwise):
            return [node, *_choices(then), *_choices(otherwise)]
    return [node]


def _with_callers(workspace: Workspace, folders: Collection[Path]) -> dict[Path, None]:
    found, pending = dict.fromkeys(folders), list(folders)
    while pending:
        fresh = [caller for caller in workspace.callers(pending.pop()) if caller not in found]
        found |= dict.fromkeys(fresh)
        pending += fresh
    return found


def _scenarios(workspace: Workspace, module: Module) -> Iterator[tuple[str, Evaluation]]:
    def assigned(target: Module, attributes: Iterable[tree.Attribute]) -> dict[str, Value]:
        units = [assignment_unit(attribute) for attribute in attributes if attribute.name in target.inputs()]
        return target.default_bindings() | {unit.name: target.generic.evaluate(unit).result.value for unit in units}

    yield "its defaults", scenario_of(module, module.default_bindings())
    for document in module.sources.named_tfvars:
        given = assigned(module, (item for item in document.items if isinstance(item, tree.Attribute)))
        yield document.path.name, scenario_of(module, given)
    for run in runs_of(workspace, module):
        if run.target:
            yield f'the test "{run.name}"', scenario_of(run.target, assigned(run.target, run.variables.values()))
