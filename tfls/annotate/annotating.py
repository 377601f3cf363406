"""Gives a variable the type that its uses call for, once it is proved to change nothing for any known inputs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.annotate.known_inputs import Known, KnownInputs
from tfls.annotate.typing_inputs import LeftOpenError, Shape, shape_of, type_edit
from tfls.checking.edits import edited_texts
from tfls.fixes.rewriting import is_native
from tfls.inference.modules.module import Module
from tfls.input_uses.uses import UntypedPart, uses_in
from tfls.language import features
from tfls.plan.comparing import Effects, effects_of, first_difference
from tfls.plan.showing import as_hcl
from tfls.reachability import reachable
from tfls.rule_context.issues import Edit
from tfls.scenarios.scenario import evaluation_with
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError
from tfls.values.marks import ValuePath
from tfls.values.model import Value
from tfls.values.secrets import public, withheld
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.workspace import Workspace

_SAMPLES = {"string": values.string("1"), "number": values.number(2), "bool": values.TRUE, "any": values.string("")}


class Annotation(NamedTuple):
    """With no `edits`, the variable stays as it is. `reasons` say why it, or a part of it, stays `any`.

    One that `needs_optional` has a part that only the module's `required_version` keeps from a type.
    """

    edits: Sequence[Edit]
    reasons: Sequence[str]
    shapes: Sequence[Shape] = ()
    needs_optional: bool = False


def annotation_of(workspace: Workspace, module: Module, name: str, known: Known) -> Annotation:
    variable = module.inputs()[name]
    block, address = variable.unit.declaration, variable.unit.address
    assert isinstance(block, tree.Block)
    if obstacle := _obstacle(workspace, module, block, variable.unit.items):
        return Annotation([], [f"`{address}` {obstacle}"])
    given, needs_optional = given_values(module, name, known), False
    edits, reasons, shapes = list[Edit](), list[str](), list[tuple[UntypedPart, Shape]]()
    for untyped in uses_in(module).untyped_parts.get(name, []):
        try:
            shape = _shape(module, untyped, [part for value in given for part in _at(value, untyped.path)])
        except LeftOpenError as error:
            reasons.append(str(error))
            continue
        if _has_optional(shape) and not module.environment.versions.all_have(features.OPTIONAL_ATTRIBUTES):
            reasons.append(f"`{untyped.part.path}` needs `optional`, so `required_version` must first be at least 1.3")
            needs_optional = True
            continue
        shapes.append((untyped, shape))
        edits += [type_edit(block, untyped.constraint.node, shape.text()), *(e for s in shape.walk() for e in s.edits)]
        reasons += [reason for inner in shape.walk() for reason in inner.reasons]
    edits = list(dict.fromkeys(edits))
    cases = [*known.cases, *_as_written(name, known), *_probes(name, shapes, known.cases)]
    if edits and (doubt := doubt_about(workspace, module, name, edits, cases)):
        return Annotation([], [f"`{address}` {doubt}"])
    return Annotation(edits, reasons, [shape for _, shape in shapes], needs_optional)


def given_values(module: Module, name: str, known: Known) -> list[Value]:
    """A type is made from these, so they lack the keys of any secret."""
    variable = module.inputs()[name]
    given = filter(None, [variable.default, *(one.values[name] for one in known.cases), *known.written.get(name, ())])
    return [public(withheld(value, variable.constraint.type) if variable.taints else value) for value in given]


def doubt_about(
    workspace: Workspace, module: Module, name: str, edits: Sequence[Edit], known: Sequence[KnownInputs]
) -> str | None:
    """Why edits that give a variable a type cannot be made, if there is a reason."""
    edited = [document for document in module.documents if any(edit.path == document.path for edit in edits)]
    is_linked = any(workspace.ask_index(CallerIndex.is_linked, one.path) for one in edited)
    if is_linked or any(one.is_generated or workspace.is_read_only(one.path) for one in edited):
        return "is declared or read in a file that is generated, installed or linked into another module"
    try:
        texts = edited_texts(workspace.files, edits)
    except ValueError:
        return "is read in a way that cannot be rewritten"
    module.refresh()
    cases = _distinct(module, name, known)
    before = [_effects(module, one, name) for one in cases]
    with workspace.files.overlay(texts):
        module.refresh()
        if module.is_damaged() or module.generic.memo(module.inputs()[name].unit.key).risks:
            return "has a default that does not fit its uses"
        for one, old in zip(cases, before, strict=True):
            if difference := first_difference(old, _effects(module, one, name)):
                return f"cannot have a type: {difference} for {one.source}"
    return None


def _effects(module: Module, inputs: KnownInputs, name: str) -> Effects:
    """As far as they depend on one variable."""
    key = module.inputs()[name].unit.key
    try:
        return effects_of(evaluation_with(module, inputs.mode, inputs.values), module.graph.readers_of([key]))
    except FaultError:
        return Effects({}, {key})


def _obstacle(workspace: Workspace, module: Module, block: tree.Block, items: Sequence[tree.Item]) -> str | None:
    runners = (module.environment.folder, *workspace.calls.ancestors(module.environment.folder))
    if module.environment.versions.oldest.is_legacy or any(workspace.versions(at).in_use.is_legacy for at in runners):
        return "is in a module that allows Terraform 0.11, whose types say too little"
    if module.is_damaged() or module.graph.cycles or module.graph.duplicates:
        return "is in a module with errors, which `tfls check` shows"
    if not is_native(block) or tuple(items) != block.items:
        return "is declared in JSON, or overridden"
    return None


def _shape(module: Module, untyped: UntypedPart, given: list[Value]) -> Shape:
    part = untyped.part
    kinds = {member.kind for value in given for member in value.members} - {"dynamic", "null"}
    is_plain = len(kinds | part.wanted.keys()) == len(kinds) == 1 and not (part.fields or part.element)
    # To leave out the type of a plain setting is a habit, where to write `any` is a choice.
    if not untyped.constraint.node and is_plain and kinds <= types.PRIMITIVE:
        return Shape(kinds.pop())
    return shape_of(module, part, given, None in untyped.path)


def _has_optional(shape: Shape) -> bool:
    return any(inner.is_optional for inner in shape.walk())


def _at(value: Value, path: ValuePath) -> list[Value]:
    if not path:
        return [value]
    members = value.members
    inner = [one.attributes.get(path[0]) for one in members] if isinstance(path[0], str) else []
    inner += [] if isinstance(path[0], str) else [part for one in members for part in one.parts]
    return [found for part in inner if part for found in _at(part, path[1:])]


def _as_written(name: str, known: Known) -> Iterator[KnownInputs]:
    """A call may have no instance for any known inputs, and still work for others."""
    for other in known.cases[-1:]:
        for value in known.written.get(name, ()):
            yield KnownInputs("the argument of a call", {**other.values, name: value}, other.mode)


def _probes(name: str, shapes: list[tuple[UntypedPart, Shape]], known: Sequence[KnownInputs]) -> Iterator[KnownInputs]:
    """Made-up values, with ever more of the optional attributes, for what no known input sets."""
    for untyped, shape in shapes:
        if known and untyped.path in ((), (None,)):
            for depth in range(1 + min(4, sum(bool(inner.attributes) for inner in shape.walk()))):
                sample, other = _sample(shape, depth), known[-1]
                if untyped.path:
                    is_map = other.values[name].kind in types.KEYED
                    sample = values.object_of({"a": sample}) if is_map else values.tuple_of([sample])
                yield KnownInputs("a made-up value", {**other.values, name: sample}, other.mode)


def _sample(shape: Shape, depth: int) -> Value:
    if shape.element:
        element = _sample(shape.element, depth)
        return values.tuple_of([element]) if shape.kind == "list" else values.object_of({"a": element})
    kept = {name: inner for name, inner in shape.attributes.items() if depth > 0 or not inner.is_optional}
    return _SAMPLES.get(shape.kind) or values.object_of({name: _sample(one, depth - 1) for name, one in kept.items()})


def _distinct(module: Module, name: str, known: Sequence[KnownInputs]) -> list[KnownInputs]:
    """One of those that agree on every variable which is read along with this one."""
    graph = module.graph
    readers = graph.readers_of([module.inputs()[name].unit.key])
    needed = reachable(readers, lambda key: filter(graph.units.__contains__, graph.with_arguments[key].reads))
    names = sorted(graph.units[key].name for key in needed if graph.units[key].kind == "variable")
    return list({tuple(as_hcl(one.values[name], True) for name in names): one for one in known}.values())
