"""Keeps indentation, `=` signs and trailing comments as `terraform fmt` has them, in a block where they were so."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from tfls.review.rule import Edit

_STRING = r'"(?:[^"\\$%\n]|\\.|\$\$\{|%%\{|[$%](?!\{)|[$%]\{(?:[^"{}\n]|"(?:[^"\\\n]|\\.)*+"|\{[^{}\n]*+\})*+\})*+"'
_ASSIGNMENT = re.compile(rf"([ \t]*(?:[\w-]+|{_STRING}|\([^()\n]*\))) +(= .*)", re.DOTALL)
_COMMENT = re.compile(rf'([ \t]*(?:{_STRING}|[^"#/ \t]|/(?!/)|[ \t]++(?!#|//))++) +((?:#|//).*)', re.DOTALL)
_NOT_CODE = re.compile(rf"{_STRING}|(?:#|//|/\*).*")
_HEREDOC = re.compile(r"(?ms)<<-?([\w-]+)\r?\n(.*?^[ \t]*\1)[ \t\r]*$")
_SEVERAL_LINES = re.compile(rf"{_HEREDOC.pattern}|^[ \t]*/\*.*?\*/")
_BLOCK_END = re.compile(r"(?m)^\}[ \t\r]*$")
_LONGEST_BLOCK = 200_000


def reformatted(text: str, edits: list[Edit]) -> list[Edit]:
    """`edits` are in order. Those in a top-level block that was formatted, and would no longer be, become one."""
    heredocs = [heredoc.span(2) for heredoc in _HEREDOC.finditer(text)]
    ends = [brace.end() for brace in _BLOCK_END.finditer(text) if not _is_inside(brace.start(), heredocs)]
    bounds = [0, *ends, len(text)]
    result = []
    for block, group in itertools.groupby(edits, key=lambda edit: bisect_right(ends, edit.start)):
        inside = list(group)
        start, end = bounds[block], bounds[block + 1]
        old = new = text[start:end]
        if inside[-1].end <= end and len(old) <= _LONGEST_BLOCK:
            for edit in reversed(inside):
                new = new[: edit.start - start] + edit.text + new[edit.end - start :]
            if (formatted := _formatted(new)) != new and _formatted(old) == old:
                inside = [Edit(inside[0].path, start, end, formatted)]
        result += inside
    return result


def _is_inside(offset: int, spans: list[tuple[int, int]]) -> bool:
    after = bisect_right(spans, (offset, offset))
    return after > 0 and offset < spans[after - 1][1]


def _formatted(text: str) -> str:
    # To the formatter a heredoc or a block comment is part of the line that opens it, so its lines are hidden.
    hidden = _SEVERAL_LINES.sub(lambda token: token[0].replace("\n", "\0"), text)
    lines = _in_columns(list(_indented(hidden.split("\n"))), _assignment)
    lines = _in_columns(lines, lambda line: None if "\0" in line else _COMMENT.fullmatch(line))
    return "\n".join(lines).replace("\0", "\n")


def _indented(lines: list[str]) -> Iterator[str]:
    """A line that leaves brackets open adds one level, however many they are, until the last of them is closed."""
    depth, levels = 0, list[int]()
    for line in lines:
        opened = _brackets_opened(line)
        while levels and levels[-1] >= depth + opened:
            levels.pop()
        yield "  " * len(levels) + line.lstrip(" \t") if line.strip() else line
        levels += [depth] * (opened > 0)
        depth += opened


def _assignment(line: str) -> re.Match[str] | None:
    """A value that leaves a bracket open goes on in the next line, and is aligned with nothing."""
    found = _ASSIGNMENT.fullmatch(line)
    return found if found and _brackets_opened(found[2]) == 0 else None


def _brackets_opened(line: str) -> int:
    code = _NOT_CODE.sub("", line.partition("\0")[0])
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _in_columns(lines: list[str], split: Callable[[str], re.Match[str] | None]) -> list[str]:
    result = []
    for is_split, group in itertools.groupby(((line, split(line)) for line in lines), key=lambda pair: bool(pair[1])):
        pairs = list(group)
        cells = [found for _, found in pairs if found]
        width = max((len(cell[1]) for cell in cells), default=0)
        result += [f"{cell[1]:{width}} {cell[2]}" for cell in cells] if is_split else [line for line, _ in pairs]
    return result
