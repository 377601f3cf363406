"""`# tfls: ignore[rule]`, its forms for files that have no comments, and the edits that add them."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.review.issues import Edit
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.settings import FILE_NAME, Settings
from tfls.workspace.workspace import Workspace

_DIRECTIVE = re.compile(r"tfls: ?ignore\[([^\]\n]*)\]")
_COMMENT = re.compile(rf"(?:#|//|/\*).*?{_DIRECTIVE.pattern}")


def is_ignored(finding: Finding, settings: Settings, document: Document, around: list[tree.Node]) -> bool:
    """`around` has the nodes that hold the finding. A comment counts on the first line of any of them but a block."""
    rule, path = finding.rule, finding.location.path
    entries = (entry for entry in settings.ignore if entry.rule == rule and entry.address in (None, finding.address))
    if any(settings.matches(path, entry.path) for entry in entries):
        return True
    if not document.mentions_tfls:
        return False
    if document.file.is_json:
        comments = (tree.attribute_named(block.items, "//") for block in around if isinstance(block, tree.Block))
        return any(_names(_DIRECTIVE, comment.text, rule) for comment in comments if comment)
    lines = document.file.lines
    starts = {lines.position(place.start)[0] for place in around if not isinstance(place, tree.Block)}
    starts.add(finding.location.line)
    return any(_names(_COMMENT, text, rule) for line in starts for text in _comments_for(document, line))


def ignore_edits(workspace: Workspace, findings: Iterable[Finding]) -> list[Edit]:
    """A comment above each finding; for JSON, generated files and templates, an entry in `tfls.toml`."""
    comments: dict[tuple[Path, int, str], dict[str, None]] = {}
    entries: dict[Path, dict[str, None]] = {}
    for finding in findings:
        path, start, end = finding.location[:3]
        is_terraform = file_kinds.is_configuration(path.name) or file_kinds.is_tfvars(path.name)
        is_legacy = workspace.versions(finding.module).in_use.is_legacy
        document = workspace.document(path, ("legacy" if is_legacy else "modern") if is_terraform else "template")
        around = tree.enclosing(document.items, start, end)
        if is_terraform and document.text and not document.file.is_json and not document.is_generated:
            comments.setdefault((path, *_comment_place(document, start, around)), {})[finding.rule] = None
            continue
        folder = workspace.settings(finding.module).folder
        pattern = "./" + glob.escape(Path(os.path.relpath(path, folder)).as_posix())
        fields = {"path": pattern, "rule": finding.rule, "address": finding.address}
        table = "".join(f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in fields.items() if text)
        entries.setdefault(folder / FILE_NAME, {})[f"[[ignore]]\n{table}"] = None
    edits = [
        Edit(path, at, at, f"{indent}# tfls: ignore[{', '.join(rules)}]\n")
        for (path, at, indent), rules in comments.items()
    ]
    for path, tables in entries.items():
        text = found if isinstance(found := workspace.files.read(path), str) else ""
        gap = "\n" if text.endswith("\n") else "\n\n" if text else ""
        edits.append(Edit(path, len(text), len(text), gap + "\n".join(tables)))
    return edits


def _names(pattern: re.Pattern[str], text: str, rule: str) -> bool:
    return any(rule in re.split(r"[\s,]+", found[1]) for found in pattern.finditer(text))


def _comments_for(document: Document, line: int) -> Iterator[str]:
    """The line itself, and the comment lines right above it."""
    lines = document.file.lines
    yield lines.line(line)
    while line and (above := lines.line(line - 1)).lstrip().startswith(("#", "//", "/*")):
        yield above
        line -= 1


def _comment_place(document: Document, start: int, around: list[tree.Node]) -> tuple[int, str]:
    """The start and the indentation of the line to put a comment above, which must not be inside a string."""
    lines = document.file.lines
    string = next((node for node in around if isinstance(node, tree.Template | tree.Literal | tree.Invalid)), None)
    line = lines.position(min(start, string.start) if string else start)[0]
    text = lines.line(line)
    return lines.start(line), text[: len(text) - len(text.lstrip(" \t"))]
