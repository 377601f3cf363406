"""The inputs under which something came to light."""

from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.units import Unit
from tfls.scenarios.scenario import Scenario


class Circumstance(NamedTuple):
    """For a fact that does not hold for any values: those of a `scenario`, or through these `calls`, or both.

    The module's own call comes first.
    """

    scenario: Scenario | None = None
    calls: tuple[Unit, ...] = ()

    @property
    def call(self) -> Unit | None:
        return self.calls[0] if self.calls else None

    @property
    def tfvars(self) -> list[Path]:
        return [file.path for file in self.scenario.files] if self.scenario else []

    @property
    def has_real_inputs(self) -> bool:
        """Whether anyone has given a value, so that not only the module's own defaults are in play."""
        return bool(self.scenario and (self.calls or self.scenario.files or self.scenario.origin != "defaults"))

    @property
    def phrase(self) -> str:
        own = self.scenario and not self.calls and self.scenario.phrase
        return f"with {own}" if own else f"with the arguments of `{self.calls[0].address}`"
