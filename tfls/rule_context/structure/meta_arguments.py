"""Arguments that name things without reading them: `depends_on`, `ignore_changes`, `provider`, `when` and the like."""

from collections.abc import Iterator
from dataclasses import replace

from tfls.language import features
from tfls.language.addresses import referenced
from tfls.language.model import Argument, Form
from tfls.language.providers import provider_reference, provider_steps
from tfls.language.static_references import has_constant_keys, split_address, steps_of, target_of, unquoted
from tfls.rule_context.structure.constants import invalid_provider_name
from tfls.rule_context.structure.flaws import Flaw, Mention, listed
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.versions import Version

_NOT_DECLARED = ("each", "count", "path", "terraform", "self")
_NOT_RESOURCES = ("var", "local", "module", "data", "ephemeral", "action", "output", *_NOT_DECLARED)
_LISTS = (Form.KEYWORDS, Form.REFERENCES, Form.INDEXED_REFERENCES, Form.ATTRIBUTE_PATHS)


def check_meta_argument(attribute: tree.Attribute, argument: Argument, version: Version) -> Iterator[Flaw | Mention]:
    node, form = attribute.value, argument.form
    if form in _LISTS:
        yield from _list(attribute, argument, version)
    elif form is Form.KEYWORD:
        yield from _keyword(attribute.name, node, argument)
    elif form is Form.NAME and not isinstance(node, tree.Variable):
        name = tree.string_of(node)
        yield _flaw(node, f"`{attribute.name}` takes one bare name", name if name and name.isidentifier() else None)
    elif form is Form.ADDRESS:
        yield from _address(attribute)
    elif form is Form.PROVIDER:
        yield from _provider(node, version)
    elif form is Form.PROVIDER_MAP:
        yield from _provider_map(node, version)


def _flaw(node: tree.Node, message: str, meant: str | None = None) -> Flaw:
    return Flaw("meta-argument", node, message, meant=meant)


def _list(attribute: tree.Attribute, argument: Argument, version: Version) -> Iterator[Flaw | Mention]:
    name, node = attribute.name, attribute.value
    if argument.form is Form.ATTRIBUTE_PATHS and tree.dotted_name(unquoted(node)) == "all":
        return
    if not isinstance(node, tree.TupleOf):
        meant = f"[{node.text}]" if steps_of(node) and tree.dotted_name(node) != "all" else None
        is_value = (steps_of(node) or [""])[0] in ("var", "local")
        message = f"`{name}` takes a list that is written out in brackets, and no other expression"
        yield _flaw(node, message, None if is_value else meant)
        return
    if not node.items and argument.is_required:
        yield _flaw(node, f"`{name}` must not be empty")
    for item in node.items:
        if argument.form is Form.KEYWORDS:
            yield from _keyword(name, item, argument)
        elif argument.form is Form.REFERENCES:
            yield from _reference(name, item)
        elif argument.form is Form.INDEXED_REFERENCES:
            yield from _trigger(name, item)
        elif tree.string_of(item) == "*":
            if version.has(features.NO_QUOTED_TYPES):
                yield _flaw(node, 'Terraform no longer takes `["*"]` for every attribute', "all")
        elif not (steps := steps_of(unquoted(item))) or not has_constant_keys(steps):
            yield _flaw(item, f"`{name}` takes names of attributes, with constant keys and no other expression")


def _keyword(name: str, node: tree.Node, argument: Argument) -> Iterator[Flaw]:
    written = tree.string_of(node) or (node.name if isinstance(node, tree.Variable) else None)
    if argument.keywords and written not in argument.keywords:
        meant = near_miss(written or "", argument.keywords)
        meant = f'"{meant}"' if meant and node.anchor.file.is_json else meant
        flaw = _flaw(node, f"`{name}` takes {listed(argument.keywords, 'or')}", meant)
        yield replace(flaw, may_be_newer=bool(written) and not meant)
    elif argument.keywords and tree.string_of(node) and not node.anchor.file.is_json and not argument.may_be_quoted:
        yield _flaw(node, f"`{name}` takes a keyword, with no quotes", written)


