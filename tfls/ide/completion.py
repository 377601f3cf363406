"""Completion from the inferred types, in code that is half typed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tfls.ide.cursor import Cursor, is_terraform
from tfls.ide.half_typed import PLACEHOLDER, gap_at
from tfls.ide.key_completion import argument_names, object_keys
from tfls.ide.receivers import child_of
from tfls.ide.signature_help import signature_of
from tfls.ide.suggestions import Suggestion, description_of, detail_of
from tfls.inference.functions.table import FUNCTIONS, REMOVED_IN_0_15
from tfls.inference.modules.evaluation import built_in_names
from tfls.language import file_kinds
from tfls.language.scopes import bindings
from tfls.syntax import tree
from tfls.syntax.lexicon import NAME
from tfls.types.printing import quote
from tfls.values.join import join
from tfls.values.model import DYNAMIC, Value
from tfls.workspace.workspace import Workspace

_NAME = re.compile(NAME)
_CONSTANTS = [Suggestion(word, "keyword") for word in ("true", "false", "null")]
_TYPES = [
    *(Suggestion(word, "keyword") for word in ("string", "number", "bool", "any")),
    *(Suggestion(word, "function") for word in ("list", "set", "map", "object", "tuple", "optional")),
]


@dataclass(frozen=True)
class Completions:
    """Each suggestion replaces the text from `start` to `end`. The likeliest come first."""

    start: int
    end: int
    suggestions: list[Suggestion]


def complete(workspace: Workspace, path: Path, offset: int) -> Completions:
    with gap_at(workspace, path, offset) as gap:
        return Completions(gap.start, gap.end, _suggest(gap.cursor)) if gap else Completions(offset, offset, [])


def _suggest(cursor: Cursor) -> list[Suggestion]:
    match cursor.nodes:
        case [*_, tree.Attribute(key=word) | tree.Block(keyword=word), last] if last is word:
            return argument_names(cursor)
        case [*_, tree.Entry(key=key), tree.Literal() as last] if last is key and last.value == PLACEHOLDER:
            return object_keys(cursor)
        case [*_, tree.Index(base=base), tree.Literal(value=value)] if value == PLACEHOLDER:
            keys = _attributes(cursor, base)
            return [replace(key, text=base.anchor.encode(quote(key.label)[1:-1])) for key in keys]
        case [*_, tree.GetAttr(base=base, name=name)] if name == PLACEHOLDER:
            found = _addresses_under(cursor, base) or _attributes(cursor, base)
            return [suggestion for suggestion in found if _NAME.fullmatch(suggestion.label)]
        case [tree.Block(name="variable" | "output"), tree.Attribute(name="type"), *_, tree.Variable() | tree.Call()]:
            return _TYPES
        case [tree.Block(name="variable"), tree.Attribute(name="default"), *_, tree.Variable()]:
            return _CONSTANTS
        case [*_, tree.Variable()] if file_kinds.is_tfvars(cursor.document.path.name):
            return _CONSTANTS
        case [*_, tree.Variable()]:
            return list(_names(cursor))
        case [*_, tree.Call()]:
            return list(_functions(cursor))
    return []


def _addresses_under(cursor: Cursor, base: tree.Node) -> list[Suggestion]:
    """What may follow `var.`, `data.`, `data.aws_ami.` and the like."""
    prefix = tree.dotted_name(base)
    if not prefix or _is_template(cursor) or prefix.partition(".")[0] in bindings(cursor.nodes):
        return []
    module, found = cursor.module, {}
    for address in _addresses(cursor):
        if address.startswith(f"{prefix}."):
            name, _, rest = address.removeprefix(f"{prefix}.").partition(".")
            unit = module.graph.declared[address]
            detail = "" if rest else detail_of(module.generic.value(address).type)
            found[name] = Suggestion(name, "namespace" if rest else "variable", detail, description_of(unit))
    return list(found.values())


def _addresses(cursor: Cursor) -> list[str]:
    """Only a variable, in its validations, may refer to itself."""
    own = {unit.address for unit in cursor.units if not unit.address.startswith("var.")}
    units = cursor.module.graph.declared.items()
    return [key for key, unit in units if unit.kind != "output" and key not in own]


def _attributes(cursor: Cursor, base: tree.Node) -> list[Suggestion]:
    parts: dict[str, Value] = {}
    for member in _value_of(cursor, base).members:
        for name, part in member.attributes.items():
            parts[name] = join(parts[name], part) if name in parts else part
    root, _, call = (tree.dotted_name(base.base if isinstance(base, tree.Index) else base) or "").partition(".")
    child = child_of(cursor.module, call) if root == "module" else None
    units = child.graph.declared if child else {}
    return [
        Suggestion(name, "attribute", detail_of(part.type), description_of(units.get(f"output.{name}")))
        for name, part in parts.items()
    ]


def _value_of(cursor: Cursor, node: tree.Node) -> Value:
    """Where the types say nothing, as of a variable of type `any`, the defaults and tfvars may."""
    value = cursor.values.get(node, DYNAMIC)
    if value.kind != "dynamic":
        return value
    _, scenario = next(cursor.module.scenarios())
    return next((values[node] for values in map(scenario.trace, cursor.units) if node in values), DYNAMIC)


def _names(cursor: Cursor) -> Iterator[Suggestion]:
    bound = bindings(cursor.nodes)
    for name, place in reversed(bound.items()):
        value = DYNAMIC if name in ("each", "count", "self") else cursor.values.get(place, DYNAMIC)
        yield Suggestion(name, "variable", detail_of(value.type))
    if _is_template(cursor):
        given = _template_variables(cursor).items()
        yield from (Suggestion(name, "variable", detail_of(value.type)) for name, value in given if name not in bound)
    else:
        roots = dict.fromkeys(address.partition(".")[0] for address in _addresses(cursor))
        ordered = dict.fromkeys([*(root for root in ("var", "local", "module", "data") if root in roots), *roots])
        built_in = [name for name in built_in_names(cursor.module.environment.folder) if name != "tofu"]
        yield from (Suggestion(root, "namespace") for root in (*ordered, *built_in) if root not in bound)
    yield from _functions(cursor)
    yield from _CONSTANTS


def _template_variables(cursor: Cursor) -> Mapping[str, Value]:
    given: dict[str, Value] = {}
    for node in cursor.values:
        if isinstance(node, tree.Call) and node.function == "templatefile" and len(node.arguments) == 2:
            path, variables = (cursor.values.get(argument, DYNAMIC) for argument in node.arguments)
            text = getattr(path.constant, "text", path.constant)
            if isinstance(text, str) and Path(text).name == cursor.document.path.name:
                given |= variables.attributes
    return given


def _functions(cursor: Cursor) -> Iterator[Suggestion]:
    removed = REMOVED_IN_0_15 if cursor.module.environment.versions.in_use >= (0, 15) else ()
    for name in sorted(FUNCTIONS.keys() - removed):
        yield Suggestion(name, "function", signature_of(FUNCTIONS[name]).label)


def _is_template(cursor: Cursor) -> bool:
    return not is_terraform(cursor.document.path)
