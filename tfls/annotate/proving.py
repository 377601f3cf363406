"""Proves that the edits which give a variable a type change nothing, for known inputs and made-up ones."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tfls.annotate.known_inputs import Known, KnownInputs, known_inputs
from tfls.annotate.shapes import Shape
from tfls.checking.edits import edited_texts
from tfls.inference.modules.module import Module
from tfls.input_uses.uses import UntypedPart
from tfls.plan.comparing import Effects, effects_of, first_difference
from tfls.plan.showing import as_hcl, is_marked_secret
from tfls.reachability import reachable
from tfls.rule_context.issues import Edit
from tfls.scenarios.scenario import evaluation_with
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError
from tfls.values.model import Value
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.workspace import Workspace

Typed = Sequence[tuple[UntypedPart, Shape]]
_MADE_UP = "a made-up value"
_SAMPLES = {"string": values.string("1"), "number": values.number(2), "bool": values.TRUE, "any": values.string("")}


def cases_for(name: str, shapes: Typed, known: Known) -> list[KnownInputs]:
    return [*known.cases, *_as_written(name, known), *_probes(name, shapes, known.cases)]


def doubt_about(
    workspace: Workspace, module: Module, name: str, edits: Sequence[Edit], known: Sequence[KnownInputs]
) -> str | None:
    """Why edits that give a variable a type cannot be made, if there is a reason."""
    cases = _distinct(module, name, known)
    return _doubt(workspace, module, name, edits, list(zip(cases, cases, strict=True)))


def doubt_about_fitting(
    workspace: Workspace, module: Module, name: str, edits: Sequence[Edit], fitted: Sequence[Edit], shapes: Typed
) -> str | None:
    """The same where the `fitted` edits change what the variable is given, so that each case has two forms."""
    folder = module.environment.folder
    before = cases_for(name, shapes, known_inputs(workspace, [folder])[folder])
    with workspace.files.overlay(edited_texts(workspace.files, fitted)):
        after = cases_for(name, shapes, known_inputs(workspace, [folder])[folder])
    if len(before) != len(after):
        return "cannot have a type: a caller would fail"
    return _doubt(workspace, module, name, edits, list(zip(before, after, strict=True)))


def may_meet_a_secret(module: Module, name: str, calls: Iterable[tree.Node], known: Known) -> bool:
    """Whether an argument of these calls is a secret, or any input that the same blocks read is known to hold one."""
    names, graph = _read_along_with(module, name), module.graph
    arguments = {argument for call in calls for argument in call.children()}
    traces = (module.generic.trace(graph.units[key]) for key in graph.readers_of([module.inputs()[name].unit.key]))
    met = [trace[node] for trace in traces for node in arguments & trace.keys()]
    met += [one.values[other] for one in known.cases for other in names if other != name]
    return any(map(_holds_a_secret, met))


def _holds_a_secret(value: Value) -> bool:
    return value.is_tainted and (is_marked_secret(value) or any(map(_holds_a_secret, value.parts)))


def _doubt(
    workspace: Workspace, module: Module, name: str, edits: Sequence[Edit], cases: list[tuple[KnownInputs, KnownInputs]]
) -> str | None:
    if not all(_is_own(workspace, path) for path in {edit.path for edit in edits}):
        return "is declared or read in a file that is generated, installed or linked into another module"
    try:
        texts = edited_texts(workspace.files, edits)
    except ValueError:
        return "is read in a way that cannot be rewritten"
    module.refresh()
    before = [_effects(module, one, name) for one, _ in cases]
    with workspace.files.overlay(texts):
        module.refresh()
        if module.is_damaged() or module.generic.memo(module.inputs()[name].unit.key).risks:
            return "has a default that does not fit its uses"
        for (_, one), old in zip(cases, before, strict=True):
            new = _effects(module, one, name)
            # A made-up value that the module refused may now be refused further on.
            is_moot = one.source == _MADE_UP and old.failing - new.failing
            if not is_moot and (difference := first_difference(old, new)):
                return f"cannot have a type: {difference} for {one.source}"
    return None


def _is_own(workspace: Workspace, path: Path) -> bool:
    is_generated = any(one.is_generated for one in workspace.module(path.parent).documents if one.path == path)
    return not (is_generated or workspace.is_read_only(path) or workspace.ask_index(CallerIndex.is_linked, path))


def _effects(module: Module, inputs: KnownInputs, name: str) -> Effects:
    """As far as they depend on one variable."""
    key = module.inputs()[name].unit.key
    try:
        return effects_of(evaluation_with(module, inputs.mode, inputs.values), module.graph.readers_of([key]))
    except FaultError:
        return Effects({}, {key})


def _as_written(name: str, known: Known) -> Iterator[KnownInputs]:
    """A call may have no instance for any known inputs, and still work for others."""
    for other in known.cases[-1:]:
        for value in known.written.get(name, ()):
            yield KnownInputs("the argument of a call", {**other.values, name: value}, other.mode)


def _probes(name: str, shapes: Typed, known: Sequence[KnownInputs]) -> Iterator[KnownInputs]:
    """Made-up values, with ever more of the optional attributes, for what no known input sets."""
    for untyped, shape in shapes:
        if known and untyped.path in ((), (None,)):
            for depth in range(1 + min(4, sum(bool(inner.attributes) for inner in shape.walk()))):
                sample, other = _sample(shape, depth), known[-1]
                if untyped.path:
                    is_map = other.values[name].kind in types.KEYED
                    sample = values.object_of({"a": sample}) if is_map else values.tuple_of([sample])
                yield KnownInputs(_MADE_UP, {**other.values, name: sample}, other.mode)


def _sample(shape: Shape, depth: int) -> Value:
    if shape.element:
        element = _sample(shape.element, depth)
        return values.tuple_of([element]) if shape.kind == "list" else values.object_of({"a": element})
    kept = {name: inner for name, inner in shape.attributes.items() if depth > 0 or not inner.is_optional}
    return _SAMPLES.get(shape.kind) or values.object_of({name: _sample(one, depth - 1) for name, one in kept.items()})


def _distinct(module: Module, name: str, known: Sequence[KnownInputs]) -> list[KnownInputs]:
    """One of those that agree on every variable which is read along with this one."""
    names = _read_along_with(module, name)
    return list({tuple(as_hcl(one.values[name], True) for name in names): one for one in known}.values())


def _read_along_with(module: Module, name: str) -> list[str]:
    module.refresh()
    graph = module.graph
    readers = graph.readers_of([module.inputs()[name].unit.key])
    needed = reachable(readers, lambda key: filter(graph.units.__contains__, graph.with_arguments[key].reads))
    return sorted(graph.units[key].name for key in needed if graph.units[key].kind == "variable")
