"""Prints edits as a unified diff that `git apply` takes, unless it has to leave something out."""

import difflib
import re
from pathlib import Path

from tfls.cli.output import escaped, warn, write_exactly
from tfls.cli.setup import shown
from tfls.workspace.files import BOM
from tfls.workspace.secret_text import masked_text
from tfls.workspace.workspace import Workspace

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_LINE_END = re.compile(r"\r?\n")


def print_diff(workspace: Workspace, path: Path, before: str, after: str, name: str | None = None) -> None:
    """The texts are as on disk, with any BOM."""
    name = name or shown(path)
    exact = "".join(
        map(_ended, difflib.unified_diff(_lines(before), _lines(after), f"a/{escaped(name)}", f"b/{escaped(name)}"))
    )
    public = _without_secrets(exact, *(_lines(_masked(workspace, path, text)) for text in (before, after)))
    ends = [*_LINE_END.findall(public), ""]
    printed = "".join(escaped(line) + end for line, end in zip(_LINE_END.split(public), ends, strict=True))
    write_exactly(printed)
    if public != exact:
        warn(f"the diff of {name} withholds a sensitive value, so it can be applied only with `--show-sensitive`")
    if printed != public or escaped(name) != name:
        warn(f"the diff of {name} has its control characters escaped, so it cannot be applied as a patch")


def _masked(workspace: Workspace, path: Path, text: str) -> str:
    return BOM * text.startswith(BOM) + masked_text(workspace, path, text.removeprefix(BOM))


def _without_secrets(diff: str, before: list[str], after: list[str]) -> str:
    """The diff with the lines of the masked texts. One that is a secret on either side is taken from that side."""
    lines, old, new = _lines(diff), 0, 0
    for at, line in enumerate(lines[2:], start=2):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
        elif not line.startswith("\\"):
            sides = [*before[old : old + (line[0] != "+")], *after[new : new + (line[0] != "-")]]
            texts = (line[0] + side.removesuffix("\n") + "\n" for side in sides)
            lines[at] = next((text for text in texts if text != line), line)
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return "".join(lines)


def _ended(line: str) -> str:
    return line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
