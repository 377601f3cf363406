"""Arguments that Terraform reads before it has any values: flags, descriptions, types, sources and constraints."""

import re
from collections.abc import Iterator

from tfls.language import features
from tfls.language.blocks import PROVIDER
from tfls.language.model import Argument, Form
from tfls.language.providers import provider_reference
from tfls.language.scopes import variables_in
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.printing import format_type
from tfls.versions import LATEST, Feature, Program, Version, is_constraint, newest_allowed

_NAME_PART = r"[^\W_]+(?:-[^\W_]+)*"
_PROVIDER_SOURCE = re.compile(rf"(?:(?:[^/\s]+/)?{_NAME_PART}/)?(?!terraform-){_NAME_PART}")
_PREFIXED_VERSION = re.compile(r"(?<![\w.+-])v(?=\d)")
_REQUIREMENT_KEYS = ("source", "version", "configuration_aliases")
_QUOTED_TYPES = {"string": "string", "list": "list(string)", "map": "map(string)"}


def check_constant(attribute: tree.Attribute, argument: Argument, version: Version) -> Iterator[Flaw]:
    name, node = attribute.name, attribute.value
    if argument.form is Form.PROVIDER_REQUIREMENT:
        yield from _requirement(attribute, version)
    elif argument.form is Form.TYPE:
        yield from _type(node, version)
    elif argument.form is Form.VALUE or (argument.reads_variables and version.has(argument.reads_variables)):
        yield from _fit(name, node, argument, version)
    elif flaw := not_constant(f"`{name}`", node, argument.reads_variables, only_calls=name == "default"):
        yield flaw
    else:
        yield from _fit(name, node, argument, version)


def not_constant(what: str, node: tree.Node, lifted: Feature | None = None, only_calls: bool = False) -> Flaw | None:
    """Inference reports the references in a default or a tfvars value, hence `only_calls`."""
    # Where no variable is allowed, a string in JSON is plain text.
    if isinstance(node, tree.Literal) or node.anchor.file.is_json:
        return None
    help_ = f"{who_has(lifted)} can do that" if lifted else ""
    if not only_calls and any(variable.name not in bound for variable, bound in variables_in([node])):
        return Flaw("not-constant", node, f"{what} must be a constant, so it cannot read anything", help_)
    if call := next((inner for inner in tree.walk(node) if isinstance(inner, tree.Call)), None):
        return Flaw("not-constant", call, f"{what} must be a constant, so it cannot call `{call.name}`", help_)
    return None


def who_has(feature: Feature) -> str:
    firsts = ((program, feature.since(program)) for program in Program)
    return " or ".join(f"{program} {'.'.join(map(str, since))}" for program, since in firsts if since)


def invalid_provider_name(node: tree.Node, name: str) -> Flaw | None:
    if re.fullmatch(_NAME_PART, name) and name == name.lower():
        return None
    message = f"`{name}` cannot name a provider: it takes lower-case letters, digits and single dashes"
    return Flaw("label", node, message)


def _fit(name: str, node: tree.Node, argument: Argument, version: Version) -> Iterator[Flaw]:
    if argument is PROVIDER.arguments["version"]:
        yield from _provider_constraint(node, version)
    elif argument.form is Form.VERSION_CONSTRAINT:
        yield from _constraint(node, is_of_program=name == "required_version" and version >= (1, 5))
    elif not _may_fit(node, argument.type, argument.form is Form.VALUE and not argument.is_required):
        yield Flaw("setting", node, f"`{name}` takes a `{format_type(argument.type)}`")


def _may_fit(node: tree.Node, type_: types.Type, may_be_null: bool) -> bool:
    """Judges only by how the value is written."""
    match node:
        case _ if type_ is types.ANY:
            return True
        case tree.Literal(value=None):
            return may_be_null
        case tree.Literal(value=value) if type_ is types.BOOL:
            return isinstance(value, bool) or value in ("true", "false", "1", "0")
        case tree.Literal(value=value) if type_ is types.NUMBER:
            return not isinstance(value, bool) and (not isinstance(value, str) or any(map(str.isdigit, value)))
        case tree.Literal() | tree.Template(parts=[_, _, *_]):
            return type_.kind in types.PRIMITIVE
        case tree.TupleOf(items=items):
            return type_.kind == "list" and all(_may_fit(item, type_.element, True) for item in items)
        case tree.ObjectOf(entries=entries):
            return type_.kind == "map" and all(_may_fit(entry.value, type_.element, True) for entry in entries)
    return True


