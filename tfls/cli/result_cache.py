"""The results of earlier checks, each of which holds while the disk answers all that its module asked as it did."""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from tfls import __version__, limits
from tfls.cache import cache_folder
from tfls.checking.findings import Finding
from tfls.checking.gaps import Coverage
from tfls.cli.session import Session
from tfls.workspace.files import Question
from tfls.workspace.workspace_files import WorkspaceFiles

_VARIABLES_OF_TERRAFORM = ("TF_", "TFENV_", "TOFUENV_")
_DIGEST_BYTES = 16

WantedFixes = Literal["none", "evident", "all"]


class Checked(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    coverage: Coverage


class ResultCache:
    """One file for each module and way of checking it: a digest of the rest, and then a compressed pickle."""

    def __init__(self, session: Session, wanted: tuple[bool, WantedFixes]) -> None:
        variables = sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES_OF_TERRAFORM))
        self._folder = cache_folder("results")
        self._circumstances = _digest((__version__, sys.version, _own_source(), session, wanted, variables))

    def valid_among(self, modules: Iterable[Path], workspace: WorkspaceFiles) -> dict[Path, Checked]:
        digests: dict[bytes, bytes] = {}

        def holds(question: bytes, digest: bytes) -> bool:
            if question not in digests:
                digests[question] = _digest(workspace.answer(pickle.loads(question)))
            return digests[question] == digest

        entries = ((module, self._read(module)) for module in modules)
        return {module: entry[1] for module, entry in entries if entry and all(holds(*pair) for pair in entry[0])}

    def store(self, module: Path, asked: Mapping[Question, object], result: Checked) -> None:
        """A problem is told once to whoever meets it first, so a result with one is not kept."""
        if not result.problems:
            answers = [(_pickled(question), _digest(answer)) for question, answer in asked.items()]
            content = zlib.compress(pickle.dumps((answers, result)), level=1)
            with contextlib.suppress(OSError):
                self._path(module).write_bytes(_digest(content) + content)

    def trim(self) -> None:
        """Removes the entries that were written longest ago, down to the limit."""
        with contextlib.suppress(OSError), os.scandir(self._folder) as entries:
            room = limits.CACHED_RESULT_BYTES
            for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
                if (room := room - max(entry.stat().st_size, 4096)) < 0:
                    os.unlink(entry)

    def _read(self, module: Path) -> tuple[list[tuple[bytes, bytes]], Checked] | None:
        try:
            stored = self._path(module).read_bytes()
        except OSError:
            return None
        content = stored[_DIGEST_BYTES:]
        return pickle.loads(zlib.decompress(content)) if stored.startswith(_digest(content)) else None

    def _path(self, module: Path) -> Path:
        return self._folder / _digest((self._circumstances, module)).hex()


@functools.lru_cache(maxsize=16_384)
def _pickled(question: Question) -> bytes:
    """Each is pickled on its own, so that one which many modules asked is read and asked only once."""
    return pickle.dumps(question)


def _own_source() -> list[bytes]:
    """A checkout of tfls changes with no new version, and a new installation of one version changes nothing."""
    return sorted(_digest(path.read_bytes()) for path in Path(__file__).parents[1].rglob("*.py"))


def _digest(answer: object) -> bytes:
    text = answer if isinstance(answer, str | bytes) else f"\0{answer!r}"
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).digest()
