"""Short types after names whose type is not obvious, and a mark where a value is converted."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tfls.ide.cursor import document_at, is_terraform, traced
from tfls.ide.outline import outline
from tfls.inference.facts import Changed
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.review.conversions import explain
from tfls.syntax import tree
from tfls.types.printing import brief_type, format_type
from tfls.values.describing import excerpt
from tfls.values.join import plain_type
from tfls.values.marks import Retyped, last_name
from tfls.values.model import Value
from tfls.workspace.workspace import Workspace

HintKind = Literal["locals", "outputs", "forVariables", "conversions"]

_WIDTH = 28
_TOOLTIP_LINES = 20
_LOOP = re.compile(r"\bfor\s")
_TELLING_CALLS = ("tostring", "tonumber", "tobool", "jsonencode", "yamlencode", "format", "join", "length")


@dataclass(frozen=True)
class Hint:
    """`detail` is the whole type where the label is shortened, or the cause of a conversion."""

    kind: HintKind
    offset: int
    label: str
    detail: str = ""


def inlay_hints(workspace: Workspace, path: Path, start: int, end: int, kinds: Collection[HintKind]) -> list[Hint]:
    found = document_at(workspace, path)
    if not found:
        return []
    module, document = found
    hints: list[Hint] = []
    if is_terraform(path):
        declared: dict[tree.Node, list[Unit]] = {}
        for unit in module.graph.units.values():
            if unit.declaration.path == path and unit.declaration.start <= end and start <= unit.declaration.end:
                declared.setdefault(unit.declaration, []).append(unit)
    else:
        declared = {document.whole: module.templates().get(path, [])}
    for item, units in declared.items():
        hints += _named(module, units[0], path) if units else []
        hints += _conversions(module, units, path)
        if "forVariables" in kinds and _LOOP.search(item.text):
            hints += _loop_names(item, traced(module, units))
    wanted = (hint for hint in dict.fromkeys(hints) if hint.kind in kinds and start <= hint.offset <= end)
    return sorted(wanted, key=lambda hint: hint.offset)


def _named(module: Module, unit: Unit, path: Path) -> Iterator[Hint]:
    is_local = unit.kind == "local"
    attribute = unit.items[0] if is_local else unit.attribute("value") if unit.kind == "output" else None
    if isinstance(attribute, tree.Attribute) and attribute.path == path:
        is_wrapped = module.environment.is_root and not is_local and isinstance(attribute.value, tree.ObjectOf)
        if is_wrapped or not _is_obvious(attribute.value):
            yield from _typed("locals" if is_local else "outputs", attribute.key, module.generic.result(unit.key).value)


def _is_obvious(node: tree.Node) -> bool:
    match tree.unwrap(node):
        case tree.Literal() | tree.Template() | tree.TupleOf() | tree.ObjectOf() | tree.Binary() | tree.Unary():
            return True
        case tree.Call() as call:
            return call.function in _TELLING_CALLS
    return False


def _loop_names(item: tree.Node, values: Mapping[tree.Node, Value]) -> Iterator[Hint]:
    for node in tree.walk(item):
        # A key is a string, an index or the element itself, so a hint for it would be noise.
        if isinstance(node, tree.Loop) and node.value_name in values and node.value_name.name != "_":
            yield from _typed("forVariables", node.value_name, values[node.value_name])


def _typed(kind: HintKind, name: tree.Node, value: Value) -> Iterator[Hint]:
    type_ = plain_type(value.type)
    if type_.kind not in ("dynamic", "null"):
        label = excerpt(brief_type(type_, _WIDTH), _WIDTH + 4)
        is_whole = type_.size <= _WIDTH and label == format_type(type_)
        is_json_key = kind != "forVariables" and name.anchor.file.is_json
        yield Hint(kind, name.end + is_json_key, f": {label}", "" if is_whole else outline(type_, _TOOLTIP_LINES))


def _conversions(module: Module, units: Sequence[Unit], path: Path) -> Iterator[Hint]:
    by_site: dict[tree.Node, list[Retyped]] = {}
    for fact in (fact for unit in units for fact in module.generic.memo(unit.key).facts):
        if isinstance(fact, Changed) and isinstance(fact.change, Retyped) and fact.change.cause.site.path == path:
            by_site.setdefault(fact.change.cause.site, []).append(fact.change)
    for site, changes in by_site.items():
        first, others = changes[0], len({last_name(change.path) for change in changes}) - 1
        subject = f"{excerpt(name, 20)}: " if (name := last_name(first.path)) else ""
        label = f"{subject}{first.before.kind} → {first.after.kind}{f', +{others}' if others else ''}"
        yield Hint("conversions", site.end, label, explain(first))
