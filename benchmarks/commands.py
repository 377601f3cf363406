"""Times a command, with the memory of all its processes together."""

import contextlib
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(command: Sequence[str], folder: Path) -> Cost:
    started, sizes, has_ended = time.perf_counter(), [0], threading.Event()
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        while not has_ended.wait(0.1):
            with contextlib.suppress(psutil.Error):
                sizes.append(sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))

    threading.Thread(target=watch).start()
    process.wait()
    has_ended.set()
    return Cost(time.perf_counter() - started, max(sizes) / 2**20)
