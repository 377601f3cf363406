"""`tfls fmt`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from tfls import limits
from tfls.cli.diffs import print_diff
from tfls.cli.output import printable, warn, write_exactly
from tfls.cli.setup import Setup, existing, shown
from tfls.cli.usage import UsageError
from tfls.syntax.formatter import SUFFIXES, NotFormattedError, formatted
from tfls.workspace import layout
from tfls.workspace.files import BOM, Unreadable, decoded, has_bom
from tfls.workspace.workspace import Workspace
from tfls.workspace.writing import WriteRefusedError, replace_text


def fmt(options: argparse.Namespace) -> int:
    if "-" in options.paths and len(options.paths) > 1:
        raise UsageError("`-` cannot be given together with other paths")
    paths = [existing(Path("." if name == "-" else name)) for name in options.paths]
    workspace = Setup.of(options, paths).workspace()
    if options.paths == ["-"]:
        has_changes = _format_input(options, workspace, paths[0])
    else:
        files = dict.fromkeys(file for path in paths for file in _files_of(workspace, path))
        has_changes = sum(_format_file(options, workspace, file) for file in files) > 0
    for problem in workspace.problems:
        warn(problem)
    return 2 if workspace.problems else int(has_changes and (options.check or options.diff))


def _files_of(workspace: Workspace, path: Path) -> Iterator[Path]:
    if not path.is_dir():
        if not path.name.endswith(SUFFIXES):
            raise UsageError(f"{shown(path)}: only files that end in {', '.join(SUFFIXES)} can be formatted")
        yield path
        return
    for folder, names in layout.walk(path, lambda folder: workspace.settings(folder.parent).excludes(folder)):
        files = (folder / name for name in sorted(names) if name.endswith(SUFFIXES) and not name.startswith("."))
        yield from (file for file in files if not workspace.settings(folder).excludes(file))


def _format_file(options: argparse.Namespace, workspace: Workspace, path: Path) -> bool:
    """Whether it was not yet formatted."""
    try:
        text = workspace.source_text(path)
        if isinstance(text, Unreadable):
            raise NotFormattedError(text.reason)
        result = formatted(text, legacy=workspace.versions(path.parent).in_use.is_legacy)
        bom = BOM * has_bom(path)
        if result == bom + text:
            return False
        if not options.check and not options.diff:
            replace_text(path, text, result, workspace.roots, keeps_bom=False)
    except (NotFormattedError, WriteRefusedError) as error:
        workspace.report(f"{shown(path)} was not formatted: {error}")
        return False
    if options.diff:
        print_diff(workspace, path, bom + text, result)
    else:
        print(printable(shown(path)))
    return True


def _format_input(options: argparse.Namespace, workspace: Workspace, folder: Path) -> bool:
    content = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        raise UsageError(f"standard input is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    text = decoded(content)
    try:
        result = formatted(text, legacy=workspace.versions(folder).in_use.is_legacy)
    except NotFormattedError as error:
        raise UsageError(f"standard input was not formatted: {error}") from error
    if options.diff:
        print_diff(workspace, folder / "stdin.tf", text, result, "stdin")
    elif not options.check:
        write_exactly(result)
    return result != text
