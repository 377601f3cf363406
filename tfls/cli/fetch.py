"""`tfls fetch`."""

import argparse
import shutil
from pathlib import Path

from tfls.changes.comparing import workspace_at
from tfls.cli.diff import revision_for
from tfls.cli.output import printable, warn
from tfls.cli.setup import Setup, existing, shown
from tfls.cli.text_report import counted
from tfls.cli.usage import UsageError
from tfls.programs import fetching
from tfls.programs.terraform import Runner
from tfls.workspace.workspace import Workspace


def fetch(options: argparse.Namespace) -> int:
    if options.program and not shutil.which(options.program):
        raise UsageError(f"--program: `{options.program}` was not found")
    scopes = _scopes(options)
    try:
        report = fetching.fetch(scopes, Runner(options.program), warn, options.refresh, options.prune)
    except OSError as error:
        raise UsageError(f"cannot write to the cache: {error}; `TFLS_CACHE_DIR` names another folder") from error
    for problem in scopes[0].workspace.problems:
        warn(problem)
    for missed in report.missed:
        warn(f"could not fetch {missed.what}, for `{shown(missed.needed_by)}`: {missed.reason}")
    for name in report.fetched:
        print(printable(f"Fetched {name}"))
    print(_summary(report))
    return int(bool(report.missed))


def _scopes(options: argparse.Namespace) -> list[fetching.Scope]:
    paths = [existing(path) for path in options.paths]
    now = Setup.of(options, paths).workspace()
    workspaces = [now, workspace_at(revision_for(options.base, paths), now)] if options.base else [now]
    return [fetching.Scope(workspace, _folders(workspace, paths)) for workspace in workspaces]


def _folders(workspace: Workspace, paths: list[Path]) -> list[Path]:
    trees = (workspace.module_folders(path) if path.is_dir() else [workspace.home_of(path)] for path in paths)
    return list({folder: None for tree in trees for folder in tree if folder})


def _summary(report: fetching.Report) -> str:
    kinds = [folder.parent.name for folder in report.needed]
    modules = counted(kinds.count("modules"), "module package", "module packages")
    parts = [f"{modules} and {counted(kinds.count('providers'), 'provider', 'providers')} are ready"]
    parts += [f"{len(report.missed)} could not be fetched"] if report.missed else []
    parts += [f"{report.removed} that nothing here needs removed"] if report.removed else []
    return "; ".join(parts) + "."
