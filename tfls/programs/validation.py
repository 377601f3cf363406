"""Has providers judge a configuration, offline. `terraform validate` configures no provider, and reads no state."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tfls.programs.terraform import ProgramError, Scratch


class Plugin(NamedTuple):
    """One version of a provider, in a `folder` that is laid out as a filesystem mirror."""

    source: str
    version: str
    folder: Path


def validate(scratch: Scratch, plugins: Mapping[str, Plugin], files: Iterable[str]) -> list[dict[str, Any]]:
    """The diagnostics of `validate -json`. `plugins` are by local name, and the files are `0.tf`, `1.tf` and so on.

    Raises `ProgramError`.
    """
    names = {plugin.source: name for name, plugin in plugins.items()}
    scratch.require({plugin.source: plugin.version for plugin in plugins.values()}, names)
    # Without any folder, `init` would turn to the registry.
    scratch.initialize(*[plugin.folder for plugin in plugins.values()] or [scratch.folder])
    for number, text in enumerate(files):
        scratch.write(f"{number}.tf", text)
    outcome = scratch.attempt("validate", "-json")
    try:
        return list(json.loads(outcome.output)["diagnostics"])
    except (ValueError, KeyError, TypeError):
        raise ProgramError(outcome.failure or "`validate` printed no diagnostics") from None
