"""`# tfls: ignore[rule]`, its forms for files that have no comments, and the edits that add them."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.review.directives import names_in
from tfls.review.issues import Edit
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace.settings import FILE_NAME
from tfls.workspace.workspace import Workspace

_COMMENT_START = re.compile(r"#|//|/\*")


def ignoring_comments(finding: Finding, document: Document, around: list[tree.Node]) -> list[int]:
    """The offsets at which comments name a finding's rule. `around` has the nodes that hold the finding.

    A comment counts on the first line of any of them but a block.
    """
    if not document.mentions_tfls:
        return []
    if document.file.is_json:
        comments = (tree.attribute_named(block.items, "//") for block in around if isinstance(block, tree.Block))
        spans = [(comment.start, comment.end) for comment in comments if comment]
    else:
        starts = {document.file.lines.position(place.start)[0] for place in around if not isinstance(place, tree.Block)}
        spans = [span for line in {*starts, finding.location.line} for span in _comments_for(document, line)]
    return [name.start() for span in spans for name in names_in(document.text, *span) if name[0] == finding.rule]


def ignore_edits(workspace: Workspace, findings: Iterable[Finding]) -> list[Edit]:
    """A comment above each finding; for JSON, generated files and templates, an entry in `tfls.toml`."""
    comments: dict[tuple[Path, int, str], dict[str, None]] = {}
    entries: dict[Path, dict[str, None]] = {}
    for finding in findings:
        path, start, end = finding.location[:3]
        is_terraform = any(
            is_kind(path.name) for is_kind in (file_kinds.is_configuration, file_kinds.is_tfvars, file_kinds.is_test)
        )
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


def _comments_for(document: Document, line: int) -> Iterator[tuple[int, int]]:
    """What may be a comment on the line itself, and the comment lines right above it."""
    lines, first = document.file.lines, line
    while first and lines.line(first - 1).lstrip().startswith(("#", "//", "/*")):
        first -= 1
    for number in range(first, line + 1):
        if opening := _COMMENT_START.search(document.text, lines.start(number), lines.end(number)):
            yield opening.start(), lines.end(number)


def _comment_place(document: Document, start: int, around: list[tree.Node]) -> tuple[int, str]:
    """The start and the indentation of the line to put a comment above, which must not be inside a string."""
    lines = document.file.lines
    string = next((node for node in around if isinstance(node, tree.Template | tree.Literal | tree.Invalid)), None)
    line = lines.position(min(start, string.start) if string else start)[0]
    text = lines.line(line)
    return lines.start(line), text[: len(text) - len(text.lstrip(" \t"))]
