"""Keeps the outlines of skeletons on disk, since loading the grammar takes longer than reading most modules."""

import contextlib
import functools
import json
import zlib
from pathlib import Path
from typing import cast

from tfls import __version__, cache_folder
from tfls.syntax import grammar
from tfls.syntax.grammar import Outline

# It grows whenever `grammar.py` gives other outlines.
_FORMAT = 1
_MOST_KEPT = 3000
_LONGEST_KEPT = 200


def outline_of(skeleton: str) -> Outline | int:
    """The outline, or the index of the token that the grammar refuses."""
    kept = _kept()
    line = kept.get(skeleton.encode(), b"")
    if line and line == _line(skeleton, text := line.rpartition(b"\t")[2]):
        return cast(Outline, json.loads(text))
    outline = grammar.parse(skeleton)
    if not isinstance(outline, int) and len(skeleton) <= _LONGEST_KEPT:
        _keep(skeleton, outline)
    return outline


def prepare_for_workers() -> None:
    """Where nothing is kept yet, every worker will need the grammar, which is then better built once."""
    if not _kept():
        grammar.load_grammar()


@functools.cache
def _kept() -> dict[bytes, bytes]:
    """Each line of the file, by its skeleton. A file that has grown past the limit is begun anew."""
    with contextlib.suppress(OSError):
        lines = _path().read_bytes().splitlines()
        if len(lines) <= _MOST_KEPT:
            return {line.partition(b"\t")[0]: line for line in lines}
        _path().unlink()
    return {}


def _keep(skeleton: str, outline: Outline) -> None:
    if len(kept := _kept()) <= _MOST_KEPT:
        kept[skeleton.encode()] = line = _line(skeleton, json.dumps(outline, separators=(",", ":")).encode())
        with contextlib.suppress(OSError), _path().open("ab") as file:
            file.write(line + b"\n")


def _line(skeleton: str, outline: bytes) -> bytes:
    """Several processes write to the file, so a checksum tells a line that came out whole."""
    return b"%s\t%x\t%s" % (skeleton.encode(), zlib.crc32(skeleton.encode() + outline), outline)


def _path() -> Path:
    return cache_folder.entry_for("grammar", (__version__, _FORMAT)).with_suffix(".outlines")
