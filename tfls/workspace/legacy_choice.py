"""Whether a module for which nobody chose a version is one for Terraform 0.11."""

import re
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from tfls.language import dialects, file_kinds
from tfls.reachability import reachable
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.versions import Versions
from tfls.workspace import lock_file
from tfls.workspace.call_graph import CallGraph
from tfls.workspace.files import Files
from tfls.workspace.version_choice import may_be_legacy

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


class _Workspace(Protocol):
    files: Files
    calls: CallGraph

    def document(self, path: Path, dialect: str) -> Document: ...

    def stated_versions(self, folder: Path) -> Versions: ...

    def home_of(self, path: Path) -> Path | None: ...

    def schema(self, mode: str, resource_type: str, folder: Path, provider: str | None = None) -> Schema | None: ...


class _Age(Enum):
    OLD = auto()
    # It is spelt as 0.11 demands, which later versions still take.
    OLD_STYLE = auto()
    # It holds only literals, which all versions spell alike.
    TIMELESS = auto()
    NEW = auto()


def is_for_legacy(workspace: _Workspace, folder: Path) -> bool:
    """A module that either version could load goes with those that call it, and those that it calls."""

    def age(module: Path) -> _Age:
        return workspace.files.derived(("age", module), lambda: _age(workspace, module))

    def children(module: Path) -> list[Path]:
        return [edge.child for path in _paths(workspace, module) for edge in workspace.calls.calls_in(path)]

    def leads_to_old(neighbours: Callable[[Path], list[Path]]) -> bool:
        near = reachable([folder], lambda at: [] if age(at) in (_Age.NEW, _Age.OLD) else neighbours(at))
        return _Age.OLD in map(age, near)

    if age(folder) is not _Age.OLD_STYLE:
        return age(folder) is _Age.OLD
    return leads_to_old(children) or leads_to_old(workspace.calls.callers)


def _paths(workspace: _Workspace, folder: Path) -> list[Path]:
    return [folder / name for name in file_kinds.configuration_among(workspace.files.names_in(folder))]


def _age(workspace: _Workspace, folder: Path) -> _Age:
    stated = workspace.stated_versions(folder)
    names, paths = workspace.files.names_in(folder), _paths(workspace, folder)
    if not may_be_legacy(stated):
        return _Age.OLD if stated.in_use.is_legacy else _Age.NEW
    if lock_file.FILE_NAME in names:
        return _Age.NEW
    modern = (workspace.document(path, "modern") for path in paths)
    if any(dialects.has_bare_expressions(document.items) for document in modern if not document.is_damaged):
        return _Age.NEW
    documents = [workspace.document(path, "modern") for path in paths]
    if documents and not any(
        new.is_damaged or '"${' in new.text or dialects.has_quoted_types(new) for new in documents
    ):
        return _Age.TIMELESS
    pairs = [(new, workspace.document(new.path, "legacy")) for new in documents]
    if any(_faults(old) > _faults(new) or dialects.is_too_new_for_legacy(old) for new, old in pairs):
        return _Age.NEW
    tfvars = (str(workspace.files.read(folder / name)) for name in names if name.endswith(".tfvars"))
    has_json_tfvars = any(map(_JSON_OBJECT.match, tfvars))
    if not paths:
        home = workspace.home_of(folder / "file")
        return _Age.OLD if has_json_tfvars or (home and is_for_legacy(workspace, home)) else _Age.TIMELESS
    return _age_by_signs(workspace, folder, pairs, has_json_tfvars)


def _age_by_signs(
    workspace: _Workspace, folder: Path, pairs: list[tuple[Document, Document]], has_json_tfvars: bool
) -> _Age:
    """Most signs of 0.11 are also slips of today, so they count only beside its way to write a reference."""

    def is_map(block: tree.Block, name: str) -> bool:
        schema = workspace.schema(block.name, block.labels[0].name, folder)
        return bool(schema and name in schema.attributes and schema.attributes[name].type.kind == "map")

    if any(dialects.has_quoted_types(new) or dialects.only_repeats_arguments(new) for new, _ in pairs):
        return _Age.OLD
    if not any(dialects.has_quoted_references(old) for _, old in pairs):
        return _Age.TIMELESS
    is_refused = has_json_tfvars or any(
        _faults(new) > _faults(old) or dialects.has_blocks_for_maps(new, is_map) for new, old in pairs
    )
    return _Age.OLD if is_refused or dialects.relies_on_legacy_values([old for _, old in pairs]) else _Age.OLD_STYLE


def _faults(document: Document) -> int:
    return sum(remark.kind == "malformed" for remark in document.remarks)
