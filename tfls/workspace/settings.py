"""`tfls.toml`, which the server and the command read alike. Nothing in it can make tfls run a program."""

import fnmatch
import functools
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tfls.language.file_kinds import is_tfvars
from tfls.versions import Program, Version, parse_version
from tfls.workspace.files import Files

FILE_NAME = "tfls.toml"
SEVERITIES = ("error", "warning", "hint", "off")


class Pattern(NamedTuple):
    """A shell pattern for paths under a folder. One without a `/` fits at any depth."""

    folder: Path
    text: str

    def matches(self, path: Path) -> bool:
        """Whether the path, or a folder that it is in, fits."""
        if not path.is_relative_to(self.folder):
            return False
        parts, pattern = path.relative_to(self.folder).parts, self.text.removesuffix("/**").rstrip("/")
        if "/" not in pattern:
            return any(fnmatch.fnmatchcase(part, pattern) for part in parts)
        leading = ["/".join(parts[: count + 1]) for count in range(len(parts))]
        spellings = {pattern.removeprefix("./").lstrip("/"), pattern.removeprefix("**/")}
        return any(fnmatch.fnmatchcase(text, spelling) for text in leading for spelling in spellings)


class Ignore(NamedTuple):
    path: Pattern
    rule: str
    address: str | None
    source: Path
    only: str | None = None


@dataclass(frozen=True)
class Overrides:
    """What flags or the editor say, which wins over `tfls.toml`.

    `named_files` are tfvars and test files that the nearest module above each takes up. `selected` rules are on.
    """

    terraform_version: Version | None = None
    schemas: Path | None = None
    named_files: tuple[Path, ...] = ()
    selected: tuple[str, ...] = ()
    baseline: Path | None = None
    skips_baseline: bool = False
    shows_secrets: bool = False
    keeps_formulas: bool = False


class SettingKey(NamedTuple):
    example: str
    meaning: str


KEYS = {
    "extend": SettingKey('"../tfls.toml"', "Another settings file, which this one adds to and overrides."),
    "terraform-version": SettingKey('"1.9.8"', "The version in use, where it should not be detected."),
    "program": SettingKey('"opentofu"', "`terraform` or `opentofu`, where it should not be detected."),
    "exclude": SettingKey('["vendor", "**/fixtures"]', "Files and folders that get no findings."),
    "var-files": SettingKey(
        '["envs/*.tfvars"]', "More tfvars files to try. These patterns are relative to each module."
    ),
    "environment-files": SettingKey(
        '["vars/{env}/common.tfvars", "vars/{env}/{module}.tfvars"]',
        "The tfvars files of each environment, layered in this order. `{module}` is the name of a root's folder.",
    ),
    "schemas": SettingKey('"schemas.json"', "A file with the output of `terraform providers schema -json`."),
    "rules": SettingKey(
        '{ lossy-conversion = "error" }',
        "Makes a rule's errors and warnings `error`, `warning` or `hint`, or it `off`.",
    ),
    "ignore": SettingKey(
        '[{ path = "cdk.tf.json", rule = "lost-order", address = "output.peers" }]',
        "Ignores for files that cannot hold a comment. `address` and `only` are optional.",
    ),
}


@dataclass(frozen=True)
class Settings:
    """One field for each of `KEYS` but `extend`. `folder` is where the file is."""

    folder: Path
    terraform_version: Version | None = None
    program: Program | None = None
    exclude: tuple[Pattern, ...] = ()
    var_files: tuple[str, ...] = ()
    environment_files: tuple[Pattern, ...] = ()
    schemas: Path | None = None
    rules: Mapping[str, str] = field(default_factory=dict)
    ignore: tuple[Ignore, ...] = ()

    def excludes(self, path: Path) -> bool:
        return any(pattern.matches(path) for pattern in self.exclude)

    def ignores(self, path: Path, rule: str, address: str | None) -> list[Ignore]:
        entries = (entry for entry in self.ignore if entry.rule == rule and entry.address in (None, address))
        return [entry for entry in entries if entry.path.matches(path)]


