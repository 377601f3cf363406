"""The sets of inputs for which a module's values can be shown, and the one that the user has chosen."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit
from tfls.plan.results import scenario_of
from tfls.scenarios.given_inputs import read_inputs, selected_workspace
from tfls.syntax.document import Document
from tfls.workspace.workspace import Workspace

DEFAULTS = "defaults"


class Scenario(NamedTuple):
    """The defaults and automatic tfvars, with a `file` on top; or else one `call`, with the module that makes it."""

    name: str
    description: str
    file: Document | None = None
    call: tuple[Module, Unit] | None = None


@dataclass
class Scenarios:
    """`preferred` names the scenario of each module that has one of that name, and none `chosen` for it."""

    workspace: Workspace
    preferred: str = ""
    chosen: dict[Path, str] = field(default_factory=dict)

    def offered(self, module: Module) -> list[Scenario]:
        callers = self.workspace.callers(module.environment.folder)
        return [*_own(module), *(call for caller in callers for call in self._calls(module, caller))]

    def current(self, module: Module) -> Scenario:
        """The defaults, once the chosen file or call is gone."""
        folder, own = module.environment.folder, _own(module)
        name = self.chosen.get(folder, self.preferred)
        _, is_call, caller = name.partition(" in ")
        place = Path(os.path.normpath(folder / caller))
        calls = self._calls(module, place) if is_call and any(map(place.is_relative_to, self.workspace.roots)) else []
        return next((scenario for scenario in (*own, *calls) if scenario.name == name), own[0])

    def instances(self, module: Module) -> list[Evaluation]:
        """One for each instance of a call, whose caller is in its own scenario. Raises `InputError`."""
        scenario = self.current(module)
        if scenario.call:
            caller, call = scenario.call
            return [child for instance in self.instances(caller) for child in instance.children(call.key)]
        inputs = read_inputs(module, [scenario.file] if scenario.file else [])
        shown, selected = module.shown_scenario, selected_workspace(self.workspace.files, module, {})
        if not shown or shown.mode.terraform_workspace != selected:
            shown = module.shown_scenario = scenario_of(module, inputs.values, selected)
        shown.bind(inputs.values)
        return [shown]

    def _calls(self, module: Module, folder: Path) -> list[Scenario]:
        caller, here = self.workspace.module(folder), module.environment.folder
        return [
            Scenario(f"{call.address} in {_relative(folder, here)}", "the arguments of this call", call=(caller, call))
            for call in caller.graph.of_kind("call")
            if isinstance(child := caller.child(call), Module) and child.environment.folder == here
        ]


def _own(module: Module) -> list[Scenario]:
    automatic = [document.path.name for document in module.sources.automatic_tfvars]
    described = " and ".join(["the defaults", *automatic[:1], *(["more"] if automatic[1:] else [])])
    return [
        Scenario(DEFAULTS, described),
        *(
            Scenario(_relative(document.path, module.environment.folder), f"on top of {described}", document)
            for document in module.sources.named_tfvars
        ),
    ]


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
