"""`moved` blocks whose `to` names no instance, so that Terraform moves the object and then destroys it."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.language.spelling import closest_name, did_you_mean
from tfls.language.static_references import Target, target_of
from tfls.rule_context.context import RuleContext
from tfls.rule_context.structure.flaws import Flaw
from tfls.scenarios.scenario import evaluation_of
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.secrets import is_withheld

_HARM = "as it is, Terraform will destroy what it moves"
_NEVER_MOVED = ("var.", "local.", "output.", "data.")
_Legs = list[tuple[str, object]]


class _Moves(NamedTuple):
    """Of one module: what its `moved` and `removed` blocks take away, where they lead, and into which blocks."""

    sources: list[_Legs]
    targets: list[_Legs]
    filled: set[str]


def dead_end(context: RuleContext, old: Target, new: Target, node: tree.Node) -> Flaw | None:
    module, legs = context.module_of(node), new.legs
    for at, (address, key) in enumerate(legs):
        moves, is_last = _moves_in(context, module), at + 1 == len(legs)
        if module.is_damaged() or context.may_be_generated(address) or _goes_on(moves, legs[at:]):
            return None
        # A move within a call that has since gone takes nothing out of a safe place.
        stays_within = not is_last and old.legs[: at + 1] == legs[: at + 1]
        if not (unit := module.graph.declared.get(address)):
            left = {leg for leg, _ in old.legs} if not at else set()
            return None if stays_within else _undeclared(module, moves, address, left, node)
        is_whole_block = is_last and key is None and old.legs[-1][1] is None
        reason = None if is_whole_block else _unfitting_key(module, unit, key)
        if reason := reason or (_misspelt_key(context, moves, unit, key) if not at else None):
            return None if stays_within else Flaw("address", node, reason, _HARM, severity="warning")
        if is_last or not isinstance(child := module.child(unit), Module):
            return None
        module = child
    return None


def _moves_in(context: RuleContext, module: Module) -> _Moves:
    def ends(name: str) -> Iterator[Target]:
        items = (item for document in module.sources.documents for item in document.items)
        moves = (item for item in items if isinstance(item, tree.Block) and item.name in ("moved", "removed"))
        attributes = filter(None, (tree.attribute_named(block.items, name) for block in moves))
        return filter(None, (target_of(attribute.value) for attribute in attributes))

    def read() -> _Moves:
        sources, targets = ([one.legs for one in ends(name)] for name in ("from", "to"))
        return _Moves(sources, targets, {legs[0][0] for legs in targets})

    return context.remembered(f"moves in {module.environment.folder}", read)


def _goes_on(moves: _Moves, legs: _Legs) -> bool:
    """Whether another block may move it further, or forget it."""
    return any(
        all(one == other and key in (None, its_key) for (one, key), (other, its_key) in zip(source, legs, strict=False))
        for source in moves.sources
        if source[0][0] == legs[0][0]
    )


def _undeclared(module: Module, moves: _Moves, address: str, left: set[str], node: tree.Node) -> Flaw | None:
    """Moves to what has since been deleted stay in a module for good, so it takes a block that may be meant."""
    kind, _, name = address.rpartition(".")
    others = [other for other in module.graph.declared if other not in left and not other.startswith(_NEVER_MOVED)]
    siblings = [other.rpartition(".")[2] for other in others if other.rpartition(".")[0] == kind]
    near = closest_name(name, siblings)
    meant = f"{kind}.{near}" if near else closest_name(address, [one for one in others if one.endswith(f".{name}")])
    named = [other.rpartition(".")[2] for other in moves.filled if other.rpartition(".")[0] == kind]
    if not meant and set(siblings) <= {*named, *(closest_name(other, siblings) for other in named)}:
        return None
    message = f"`{address}` is not declared" + (f"; did you mean `{meant}`?" if meant else "")
    place = _spelling(node, address)
    return Flaw("address", place or node, message, _HARM, meant if place else None, severity="warning")


def _spelling(node: tree.Node, address: str) -> tree.Node | None:
    start = node.text.rfind(address)
    return node.part(start, start + len(address)) if start >= 0 and tree.string_of(node) is None else None


def _unfitting_key(module: Module, unit: Unit, key: object) -> str | None:
    name, repeater = f"`{unit.address}`", unit.repetition.name if unit.repetition else None
    if not repeater:
        return None if key is None else f"{name} has no `count` or `for_each`, so none of its instances has a key"
    if not isinstance(key, int if repeater == "count" else str):
        kind = "number" if repeater == "count" else "string"
        return f"{name} has `{repeater}`, so each of its instances has a {kind} for a key"
    instances = module.generic.result(unit.instances_key).value
    if isinstance(key, str) and instances.length and key not in instances.attributes and not is_withheld(instances):
        return f"{name} has no instance `{excerpt(key)}`{did_you_mean(key, instances.attributes)}"
    return None


def _misspelt_key(context: RuleContext, moves: _Moves, unit: Unit, key: object) -> str | None:
    """An environment may have lost the key since, so it takes one that may be meant and has no move of its own."""
    if not isinstance(key, str):
        return None
    environments = [one for one in context.choices() if one.files]
    values = [
        evaluation_of(context.module_of(unit.declaration), one).result(unit.instances_key).value for one in environments
    ]
    if any(one.length is None or is_withheld(one) for one in values):
        return None
    keys = {name for one in values for name in one.attributes}
    unfilled = keys - {legs[0][1] for legs in moves.targets if legs[0][0] == unit.address}
    if key in keys or not (near := did_you_mean(key, sorted(unfilled))):
        return None
    return f"no environment gives `{unit.address}` an instance `{excerpt(key)}`{near}"
