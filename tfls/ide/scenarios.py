"""The sets of inputs for which a module's values can be shown, and the one that the user has chosen."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.scenarios.given_inputs import with_options
from tfls.scenarios.listing import choices_for, exactly, meant_by
from tfls.scenarios.scenario import Scenario
from tfls.workspace.environments import relative
from tfls.workspace.workspace import Workspace

_DESCRIPTIONS = {"tfvars": "on top of {}", "workspace": "{}, in this workspace", "unit": "the inputs of this unit"}


class Offer(NamedTuple):
    """One of the module's own scenarios, or one call of it with the module that makes that."""

    name: str
    description: str
    inputs: Scenario | tuple[Module, Unit]


@dataclass
class ScenarioChoice:
    """`preferred` names the scenario of each module that has one of that name, and none `chosen` for it."""

    workspace: Workspace
    preferred: str = ""
    chosen: dict[Path, str] = field(default_factory=dict)

    def offered(self, module: Module) -> list[Offer]:
        return [*self._own(module), *(_of_call(module, *call) for call in self.workspace.calls_to(module))]

    def current(self, module: Module) -> Offer:
        """The defaults, once the chosen file or call is gone. It does not search the workspace for callers."""
        folder, offers = module.environment.folder, self._own(module)
        name = self.chosen.get(folder, self.preferred)
        meant = meant_by(name, choices_for(self.workspace, module)) if name and folder not in self.chosen else []
        name = meant[0].name if len(meant) == 1 else name
        _, is_call, caller = name.partition(" in ")
        place = Path(os.path.normpath(folder / caller))
        if is_call and any(map(place.is_relative_to, self.workspace.roots)):
            calls = (above := self.workspace.module(place)).children()
            offers += [_of_call(module, above, call) for call, child in calls if child.environment.folder == folder]
        return next((offer for offer in offers if offer.name == name), offers[0])

    def evaluations(self, module: Module) -> list[Evaluation]:
        """One for each instance of a call, whose caller is in its own scenario. Raises `InputError`."""
        inputs = self.current(module).inputs
        if isinstance(inputs, Scenario):
            return [exactly(self.workspace, module, with_options(inputs.completed or module, inputs, [], {})[0])]
        caller, call = inputs
        return [child for evaluation in self.evaluations(caller) for child in evaluation.children(call.arguments_key)]

    def _own(self, module: Module) -> list[Offer]:
        defaults, *others = choices_for(self.workspace, module)
        automatic = [file.path.name for file in defaults.files]
        described = " and ".join(["the defaults", *automatic[:1], *(["more"] if automatic[1:] else [])])
        on_top = [Offer(one.name, _DESCRIPTIONS[one.origin].format(described), one) for one in others]
        return [Offer(defaults.name, described, defaults), *on_top]


def _of_call(module: Module, caller: Module, call: Unit) -> Offer:
    name = f"{call.address} in {relative(caller.environment.folder, module.environment.folder)}"
    return Offer(name, "the arguments of this call", (caller, call))
