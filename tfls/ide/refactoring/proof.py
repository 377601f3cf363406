"""Tries a refactoring in memory, to see that every declaration which it edits still comes to the same."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.checking.edits import edited_texts
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit
from tfls.language import file_kinds
from tfls.plan.comparing import Effects, effects_of, first_difference
from tfls.rule_context.issues import Edit
from tfls.scenarios.listing import exactly, scenarios_of
from tfls.scenarios.scenario import with_samples
from tfls.workspace.workspace import Workspace


def change_by(workspace: Workspace, edits: Sequence[Edit], renamed: tuple[str, str] = ("", "")) -> str | None:
    """What would be different, if anything. `renamed` has an address before and after; an empty one comes or goes."""
    homes = (workspace.home_of(edit.path) for edit in edits if file_kinds.is_configuration(edit.path.name))
    edited = {home: _edited_keys(workspace.module(home), edits) for home in homes if home}
    damaged = [home for home in edited if workspace.module(home).is_damaged()]
    before = [one for home, keys in edited.items() for one in _effects(workspace, home, keys)]
    with workspace.files.overlay(edited_texts(workspace.files, edits)):
        if any(workspace.module(home).is_damaged() for home in edited if home not in damaged):
            return "the result would have a syntax error"
        after = [one for home, keys in edited.items() for one in _effects(workspace, home, keys)]
    for (phrase, old), (_, new) in zip(before, after, strict=False):
        has_failed = any(key.address in renamed for key in old.failing)
        if not has_failed and (difference := first_difference(_without(old, renamed), _without(new, renamed))):
            return f"{difference} with {phrase}"
    return None


def _edited_keys(module: Module, edits: Sequence[Edit]) -> list[Key]:
    def is_edited(unit: Unit) -> bool:
        place = unit.declaration
        return any(one.path == place.path and place.start < one.end and one.start < place.end for one in edits)

    return [key for key, unit in module.graph.units.items() if is_edited(unit)]


def _effects(workspace: Workspace, folder: Path, keys: list[Key]) -> Iterator[tuple[str, Effects]]:
    module = workspace.module(folder)
    lost = {key for key in keys if key not in module.graph.units}
    for scenario in scenarios_of(workspace, module):
        evaluation = exactly(workspace, module, with_samples(module, scenario))
        effects = effects_of(evaluation, (key for key in keys if key not in lost), with_locals=True)
        yield scenario.phrase, effects._replace(failing=effects.failing | lost)


def _without(effects: Effects, renamed: tuple[str, str]) -> Effects:
    """A call's argument has the name of its variable, so it is compared under neither."""
    names = [address.removeprefix("var.") for address in renamed if address.startswith("var.")]
    kept = {at: value for at, value in effects.handed_on.items() if at[0].address not in renamed and at[1] not in names}
    return Effects(kept, {key for key in effects.failing if key.address not in renamed})
