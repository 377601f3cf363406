"""`moved` blocks for instances that would be destroyed, and created again as they were under another address."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.changes.comparing import Compared
from tfls.changes.deployments import deployments_in
from tfls.checking.edits import edited_texts
from tfls.fixes.moving import adding_moves
from tfls.inference.modules.module import Module
from tfls.language.features import MOVED
from tfls.language.instances import Address, blocks_of, spelt, with_key
from tfls.plan.changes import Change, Changes, changes_between
from tfls.plan.moves import Configuration, Move
from tfls.plan.planning import Plan
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.workspace.terragrunt.units import home_of_unit
from tfls.workspace.workspace import Workspace

_MOST_ROUNDS = 8


class Suggestion(NamedTuple):
    """A block to add to a module, or the right text for a new one that it `corrects`."""

    module: Module
    source: Address
    target: Address
    corrects: tree.Block | None = None

    @property
    def folder(self) -> Path:
        return self.module.environment.folder

    @property
    def ends(self) -> tuple[str, str]:
        return spelt(self.source), spelt(self.target)


class Proposal(NamedTuple):
    """`saves` is how many instances are then no longer destroyed."""

    suggestions: list[Suggestion]
    edits: list[Edit]
    saves: int


def proposal_for(workspace: Workspace, compared: Sequence[Compared]) -> Proposal | None:
    """Whole blocks are moved where that does it, and else single instances. Either is proved by comparing again."""
    pairs = [(one, _pairs(one.before, one.after, one.changes)) for one in compared if one.before and one.after]
    tried = [
        _agreeing(suggestion for one, found in pairs for suggestion in _suggestions(workspace, one, found, is_wide))
        for is_wide in (True, False)
    ]
    distinct = {tuple(suggestions): suggestions for suggestions in tried if suggestions}.values()
    proposals = [one for suggestions in distinct if (one := _proved(workspace, compared, suggestions))]
    return max(proposals, key=lambda one: one.saves, default=None)


def _pairs(before: Plan, after: Plan, changes: Changes) -> list[tuple[Change, Address]]:
    """One instance may read another that has moved, and be the same only once that move is known."""
    found: list[tuple[Change, Address]] = []
    for _ in range(_MOST_ROUNDS):
        if not (more := list(_alike(changes))):
            break
        found += more
        changes = changes_between(before, after, [Move((), gone.address, address) for gone, address in found])
    return found


def _alike(changes: Changes) -> Iterator[tuple[Change, Address]]:
    """Among several with the same type and arguments, the same key and then the same name may still tell."""
    gone = {change.address: change for change in changes.of("delete")}
    made = {change.address: change for change in changes.of("create")} if gone else {}
    for tell in (lambda at: None, lambda at: tuple(leg.key for leg in at if leg.key is not None), lambda at: at[-1]):
        olds, news = (
            _unique(
                {
                    at: (at[-1].block.partition(".")[0], prints.of(one.instance.arguments), tell(at))
                    for at, one in side.items()
                }
            )
            for side, prints in ((gone, changes.comparison.before), (made, changes.comparison.after))
        )
        for likeness in [likeness for likeness in olds if likeness in news]:
            yield gone.pop(olds[likeness]), made.pop(news[likeness]).address


def _unique(likenesses: dict[Address, object]) -> dict[object, Address]:
    counts = Counter(likenesses.values())
    return {likeness: address for address, likeness in likenesses.items() if counts[likeness] == 1}


def _suggestions(
    workspace: Workspace, compared: Compared, pairs: list[tuple[Change, Address]], is_wide: bool
) -> Iterator[Suggestion]:
    if not pairs or not compared.before or not compared.after:
        return
    configuration = Configuration(compared.after.root)
    released: set[tuple[object, ...]] = {move[:3] for move in Configuration(compared.before.root).moves}
    for gone, target in pairs:
        source = gone.address
        depth = _shared_depth(workspace, configuration, source, target) if is_wide else 0
        within = blocks_of(source[:depth])
        module = configuration.modules[within]
        ends = _widened(configuration, within, source[depth:], target[depth:]) if is_wide else (source, target)
        if _may_hold_moves(workspace, module):
            yield from _fitted(
                Suggestion(module, *ends), [move for move in configuration.moves if move.within == within], released
            )


def _shared_depth(workspace: Workspace, configuration: Configuration, source: Address, target: Address) -> int:
    """How many calls lead to the innermost module of the user's own that holds both."""
    depth = 0
    while depth + 1 < min(len(source), len(target)) and source[depth] == target[depth]:
        inner = configuration.modules.get(blocks_of(source[: depth + 1]))
        if not inner or not _may_hold_moves(workspace, inner):
            break
        depth += 1
    return depth