def _constraint(node: tree.Node, is_of_program: bool = False) -> Iterator[Flaw]:
    text = tree.string_of(node)
    if isinstance(node, tree.TupleOf | tree.ObjectOf):
        yield Flaw("setting", node, 'a version constraint is one string, such as `">= 1.2, < 2.0"`')
    elif text is not None and not is_constraint(text):
        repaired = re.sub(r"=([<>])", r"\1=", text).replace("==", "=").replace(">~", "~>")
        repaired = re.sub(r"(\d) +(?=[<>=!~])", r"\1, ", repaired)
        help_ = "it is versions with `=`, `!=`, `>`, `>=`, `<`, `<=` or `~>` before them, and commas between"
        meant = f'"{repaired}"' if is_constraint(repaired) else None
        yield Flaw("setting", node, "this is not a version constraint", help_, meant)
    elif text and "-" in text and is_of_program:
        yield Flaw("setting", node, "`required_version` cannot name a prerelease")
    elif text and is_of_program and not newest_allowed(LATEST, text):
        yield Flaw("setting", node, "no version meets this constraint")


def _provider_constraint(node: tree.Node, version: Version) -> Iterator[Flaw]:
    text = tree.string_of(node) or ""
    if version.has(features.PROVIDER_SOURCES) and is_constraint(text) and _PREFIXED_VERSION.search(text):
        meant = f'"{_PREFIXED_VERSION.sub("", text)}"'
        yield Flaw("setting", node, "the version of a provider is written with no `v` before it", meant=meant)
    else:
        yield from _constraint(node)


def _type(node: tree.Node, version: Version) -> Iterator[Flaw]:
    """Inference reads the rest of a type."""
    if (meant := _QUOTED_TYPES.get(tree.string_of(node) or "")) and version.has(features.NO_QUOTED_TYPES):
        yield Flaw("setting", node, "a type is written with no quotes", meant=meant, is_since_0_15=True)
    for call in tree.walk(node):
        if isinstance(call, tree.Call) and call.name == "optional":
            if version < (0, 14) or (len(call.arguments) > 1 and not version.has(features.OPTIONAL_ATTRIBUTES)):
                yield Flaw("unsupported", call, f"`optional` needs {who_has(features.OPTIONAL_ATTRIBUTES)}")
            for default in call.arguments[1:2]:
                yield from filter(None, [not_constant("an attribute's default", default, only_calls=True)])


def _requirement(attribute: tree.Attribute, version: Version) -> Iterator[Flaw]:
    node = attribute.value
    if attribute.name in _REQUIREMENT_KEYS[:2] and isinstance(node, tree.Literal):
        help_ = 'write `NAME = { source = "...", version = "..." }`'
        yield Flaw("setting", attribute.key, f"`{attribute.name}` belongs inside a provider's entry", help_)
        return
    if version.has(features.PROVIDER_SOURCES):
        yield from filter(None, [invalid_provider_name(attribute.key, attribute.name)])
    if not isinstance(node, tree.ObjectOf):
        yield from filter(None, [not_constant("a provider requirement", node)])
        yield from _provider_constraint(node, version)
        return
    for entry in node.entries:
        key = tree.string_of(entry.key) or ""
        if key not in _REQUIREMENT_KEYS and version.has(features.CONFIGURATION_ALIASES):
            message = "a provider requirement takes only `source`, `version` and `configuration_aliases`"
            meant = None if node.anchor.file.is_json else near_miss(key, _REQUIREMENT_KEYS)
            yield Flaw("unknown-name", entry.key, message, meant=meant)
        elif key in _REQUIREMENT_KEYS:
            yield from _requirement_field(attribute.name, key, entry.value, version)


def _requirement_field(provider: str, key: str, node: tree.Node, version: Version) -> Iterator[Flaw]:
    if key == "configuration_aliases":
        for item in node.items if isinstance(node, tree.TupleOf) else [node]:
            names = (provider_reference(item) or "").split(".")
            is_quoted = tree.string_of(item) is not None and not item.anchor.file.is_json
            if item is node or names[0] != provider or len(names) > 2 or is_quoted:
                yield Flaw("meta-argument", item, f"`{key}` takes a list of bare names such as `[{provider}.other]`")
    elif flaw := not_constant(f"`{key}`", node):
        yield flaw
    elif isinstance(node, tree.Literal) and not isinstance(node.value, str):
        yield Flaw("setting", node, f"`{key}` takes a `string`")
    elif key == "version":
        yield from _provider_constraint(node, version)
    elif (source := tree.string_of(node)) is not None and not _PROVIDER_SOURCE.fullmatch(source):
        message = "a provider's source is `NAMESPACE/NAME` or `HOST/NAMESPACE/NAME`, with no `terraform-` prefix"
        yield Flaw("setting", node, message)
