"""Applies edits to text, in the file's own line ends and keeping what `terraform fmt` had aligned."""

import difflib
import functools
import itertools
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfls.rule_context.issues import Edit
from tfls.syntax.formatter import SUFFIXES
from tfls.syntax.source import Change, changed
from tfls.syntax.spacing import spacing_changes
from tfls.syntax.tokens import tokenize
from tfls.workspace.files import Files

_LONGEST_BLOCK = 200_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def edited_texts(files: Files, edits: Iterable[Edit]) -> dict[Path, str]:
    """The new text of each file. Raises `ValueError` for edits that overlap."""
    return {path: apply(_text_of(files, path), final) for path, final in final_edits(files, edits).items()}


def final_edits(files: Files, edits: Iterable[Edit]) -> dict[Path, list[Edit]]:
    """The edits to make in each file: in order, as small as they can be, and with the layout put right."""
    by_path: dict[Path, list[Edit]] = {}
    for edit in sorted(edits, key=lambda edit: edit[:3]):
        by_path.setdefault(edit.path, []).append(edit)
    for path, given in by_path.items():
        text = _text_of(files, path)
        if any(first.end > second.start for first, second in itertools.pairwise(given)):
            raise ValueError(f"edits overlap in {path}")
        line_end = "\r\n" if "\r\n" in text else "\n"
        given = [edit._replace(text=re.sub(r"\r?\n", line_end, edit.text)) for edit in given]
        given = _kept_formatted(text, given) if path.name.endswith(SUFFIXES) else given
        by_path[path] = [_trimmed(text, edit) for edit in given if edit.text != text[edit.start : edit.end]]
    return by_path


def apply(text: str, edits: Sequence[Edit]) -> str:
    return changed(text, (Change(edit.start, edit.end, edit.text) for edit in edits))


def differences(path: Path, before: str, after: str) -> list[Edit]:
    """Edits that leave the rest alone, and with it the editor's cursor, marks and folds."""
    old, new = _LINE.findall(before), _LINE.findall(after)
    starts = [0, *itertools.accumulate(map(len, old))]
    runs: Sequence[tuple[str, int, int, int, int]] = [("", 0, len(old), 0, len(new))]
    if len(old) != len(new):
        old_words, new_words = (["".join(line.split()) for line in side] for side in (old, new))
        runs = difflib.SequenceMatcher(None, old_words, new_words).get_opcodes()
    edits = []
    for _, first, last, new_first, new_last in runs:
        if last - first == new_last - new_first:
            edits += [Edit(path, starts[at], starts[at + 1], new[at - first + new_first]) for at in range(first, last)]
        else:
            edits.append(Edit(path, starts[first], starts[last], "".join(new[new_first:new_last])))
    return [_trimmed(before, edit) for edit in edits if edit.text != before[edit.start : edit.end]]


def overlap(first: Sequence[Edit], second: Sequence[Edit]) -> bool:
    """Edits that only touch count too, as their order would matter."""
    return any(a.path == b.path and a.start <= b.end and b.start <= a.end for a in first for b in second)


def _text_of(files: Files, path: Path) -> str:
    text = files.read(path)
    return text if isinstance(text, str) else ""


def _kept_formatted(text: str, edits: list[Edit]) -> list[Edit]:
    """`edits` are in order. Those in a top-level block that was formatted, and would no longer be, become one."""
    ends = _block_ends(text)
    bounds = [0, *ends, len(text)]
    result = []
    for block, group in itertools.groupby(edits, key=lambda edit: bisect_right(ends, edit.start)):
        inside = list(group)
        start, end = bounds[block], bounds[block + 1]
        if inside[-1].end <= end and end - start <= _LONGEST_BLOCK:
            old = text[start:end]
            new = changed(old, (Change(edit.start - start, edit.end - start, edit.text) for edit in inside))
            if (spaces := list(spacing_changes(new))) and not any(spacing_changes(old)):
                inside = [Edit(inside[0].path, start, end, changed(new, spaces))]
        result += inside
    return result


@functools.lru_cache(maxsize=4)
def _block_ends(text: str) -> list[int]:
    """Remembered, because every fix that is tried in a file asks again."""
    ends, depth = [], 0
    for last, token in itertools.pairwise(tokenize(text)):
        depth += last.depth_change
        if depth == 0 and token.kind == "newline" and last.shape == "}" and text[last.start - 1] == "\n":
            ends.append(token.end)
    return ends


def _trimmed(text: str, edit: Edit) -> Edit:
    old, new = text[edit.start : edit.end], edit.text
    head = _shared_start(old, new)
    head -= old[head - 1 : head] == "\r"
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    tail -= tail > 0 and old[len(old) - tail] == "\n"
    return Edit(edit.path, edit.start + head, edit.end - tail, new[head : len(new) - tail])


def _shared_start(first: str, second: str) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, first, second)))
