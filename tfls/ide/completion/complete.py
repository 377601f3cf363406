"""Completion from the inferred types, in code that is half typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfls.ide.completion.bodies import body_items
from tfls.ide.completion.documents import in_json_text
from tfls.ide.completion.half_typed import PLACEHOLDER, gap_at
from tfls.ide.completion.keys import object_keys
from tfls.ide.completion.labels import labels
from tfls.ide.completion.values import language_argument, likely_values, static_names, strings
from tfls.ide.cursor import Cursor
from tfls.ide.inferred_shapes import inferred_attributes
from tfls.ide.receivers import child_of
from tfls.ide.signature_help import function_named, signature_of
from tfls.ide.suggestions import Suggestion, description_of, detail_of
from tfls.inference.functions.table import FUNCTIONS, REMOVED_IN_0_15
from tfls.inference.modules.unit_inference import built_in_names
from tfls.language import file_kinds, summaries, terragrunt
from tfls.language.features import PROVIDER_FUNCTIONS
from tfls.language.model import Form
from tfls.language.providers import requirements_in
from tfls.language.scopes import bindings
from tfls.scenarios.listing import defaults_of
from tfls.scenarios.scenario import evaluation_of
from tfls.syntax import tree
from tfls.syntax.lexicon import NAME
from tfls.types.printing import quote
from tfls.values.join import join
from tfls.values.model import DYNAMIC, Value
from tfls.values.secrets import public
from tfls.workspace.workspace import Workspace

_NAME = re.compile(NAME)
_LONGEST_REST = 200
_CONSTANTS = [Suggestion(word, "keyword") for word in ("true", "false", "null")]
_TYPES = [
    *(Suggestion(word, "keyword") for word in ("string", "number", "bool", "any")),
    *(Suggestion(word, "function", snippet=f"{word}($0)") for word in ("list", "set", "map", "optional")),
    Suggestion("object", "function", snippet="object({\n  $0\n})"),
    Suggestion("tuple", "function", snippet="tuple([$0])"),
]


@dataclass(frozen=True)
class Completions:
    """The word being typed lies from `start` to `end`. The likeliest suggestions come first.

    A snippet takes the place of the text up to `snippet_end`, if that is set. With `is_partial`, more letters may
    bring other suggestions.
    """

    start: int
    end: int
    suggestions: list[Suggestion]
    snippet_end: int | None = None
    is_partial: bool = False


def complete(workspace: Workspace, path: Path, offset: int) -> Completions:
    text = workspace.files.read(path)
    if in_json := in_json_text(workspace, path, offset):
        return Completions(in_json.start, in_json.end, in_json.found, None, _are_partial(in_json.found, False))
    with gap_at(workspace, path, offset) as gap:
        if not gap or not isinstance(text, str):
            return Completions(offset, offset, [])
        found = _suggest(gap.cursor, text[gap.start : offset])
        is_label = _is_label(gap.cursor.nodes)
    rest = text[offset : offset + _LONGEST_REST].partition("\n")[0].rstrip()
    found = [one if _has_room(one, rest, is_label) and path.suffix != ".json" else _plain(one) for one in found]
    found = [one for one in found if one.snippet or one.kind != "snippet"]
    snippet_end = offset + len(rest) if is_label else None
    return Completions(gap.start, gap.end, found, snippet_end, _are_partial(found, is_label))


def _are_partial(found: Sequence[Suggestion], is_label: bool) -> bool:
    leads_on = any(one.asks_again and (is_label or one.kind == "namespace") for one in found)
    return leads_on or any(one.kind in ("type", "folder", "file") for one in found)


def _has_room(suggestion: Suggestion, rest: str, is_label: bool) -> bool:
    """Whether the rest of the line leaves room for what its snippet brings along."""
    if is_label:
        return rest in ("", '"')
    if suggestion.kind == "function":
        return not _NAME.match(rest) and not rest.startswith(("(", '"', "[", "{", "."))
    return not rest or rest.lstrip().startswith(("}", ",", "#"))


def _plain(suggestion: Suggestion) -> Suggestion:
    return replace(suggestion, snippet="", asks_again=False) if suggestion.snippet else suggestion


def _is_label(nodes: Sequence[tree.Node]) -> bool:
    return len(nodes) > 1 and isinstance(block := nodes[-2], tree.Block) and nodes[-1] in block.labels


def _suggest(cursor: Cursor, typed: str) -> list[Suggestion]:
    match cursor.nodes:
        case [*_, tree.Attribute(key=word) | tree.Block(keyword=word), last] if last is word:
            return body_items(cursor)
        case [*_, last] if _is_label(cursor.nodes):
            return labels(cursor, typed) if cursor.document.text[last.start - 1] == '"' else []
        case [*_, tree.Entry(key=key), tree.Literal() as last] if last is key and last.value == PLACEHOLDER:
            return object_keys(cursor)
        case [*_, tree.Index(base=base), tree.Literal(value=value)] if value == PLACEHOLDER:
            keys = _attributes(cursor, base)
            return [replace(key, text=base.anchor.encode(quote(key.label)[1:-1])) for key in keys]
        case [*_, tree.Literal(value=value)] if value == PLACEHOLDER and not _is_template(cursor):
            return strings(cursor, typed)
        case [*_, tree.Variable() | tree.GetAttr() | tree.Call()]:
            return _in_expression(cursor)
    return []


def _in_expression(cursor: Cursor) -> list[Suggestion]:
    argument, last = None if _is_template(cursor) else language_argument(cursor), cursor.nodes[-1]
    form = argument.form if argument else Form.VALUE
    if argument and (named := static_names(cursor, argument)) is not None:
        return named
    if form is Form.TYPE:
        return [] if isinstance(last, tree.GetAttr) else _TYPES
    if isinstance(last, tree.GetAttr):
        found = _addresses_under(cursor, last.base) or _attributes(cursor, last.base)
        return [one for one in found if _NAME.fullmatch(one.label) and last.name == PLACEHOLDER]
    if isinstance(last, tree.Call):
        return list(_functions(cursor))
    if form.is_static:
        return list(_roots(cursor))
    likely = [] if _is_template(cursor) else likely_values(cursor)
    is_constant = form is not Form.VALUE or file_kinds.is_tfvars(cursor.document.path.name)
    others = _CONSTANTS if is_constant else _names(cursor)
    return [*likely, *(one for one in others if all(one.label != value.label for value in likely))]


def _addresses_under(cursor: Cursor, base: tree.Node) -> list[Suggestion]:
    """What may follow `var.`, `data.`, `data.aws_ami.` and the like."""
    prefix = tree.dotted_name(base)
    if not prefix or _is_template(cursor) or prefix.partition(".")[0] in bindings(cursor.nodes):
        return []
    if prefix == "run" and file_kinds.is_test(cursor.document.path.name):
        earlier = (run for run in tree.blocks_named(cursor.document.items, "run") if run.end < cursor.offset)
        return [Suggestion(run.labels[0].name, "variable") for run in earlier if run.labels]
    module, found = cursor.module, {}
    for address in _addresses(cursor):
        if address.startswith(f"{prefix}."):
            name, _, rest = address.removeprefix(f"{prefix}.").partition(".")
            unit = module.graph.declared[address]
            detail = "" if rest else detail_of(public(module.generic.value(address)).type)
            found[name] = Suggestion(name, "namespace" if rest else "variable", detail, description_of(unit))
    return list(found.values())


def _addresses(cursor: Cursor) -> list[str]:
    """Only a variable, in its validations, may refer to itself."""
    own = {unit.address for unit in cursor.units if not unit.address.startswith("var.")}
    units = cursor.module.graph.declared.items()
    return [key for key, unit in units if unit.kind != "output" and key not in own]


def _attributes(cursor: Cursor, base: tree.Node) -> list[Suggestion]:
    parts: dict[str, Value] = {}
    for member in cursor.public(base, _value_of(cursor, base)).members:
        for name, part in member.attributes.items():
            parts[name] = join(parts[name], part) if name in parts else part
    root, _, call = (tree.dotted_name(base.base if isinstance(base, tree.Index) else base) or "").partition(".")
    child = child_of(cursor.module, call) if root == "module" else None
    units = child.graph.declared if child else {}
    known = [
        Suggestion(name, "attribute", detail_of(public(part).type), description_of(units.get(f"output.{name}")))
        for name, part in parts.items()
    ]
    return [*known, *(one for one in inferred_attributes(cursor, base) if one.label not in parts)]


def _value_of(cursor: Cursor, node: tree.Node) -> Value:
    """Where the types say nothing, as of a variable of type `any`, the defaults and tfvars may."""
    value = cursor.values.get(node, DYNAMIC)
    if value.kind != "dynamic":
        return value
    scenario = evaluation_of(cursor.module, defaults_of(cursor.module))
    return next((values[node] for values in map(scenario.trace, cursor.units) if node in values), DYNAMIC)


def _names(cursor: Cursor) -> Iterator[Suggestion]:
    bound = bindings(cursor.nodes)
    for name, place in reversed(bound.items()):
        value = DYNAMIC if name in ("each", "count", "self") else cursor.values.get(place, DYNAMIC)
        yield Suggestion(name, "variable", detail_of(public(value).type))
    if _is_template(cursor):
        given = _template_variables(cursor).items()
        yield from (
            Suggestion(name, "variable", detail_of(public(value).type)) for name, value in given if name not in bound
        )
    else:
        folder, is_terragrunts = cursor.module.environment.folder, cursor.module.environment.terragrunt
        built_in = terragrunt.NAMES if is_terragrunts else [name for name in built_in_names(folder) if name != "tofu"]
        roots = (*_roots(cursor), *(Suggestion(name, "namespace") for name in built_in))
        yield from (root for root in roots if root.label not in bound)
    yield from _functions(cursor)
    yield from _CONSTANTS


def _roots(cursor: Cursor) -> Iterator[Suggestion]:
    roots = dict.fromkeys(address.partition(".")[0] for address in _addresses(cursor))
    in_test = ("output", "run") if file_kinds.is_test(cursor.document.path.name) else ()
    first = (root for root in ("var", "local", "module", "data") if root in roots)
    return (Suggestion(root, "namespace") for root in dict.fromkeys([*first, *in_test, *roots]))


def _template_variables(cursor: Cursor) -> Mapping[str, Value]:
    given: dict[str, Value] = {}
    for node in cursor.values:
        if isinstance(node, tree.Call) and node.function == "templatefile" and len(node.arguments) == 2:
            path, variables = (cursor.values.get(argument, DYNAMIC) for argument in node.arguments)
            text = getattr(path.constant, "text", path.constant)
            if isinstance(text, str) and Path(text).name == cursor.document.path.name:
                given |= public(variables).attributes
    return given


def _functions(cursor: Cursor) -> Iterator[Suggestion]:
    module = cursor.module
    versions, folder = module.environment.versions, module.environment.folder
    names = sorted(FUNCTIONS.keys() - (REMOVED_IN_0_15 if versions.in_use >= (0, 15) else ()))
    for provider in requirements_in(module.sources.documents) if versions.has(PROVIDER_FUNCTIONS) else ():
        schemas = cursor.workspace.providers.provider(folder, provider).schemas
        names += [f"provider::{provider}::{name}" for name in (schemas.names("function") if schemas else ())]
    for name in names:
        function, result = function_named(module, name)
        if function:
            snippet = f"{name}({'$0' * bool(function.parameters)})"
            summary = summaries.FUNCTIONS.get(name, "")
            yield Suggestion(name, "function", signature_of(function, result).label, summary, snippet=snippet)


def _is_template(cursor: Cursor) -> bool:
    return cursor.document.is_template
