"""The order in which workers take modules, so that none is still busy long after the others have finished."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.reachability import reachable
from tfls.workspace.caller_index import folders_named_in
from tfls.workspace.files import read_text
from tfls.workspace.layout import file_names

_BATCHES_FOR_A_WORKER = 32


class _Outline(NamedTuple):
    characters: int
    children: set[Path]


def batches_of(folders: Sequence[Path], jobs: int) -> list[list[Path]]:
    """The costly ones alone, the costliest first. The others stay in order, as neighbours tend to share children."""
    outline = functools.cache(_outline)
    # A call has its child inferred again, and all below that.
    trees = {folder: reachable([folder], lambda at: outline(at).children) for folder in folders}
    costs = {folder: sum(outline(at).characters for at in tree) for folder, tree in trees.items()}
    share = sum(costs.values()) / (jobs * _BATCHES_FOR_A_WORKER)
    costly = sorted((folder for folder in folders if costs[folder] > share), key=lambda folder: -costs[folder])
    rest = [folder for folder in folders if costs[folder] <= share]
    size = max(1, len(rest) // (jobs * _BATCHES_FOR_A_WORKER))
    return [*([folder] for folder in costly), *(rest[at : at + size] for at in range(0, len(rest), size))]


def _outline(folder: Path) -> _Outline:
    paths = (folder / name for name in file_names(folder) if name.endswith(".tf"))
    texts = {path: text for path in paths if isinstance(text := read_text(path), str)}
    children = {child for path, text in texts.items() for child in folders_named_in(path, text)}
    return _Outline(sum(map(len, texts.values())), children)
