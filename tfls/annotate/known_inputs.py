"""Every set of inputs that a module is known to be given: by its defaults, tfvars files, tests and callers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.evaluation import Mode
from tfls.scenarios.listing import every_use
from tfls.syntax import tree
from tfls.values.model import Value
from tfls.workspace.workspace import Workspace


class KnownInputs(NamedTuple):
    """One set of inputs. `source` says where they come from."""

    source: str
    values: Mapping[str, Value]
    mode: Mode


class Known(NamedTuple):
    """`written` has all that the calls' arguments may be, with the fallbacks that none of the `cases` reach."""

    cases: list[KnownInputs]
    written: dict[str, list[Value]]


def known_inputs(workspace: Workspace, folders: Sequence[Path]) -> dict[Path, Known]:
    found = {folder: Known([], _written(workspace, folder)) for folder in folders}
    for source, evaluation in every_use(workspace, folders):
        given = {name: evaluation.value(f"var.{name}") for name in evaluation.module.inputs()}
        found[evaluation.module.environment.folder].cases.append(KnownInputs(source, given, evaluation.mode))
    return found


def _written(workspace: Workspace, folder: Path) -> dict[str, list[Value]]:
    written: dict[str, list[Value]] = {}
    for caller, call in workspace.calls_to(workspace.module(folder)):
        trace = caller.generic.trace(caller.graph.units[call.arguments_key])
        for argument in (item for item in call.items if isinstance(item, tree.Attribute)):
            found = [trace[node] for node in choices_in(argument.value) if node in trace]
            written.setdefault(argument.name, []).extend(found)
    return written


def choices_in(node: tree.Node) -> list[tree.Node]:
    """An expression, and those in it whose value it may have."""
    match node := tree.unwrap(node):
        case tree.Call(name="try" | "coalesce", arguments=choices):
            return [node, *(found for choice in choices for found in choices_in(choice))]
        case tree.Call(name="lookup", arguments=[_, _, default]):
            return [node, *choices_in(default)]
        case tree.Conditional(then=then, otherwise=otherwise):
            return [node, *choices_in(then), *choices_in(otherwise)]
    return [node]
