"""`# tfls: ignore[rule]`, its forms for files that have no comments, and the edits that add them."""

import functools
import glob
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tfls.checking.findings import Finding, Trigger
from tfls.language import file_kinds
from tfls.rule_context.context import RuleContext
from tfls.rule_context.directives import names_in
from tfls.rule_context.issues import Edit
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.tokens import Token, tokenize
from tfls.workspace import ignore_entries
from tfls.workspace.settings import FILE_NAME
from tfls.workspace.workspace import Workspace

_FOREIGN_COMMENT = re.compile(r"(?:#|//|/\*)[^\r\n]*")


def not_ignored(
    context: RuleContext, finding: Finding, document: Document, around: list[tree.Node]
) -> tuple[Trigger, ...]:
    """The triggers of a finding that no comment and no setting covers. Those that do are noted as used."""
    path, left = finding.location.path, []
    comments = [name for name in _names_for(finding, document, around) if name["rule"] == finding.rule]
    entries = context.workspace.settings(finding.module).ignores(path, finding.rule, finding.address)
    for trigger in finding.triggers:
        own_comments = [name for name in comments if name["only"] in (None, trigger.name)]
        own_entries = [entry for entry in entries if entry.only in (None, trigger.name)]
        context.used_ignores.update((path, name.start()) for name in own_comments)
        context.workspace.used_ignores.setdefault(finding.module, set()).update(own_entries)
        left += [] if own_comments or own_entries else [trigger]
    return tuple(left)


def _names_for(finding: Finding, document: Document, around: list[tree.Node]) -> list[re.Match[str]]:
    """A comment counts on the first line of any node `around` the finding but a block."""
    if not document.mentions_tfls:
        return []
    if document.file.is_json:
        comments = (tree.attribute_named(block.items, "//") for block in around if isinstance(block, tree.Block))
        spans = [(comment.start, comment.end) for comment in comments if comment]
    else:
        starts = {document.file.lines.position(place.start)[0] for place in around if not isinstance(place, tree.Block)}
        spans = [span for line in {*starts, finding.location.line} for span in _comments_for(document, line)]
    return [name for span in spans for name in names_in(document.text, *span)]


def ignore_edits(workspace: Workspace, findings: Iterable[Finding]) -> list[Edit]:
    return [edit for edit, _ in ignores_for(workspace, findings, lambda _: True)]


def ignores_for(
    workspace: Workspace, findings: Iterable[Finding], may_edit: Callable[[Path], bool]
) -> Iterator[tuple[Edit, list[Finding]]]:
    """Each edit, with the findings that it ignores.

    That is a comment above them, or an entry in `tfls.toml` for a file that is JSON, generated, a template or not to
    be edited.
    """
    comments: dict[tuple[Path, int, str], list[Finding]] = {}
    listed: dict[Path, list[Finding]] = {}
    for finding in findings:
        path, start, end = finding.location[:3]
        is_terraform = file_kinds.is_terraform(path.name) or workspace.terragrunt.config_at(path)
        dialect = workspace.versions(finding.module).in_use.dialect
        document = workspace.document(path, dialect if is_terraform else "template")
        is_written_by_hand = is_terraform and document.items and not document.file.is_json and not document.is_generated
        if is_written_by_hand and may_edit(path):
            comments.setdefault((path, *_comment_place(document, start, end)), []).append(finding)
        else:
            listed.setdefault(_settings_file(workspace, finding.module, may_edit), []).append(finding)
    for (path, at, indent), own in comments.items():
        rules = dict.fromkeys(f"{one.rule}:{only}".removesuffix(":") for one in own for only in _names_to_ignore(one))
        yield Edit(path, at, at, f"{indent}# tfls: ignore[{', '.join(rules)}]\n"), own
    for path, own in listed.items():
        text = found if isinstance(found := workspace.files.read(path), str) else ""
        rows = (_entry(one, only, path.parent) for one in own for only in _names_to_ignore(one))
        entries = {tuple(row.items()): row for row in rows}
        if change := ignore_entries.adding(text, list(entries.values())):
            yield Edit(path, *change), own


def _settings_file(workspace: Workspace, module: Path, may_edit: Callable[[Path], bool]) -> Path:
    """The module's own. A new one goes as far up as edits may."""
    top = workspace.settings(module).folder
    if any(workspace.files.upwards(module, FILE_NAME)):
        return top / FILE_NAME
    paths = (folder / FILE_NAME for folder in (*reversed(module.parents), module) if folder.is_relative_to(top))
    return next(filter(may_edit, paths), top / FILE_NAME)


def _names_to_ignore(finding: Finding) -> list[str]:
    """A fault that needs no particular inputs is there for all of them."""
    names = [trigger.name for trigger in finding.triggers]
    return names if all(names) else [""]


def _entry(finding: Finding, only: str, folder: Path) -> dict[str, str]:
    path = glob.escape(Path(os.path.relpath(finding.location.path, folder)).as_posix())
    entry = {"path": path if path.startswith("../") else f"./{path}", "rule": finding.rule}
    return entry | {key: text for key, text in (("address", finding.address), ("only", only)) if text}


def _comments_for(document: Document, line: int) -> Iterator[tuple[int, int]]:
    """The comments on the line itself, and those that have the lines right above it to themselves."""
    is_template = any(not item.name for item in document.items[:1])
    lines, comments = document.file.lines, _comments(document.text, is_template)
    start = lines.start(line)
    for at in reversed(range(bisect_right(comments, lines.end(line), key=lambda comment: comment.start))):
        comment = comments[at]
        first, last = (lines.position(offset)[0] for offset in (comment.start, comment.end))
        before = comments[at - 1].end if at and comments[at - 1].end > lines.start(first) else lines.start(first)
        is_alone = not document.text[before : comment.start].strip()
        if last < line and (not is_alone or lines.start(last + 1) < start):
            return
        start = min(start, lines.start(first))
        yield comment.start, comment.end


@functools.lru_cache(maxsize=16)
def _comments(text: str, is_template: bool) -> list[Token]:
    """Terraform's own, and in a heredoc or a template those of the language that it is in."""
    found, quotes = [], 0
    for token in tokenize(text, as_template=is_template):
        quotes += (token.kind == "quote") - (token.kind == "end-quote")
        if token.kind == "comment":
            found.append(token)
        elif token.kind == "text" and not quotes:
            inner = _FOREIGN_COMMENT.finditer(text, token.start, token.end)
            found += (Token("comment", comment[0], comment.start()) for comment in inner)
    return found


def _comment_place(document: Document, start: int, end: int) -> tuple[int, str]:
    """The start and the indentation of the line to put a comment above, which must not begin in a string or comment."""
    lines, around = document.file.lines, tree.enclosing(document.items, start, end)
    string = next((node for node in around if isinstance(node, tree.Template | tree.Literal | tree.Invalid)), None)
    line = lines.position(min(start, string.start) if string else start)[0]
    if lines.start(line) not in _free_line_starts(document.text):
        holder = next((node for node in around if isinstance(node, tree.Attribute)), None)
        line = lines.position(holder.start)[0] if holder else line
    while line and lines.start(line) not in _free_line_starts(document.text):
        line -= 1
    text = lines.line(line)
    return lines.start(line), text[: len(text) - len(text.lstrip(" \t"))]


@functools.lru_cache(maxsize=4)
def _free_line_starts(text: str) -> set[int]:
    starts, strings = {0}, 0
    for token in tokenize(text):
        strings += (token.kind in ("quote", "heredoc")) - (token.kind in ("end-quote", "end-heredoc"))
        if token.kind == "newline" and not strings:
            starts.add(token.end)
    return starts
