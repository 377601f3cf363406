"""Rewrites the literals that a module took as a list or a map alike, or as one element alone, to fit its type."""

from collections.abc import Iterator

from tfls.annotate.known_inputs import choices_in
from tfls.annotate.shapes import Shape
from tfls.fixes.rewriting import has_comment, is_native, replace, wrap
from tfls.inference.modules.module import Module
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.values.marks import ValuePath
from tfls.workspace.workspace import Workspace


def stray_edits(workspace: Workspace, module: Module, name: str, path: ValuePath, shape: Shape) -> list[Edit]:
    """In the default and in the arguments of calls. `path` leads to the part of the variable that has the shape."""
    arguments = (tree.attribute_named(call.items, name) for _, call in workspace.calls_to(module))
    written = [one.value for one in (module.inputs()[name].unit.attribute("default"), *arguments) if one]
    for step in path:
        written = [inner for node in written for choice in choices_in(node) for inner in _inside(choice, step)]
    return [edit for node in written if is_native(node) for edit in _fitted(node, shape)]


def _fitted(written: tree.Node, shape: Shape) -> Iterator[Edit]:
    for node in choices_in(written):
        is_object = isinstance(node, tree.ObjectOf)
        is_stray = shape.has_strays and (is_object if shape.kind == "list" else isinstance(node, tree.TupleOf))
        if is_stray and shape.is_flattened and shape.element:
            yield from (*wrap(node, "[", "]"), *_fitted(node, shape.element))
        elif is_stray and not node.children() and not has_comment(node):
            yield replace(node, "[]" if is_object else "{}")
        else:
            for step, inner in [(None, shape.element)] if shape.element else shape.attributes.items():
                yield from (edit for part in _inside(node, step) for edit in _fitted(part, inner))


def _inside(node: tree.Node, step: str | int | None) -> list[tree.Node]:
    match node:
        case tree.ObjectOf(entries=entries):
            return [entry.value for entry in entries if step is None or step == tree.string_of(entry.key)]
        case tree.TupleOf(items=items):
            return [item for at, item in enumerate(items) if step in (None, at)]
        case tree.For(value=value, groups=False) if step is None:
            return [value]
    return []
