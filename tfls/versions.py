"""Versions of Terraform and OpenTofu, and what a `required_version` constraint allows."""

import functools
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Program(StrEnum):
    TERRAFORM = "Terraform"
    OPENTOFU = "OpenTofu"


class Feature(NamedTuple):
    """The first version of each program that has something. `tfls/language/features.py` lists them."""

    terraform: tuple[int, ...] | None
    opentofu: tuple[int, ...] | None

    def since(self, program: Program) -> tuple[int, ...] | None:
        return self.terraform if program is Program.TERRAFORM else self.opentofu


class Version(NamedTuple):
    major: int
    minor: int
    patch: int = 0
    program: Program = Program.TERRAFORM

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def is_legacy(self) -> bool:
        """Whether this version reads the language of 0.11 and older."""
        return self < (0, 12)

    @property
    def dialect(self) -> str:
        return "legacy" if self.is_legacy else "modern"

    def has(self, feature: Feature) -> bool:
        since = feature.since(self.program)
        return since is not None and self >= since

    def of(self, program: Program) -> "Version":
        """This number as a version of a program. What came before OpenTofu's first release is Terraform's."""
        return self._replace(program=program if self >= (1, 6) else Program.TERRAFORM)


class Versions(NamedTuple):
    """The versions that matter to one module. It `may_be_opentofu` where nothing says which program runs it."""

    in_use: Version
    oldest: Version
    source: str
    may_be_opentofu: bool = False

    @property
    def program(self) -> Program:
        return self.in_use.program

    def has(self, feature: Feature) -> bool:
        """Whether the version in use has it."""
        return self.in_use.has(feature)

    def may_have(self, feature: Feature) -> bool:
        """Whether it has it, or would if the program is OpenTofu after all."""
        return self.has(feature) or (self.may_be_opentofu and self.in_use.of(Program.OPENTOFU).has(feature))

    @property
    def is_newer_than_known(self) -> bool:
        return self.in_use[:2] > (LATEST if self.program is Program.TERRAFORM else LATEST_OPENTOFU)[:2]

    def all_have(self, feature: Feature) -> bool:
        """Whether every version that the module may run on has it."""
        return self.in_use.has(feature) and self.oldest.has(feature)


LATEST = Version(1, 15, 5)
LATEST_OPENTOFU = Version(1, 12, 0, Program.OPENTOFU)

_LAST_PATCHES = [Version(0, minor, patch) for minor, patch in enumerate((11, 8, 14, 31, 7, 11, 5), start=9)] + [
    Version(1, minor, patch) for minor, patch in enumerate((11, 9, 9, 10, 7, 7, 6, 5, 5, 8, 5, 4, 2, 5, 9, 5))
]
_LAST_OPENTOFU_PATCHES = [Version(1, minor, patch) for minor, patch in enumerate((3, 10, 11, 4, 10, 14, 6), start=6)]
_FAR = 10**6
_NUMBER = r"v?(\d{1,6})(?:\.(\d{1,6}))?(?:\.(\d{1,6}))?(?:[-+][\w.-]+)?"
_ANY_CLAUSE = re.compile(r"\s*(~>|>=|<=|!=|=|>|<)?\s*v?\d+(\.\d+)*((-|[A-Za-z~])[\w.~-]*)?(\+[\w.~-]+)?\s*")
_MAJOR_ONLY = re.compile(r"(~>\s*v?\d+)(?=\s*(?:,|$))")
_CLAUSE = re.compile(rf"\s*(~>|>=|<=|!=|=|>|<)?\s*{_NUMBER}\s*")


def parse_version(text: str) -> Version | None:
    match = re.fullmatch(_NUMBER, text.strip())
    return Version(int(match[1]), int(match[2]), int(match[3] or 0)) if match and match[2] else None


def releases(program: Program) -> list[Version]:
    lasts = _LAST_PATCHES if program is Program.TERRAFORM else _LAST_OPENTOFU_PATCHES
    return [last._replace(patch=patch) for last in lasts for patch in range(last.patch + 1)]


@functools.lru_cache(maxsize=256)
def allowed_range(*constraints: str) -> tuple[Version, Version] | None:
    """The oldest and the newest version that meet every constraint, or None where they say nothing."""
    clauses = _clauses(constraints)
    named = [_version_in(clause) for clause in clauses]
    candidates = {*_LAST_PATCHES, *named, *(version._replace(patch=0) for version in _LAST_PATCHES)}
    allowed = [version for version in candidates if all(_meets(version, clause) for clause in clauses)]
    # What `>` asks for may lie beyond every version that is known or named.
    following = (version._replace(patch=version.patch + 1) for version in named)
    allowed = allowed or [version for version in following if all(_meets(version, clause) for clause in clauses)]
    return (min(allowed), max(allowed)) if clauses and allowed else None


def is_constraint(text: str) -> bool:
    return all(_ANY_CLAUSE.fullmatch(part) for part in text.split(","))


@functools.lru_cache(maxsize=1024)
def allows(version: Version, *constraints: str) -> bool:
    return all(_meets(version.of(Program.TERRAFORM), clause) for clause in _clauses(constraints))


def is_selected_by(release: str, constraint: str | None) -> bool:
    """For a module's version. Only a constraint that names it exactly selects a prerelease."""
    version, named = parse_version(release), (constraint or "").strip().lstrip("= v")
    if "-" in release or (_CLAUSE.fullmatch(named) and named[0].isdigit() and "-" in named):
        return named == release
    return not version or allows(version, constraint or "")


@functools.lru_cache(maxsize=1024)
def newest_allowed(known: Version, *constraints: str) -> Version | None:
    """The newest version of a provider that could meet the constraints, whether or not it has been released."""
    bounds = [known, *map(_version_in, _clauses(constraints))]
    candidates = {Version(_FAR, 0), *bounds}
    for major, minor, patch, _ in bounds:
        candidates |= {Version(major, _FAR), Version(major, minor, _FAR), Version(major - 1, _FAR)}
        candidates |= {Version(major, minor - 1, _FAR)} if minor else set()
        candidates |= {Version(major, minor, patch - 1)} if patch else set()
    return max((version for version in candidates if allows(version, *constraints)), default=None)


def for_a_provider(constraint: str) -> str:
    """A provider's `~> 2` means `~> 2.0`, though that of a module or of Terraform itself allows 3."""
    return _MAJOR_ONLY.sub(r"\1.0", constraint)


def _clauses(constraints: Iterable[str]) -> list[re.Match[str]]:
    return [match for text in constraints for part in text.split(",") if (match := _CLAUSE.fullmatch(part))]


def _version_in(clause: re.Match[str]) -> Version:
    return Version(int(clause[2]), int(clause[3] or 0), int(clause[4] or 0))


def _meets(version: Version, clause: re.Match[str]) -> bool:
    bound = _version_in(clause)
    match clause[1]:
        case "~>":
            fixed = 2 if clause[4] else 1 if clause[3] else 0
            return version >= bound and version[:fixed] == bound[:fixed]
        case ">=":
            return version >= bound
        case "<=":
            return version <= bound
        case ">":
            return version > bound
        case "<":
            return version < bound
        case "!=":
            return version != bound
    return version == bound
