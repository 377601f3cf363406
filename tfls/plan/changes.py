"""What Terraform would do, with one plan applied, to arrive at another."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from tfls.language.instances import Address, blocks_of, may_hold, order_of, spelt
from tfls.plan import lifecycles
from tfls.plan.differences import Comparison, Difference
from tfls.plan.fingerprints import Fingerprints
from tfls.plan.moves import Configuration, Move, after_moves
from tfls.plan.planning import Instance, Plan
from tfls.schemas.model import BUILT_IN
from tfls.versions import Program

Action = Literal["delete", "forget", "update", "create", "no-op"]
ACTIONS: tuple[Action, ...] = ("delete", "forget", "update", "create", "no-op")
_TRIGGERS = "triggers_replace"


@dataclass(frozen=True)
class Change:
    """`guard` is about `prevent_destroy`: Terraform `refuses` for it, or it is `gone` with its block."""

    action: Action
    address: Address
    before: Instance | None
    after: Instance | None
    differences: Sequence[Difference] = ()
    guard: Literal["", "refuses", "gone"] = ""
    is_imported: bool = False
    triggered_by: Address | None = None

    @property
    def previous_address(self) -> Address | None:
        return self.before.address if self.before and self.before.address != self.address else None

    @property
    def replaces(self) -> bool:
        """Where that is sure, with no provider to ask."""
        is_built_in = self.instance.schema is BUILT_IN["resource", "terraform_data"]
        triggers = (one for one in self.differences if is_built_in and one.path[0] == _TRIGGERS)
        return bool(self.triggered_by) or any(one.is_sure for one in triggers)

    @property
    def instance(self) -> Instance:
        instance = self.after or self.before
        assert instance
        return instance


class NotCompared(NamedTuple):
    """A block whose instances are not known, and whose code has changed. If it `is_gone`, so are any that it had."""

    address: Address
    reason: str
    is_gone: bool
    differences: Sequence[Difference] = ()


@dataclass
class Changes:
    comparison: Comparison
    changes: list[Change] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.changes or self.not_compared)

    @property
    def destroys(self) -> bool:
        is_destroyed = any(change.action == "delete" or change.replaces for change in self.changes)
        return is_destroyed or any(one.is_gone for one in self.not_compared)

    def of(self, action: Action) -> list[Change]:
        return [change for change in self.changes if change.action == action]


def changes_between(before: Plan | None, after: Plan | None, more_moves: Sequence[Move] = ()) -> Changes:
    return _Comparing(before, after, more_moves).run()


class _Comparing:
    def __init__(self, before: Plan | None, after: Plan | None, more_moves: Sequence[Move]) -> None:
        self.before, self.after = before, after
        state = before.instances if before else {}
        self.configuration = Configuration(after.root) if after else None
        self.moved = after_moves(state, self.configuration, more_moves) if self.configuration else {}
        self.old = {self.moved.get(address, address): instance for address, instance in state.items()}
        self.new = after.instances if after else {}
        numbers: dict[Hashable, int] = {}
        self.comparison = Comparison(Fingerprints(numbers, self.moved), Fingerprints(numbers, {}))
        self.forgotten = list(self._forgotten(self.configuration)) if self.configuration else []
        self.imported = (
            [at for _, _, at in self.configuration.blocks_named("import", "to")] if self.configuration else []
        )

    def run(self) -> Changes:
        result = Changes(self.comparison)
        unknown = [_unknown_among(side) for side in (self.old, self.new)]
        doubts: dict[Address, NotCompared] = {}
        for address in sorted({*self.old, *self.new}, key=order_of):
            old, new = self.old.get(address), self.new.get(address)
            others = () if old and new else unknown[bool(old)]
            if not (change := self._change(address, old, new)):
                continue
            cover = next((other for other in others if may_hold(other.address, address)), None)
            if change.instance.is_known and (old or change.instance).is_known and not cover:
                result.changes.append(change)
            else:
                doubt = self._doubt(change, cover)
                doubts.setdefault(doubt.address, doubt)
        changes = map(_guarded, [*result.changes, *self._triggered(result.changes)])
        result.changes = sorted({one.address: one for one in changes}.values(), key=_destroys_first)
        result.not_compared = list(doubts.values())
        return result

    def _change(self, address: Address, old: Instance | None, new: Instance | None) -> Change | None:
        if old and new:
            found = self.comparison.of_arguments(old.arguments, new.arguments, new.schema)
            differences = [one for one in found if new.is_opaque or not lifecycles.is_ignored(new, one.path)]
            pairs = zip(old.conditions, new.conditions, strict=False)
            is_same_code = not new.is_opaque or self.comparison.is_same(old.arguments, new.arguments)
            if differences or not is_same_code or not all(self.comparison.is_same(*pair) for pair in pairs):
                return Change("update", address, old, new, differences)
            return Change("no-op", address, old, new) if old.address != address and new.is_known else None
        if not old:
            is_imported = any(len(at) == len(address) and may_hold(at, address) for at in self.imported)
            return Change("no-op" if is_imported else "create", address, None, new, is_imported=is_imported)
        if any(blocks_of(address)[: len(blocks)] == blocks for blocks in self.forgotten):
            return Change("forget", address, old, None)
        block = self.configuration and self.configuration.block_at(blocks_of(address))
        if block and lifecycles.flag_of(block.items, "prevent_destroy"):
            return Change("delete", address, old, None, guard="refuses")
        return Change("delete", address, old, None, guard="gone" if lifecycles.prevents_destroy(old) else "")

    def _forgotten(self, configuration: Configuration) -> Iterator[tuple[str, ...]]:
        """OpenTofu forgets what it is not told to destroy, and Terraform destroys what it is not told to forget."""
        for within, block, address in configuration.blocks_named("removed", "from"):
            is_opentofu = configuration.modules[within].environment.versions.program is Program.OPENTOFU
            destroys = lifecycles.flag_of(block.items, "destroy")
            if destroys is False or (destroys is None and is_opentofu):
                yield (*within, *blocks_of(address))

    def _doubt(self, change: Change, cover: Instance | None) -> NotCompared:
        subject = cover or change.instance
        plan = self.after if self.new.get(subject.address) is subject else self.before
        reasons = (one for one in (plan.not_planned.items() if plan else ()) if _is_in(subject.address, one[0]))
        address, reason = next(reasons, (subject.address, "it could not be read before"))
        has_successor = any(may_hold(change.address, other) or may_hold(other, change.address) for other in self.new)
        if change.action == "delete" and not cover and not has_successor:
            return NotCompared(change.address, f"any instances that it had are destroyed; {reason}", True)
        was_there = change.action == "create" and any(may_hold(change.address, other) for other in self.old)
        words = {} if cover or was_there else {"create": "it is new", "forget": "it is forgotten"}
        what = words.get(change.action, "it changes")
        return NotCompared(address, f"{what}, and {reason}", False, change.differences if subject.is_opaque else ())

    def _triggered(self, changes: list[Change]) -> Iterator[Change]:
        """An update, or a replacement, of what a block names in `replace_triggered_by` replaces that too."""
        known = {change.address: change for change in changes}
        waiting = [
            (new, [*lifecycles.triggers_of(new)]) for at, new in self.new.items() if at in self.old and new.is_known
        ]
        updates = [change for change in changes if change.action == "update"]
        for cause in updates:
            for new, triggers in [pair for pair in waiting if pair[1]]:
                if any(may_hold(at, cause.address) and _touches(cause, part) for at, part in triggers):
                    unchanged = Change("update", new.address, self.old[new.address], new)
                    updates.append(
                        replace(known.get(new.address, unchanged), action="update", triggered_by=cause.address)
                    )
                    triggers.clear()
                    yield updates[-1]


def _guarded(change: Change) -> Change:
    is_refused = change.replaces and lifecycles.prevents_destroy(change.instance)
    return replace(change, guard="refuses") if is_refused else change


def _unknown_among(instances: Mapping[Address, Instance]) -> list[Instance]:
    return [one._replace(address=at) if at != one.address else one for at, one in instances.items() if not one.is_known]


def _is_in(address: Address, block: Address) -> bool:
    return not block or (
        blocks_of(address[: len(block)]) == blocks_of(block) and address[: len(block) - 1] == block[:-1]
    )


def _touches(change: Change, part: Sequence[object]) -> bool:
    """Of the attributes that a provider computes, only those of `terraform_data` are known to follow an argument."""
    if not part or change.triggered_by:
        return True
    own = "input" if part[0] == "output" and spelt(change.address[-1:]).startswith("terraform_data.") else part[0]
    return any(one.path[0] in (own, _TRIGGERS if own == "id" else own) for one in change.differences)


def _destroys_first(change: Change) -> tuple[object, ...]:
    return ACTIONS.index(change.action), not change.guard, order_of(change.address)
