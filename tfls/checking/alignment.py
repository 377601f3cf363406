"""Keeps `=` signs and trailing comments in the columns that `terraform fmt` puts them in, where they were."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Callable

from tfls.rules.rule import Edit

_STRING = r'"(?:[^"\\$%\n]|\\.|\$\$\{|%%\{|[$%](?!\{)|[$%]\{(?:[^"{}\n]|"(?:[^"\\\n]|\\.)*+"|\{[^{}\n]*+\})*+\})*+"'
_ASSIGNMENT = re.compile(rf"([ \t]*(?:[\w-]+|{_STRING}|\([^()\n]*\))) +(= .*)", re.DOTALL)
_COMMENT = re.compile(rf'([ \t]*(?:{_STRING}|[^"#/ \t]|/(?!/)|[ \t]++(?!#|//))++) +((?:#|//).*)', re.DOTALL)
_NOT_CODE = re.compile(rf"{_STRING}|(?:#|//).*")
_HEREDOC = re.compile(r"(?ms)<<-?([\w-]+)\r?\n(.*?^[ \t]*\1)[ \t\r]*$")
_BLANK_LINE = re.compile(r"\n[ \t\r]*(?=\n)")
_LONGEST_PARAGRAPH = 50_000


def realigned(text: str, edits: list[Edit]) -> list[Edit]:
    """`edits` are in order. Those in a run of lines that was aligned, and would no longer be, become one."""
    heredocs = [heredoc.span(2) for heredoc in _HEREDOC.finditer(text)]
    blanks = [blank.start() for blank in _BLANK_LINE.finditer(text) if not _is_inside(blank.start(), heredocs)]
    bounds = [0, *blanks, len(text)]
    result = []
    for paragraph, group in itertools.groupby(edits, key=lambda edit: bisect_right(blanks, edit.start - 1)):
        inside = list(group)
        start, end = bounds[paragraph], bounds[paragraph + 1]
        old = new = text[start:end]
        if inside[-1].end <= end and len(old) <= _LONGEST_PARAGRAPH:
            for edit in reversed(inside):
                new = new[: edit.start - start] + edit.text + new[edit.end - start :]
            if (aligned := _aligned(new)) != new and _aligned(old) == old:
                inside = [Edit(inside[0].path, start, end, aligned)]
        result += inside
    return result


def _is_inside(offset: int, spans: list[tuple[int, int]]) -> bool:
    after = bisect_right(spans, (offset, offset))
    return after > 0 and offset < spans[after - 1][1]


def _aligned(text: str) -> str:
    # To the formatter a heredoc is part of the line that opens it, so its own lines are hidden meanwhile.
    hidden = _HEREDOC.sub(lambda heredoc: heredoc[0].replace("\n", "\0"), text)
    lines = _in_columns(hidden.split("\n"), _assignment)
    lines = _in_columns(lines, lambda line: None if "\0" in line else _COMMENT.fullmatch(line))
    return "\n".join(lines).replace("\0", "\n")


def _assignment(line: str) -> re.Match[str] | None:
    """A value that leaves a bracket open goes on in the next line, and is aligned with nothing."""
    found = _ASSIGNMENT.fullmatch(line)
    code = _NOT_CODE.sub("", found[2].partition("\0")[0]) if found else ""
    return found if sum(map(code.count, "([{")) == sum(map(code.count, ")]}")) else None


def _in_columns(lines: list[str], split: Callable[[str], re.Match[str] | None]) -> list[str]:
    result = []
    for is_split, group in itertools.groupby(((line, split(line)) for line in lines), key=lambda pair: bool(pair[1])):
        pairs = list(group)
        cells = [found for _, found in pairs if found]
        width = max((len(cell[1]) for cell in cells), default=0)
        result += [f"{cell[1]:{width}} {cell[2]}" for cell in cells] if is_split else [line for line, _ in pairs]
    return result