def read_settings(path: Path, files: Files, rule_names: Collection[str]) -> tuple[Settings, list[str]]:
    """A bad setting earns a message and keeps its default."""
    accepted: dict[str, Any] = {}
    problems: list[str] = []
    for source, table in reversed(list(_chain(path, files, problems))):
        # The patterns of a file that lies elsewhere are for whoever extends it.
        folder = source.parent if path.is_relative_to(source.parent) else path.parent
        for key, given in table.items():
            try:
                if key not in KEYS:
                    raise ValueError(f"no such setting; the settings are {', '.join(KEYS)}")
                if key != "extend":
                    name = key.replace("-", "_")
                    value = _read(key, given, source, folder, rule_names)
                    accepted[name] = _merged(accepted.get(name), value)
            except ValueError as error:
                problems.append(f"{source}: `{key}`: {error}")
    return Settings(path.parent, **accepted), problems


def _chain(path: Path, files: Files, problems: list[str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A file, the one that it extends, and so on."""
    seen: list[Path] = []
    while path not in seen:
        text = files.read(path)
        table = _table(text) if isinstance(text, str) else f"it cannot be read: {text.reason}"
        if isinstance(table, str):
            problems.append(f"{seen[-1]}: `extend`: {path}: {table}" if seen else f"{path}: {table}")
            return
        seen.append(path)
        yield path, table
        base = table.get("extend")
        if not isinstance(base, str) or not base.endswith(".toml") or "\0" in base:
            if base is not None:
                problems.append(f"{path}: `extend`: expected a value such as {KEYS['extend'].example}, not {base!r}")
            return
        path = files.real(path.parent / base)
    problems.append(f"{seen[-1]}: `extend`: {path} leads back to this file")


@functools.lru_cache(maxsize=32)
def _table(text: str) -> dict[str, Any] | str:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return f"invalid TOML: {error}"


def _merged(base: object, own: object) -> object:
    """Lists add up, and `rules` are merged."""
    if isinstance(base, dict) and isinstance(own, dict):
        return base | own
    return (*base, *own) if isinstance(base, tuple) and type(own) is tuple else own


def _read(key: str, given: Any, source: Path, folder: Path, rule_names: Collection[str]) -> object:
    match key, given:
        case "terraform-version", str() if version := parse_version(given):
            return version
        case "program", "terraform" | "opentofu":
            return Program[given.upper()]
        case "schemas", str() if "\0" not in given:
            return source.parent / given
        case "exclude" | "var-files", list() if all(isinstance(pattern, str) for pattern in given):
            return tuple(Pattern(folder, text) for text in given) if key == "exclude" else tuple(given)
        case "environment-files", list() if given and all(map(_is_tfvars_pattern, given)):
            if not any("{env}" in pattern for pattern in given):
                raise ValueError("at least one pattern must hold `{env}`")
            return tuple(Pattern(source.parent, pattern) for pattern in given)
        case "rules", dict():
            for rule, severity in given.items():
                _check_rule(rule, rule_names)
                if severity not in SEVERITIES:
                    raise ValueError(f"`{rule}` must be one of {', '.join(SEVERITIES)}, not {severity!r}")
            return given
        case "ignore", list():
            return tuple(_read_ignore(entry, source, folder, rule_names) for entry in given)
    raise ValueError(f"expected a value such as {KEYS[key].example}, not {given!r}")


def _is_tfvars_pattern(given: object) -> bool:
    plain = str(given).replace("{env}", "").replace("{module}", "")
    return isinstance(given, str) and is_tfvars(given) and set(plain).isdisjoint("{}*\0")


def _read_ignore(entry: Any, source: Path, folder: Path, rule_names: Collection[str]) -> Ignore:
    match entry:
        case {"path": str(path), "rule": str(rule), **others} if others.keys() <= {"address", "only"}:
            _check_rule(rule, rule_names)
            while path.startswith("../"):
                folder, path = folder.parent, path[1:] if not path.startswith("../../") else path[3:]
            address, only = (str(others[key]) if key in others else None for key in ("address", "only"))
            return Ignore(Pattern(folder, path), rule, address, source, only)
    raise ValueError(f"each entry takes `path`, `rule` and perhaps `address` and `only`, not {entry!r}")


def _check_rule(name: str, rule_names: Collection[str]) -> None:
    if name not in rule_names:
        raise ValueError(f"there is no rule `{name}`; `tfls explain` lists them")
