"""Where new `moved` blocks go."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.rule_context.issues import Edit
from tfls.workspace.files import Files

_FILE_OF_MOVES = "moved.tf"


def moved_block(source: str, target: str) -> str:
    return f"moved {{\n  from = {source}\n  to   = {target}\n}}"


def adding_moves(files: Files, module: Module, moves: Sequence[tuple[str, str, str]]) -> Iterator[Edit]:
    """Each is from, to, and the address of the block that it follows, unless the module keeps a `moved.tf`."""
    path = module.environment.folder / _FILE_OF_MOVES
    text = files.read(path)
    places: dict[tuple[Path, int] | None, list[str]] = {}
    for source, target, beside in moves:
        place = None if isinstance(text, str) else _after(module, beside)
        places.setdefault(place, []).append(moved_block(source, target))
    for place, blocks in places.items():
        if place:
            yield Edit(place[0], place[1], place[1], "\n\n" + "\n\n".join(blocks))
        else:
            text = text if isinstance(text, str) else ""
            gap = "\n" if text.endswith("\n") else "\n\n" if text else ""
            yield Edit(path, len(text), len(text), gap + "\n\n".join(blocks) + "\n")


def _after(module: Module, address: str) -> tuple[Path, int] | None:
    unit = module.graph.declared.get(address)
    document = unit and next((one for one in module.sources.documents if one.path == unit.declaration.path), None)
    if not unit or not document or document.file.is_json or document.is_generated:
        return None
    if document.path.parent != module.environment.folder or document.path.is_symlink():
        return None
    lines, end = document.file.lines, unit.declaration.end
    line_end = lines.end(lines.position(end)[0])
    # A block comment that starts on that line may go on.
    return document.path, end if "/*" in lines.text[end:line_end] else line_end
