"""`tfls.toml`, which the server and the command read alike. Nothing in it can make tfls run a program."""

import fnmatch
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tfls.versions import Program, Version, parse_version

FILE_NAME = "tfls.toml"
SEVERITIES = ("error", "warning", "hint", "off")


class Ignore(NamedTuple):
    path: str
    rule: str
    address: str | None


@dataclass(frozen=True)
class Overrides:
    """What flags or the editor say, which wins over `tfls.toml`. Only here can a command be named."""

    terraform_version: Version | None = None
    schemas: Path | None = None
    schema_command: str | None = None


class Key(NamedTuple):
    example: str
    meaning: str


KEYS = {
    "terraform-version": Key('"1.9.8"', "The version in use, where it should not be detected."),
    "program": Key('"opentofu"', "`terraform` or `opentofu`, where it should not be detected."),
    "exclude": Key('["vendor", "**/fixtures"]', "Files and folders that get no findings."),
    "var-files": Key('["envs/*.tfvars"]', "More tfvars files to try. These patterns are relative to each module."),
    "schemas": Key('"schemas.json"', "A file with the output of `terraform providers schema -json`."),
    "rules": Key(
        '{ lossy-conversion = "error" }',
        "Makes a rule's errors and warnings `error`, `warning` or `hint`, or it `off`.",
    ),
    "ignore": Key(
        '[{ path = "cdk.tf.json", rule = "lost-order", address = "output.peers" }]',
        "Ignores for files that cannot hold a comment. `address` is optional.",
    ),
}


@dataclass(frozen=True)
class Settings:
    """One field for each of `KEYS`. Paths and patterns are relative to `folder`, where the file is."""

    folder: Path
    terraform_version: Version | None = None
    program: Program | None = None
    exclude: tuple[str, ...] = ()
    var_files: tuple[str, ...] = ()
    schemas: Path | None = None
    rules: Mapping[str, str] = field(default_factory=dict)
    ignore: tuple[Ignore, ...] = ()

    def excludes(self, path: Path) -> bool:
        return any(self.matches(path, pattern) for pattern in self.exclude)

    def matches(self, path: Path, pattern: str) -> bool:
        """Whether the path, or a folder that it is in, fits. A pattern without a `/` fits at any depth."""
        if not path.is_relative_to(self.folder):
            return False
        parts, pattern = path.relative_to(self.folder).parts, pattern.removesuffix("/**").rstrip("/")
        if "/" not in pattern:
            return any(fnmatch.fnmatchcase(part, pattern) for part in parts)
        leading = ["/".join(parts[: count + 1]) for count in range(len(parts))]
        spellings = {pattern.removeprefix("./").lstrip("/"), pattern.removeprefix("**/")}
        return any(fnmatch.fnmatchcase(text, spelling) for text in leading for spelling in spellings)


def read_settings(path: Path, text: str, rule_names: Collection[str]) -> tuple[Settings, list[str]]:
    """A bad setting earns a message and keeps its default."""
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return Settings(path.parent), [f"{path}: invalid TOML: {error}"]
    accepted: dict[str, Any] = {}
    problems = []
    for key, given in table.items():
        try:
            if key not in KEYS:
                raise ValueError(f"no such setting; the settings are {', '.join(KEYS)}")
            accepted[key.replace("-", "_")] = _read(key, given, path.parent, rule_names)
        except ValueError as error:
            problems.append(f"{path}: `{key}`: {error}")
    return Settings(path.parent, **accepted), problems


def _read(key: str, given: Any, folder: Path, rule_names: Collection[str]) -> object:
    match key, given:
        case "terraform-version", str() if version := parse_version(given):
            return version
        case "program", "terraform" | "opentofu":
            return Program[given.upper()]
        case "schemas", str() if "\0" not in given:
            return folder / given
        case "exclude" | "var-files", list() if all(isinstance(pattern, str) for pattern in given):
            return tuple(given)
        case "rules", dict():
            for rule, severity in given.items():
                _check_rule(rule, rule_names)
                if severity not in SEVERITIES:
                    raise ValueError(f"`{rule}` must be one of {', '.join(SEVERITIES)}, not {severity!r}")
            return given
        case "ignore", list():
            return tuple(_read_ignore(entry, rule_names) for entry in given)
    raise ValueError(f"expected a value such as {KEYS[key].example}, not {given!r}")


def _read_ignore(entry: Any, rule_names: Collection[str]) -> Ignore:
    match entry:
        case {"path": str(path), "rule": str(rule), **others} if others.keys() <= {"address"}:
            _check_rule(rule, rule_names)
            return Ignore(path, rule, str(others["address"]) if others else None)
    raise ValueError(f"each entry takes `path`, `rule` and perhaps `address`, not {entry!r}")


def _check_rule(name: str, rule_names: Collection[str]) -> None:
    if name not in rule_names:
        raise ValueError(f"there is no rule `{name}`; `tfls explain` lists them")
