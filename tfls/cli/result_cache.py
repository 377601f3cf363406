"""The results of earlier checks, each of which holds while the disk answers all that its module asked as it did."""

import dataclasses
import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tfls import __version__, cache_folder
from tfls.cache_folder import digest
from tfls.checking.findings import FailingInputs, Finding, Location, Trigger
from tfls.checking.gaps import Coverage, Gap
from tfls.cli.setup import Setup
from tfls.rule_context.issues import Edit, Fix
from tfls.workspace.files import Question
from tfls.workspace.searches import SEARCHES
from tfls.workspace.settings import Ignore, Pattern
from tfls.workspace.workspace_files import WorkspaceFiles

_VARIABLES_OF_TERRAFORM = ("TF_", "TFENV_", "TOFUENV_")

WantedFixes = Literal["none", "evident", "all"]


class ModuleResult(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    coverage: Coverage


_RECORDS = (ModuleResult, Finding, Trigger, Location, FailingInputs, Fix, Edit, Coverage, Gap, Ignore, Pattern)
# All that an entry can have built, by its tag.
_BUILDERS: dict[str, Callable[..., object]] = {
    **{record.__name__: record for record in _RECORDS},
    "tuple": lambda *parts: parts,
    "frozenset": lambda *parts: frozenset(parts),
    "path": functools.lru_cache(maxsize=4096)(Path),
    "search": SEARCHES.__getitem__,
}


class ResultCache:
    """One entry for each module and way of checking it: the questions, a digest of each answer, and the result."""

    def __init__(self, setup: Setup, wanted: tuple[bool, WantedFixes]) -> None:
        variables = sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES_OF_TERRAFORM))
        self._circumstances = digest((__version__, sys.version, _own_source(), setup, wanted, variables))

    def valid_among(self, modules: Iterable[Path], workspace: WorkspaceFiles) -> dict[Path, ModuleResult]:
        @functools.cache
        def digest_now(question: str) -> str | None:
            try:
                return digest(workspace.answer(json.loads(question, object_hook=_built)))
            except (KeyError, TypeError, ValueError):
                return None

        entries = ((module, cache_folder.load("results", (self._circumstances, module), _built)) for module in modules)
        stored = {module: entry for module, entry in entries if entry}.items()
        return {module: result for module, (asked, result) in stored if all(digest_now(q) == a for q, a in asked)}

    def store(self, module: Path, digests: Mapping[str, str], result: ModuleResult) -> None:
        """A problem is told once to whoever meets it first, so a result with one is not kept."""
        if not result.problems:
            cache_folder.store("results", (self._circumstances, module), [[*digests.items()], _tagged(result)])


def digests_of(asked: Mapping[Question, object]) -> dict[str, str]:
    return {_question_text(question): digest(answer) for question, answer in asked.items()}


@functools.lru_cache(maxsize=16_384)
def _question_text(question: Question) -> str:
    """Each is a text of its own, so that one which many modules asked is read and asked only once."""
    return json.dumps(_tagged(question))


def _tagged(value: Any) -> object:
    if isinstance(value, Path):
        return {"path": [str(value)]}
    if callable(value):
        return {"search": [SEARCHES[value.__qualname__].__qualname__]}
    if dataclasses.is_dataclass(value):
        return {type(value).__name__: [_tagged(getattr(value, field.name)) for field in dataclasses.fields(value)]}
    if isinstance(value, tuple | frozenset):
        return {type(value).__name__: list(map(_tagged, value))}
    return list(map(_tagged, value)) if isinstance(value, list) else value


def _built(tagged: dict[str, Any]) -> object:
    ((tag, parts),) = tagged.items()
    return _BUILDERS[tag](*parts)


def _own_source() -> list[str]:
    """A checkout of tfls changes with no new version, and a new installation of one version changes nothing."""
    digests = []
    for folder, inner, names in os.walk(Path(__file__).parents[1]):
        inner[:] = set(inner) - {"__pycache__"}
        for name in (name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digests.append(digest(file.readall()))
    return sorted(digests)