def _reference(name: str, node: tree.Node) -> Iterator[Flaw | Mention]:
    steps = steps_of(unquoted(node))
    if not steps or not has_constant_keys(steps):
        inner = tree.unwrap(node)
        whole = inner.base if isinstance(inner, tree.Index | tree.Splat) else inner
        message = f"`{name}` takes plain references, with constant keys and no other expression"
        yield _flaw(node, message, tree.dotted_name(whole))
    elif not (split := split_address(steps)):
        yield _flaw(node, f"`{name}` takes the address of something, and this is only the start of one")
    elif name == "depends_on" and steps[0] == "action":
        yield _flaw(node, "nothing can depend on an action")
    elif steps[0] not in _NOT_DECLARED:
        address, rest = split
        is_repeated = steps[0] not in ("var", "local")
        rest = rest[1:] if is_repeated and rest and not isinstance(rest[0], str) else rest
        if name == "depends_on" and len(rest) > (steps[0] == "module"):
            yield _flaw(node, f"`{name}` takes the whole of `{address}`, and not a part of it", address)
        elif name == "depends_on":
            yield Mention("address", address, node)


def _trigger(name: str, node: tree.Node) -> Iterator[Flaw | Mention]:
    expression = unquoted(node) if node.anchor.file.is_json else tree.unwrap(node)
    steps = steps_of(expression)
    split = split_address(steps) if steps else None
    if name == "actions":
        if split and split[0].startswith("action."):
            yield Mention("address", split[0], node)
        elif steps:
            yield _flaw(node, "`actions` takes references such as `action.TYPE.NAME`")
        return
    if not steps or not split or steps[0] in _NOT_RESOURCES:
        flaw = _flaw(node, f"`{name}` takes only managed resources and their attributes")
        yield replace(flaw, help="make the value the `input` of a `terraform_data` resource, and name that")
        return
    keys = [step for step in steps if not isinstance(step, str | tree.Literal)]
    read = {found[0] for key in keys for found in map(referenced, tree.walk(key)) if found}
    if read - {"count.index", "each.key"}:
        yield _flaw(node, f"a key in `{name}` can read only `count.index` or `each.key`")
    yield Mention("address", split[0], node)


def _address(attribute: tree.Attribute) -> Iterator[Flaw]:
    node = attribute.value
    if target_of(node):
        return
    text = tree.string_of(node)
    if text and not node.anchor.file.is_json and target_of(unquoted(node)):
        yield Flaw("address", node, f"`{attribute.name}` takes an address, with no quotes", meant=text)
    else:
        yield Flaw("address", node, f"`{attribute.name}` takes the address of a resource or of a module call")


def _provider(node: tree.Node, version: Version) -> Iterator[Flaw | Mention]:
    steps = provider_steps(node)
    if len(steps) == 3 and not isinstance(steps[2], str) and version.has(features.PROVIDER_FOR_EACH):
        steps.pop()
    if not steps or len(steps) > 2 or not all(isinstance(step, str) for step in steps) or steps[0] in ("var", "each"):
        yield _flaw(node, "a provider is named as `NAME` or `NAME.ALIAS`, and cannot be chosen by an expression")
    elif version.has(features.PROVIDER_SOURCES) and (flaw := invalid_provider_name(node, str(steps[0]))):
        yield flaw
    elif reference := provider_reference(node):
        yield Mention("provider", reference, node)


def _provider_map(node: tree.Node, version: Version) -> Iterator[Flaw | Mention]:
    if not isinstance(node, tree.ObjectOf):
        yield _flaw(node, "`providers` takes a map that is written out, such as `{ aws = aws.west }`")
        return
    seen: set[str | None] = set()
    for entry in node.entries:
        yield from (found for found in _provider(entry.key, version) if isinstance(found, Flaw))
        yield from _provider(entry.value, version)
        if (key := provider_reference(entry.key)) and key in seen:
            yield Flaw("repeated", entry.key, f"`{key}` is passed twice")
        seen.add(key)
