"""Gives a variable the type that its uses call for, once it is proved to change nothing for any known inputs."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.annotate.known_inputs import Known
from tfls.annotate.proving import Typed, cases_for, doubt_about, doubt_about_fitting, may_meet_a_secret
from tfls.annotate.rewrites import call_of, conditionals
from tfls.annotate.shapes import LeftOpenError, Shape, type_edit
from tfls.annotate.stray_literals import stray_edits
from tfls.annotate.typing_inputs import Latitude, Typist, shape_of
from tfls.fixes.rewriting import is_native
from tfls.inference.modules.module import Module
from tfls.input_uses.uses import UntypedPart, uses_in
from tfls.language import features
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.marks import ValuePath
from tfls.values.model import Value
from tfls.values.secrets import public, withheld
from tfls.workspace.workspace import Workspace


class Annotation(NamedTuple):
    """With no `edits`, the variable stays as it is. `reasons` say why it, or a part of it, stays `any`.

    One that `needs_optional` has a part that only the module's `required_version` keeps from a type. Among the
    edits, those that are `fitted` change the literals that the variable is given.
    """

    edits: Sequence[Edit]
    reasons: Sequence[str]
    shapes: Sequence[Shape] = ()
    needs_optional: bool = False
    fitted: Sequence[Edit] = ()


def annotation_of(
    workspace: Workspace, module: Module, name: str, known: Known, editable: Sequence[Path] = ()
) -> Annotation:
    """Stray literals are rewritten only in what is `editable`."""
    variable = module.inputs()[name]
    block, address = variable.unit.declaration, variable.unit.address
    assert isinstance(block, tree.Block)
    if obstacle := _obstacle(workspace, module, block, variable.unit.items):
        return Annotation([], [f"`{address}` {obstacle}"])
    doubts: dict[tuple[Edit, ...], str | None] = {}
    for latitude in itertools.starmap(Latitude, itertools.product((True, False), repeat=2)):
        annotation, shapes = _proposal(workspace, Typist(module, latitude), name, known)
        if _goes_too_far(module, name, annotation, known, editable):
            continue
        if (edits := tuple(annotation.edits)) not in doubts:
            doubts[edits] = _doubt(workspace, module, name, annotation, shapes, known) if edits else None
        if not doubts[edits]:
            return annotation
    return Annotation([], [f"`{address}` {doubts[edits]}"])


def given_values(module: Module, name: str, known: Known) -> list[Value]:
    """A type is made from these, so they lack the keys of any secret."""
    variable = module.inputs()[name]
    given = filter(None, [variable.default, *(one.values[name] for one in known.cases), *known.written.get(name, ())])
    return [public(withheld(value, variable.constraint.type) if variable.taints else value) for value in given]


def _proposal(workspace: Workspace, typist: Typist, name: str, known: Known) -> tuple[Annotation, Typed]:
    module, needs_optional = typist.module, False
    module.refresh()
    block, given = module.inputs()[name].unit.declaration, given_values(module, name, known)
    assert isinstance(block, tree.Block)
    edits, fitted, reasons, shapes = list[Edit](), list[Edit](), list[str](), list[tuple[UntypedPart, Shape]]()
    for untyped in uses_in(module).untyped_parts.get(name, []):
        try:
            shape = _shape(typist, untyped, [part for value in given for part in _at(value, untyped.path)])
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
        if any(inner.has_strays for inner in shape.walk()):
            fitted += stray_edits(workspace, module, name, untyped.path, shape)
    edits += conditionals(read for _, shape in shapes for inner in shape.walk() for read in inner.guards)
    edits, fitted = list(dict.fromkeys([*edits, *fitted])), list(dict.fromkeys(fitted))
    return Annotation(edits, reasons, [shape for _, shape in shapes], needs_optional, fitted), shapes


def _goes_too_far(module: Module, name: str, annotation: Annotation, known: Known, editable: Sequence[Path]) -> bool:
    shapes = [inner for shape in annotation.shapes for inner in shape.walk()]
    can_fit = annotation.fitted and all(any(map(edit.path.is_relative_to, editable)) for edit in annotation.fitted)
    if any(shape.has_strays for shape in shapes) and not can_fit:
        return True
    calls = [call for shape in shapes for read in shape.guards if (call := call_of(read))]
    return bool(calls) and may_meet_a_secret(module, name, calls, known)


def _doubt(
    workspace: Workspace, module: Module, name: str, annotation: Annotation, shapes: Typed, known: Known
) -> str | None:
    if not annotation.fitted:
        return doubt_about(workspace, module, name, annotation.edits, cases_for(name, shapes, known))
    return doubt_about_fitting(workspace, module, name, annotation.edits, annotation.fitted, shapes)


def _obstacle(workspace: Workspace, module: Module, block: tree.Block, items: Sequence[tree.Item]) -> str | None:
    runners = (module.environment.folder, *workspace.calls.ancestors(module.environment.folder))
    if module.environment.versions.oldest.is_legacy or any(workspace.versions(at).in_use.is_legacy for at in runners):
        return "is in a module that allows Terraform 0.11, whose types say too little"
    if module.is_damaged() or module.graph.cycles or module.graph.duplicates:
        return "is in a module with errors, which `tfls check` shows"
    if not is_native(block) or tuple(items) != block.items:
        return "is declared in JSON, or overridden"
    return None


def _shape(typist: Typist, untyped: UntypedPart, given: list[Value]) -> Shape:
    part = untyped.part
    kinds = {member.kind for value in given for member in value.members} - {"dynamic", "null"}
    is_plain = len(kinds | part.wanted.keys()) == len(kinds) == 1 and not (part.fields or part.element)
    # To leave out the type of a plain setting is a habit, where to write `any` is a choice.
    if not untyped.constraint.node and is_plain and kinds <= types.PRIMITIVE:
        return Shape(kinds.pop())
    return shape_of(typist, part, given, None in untyped.path)


def _has_optional(shape: Shape) -> bool:
    return any(inner.is_optional for inner in shape.walk())


def _at(value: Value, path: ValuePath) -> list[Value]:
    if not path:
        return [value]
    members = value.members
    inner = [one.attributes.get(path[0]) for one in members] if isinstance(path[0], str) else []
    inner += [] if isinstance(path[0], str) else [part for one in members for part in one.parts]
    return [found for part in inner if part for found in _at(part, path[1:])]
