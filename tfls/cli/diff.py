"""`tfls diff`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from tfls.changes.comparing import Compared, compare, workspace_at
from tfls.changes.suggested_moves import Proposal, proposal_for
from tfls.checking.edits import edited_texts
from tfls.checking.refusals import refusals_of, sure_among
from tfls.cli import diff_report
from tfls.cli.output import warn
from tfls.cli.plan import refusal_text
from tfls.cli.setup import Setup, existing, shown
from tfls.cli.text_report import counted
from tfls.cli.usage import UsageError
from tfls.programs.git import GitError
from tfls.programs.revisions import Revision, read_revision
from tfls.workspace.revision_files import RevisionFiles
from tfls.workspace.workspace import Workspace
from tfls.workspace.writing import WriteRefusedError, replace_texts


def diff(options: argparse.Namespace) -> int:
    paths = [path if path.is_dir() else path.parent for path in map(existing, options.paths)]
    revision, setup = revision_for(options.base, paths), Setup.of(options, paths)
    workspace = setup.workspace()
    then = workspace_at(revision, workspace)
    compared = list(compare(workspace, revision, paths, then))
    if lacking := cast(RevisionFiles, then.files).read_in_vain:
        cure = "`git diff` against that revision gets it"
        raise UsageError(f"this clone is partial, and lacks {shown(min(lacking))} as of `{options.base}`; {cure}")
    entries = [diff_report.Entry(one, _new_refusals(workspace, then, one)) for one in compared]
    proposal = proposal_for(workspace, compared)
    if proposal and options.write_moves:
        _write(workspace, proposal)
        return diff(argparse.Namespace(**vars(options) | {"write_moves": False}))
    told = [entry for entry in entries if entry.compared.changes or entry.refusals]
    print(diff_report.report(options, workspace, told, len(entries), proposal))
    for problem in workspace.problems:
        warn(problem)
    destroys = any(one.changes.destroys for one in compared)
    fails = bool(told) if options.fail_on == "any" else destroys and options.fail_on == "delete"
    return 2 if workspace.problems else int(fails)


def revision_for(name: str, paths: Sequence[Path]) -> Revision:
    try:
        revision = read_revision(paths[0] if paths[0].is_dir() else paths[0].parent, name)
    except GitError as error:
        raise UsageError(f"cannot compare with `{name}`: {error}") from error
    if outside := next((path for path in paths if not path.is_relative_to(revision.top)), None):
        raise UsageError(f"{shown(outside)} is not in the same git repository as {shown(paths[0])}")
    return revision


def _new_refusals(now: Workspace, then: Workspace, compared: Compared) -> list[str]:
    if not compared.after or not (refusals := refusals_of(now, compared.after)):
        return []
    old = {one[:2] for one in refusals_of(then, compared.before)} if compared.before else set()
    return list(map(refusal_text, sure_among(now, compared.after, [one for one in refusals if one[:2] not in old])))


def _write(workspace: Workspace, proposal: Proposal) -> None:
    texts = edited_texts(workspace.files, proposal.edits)
    saved = {path: text if isinstance(text := workspace.files.read_saved(path), str) else None for path in texts}
    try:
        replace_texts({path: (saved[path], text) for path, text in texts.items()}, workspace.roots)
    except WriteRefusedError as error:
        raise UsageError(f"{shown(error.path)} was not written: {error}") from error
    blocks = counted(len(proposal.suggestions), "`moved` block", "`moved` blocks")
    warn(f"wrote {blocks} in {', '.join(map(shown, texts))}")
