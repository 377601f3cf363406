"""Adds a type to a variable that has none or holds `any`: from its uses, or else from the values that it is given."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tfls.annotate.annotating import annotation_of, given_values
from tfls.annotate.known_inputs import known_inputs
from tfls.annotate.proving import doubt_about
from tfls.annotate.shapes import type_edit
from tfls.checking.checker import check_module
from tfls.checking.edits import edited_texts
from tfls.ide.code_actions import Action, finished
from tfls.ide.cursor import Cursor
from tfls.inference.expressions.constraints import Constraint
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.input_uses.parts import Part
from tfls.input_uses.uses import uses_in
from tfls.language.file_kinds import is_query
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import brief_type, layout_type
from tfls.workspace.workspace import Workspace


class _MixedError(Exception):
    """No type takes all the values without converting one."""


def untyped_variable(cursor: Cursor) -> Unit | None:
    """The variable whose first line or `any` the cursor is on, if it could be given a type."""
    unit, document = cursor.unit, cursor.document
    if not unit or unit.kind != "variable" or not unit.owns_address or is_query(document.path.name):
        return None
    if not (variable := cursor.module.inputs().get(unit.name)) or not variable.constraint.type.has_any:
        return None
    is_editable = not (document.file.is_json or document.is_generated or cursor.workspace.is_read_only(document.path))
    lines = document.file.lines
    is_on_header = lines.position(cursor.offset)[0] == lines.position(unit.declaration.start)[0]
    is_on_any = any(node.start <= cursor.offset <= node.end for node in _open_places(variable.constraint))
    is_sound = unit.declaration.path == document.path and not any(r.is_fault for r in unit.declaration.remarks)
    is_legacy = cursor.module.environment.versions.oldest.is_legacy
    return unit if is_editable and (is_on_header or is_on_any) and is_sound and not is_legacy else None


def add_type(workspace: Workspace, module: Module, variable: Unit) -> Action | None:
    """None if neither its uses nor its values tell a type, or if that would change what the module does."""
    folder, name = module.environment.folder, variable.name
    known = known_inputs(workspace, [folder])[folder]
    annotation, is_untyped = annotation_of(workspace, module, name, known), not variable.attribute("type")
    if annotation.edits:
        text = annotation.shapes[0].text()
        is_short = is_untyped and "\n" not in text
        title = f"Add `type = {text}`" if is_short else f"Write the type that the uses of `{name}` call for"
        return Action(title, finished(workspace, annotation.edits))
    if not is_untyped:
        return None
    block = module.inputs()[name].unit.declaration
    assert isinstance(block, tree.Block)
    callers = [caller for caller in workspace.calls.callers(folder) if caller != folder]
    given = [value.type for value in given_values(module, name, known)]
    parts = [untyped.part for untyped in uses_in(module).untyped_parts.get(name, [])]
    has_optional = module.environment.versions.oldest >= (1, 3)
    candidates: dict[Type, Edit] = {}
    for prefers_maps in (True, False):
        try:
            type_ = _constraint(given, prefers_maps, has_optional)
        except _MixedError:
            continue
        # `list(any)` would be a guess, and one that makes Terraform convert the elements.
        if not type_.has_any and all(_serves(type_, part, given) for part in parts):
            candidates[type_] = type_edit(block, None, layout_type(type_))
    for type_, edit in candidates.items():
        is_proved = not doubt_about(workspace, module, name, [edit], known.cases)
        if is_proved and _adds_no_finding(workspace, [folder, *callers], edit):
            return Action(f"Add `type = {brief_type(type_, 48)}`", finished(workspace, [edit]))
    return None


def _open_places(constraint: Constraint) -> list[tree.Node]:
    if constraint.type is types.ANY:
        return [constraint.node] if constraint.node else []
    return [node for part in constraint.parts.values() for node in _open_places(part)]


def _constraint(given: Sequence[Type], prefers_maps: bool, has_optional: bool) -> Type:
    """The narrowest type that takes them all as they are. Null and the unknown say nothing."""
    known = [member for type_ in dict.fromkeys(given) for member in type_.members]
    known = [type_ for type_ in known if type_.kind not in ("null", "dynamic", "any")]
    kinds = {type_.kind for type_ in known}

    def shared(parts: Sequence[Type]) -> Type:
        return _constraint(parts, prefers_maps, has_optional)

    elements = [part for type_ in known for part in type_.parts]
    if not known:
        return types.ANY
    if kinds <= types.PRIMITIVE and len(kinds) == 1:
        return known[0]
    if kinds <= types.ORDERED:
        is_set = all(type_.kind == "set" or not type_.parts for type_ in known) and "set" in kinds
        return types.collection("set" if is_set else "list", shared(elements))
    if not kinds <= types.KEYED:
        raise _MixedError
    is_uniform = len({_family(part) for part in elements} - {"null"}) <= 1 and types.DYNAMIC not in elements
    if kinds != {"object"} or not elements or (prefers_maps and is_uniform):
        return types.map_of(shared(elements))
    names = {name for type_ in known for name in type_.attributes}
    optional = {name for name in names for type_ in known if name not in type_.attributes or name in type_.optional}
    if optional and not has_optional:
        raise _MixedError
    parts = {name: shared([type_.attributes[name] for type_ in known if name in type_.attributes]) for name in names}
    return types.object_of(parts, optional)


def _serves(type_: Type, part: Part, given: Sequence[Type]) -> bool:
    """Whether the values that a type came from show all that the module reads, and the type keeps it."""
    members = [member for one in given for member in one.members]
    if _family(type_) in ("list", "map"):
        if any(kind != _family(type_) for kind in part.wanted):
            return False
    elif part.fields or part.element or part.wanted.keys() - types.PRIMITIVE:
        return False
    if type_.kind == "object" and (part.element or part.has_keys_read):
        return False
    for name, field in part.fields.items():
        own = [
            one.attributes.get(name) or one.element for one in members if one.kind == "map" or name in one.attributes
        ]
        if not own or not _serves(type_.attributes.get(name) or type_.element, field, own):
            return False
    return not part.element or _serves(type_.element, part.element, [inner for one in members for inner in one.parts])


def _family(type_: Type) -> str:
    return "list" if type_.kind in types.ORDERED else "map" if type_.kind in types.KEYED else type_.kind


def _adds_no_finding(workspace: Workspace, folders: Sequence[Path], edit: Edit) -> bool:
    def tally() -> Counter[tuple[str, Path]]:
        findings = (finding for folder in folders for finding in check_module(workspace, folder))
        return Counter((finding.rule, finding.location.path) for finding in findings)

    before = tally()
    with workspace.files.overlay(edited_texts(workspace.files, [edit])):
        return not tally() - before
