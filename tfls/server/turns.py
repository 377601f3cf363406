"""Has the threads of long requests give way to the main one."""

import contextlib
import threading
from collections.abc import Iterator


class Turns:
    """Python runs one thread at a time, and each read of the disk would cost the main thread its turn."""

    def __init__(self) -> None:
        self.long_requests = 0
        self._may_go_on = threading.Event()
        self._may_go_on.set()

    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        self._may_go_on.clear()
        try:
            yield
        finally:
            self._may_go_on.set()

    def give_way(self) -> None:
        if not self._may_go_on.is_set():
            self._may_go_on.wait()
