"""What a module hands to its providers, its children and its caller, so that an edit can be shown to keep that."""

from collections.abc import Iterable
from typing import NamedTuple

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.units import Key
from tfls.plan import showing
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.model import ALWAYS, Value
from tfls.values.taints import Taint


class Effects(NamedTuple):
    """`handed_on` has each argument's value in every instance of its block."""

    handed_on: dict[tuple[Key, str], list[Value]]
    failing: set[Key]


def effects_of(evaluation: Evaluation, keys: Iterable[Key], with_locals: bool = False) -> Effects:
    effects, units = Effects({}, set()), evaluation.module.graph.units
    for key in (key for key in keys if units[key].kind not in ("variable", "resource", "detached-call", "assignment")):
        memo, kind = evaluation.memo(key), units[key].kind
        value = memo.result.value
        effects.failing.update([key] if memo.sure_failure else ())
        if kind == "repetition":
            bare = value if value.length is None else values.tuple_of(map(values.string, sorted(value.attributes)))
            effects.handed_on[key, "the instances"] = [bare.tainted(*_after_apply(value))]
        elif kind == "output" or (kind == "local" and with_locals):
            effects.handed_on[key, "value"] = [value]
        for arguments in (memo.arguments or {}).values():
            for name, argument in arguments.attributes.items():
                effects.handed_on.setdefault((key, name), []).append(argument)
    return effects


def first_difference(before: Effects, after: Effects) -> str | None:
    """What did not fail must not fail now, and what was known must be the same."""
    if failing := sorted(key.address for key in after.failing - before.failing):
        return f"`{failing[0]}` would fail"
    for (key, name), old in before.handed_on.items():
        new = after.handed_on.get((key, name), [])
        if key not in before.failing and (len(old) != len(new) or not all(map(_is_kept, old, new))):
            return f"`{name}` of `{key.address}` would change"
    return None


def _after_apply(value: Value) -> list[Taint]:
    """A collection that Terraform knows only then, as after a `try`, keeps its shape here."""
    return [taint for taint in value.taints if taint.kind == "unknown"]


def _is_kept(old: Value, new: Value) -> bool:
    if showing.is_marked_secret(old) != showing.is_marked_secret(new):
        return False
    if old.kind == new.kind == "sequence" and old.rest and new.rest:
        return _is_kept(old.rest, new.rest)
    if old.null is ALWAYS or not old.depth or old.length is None:
        return not showing.is_wholly_known(old) or showing.as_hcl(old, True) == showing.as_hcl(new, True)
    if _after_apply(new) and not _after_apply(old):
        return False
    if new.length != old.length or old.attributes.keys() != new.attributes.keys():
        return False
    pairs = [*zip(old.items, new.items, strict=True), *((old.attributes[n], new.attributes[n]) for n in old.attributes)]
    return (old.kind in types.KEYED) == (new.kind in types.KEYED) and all(_is_kept(*pair) for pair in pairs)
