from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tfls.fixes import bodies
from tfls.inference.modules.units import Unit
from tfls.language import features
from tfls.language.providers import provider_reference
from tfls.language.static_references import Target, has_constant_keys, steps_of, target_of
from tfls.reachability import reachable
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.calls import calls, undeclared
from tfls.rule_context.structure.constants import who_has
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.module import blocks, flaws, is_damaged
from tfls.rule_context.structure.presence import is_null
from tfls.rules.invalid_address.destinations import dead_end
from tfls.syntax import tree


class _End(NamedTuple):
    node: tree.Node
    target: Target


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "address"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for flaw in (*_moves(context), *_imports(context), *_removals(context)):
        yield Issue(flaw.node, flaw.severity, flaw.message, help=flaw.help, fixes=partial(bodies.respelling, flaw))


def _end(block: tree.Block, name: str) -> _End | None:
    attribute = None if is_damaged(block) else tree.attribute_named(block.items, name)
    target = attribute and target_of(attribute.value)
    return _End(attribute.value, target) if attribute and target else None


def _is_declared(context: RuleContext, target: Target) -> bool:
    """Whether it names the whole of a block of this module."""
    is_whole = not target.has_keys and len(target.calls) + bool(target.resource) == 1
    return is_whole and target.outermost in context.graph.declared


def _moves(context: RuleContext) -> Iterator[Flaw]:
    ends = ((_end(block, "from"), _end(block, "to")) for block in blocks(context, "moved"))
    moves = [(old, new) for old, new in ends if old and new]
    by_source: dict[tuple[object, ...], tuple[object, ...]] = {}
    by_destination: dict[object, object] = {}
    for old, new in moves:
        source, destination = old.target.spelling, new.target.spelling
        if flaw := _bad_move(context, old, new):
            yield flaw
        elif by_source.setdefault(source, destination) != destination:
            yield Flaw("address", old.node, "another `moved` block moves this somewhere else")
        elif by_destination.setdefault(destination, source) != source:
            yield Flaw("address", new.node, "another `moved` block moves something else here")
        elif source in reachable([destination], lambda end: [by_source[end]] if end in by_source else []):
            yield Flaw("address", new.node, "the `moved` blocks lead from here back to `from`, in a circle")
        elif flaw := dead_end(context, old.target, new.target, new.node):
            yield flaw


def _bad_move(context: RuleContext, old: _End, new: _End) -> Flaw | None:
    for end in (old, new):
        if not has_constant_keys(steps_of(end.node) or []):
            return Flaw("address", end.node, "an address in `moved` takes only constant keys")
    before, after = old.target.resource, new.target.resource
    if bool(before) != bool(after):
        return Flaw("address", new.node, "`from` and `to` must both be resources, or both be module calls")
    if old.target.spelling == new.target.spelling:
        return Flaw("address", new.node, "`from` and `to` are the same")
    is_retyped = before and after and before.rpartition(".")[0] != after.rpartition(".")[0]
    if is_retyped and not context.versions.has(features.MOVES_BETWEEN_TYPES):
        return Flaw("address", new.node, f"moving to another type needs {who_has(features.MOVES_BETWEEN_TYPES)}")
    if _is_declared(context, old.target) and not _may_move_instance(context, old.target, new.target):
        return Flaw("address", old.node, f"`{old.target.outermost}` is moved away, and is still declared")
    return None


def _may_move_instance(context: RuleContext, old: Target, new: Target) -> bool:
    """With a key on the other side, `a.b` is the instance that has no key, and a repeated block has none such."""
    return new.has_keys and context.graph.declared[old.outermost].repetition is not None


def _imports(context: RuleContext) -> Iterator[Flaw]:
    for block in blocks(context, "import"):
        if not (end := _end(block, "to")):
            continue
        resource = end.target.resource
        if not resource or resource.count(".") > 1:
            yield Flaw("address", end.node, "only a managed resource can be imported")
        elif missing := undeclared(context, end.target.outermost, end.node):
            help_ = "declare it, or run `plan` with `-generate-config-out`"
            yield replace(missing, severity="error" if end.target.calls else "warning", help=help_)
        elif not end.target.calls and (unit := context.graph.declared.get(resource)):
            yield from _unfitting_key(end, unit)
        yield from _import_provider(context, block, end.target)
        yield from _import_id(context, block)
    for call in () if context.versions.has(features.IMPORT_IN_CHILDREN) else calls(context):
        if any(tree.blocks_named(document.items, "import") for document in call.child.sources.documents):
            yield Flaw("address", call.block.labels[0], "this module has an `import` block, and only a root module may")


def _import_provider(context: RuleContext, block: tree.Block, target: Target) -> Iterator[Flaw]:
    """It is for a resource that is yet to be generated. One that is declared has its own."""
    chosen, unit = tree.attribute_named(block.items, "provider"), context.graph.declared.get(target.outermost)
    if not chosen or not unit or not (name := provider_reference(chosen.value)):
        return
    own = unit.attribute("provider")
    if target.calls:
        message = "an import into a module takes no `provider`"
        yield Flaw("address", chosen.key, message, f"pass it in the `providers` of `{unit.address}`")
    elif not own or provider_reference(own.value) != name:
        message = f"`{unit.address}` does not have `provider = {name}`, so its import cannot"
        yield Flaw("address", chosen.value, message, "set the provider in the resource, and leave it out here")


def _import_id(context: RuleContext, block: tree.Block) -> Iterator[Flaw]:
    given = tree.attribute_named(block.items, "id")
    if not given or any(tree.attribute_named(block.items, name) for name in ("identity", "for_each")):
        return
    if is_null(given) or (tree.string_of(given) == "" and context.versions.has(features.NO_EMPTY_IMPORT_ID)):
        yield Flaw("address", given.value, "the `id` of an import cannot be null or empty")


def _unfitting_key(end: _End, unit: Unit) -> Iterator[Flaw]:
    if unit.repetition and not end.target.has_keys:
        yield Flaw("address", end.node, f"`{unit.address}` has `{unit.repetition.name}`, so `to` needs a key")
    elif end.target.has_keys and not unit.repetition:
        yield Flaw("address", end.node, f"`{unit.address}` has no `count` or `for_each`, so `to` takes no key")


def _removals(context: RuleContext) -> Iterator[Flaw]:
    for end in filter(None, (_end(block, "from") for block in blocks(context, "removed"))):
        if end.target.has_keys:
            yield Flaw("address", end.node, "`removed` takes a whole resource or module call, with no key")
        elif (end.target.resource or "").count(".") > 1:
            yield Flaw("address", end.node, "only a managed resource or a module call can be removed")
        elif _is_declared(context, end.target):
            yield Flaw("address", end.node, f"`{end.target.outermost}` is removed, and is still declared")


RULE = Rule(
    name="invalid-address",
    check=check,
    summary="A `moved`, `import` or `removed` block whose address is malformed, or does not fit what is declared.",
    why="""\
Terraform refuses the module or its plan. Where the `to` of a `moved` block leads nowhere, the plan destroys the object:
the name is not declared, here or in the module that it goes into, or the key fits no instance. A move to what has since
been deleted is left alone, unless a block that might be meant has no move of its own.""",
    before="""\
resource "terraform_data" "new" {}

moved {
  from = "terraform_data.old"
  to   = terraform_data.new
}
""",
    after="""\
resource "terraform_data" "new" {}

moved {
  from = terraform_data.old
  to   = terraform_data.new
}
""",
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
    needs_every_file=True,
)
