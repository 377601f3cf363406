"""`tfls annotate`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.annotate.annotating import Annotation, annotation_of
from tfls.annotate.known_inputs import Known, known_inputs
from tfls.annotate.required_version import raised_for_optional
from tfls.checking.edits import edited_texts
from tfls.cli.diffs import print_diff
from tfls.cli.output import printable, warn
from tfls.cli.setup import Setup, existing, shown
from tfls.cli.usage import UsageError
from tfls.inference.modules.module import Module
from tfls.language.file_kinds import is_configuration
from tfls.rule_context.issues import Edit
from tfls.workspace.caller_index import CallerIndex
from tfls.workspace.workspace import Workspace
from tfls.workspace.writing import WriteRefusedError, replace_texts


def annotate(options: argparse.Namespace) -> int:
    paths = [existing(path) for path in options.paths]
    for path in paths:
        if not path.is_dir() and not is_configuration(path.name):
            raise UsageError(f"{shown(path)}: not a folder, nor a file that can declare variables")
    workspace = Setup.of(options, paths).workspace()
    found = (
        folder for path in paths for folder in (workspace.module_folders(path) if path.is_dir() else [path.parent])
    )
    folders = [folder for folder in _children_first(workspace, list(found)) if _open(workspace.module(folder), paths)]
    known = known_inputs(workspace, folders)
    files, outcomes = workspace.files, list[Annotation]()
    for folder in folders:
        workspace.read_schema_files(folder)
        outcomes += _annotate_module(workspace, workspace.module(folder), paths, known[folder], options.raise_version)
    changes = {path: (str(files.read_saved(path)), text) for path, text in sorted(files.buffers.items())}
    if options.diff:
        for path, (before, after) in changes.items():
            print_diff(workspace, path, files.bom(path) + before, files.bom(path) + after)
    else:
        _write(workspace, changes)
    for problem in workspace.problems:
        warn(problem)
    for line in _summary(outcomes, options.raise_version):
        print(f"tfls: {line}", file=sys.stderr)
    return 2 if workspace.problems else int(options.diff and bool(changes))


def _open(module: Module, paths: list[Path]) -> list[str]:
    untyped = (variable for variable in module.inputs().values() if variable.constraint.type.has_any)
    return [one.name for one in untyped if any(map(one.unit.declaration.path.is_relative_to, paths))]


def _annotate_module(
    workspace: Workspace, module: Module, paths: list[Path], known: Known, may_raise: bool
) -> list[Annotation]:
    """One for each variable. The edits stay in the buffers."""
    outcomes = []
    for name in _open(module, paths):
        annotation = annotation_of(workspace, module, name, known, paths)
        raising = raised_for_optional(module) if may_raise and annotation.needs_optional else []
        if raising and not workspace.ask_index(CallerIndex.is_linked, raising[0].path):
            with workspace.files.overlay(edited_texts(workspace.files, raising)):
                raised = annotation_of(workspace, module, name, known, paths)
            _apply(workspace, raising if raised.edits else [])
            annotation = raised if raised.edits or not annotation.edits else annotation
        _apply(workspace, annotation.edits)
        module.refresh()
        if annotation.fitted:
            known = known_inputs(workspace, [module.environment.folder])[module.environment.folder]
        outcomes.append(annotation)
        for remark in _remarks(annotation):
            print(printable(f"{shown(module.environment.folder)}: {remark}"), file=sys.stderr)
    return outcomes


def _remarks(annotation: Annotation) -> Iterator[str]:
    yield from (f"left open: {reason}" for reason in annotation.reasons)
    yield from (f"narrowed: {one.narrowing}" for shape in annotation.shapes for one in shape.walk() if one.narrowing)
    for path in dict.fromkeys(edit.path for edit in annotation.fitted):
        yield f"rewritten: the values of another form in {shown(path)}"


def _summary(outcomes: list[Annotation], may_raise: bool) -> Iterator[str]:
    if any(inner.takes_null_as_absent for one in outcomes for shape in one.shapes for inner in shape.walk()):
        yield "for callers outside this workspace, an attribute that is set to null now gets its fallback"
    yield f"a type for {sum(bool(one.edits) for one in outcomes)} of {len(outcomes)} variables that lacked one"
    if waiting := sum(one.needs_optional for one in outcomes):
        way = (
            "raise `required_version` by hand" if may_raise else "`--raise-version` raises `required_version` for them"
        )
        yield f"Terraform 1.3 is needed for the types of {waiting}, and the code allows an older one: {way}"


def _apply(workspace: Workspace, edits: Sequence[Edit]) -> None:
    for path, text in edited_texts(workspace.files, edits).items():
        workspace.files.set_buffer(path, text)


def _children_first(workspace: Workspace, folders: list[Path]) -> list[Path]:
    """So that a caller can take over the types of the inputs that it feeds."""
    seen: set[Module] = set()

    def below(module: Module) -> Iterator[Path]:
        if module not in seen:
            seen.add(module)
            yield from (folder for _, child in module.children() for folder in below(child))
            yield module.environment.folder

    ordered = [found for folder in folders for found in below(workspace.module(folder))]
    return [folder for folder in dict.fromkeys(ordered) if folder in folders]


def _write(workspace: Workspace, changes: dict[Path, tuple[str, str]]) -> None:
    """A type and the reads that go with it are one change, so all files are put back if one cannot be written."""
    try:
        replace_texts(changes, workspace.roots)
    except WriteRefusedError as error:
        workspace.report(f"nothing was changed, as {shown(error.path)} cannot be written: {error}")
        return
    for path in changes:
        print(printable(shown(path)))
