"""When the server looks for garbage. A module is full of cycles, so one that is unloaded stays until then."""

import sys

from tfls.cache import collect_garbage

_GROWTH = 1.15


class Garbage:
    """A collection stops every thread for a time that grows with what is alive, so it must be worth that."""

    def __init__(self) -> None:
        self._blocks_left = sys.getallocatedblocks()

    def expect(self) -> None:
        """Much has been let go, which growth alone would not show."""
        self._blocks_left = 0

    def collect_if_due(self) -> None:
        if sys.getallocatedblocks() > _GROWTH * self._blocks_left:
            collect_garbage()
            self._blocks_left = sys.getallocatedblocks()
