"""Applies edits to text, in the file's own line ends and keeping what `terraform fmt` had aligned."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfls.checking.formatting import reformatted
from tfls.review.rule import Edit
from tfls.workspace.files import Files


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
        given = reformatted(text, given) if path.suffix in (".tf", ".tofu", ".tfvars") else given
        by_path[path] = [_trimmed(text, edit) for edit in given if edit.text != text[edit.start : edit.end]]
    return by_path


def apply(text: str, edits: Sequence[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for edit in edits:
        pieces += text[position : edit.start], edit.text
        position = edit.end
    return "".join([*pieces, text[position:]])


def overlap(first: Sequence[Edit], second: Sequence[Edit]) -> bool:
    """Edits that only touch count too, as their order would matter."""
    return any(a.path == b.path and a.start <= b.end and b.start <= a.end for a in first for b in second)


def _text_of(files: Files, path: Path) -> str:
    text = files.read(path)
    return text if isinstance(text, str) else ""


def _trimmed(text: str, edit: Edit) -> Edit:
    old, new = text[edit.start : edit.end], edit.text
    head = _shared_start(old, new)
    head -= old[head - 1 : head] == "\r"
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    tail -= tail > 0 and old[len(old) - tail] == "\n"
    return Edit(edit.path, edit.start + head, edit.end - tail, new[head : len(new) - tail])


def _shared_start(first: str, second: str) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, first, second)))
