"""The version that tfenv, tofuenv or asdf would run in a folder."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfls.versions import Program, Version, parse_version, releases
from tfls.workspace.files import Files

ASDF_FILE = ".tool-versions"
OWN_FILES = {Program.OPENTOFU: ".opentofu-version", Program.TERRAFORM: ".terraform-version"}
_VARIABLES = {Program.OPENTOFU: "TOFUENV_TOFU_VERSION", Program.TERRAFORM: "TFENV_TERRAFORM_VERSION"}
_OWN_LINE = re.compile(r"(?m)^[ \t]*([^\s#]+)")
_ASDF_LINES = {program: re.compile(rf"(?m)^[ \t]*{program.lower()}[ \t]+([^\s#]+)") for program in Program}
# The patterns that people write. One with groups or counts could take for ever to match.
_PLAIN_PATTERN = re.compile(r"\^?(?:(?:\\?\.|\d|\[[\d.-]+\])(?:\*|\\?\+)?){0,12}\$?")


def request_in(name: str, text: str, program: Program) -> str | None:
    """What a version file asks for, such as `1.9.8` or `latest:^1.9`."""
    pattern = _ASDF_LINES[program] if name == ASDF_FILE else _OWN_LINE if name == OWN_FILES[program] else None
    found = pattern.search(text) if pattern else None
    return found[1] if found else None


def programs_named_by(texts: Mapping[str, str]) -> list[Program]:
    """By the files of one folder. One that is for a single program counts for more than asdf's."""
    for names in (OWN_FILES.values(), [ASDF_FILE]):
        if named := [one for one in Program if any(request_in(name, texts.get(name, ""), one) for name in names)]:
            return named
    return []


def pinned(files: Files, folder: Path, program: Program, oldest: Version | None) -> tuple[Version, str] | None:
    """The version with what chose it. `latest` and `latest-allowed` leave the choice to `required_version`."""
    for source, request in _requests(files, folder, program):
        if version := oldest if request == "min-required" else _resolved(request, program, source == ASDF_FILE):
            return version, source
    return None


def _requests(files: Files, folder: Path, program: Program) -> Iterator[tuple[str, str]]:
    """Each version manager stops at the nearest file that speaks to it."""
    heard = set()
    if request := os.environ.get(_VARIABLES[program]):
        heard.add(OWN_FILES[program])
        yield _VARIABLES[program], request
    for path, text in files.upwards(folder, OWN_FILES[program], ASDF_FILE):
        if isinstance(text, str) and path.name not in heard and (request := request_in(path.name, text, program)):
            heard.add(path.name)
            yield path.name, request


def _resolved(request: str, program: Program, is_prefix: bool) -> Version | None:
    keyword, _, wanted = request.partition(":")
    if keyword != "latest" or not _PLAIN_PATTERN.fullmatch(wanted) or not wanted:
        return parse_version(request)
    try:
        pattern = re.compile(f"^{re.escape(wanted)}" if is_prefix else wanted.replace(r"\+", "+"))
    except re.error:
        return None
    return max((version for version in releases(program) if pattern.search(str(version))), default=None)
