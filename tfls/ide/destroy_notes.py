"""Notes on the blocks whose edits destroy something that a git revision has, and the `moved` blocks that save it."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.changes.comparing import Compared, compare
from tfls.changes.suggested_moves import Proposal, Suggestion, proposal_for
from tfls.checking.findings import Finding, Location
from tfls.ide.code_actions import Action, finished
from tfls.language.instances import Address, blocks_of, spelt
from tfls.plan.moves import Configuration, Move
from tfls.programs.revisions import Revision
from tfls.reachability import reachable
from tfls.scenarios.scenario import DEFAULTS
from tfls.syntax.source import Anchor
from tfls.syntax.tree import Node
from tfls.values.describing import excerpt
from tfls.workspace.affected import runners_of
from tfls.workspace.environments import relative
from tfls.workspace.workspace import Workspace

DESTROYS = "destroys"
_MOST_DEPLOYMENTS = 40
_MOST_NAMED = 3
_WIDTH = 120
_GUARDS = {
    "refuses": "it has `prevent_destroy`, so Terraform will refuse the plan",
    "gone": "its `prevent_destroy` goes with its old block, and no longer protects it",
}


class Note(NamedTuple):
    finding: Finding
    fix: Action | None


class _Loss(NamedTuple):
    """One that is not `is_sure` stands for any instances of a block."""

    compared: Compared
    address: Address
    guard: str
    is_sure: bool
    is_saved_by_a_move: bool


def destroy_notes(now: Workspace, then: Workspace, revision: Revision, folders: Sequence[Path]) -> list[Note]:
    """For the deployments that run some modules. A fix is proved in them all, so there is none if they are many."""
    running = reachable(folders, lambda folder: runners_of(now, folder))
    compared = list(itertools.islice(compare(now, revision, running, then), _MOST_DEPLOYMENTS + 1))
    proposal = proposal_for(now, compared) if len(compared) <= _MOST_DEPLOYMENTS else None
    by_place: dict[Location, list[_Loss]] = {}
    for one in compared:
        for loss, places in _losses(now, one, proposal.suggestions if proposal else []):
            own = (place for place in places if now.root_of(place.path) and not now.is_read_only(place.path))
            if place := min(own, key=lambda place: place.path not in revision.earlier, default=None):
                by_place.setdefault(Location.of(place), []).append(loss)
    return [_note(now, place, own, proposal) for place, own in by_place.items()]


def _losses(
    workspace: Workspace, compared: Compared, suggestions: list[Suggestion]
) -> Iterator[tuple[_Loss, list[Node]]]:
    """Each with places for it, the best first: its block, the one that it has become, where it was, and its calls."""
    gone = [(one.address, one.guard, True) for one in compared.changes.of("delete")]
    gone += [(one.address, "", False) for one in compared.changes.not_compared if one.is_gone]
    if not gone or not compared.before or not compared.after:
        return
    before, after = Configuration(compared.before.root), Configuration(compared.after.root)
    homes = ((within, module.environment.folder) for within, module in after.modules.items())
    moves = [Move(within, one.source, one.target) for within, at in homes for one in suggestions if one.folder == at]
    targets = {address: next(filter(None, (move.applied_to(address) for move in moves)), ()) for address, *_ in gone}
    made = {one.address for one in compared.changes.of("create")} - set(targets.values())
    new = sorted(blocks for blocks in set(map(blocks_of, made)) if not before.block_at(blocks))
    for address, guard, is_sure in gone:
        blocks, target = blocks_of(address), blocks_of(targets[address])
        heirs = [target] if target else [one for one in new if _but_for_its_name(one) == _but_for_its_name(blocks)]
        places = [unit.name_place for unit in map(after.block_at, (blocks, *heirs)) if unit]
        for depth in range(len(blocks), 0, -1):
            unit = after.block_at(blocks[:depth]) or after.block_at(target[:depth])
            places += [unit.name_place] if unit else _where_it_was(workspace, blocks[:depth], before, after)
        yield _Loss(compared, address, guard, is_sure, bool(target)), places


def _but_for_its_name(blocks: tuple[str, ...]) -> str:
    return ".".join(blocks).rpartition(".")[0]


def _where_it_was(
    workspace: Workspace, blocks: tuple[str, ...], before: Configuration, after: Configuration
) -> Iterator[Node]:
    """Just after the nearest declaration above it that is still there, or else at the top of its file."""
    old, module = before.block_at(blocks), after.modules.get(blocks[:-1])
    if not old or not module:
        return
    path, declared = old.declaration.path, module.graph.declared
    neighbours = (one for one in before.modules[blocks[:-1]].graph.declared.values() if one.declaration.path == path)
    above = [declared.get(one.address) for one in neighbours if one.declaration.start < old.declaration.start]
    staying = [one.declaration for one in above if one and one.declaration.path == path]
    if last := max(staying, key=lambda one: one.start, default=None):
        yield Node(last.anchor, last.high, last.high)
    elif isinstance(workspace.files.read(path), str):
        yield Node(Anchor(workspace.document(path, module.environment.versions.in_use.dialect).file), 0, 0)


def _note(workspace: Workspace, place: Location, losses: list[_Loss], proposal: Proposal | None) -> Note:
    folder = place.path.parent
    lost = _some_of([f"{'any ' * (not one.is_sure)}`{excerpt(spelt(one.address), _WIDTH)}`" for one in losses])
    where = _some_of([name for one in losses if (name := _deployment(one.compared, folder))])
    message = f"compared with `HEAD`, this destroys {lost}" + f", {where}" * bool(where)
    notes = tuple(text for guard, text in _GUARDS.items() if any(one.guard == guard for one in losses))
    finding = Finding(DESTROYS, "hint", message, place, folder, notes=notes, help="`tfls diff` shows all that changes")
    if not proposal or not any(one.is_saved_by_a_move for one in losses):
        return Note(finding, None)
    count = len(proposal.suggestions)
    title = f"Keep it with {'a `moved` block' if count == 1 else f'{count} `moved` blocks'}"
    return Note(finding, Action(title, finished(workspace, proposal.edits), finding, is_preferred=True))


def _deployment(compared: Compared, seen_from: Path) -> str:
    """A unit's name is its folder."""
    is_unit = compared.folder.as_posix().endswith(f"/{compared.name}")
    folder = "" if compared.folder == seen_from or is_unit else f"in `{relative(compared.folder, seen_from)}`"
    scenario = "" if compared.name == DEFAULTS else f"with `{excerpt(compared.name, _WIDTH)}`"
    return f"{folder} {scenario}".strip()


def _some_of(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = names[:_MOST_NAMED] + [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
