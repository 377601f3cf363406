"""Prints edits as a unified diff that `git apply` takes."""

import difflib
import re

from tfls.cli.output import escaped, warn, write_exactly

_LINE_END = re.compile(r"\r?\n")


def print_diff(name: str, before: str, after: str) -> None:
    lines = difflib.unified_diff(_lines(before), _lines(after), f"a/{escaped(name)}", f"b/{escaped(name)}")
    exact = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    ends = [*_LINE_END.findall(exact), ""]
    shown = "".join(escaped(line) + end for line, end in zip(_LINE_END.split(exact), ends, strict=True))
    write_exactly(shown)
    if shown != exact or escaped(name) != name:
        warn(f"the diff of {name} has its control characters escaped, so it cannot be applied as a patch")


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
