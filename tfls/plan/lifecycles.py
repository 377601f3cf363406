"""What the `lifecycle` of a block says about changes to it."""

from collections.abc import Iterator, Sequence

from tfls.language.instances import ANY_KEY, Address, Leg
from tfls.language.static_references import Step, split_address, steps_of, unquoted
from tfls.plan.differences import INTO_JSON, Path
from tfls.plan.planning import Instance
from tfls.syntax import tree


def flag_of(items: Sequence[tree.Item], name: str) -> bool | None:
    """None unless it is a plain `true` or `false`."""
    given = next((one.value for one in _settings(items, name)), None)
    written = given.value if isinstance(given, tree.Literal) else None
    return written if isinstance(written, bool) else {"true": True, "false": False}.get(str(written))


def prevents_destroy(instance: Instance) -> bool:
    return bool(instance.unit and flag_of(instance.unit.items, "prevent_destroy"))


def is_ignored(instance: Instance, path: Path) -> bool:
    for setting in _settings(instance.unit.items if instance.unit else (), "ignore_changes"):
        listed = setting.value.items if isinstance(setting.value, tree.TupleOf) else [setting.value]
        if not isinstance(setting.value, tree.TupleOf) or any(tree.string_of(node) == "*" for node in listed):
            return True
        for ignored in (_path_of(steps_of(unquoted(node)) or []) for node in listed):
            if (
                ignored
                and INTO_JSON not in ignored
                and tuple(map(str, path[: len(ignored)])) == tuple(map(str, ignored))
            ):
                return True
    return False


def triggers_of(instance: Instance) -> Iterator[tuple[Address, Path]]:
    """The instances of `replace_triggered_by`, each with the part of it that counts."""
    for setting in _settings(instance.unit.items if instance.unit else (), "replace_triggered_by"):
        for steps in filter(None, (steps_of(unquoted(node)) for node in setting.value.children())):
            if split := split_address(steps):
                block, rest = split
                has_key = bool(rest) and not isinstance(rest[0], str)
                key = (
                    (_path_of(rest[:1])[0] if isinstance(rest[0], tree.Literal) else instance.address[-1].key)
                    if has_key
                    else ANY_KEY
                )
                yield (*instance.address[:-1], Leg(block, key)), _path_of(rest[has_key:])


def _settings(items: Sequence[tree.Item], name: str) -> Iterator[tree.Attribute]:
    """An override's comes first."""
    each = (tree.attribute_named(block.items, name) for block in tree.blocks_named(items, "lifecycle"))
    return iter([*filter(None, each)][:1])


def _path_of(steps: Sequence[Step]) -> Path:
    keys = (step.value if isinstance(step, tree.Literal) else step for step in steps)
    return tuple(key if isinstance(key, str | int) else INTO_JSON for key in keys)
