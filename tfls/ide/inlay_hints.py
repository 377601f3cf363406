"""Short types after names whose type is not obvious, and a mark where a value is converted."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tfls.ide.cursor import document_at, traced
from tfls.ide.outline import outline
from tfls.ide.type_labels import label_of
from tfls.inference.facts import Changed, Withheld
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.rule_context.conversions import explain
from tfls.syntax import tree
from tfls.types.model import Type
from tfls.types.printing import format_type
from tfls.values.describing import excerpt, shown_type
from tfls.values.join import plain_type
from tfls.values.marks import Retyped, last_name
from tfls.values.model import Value
from tfls.workspace.secret_text import secret_expressions
from tfls.workspace.workspace import Workspace

HintKind = Literal["locals", "outputs", "forVariables", "conversions"]

_WIDTH = 40
_MOST_CONVERSIONS = 2
_TOOLTIP_LINES = 20
_LOOP = re.compile(r"\bfor\s")
_TELLING_CALLS = ("tostring", "tonumber", "tobool", "jsonencode", "yamlencode", "format", "join", "length")


@dataclass(frozen=True)
class Hint:
    """`detail` is the whole type where the label is shortened, or the cause of a conversion.

    One that `is_apart` does not stand right after the name that it is about.
    """

    kind: HintKind
    offset: int
    label: str
    detail: str = ""
    is_apart: bool = False


def inlay_hints(workspace: Workspace, path: Path, start: int, end: int, kinds: Collection[HintKind]) -> list[Hint]:
    found = document_at(workspace, path)
    if not found:
        return []
    module, document = found
    hints: list[Hint] = []
    if not document.is_template:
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
            hints += _loop_names(item, traced(module, units), _declarations(module, units))
    wanted = (hint for hint in dict.fromkeys(hints) if hint.kind in kinds and start <= hint.offset <= end)
    return sorted(wanted, key=lambda hint: hint.offset)


def _named(module: Module, unit: Unit, path: Path) -> Iterator[Hint]:
    is_local = unit.kind == "local"
    attribute = unit.items[0] if is_local else unit.attribute("value") if unit.kind == "output" else None
    if isinstance(attribute, tree.Attribute) and attribute.path == path:
        is_wrapped = module.environment.is_root and not is_local and isinstance(attribute.value, tree.ObjectOf)
        if is_wrapped or not _is_obvious(attribute.value):
            # After the name, a hint would push its `=` out of the column.
            lines, is_json = attribute.anchor.file.lines, attribute.anchor.file.is_json
            offset = attribute.key.end + 1 if is_json else lines.end(lines.position(attribute.start)[0])
            value, named = module.generic.result(unit.key).value, _declarations(module, [unit])
            hints = _typed("locals" if is_local else "outputs", offset, value, named, ())
            yield from (replace(hint, is_apart=not is_json) for hint in hints)


def _declarations(module: Module, units: Sequence[Unit]) -> dict[Type, str]:
    """A name for the type of one instance of each resource and module call that these units read."""
    named = {}
    for read in (module.graph.units.get(key) for unit in units for key in unit.reads):
        if read and read.owns_address and read.kind in ("resource", "call", "detached-call"):
            type_ = plain_type(module.generic.result(read.key).value.type)
            instance = type_.parts[0] if read.repetition and type_.parts else type_
            named[instance] = read.address.rpartition(".")[0] if read.kind == "resource" else read.address
    return named


def _is_obvious(node: tree.Node) -> bool:
    match tree.unwrap(node):
        case tree.Literal() | tree.Template() | tree.TupleOf() | tree.ObjectOf() | tree.Binary() | tree.Unary():
            return True
        case tree.Call() as call:
            return call.function in _TELLING_CALLS
    return False


def _loop_names(item: tree.Node, values: Mapping[tree.Node, Value], named: Mapping[Type, str]) -> Iterator[Hint]:
    for loop in tree.walk(item):
        # A key is a string, an index or the element itself, so a hint for it would be noise.
        if isinstance(loop, tree.Loop) and (name := loop.value_name) in values and name.name != "_":
            steps = (node for node in tree.walk(loop) if isinstance(node, tree.GetAttr))
            read = [step.name for step in steps if tree.dotted_name(step.base) == name.name]
            yield from _typed("forVariables", name.end, values[name], named, read)


def _typed(kind: HintKind, offset: int, value: Value, named: Mapping[Type, str], read: Sequence[str]) -> Iterator[Hint]:
    type_ = shown_type(value)
    if label := label_of(type_, _WIDTH, named, read):
        is_whole = type_.size <= _WIDTH and label == format_type(type_)
        yield Hint(kind, offset, f": {label}", "" if is_whole else outline(type_, _TOOLTIP_LINES, favoured=read))


def _conversions(module: Module, units: Sequence[Unit], path: Path) -> Iterator[Hint]:
    by_site: dict[tree.Node, list[Retyped]] = {}
    facts = [fact for unit in units for fact in module.generic.memo(unit.key).facts]
    for fact in facts:
        if isinstance(fact, Changed) and isinstance(fact.change, Retyped) and fact.change.cause.site.path == path:
            by_site.setdefault(fact.change.cause.site, []).append(fact.change)
    secrets = [fact.node for fact in facts if isinstance(fact, Withheld)]
    secrets += [node for unit in units[:1] if by_site for node in secret_expressions(module, unit.declaration)]
    for site, changes in by_site.items():
        if not any(one.path == path and one.start < site.end and site.start < one.end for one in secrets):
            yield Hint("conversions", site.end, _conversion_label(changes), explain(changes[0]), is_apart=True)


def _conversion_label(changes: Sequence[Retyped]) -> str:
    by_name: dict[str, str] = {}
    for change in changes:
        by_name.setdefault(last_name(change.path) or "", f"{change.before.kind} → {change.after.kind}")
    labels = [f"{excerpt(name, 20)}: {kinds}" if name else kinds for name, kinds in by_name.items()]
    if len(labels) <= _MOST_CONVERSIONS:
        return ", ".join(labels)
    return f"{labels[0]}, and {len(labels) - 1} more attributes"