def _may_hold_moves(workspace: Workspace, module: Module) -> bool:
    folder, versions = module.environment.folder, module.environment.versions
    return versions.has(MOVED) and bool(workspace.root_of(folder)) and not workspace.is_read_only(folder / "moved.tf")


def _widened(
    configuration: Configuration, within: tuple[str, ...], source: Address, target: Address
) -> tuple[Address, Address]:
    """Without the steps that both end in, as long as what then moves is no longer declared."""

    def is_gone(address: Address) -> bool:
        return not configuration.block_at((*within, *blocks_of(address)))

    while (
        min(len(source), len(target)) > 1
        and source[-1] == target[-1]
        and (is_gone(source[:-1]) or source[-2].block == target[-2].block)
    ):
        source, target = source[:-1], target[:-1]
    if source[-1].key == target[-1].key and is_gone(source):
        return with_key(source, None), with_key(target, None)
    return source, target


def _fitted(suggestion: Suggestion, moves: list[Move], released: set[tuple[object, ...]]) -> Iterator[Suggestion]:
    """Terraform takes one way to an address, so a new block that has one end wrong is put right."""
    astray = next((move for move in moves if move.target == suggestion.source and move[:3] not in released), None)
    rival = next((move for move in moves if move.target == suggestion.target), None)
    if astray and not rival:
        yield suggestion._replace(source=astray.source, corrects=astray.block)
    elif not rival or rival[:3] not in released:
        yield suggestion._replace(corrects=rival and rival.block)


def _agreeing(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """One block serves every environment, so they must all want the same."""
    distinct = list({(one.folder, one.source, one.target): one for one in suggestions}.values())
    sources, targets = (
        Counter((one.folder, one.source) for one in distinct),
        Counter((one.folder, one.target) for one in distinct),
    )
    return [
        one
        for one in distinct
        if sources[one.folder, one.source] == targets[one.folder, one.target] == 1
        and (one.folder, one.target) not in sources
    ]


def _proved(workspace: Workspace, compared: Sequence[Compared], suggestions: list[Suggestion]) -> Proposal | None:
    edits = list(_edits(workspace, suggestions))
    saves, refused = 0, [_moves_what_stays(one.after) for one in compared]
    with workspace.files.overlay(edited_texts(workspace.files, edits)):
        for one, earlier in (pair for pair in zip(compared, refused, strict=True) if pair[0].before and pair[0].after):
            again = [
                other.plan(workspace)
                for other in deployments_in(workspace, _home(workspace, one))
                if (other.folder, other.name) == (one.folder, one.name)
            ]
            if not again or _moves_what_stays(again[0]) > earlier:
                return None
            changes = changes_between(one.before, again[0])
            if not _harmed(changes) <= _harmed(one.changes) or len(changes.not_compared) > len(
                one.changes.not_compared
            ):
                return None
            saves += len(one.changes.of("delete")) - len(changes.of("delete"))
    return Proposal(suggestions, edits, saves) if saves else None


def _home(workspace: Workspace, compared: Compared) -> Path:
    unit = workspace.terragrunt.unit_at(compared.folder)
    return home_of_unit(unit) if unit else compared.folder


def _harmed(changes: Changes) -> set[Address]:
    return {change.before.address for change in changes.changes if change.before and change.action != "no-op"}


def _moves_what_stays(plan: Plan | None) -> int:
    """Terraform refuses a move from what is still there."""
    moves = Configuration(plan.root).moves if plan else []
    return sum(any(map(move.applied_to, plan.instances if plan else ())) for move in moves)


def _edits(workspace: Workspace, suggestions: list[Suggestion]) -> Iterator[Edit]:
    for one in (one for one in suggestions if one.corrects and not one.corrects.anchor.file.is_json):
        ends = zip(("from", "to"), one.ends, strict=True)
        places = ((tree.attribute_named(one.corrects.items if one.corrects else (), name), text) for name, text in ends)
        yield from (Edit(place.path, place.value.start, place.value.end, text) for place, text in places if place)
    for module in dict.fromkeys(one.module for one in suggestions):
        added = [one for one in suggestions if one.module is module and not one.corrects]
        yield from adding_moves(workspace.files, module, [(*one.ends, one.target[0].block) for one in added])
