"""What holds of a variable, a condition or a provider block beyond the form of its arguments."""

from collections.abc import Iterator

from tfls.language import features
from tfls.language.addresses import address_of
from tfls.language.blocks import CONDITION_BLOCKS
from tfls.language.scopes import addresses_read, variables_in
from tfls.language.spelling import is_valid_name
from tfls.rule_context.structure.constants import who_has
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.resources import reads
from tfls.syntax import tree
from tfls.versions import Version

_WITH_CONDITIONS = ("lifecycle", "output", "check", "run")


def check_declaration(block: tree.Block, version: Version) -> Iterator[Flaw]:
    if block.name in ("variable", "output") and version.has(features.DEPRECATION_NEEDS_TEXT):
        yield from _deprecation(block)
    if block.name == "variable":
        yield from _variable(block, version)
    elif block.name == "provider":
        yield from _provider(block, version)
    else:
        yield from _conditions(block)
        yield from _enabled(block)


def is_true(block: tree.Block, name: str) -> bool:
    return _literal(block, name) in (True, "true")


def _literal(block: tree.Block, name: str) -> object:
    attribute = tree.attribute_named(block.items, name)
    return attribute.value.value if attribute and isinstance(attribute.value, tree.Literal) else ...


def _deprecation(block: tree.Block) -> Iterator[Flaw]:
    attribute = tree.attribute_named(block.items, "deprecated")
    if attribute and (text := tree.string_of(attribute)) is not None and not text.strip():
        yield Flaw("setting", attribute.value, "`deprecated` must not be empty", "say what to use in its place")


def _variable(block: tree.Block, version: Version) -> Iterator[Flaw]:
    default = tree.attribute_named(block.items, "default")
    if default and _literal(block, "default") is None and _literal(block, "nullable") is False:
        yield Flaw("setting", default.value, "the default cannot be null, since the variable has `nullable = false`")
    for name in ("sensitive", "ephemeral") if is_true(block, "const") else ():
        if is_true(block, name) and (attribute := tree.attribute_named(block.items, name)):
            yield Flaw("setting", attribute.key, f"a `const` variable cannot be `{name}`")
    if own := address_of(block):
        for validation in tree.blocks_named(block.items, "validation"):
            yield from _validation(validation, own, version)


def _validation(block: tree.Block, own: str, version: Version) -> Iterator[Flaw]:
    condition = tree.attribute_named(block.items, "condition")
    if condition and own not in addresses_read([condition]):
        yield Flaw("condition", condition.value, f"this condition must read `{own}`, which it validates")
    elif not version.has(features.VALIDATIONS_READ_ANYTHING):
        for address, node in reads(list(block.items)):
            if address != own:
                help_ = f"{who_has(features.VALIDATIONS_READ_ANYTHING)} lets it read more"
                yield Flaw(
                    "unsupported", node, f"on {version.program} {version}, a validation reads only `{own}`", help_
                )


def _conditions(block: tree.Block) -> Iterator[Flaw]:
    for inner in block.items:
        if isinstance(inner, tree.Block) and inner.name == "lifecycle":
            yield from _conditions(inner)
        elif isinstance(inner, tree.Block) and inner.name in CONDITION_BLOCKS and block.name in _WITH_CONDITIONS:
            condition = tree.attribute_named(inner.items, "condition")
            if condition and all(variable.name in bound for variable, bound in variables_in([condition])):
                yield Flaw("condition", condition.value, "this condition reads nothing, so it checks nothing")


def _enabled(block: tree.Block) -> Iterator[Flaw]:
    for lifecycle in tree.blocks_named(block.items, "lifecycle"):
        repeater = tree.attribute_named(block.items, "count") or tree.attribute_named(block.items, "for_each")
        if repeater and (enabled := tree.attribute_named(lifecycle.items, "enabled")):
            yield Flaw("meta-argument", enabled.key, f"`{repeater.name}` and `enabled` cannot be set together")


def _provider(block: tree.Block, version: Version) -> Iterator[Flaw]:
    alias, for_each = (tree.attribute_named(block.items, name) for name in ("alias", "for_each"))
    if alias and (name := tree.string_of(alias)) is not None and not is_valid_name(name):
        yield Flaw("label", alias.value, f"`{name}` is not a valid name")
    if for_each and not alias and version.has(features.PROVIDER_FOR_EACH):
        yield Flaw("meta-argument", for_each.key, "a provider with `for_each` needs an `alias`")
