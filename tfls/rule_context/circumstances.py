"""The inputs under which something came to light."""

from pathlib import Path
from typing import NamedTuple

from tfls.inference.modules.units import Unit


class Circumstance(NamedTuple):
    """The values under which a fact came to light, when any values would not do.

    They come from the defaults and these `tfvars`, and through these `calls`, the module's own first. `name` is
    that of a tfvars file that must be asked for, or of a test's run, and `label` is the same for programs.
    """

    tfvars: tuple[Path, ...] = ()
    calls: tuple[Unit, ...] = ()
    is_scenario: bool = False
    name: str = ""
    label: str = ""

    @property
    def call(self) -> Unit | None:
        return self.calls[0] if self.calls else None

    @property
    def phrase(self) -> str:
        if self.call:
            return f"with the arguments of `{self.call.address}`"
        if self.name:
            return f"with {self.name}"
        return "with the defaults and tfvars" if self.tfvars else "with the defaults"
