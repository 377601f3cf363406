"""The editor's settings, which come in `initializationOptions` and under `settings.tfls`."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from tfls.ide.inlay_hints import HintKind
from tfls.versions import parse_version
from tfls.workspace.settings import Overrides

_HINT_KINDS = get_args(HintKind)
_EXAMPLES = {
    "terraformVersion": 'a version such as "1.9.8"',
    "schemas": "the path of a file",
    "trusted": "true or false",
    "scenario": 'the name of one, such as "prod.tfvars"',
    "companion": "true or false",
    "compareWithHead": "true or false",
    "suggestCommand": "the name of the client's command that opens completion",
    "inlayHints": f"true or false for any of {', '.join(_HINT_KINDS)}",
}


@dataclass(frozen=True)
class EditorSettings:
    given: Overrides = field(default_factory=Overrides)
    hints: frozenset[HintKind] = frozenset(_HINT_KINDS)
    is_companion: bool = False
    is_trusted: bool = False
    compares: bool = True
    suggest_command: str = ""
    scenario: str = ""

    def overrides(self, folders: list[Path]) -> Overrides:
        """A relative `schemas` is in the first workspace folder that has such a file."""
        if not self.given.schemas:
            return self.given
        candidates = [folder / self.given.schemas for folder in folders or [Path.cwd()]]
        return replace(self.given, schemas=next((path for path in candidates if path.exists()), candidates[0]))


def read_editor_settings(options: Any) -> tuple[EditorSettings, list[str]]:
    """A bad value earns a message and keeps its default. Other keys are the client's own, and are passed over."""
    settings, problems = EditorSettings(), []
    # Lua has one empty table, which Neovim sends as a list.
    if not isinstance(options, dict):
        return settings, [f"the settings must be an object, not {options!r}"] if options else []
    for key, example in _EXAMPLES.items():
        value = options.get(key)
        if value not in (None, "", [], ()):
            changed = _with(settings, key, value)
            settings = changed or settings
            problems += [] if changed else [f"the setting `{key}` takes {example}, not {value!r}"]
    return settings, problems


def _with(settings: EditorSettings, key: str, value: Any) -> EditorSettings | None:
    match key, value:
        case "terraformVersion", str() if version := parse_version(value):
            return replace(settings, given=replace(settings.given, terraform_version=version))
        case "schemas", str() if "\0" not in value:
            return replace(settings, given=replace(settings.given, schemas=Path(os.path.expanduser(value))))
        case "trusted", bool():
            return replace(settings, is_trusted=value)
        case "scenario", str() if "\0" not in value:
            return replace(settings, scenario=value)
        case "companion", bool():
            return replace(settings, is_companion=value)
        case "compareWithHead", bool():
            return replace(settings, compares=value)
        case "suggestCommand", str():
            return replace(settings, suggest_command=value)
        case "inlayHints", dict() if all(kind in _HINT_KINDS and isinstance(on, bool) for kind, on in value.items()):
            return replace(settings, hints=frozenset(kind for kind in _HINT_KINDS if value.get(kind, True)))
    return None
