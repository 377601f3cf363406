"""When the server looks for garbage. A module is full of cycles, so one that is unloaded stays until then."""

import math
import sys
import time

from tfls.cache import collect_garbage

_GROWTH = 1.15
_SILENT_SECONDS = 1.0
# About 150 MB. A client that never pauses waits for a collection once there is this much more.
_MOST_PUT_OFF_BLOCKS = 2_000_000


class Garbage:
    """A collection stops every thread for a time that grows with what is alive, so it waits for a silent client."""

    def __init__(self) -> None:
        self._blocks_left = sys.getallocatedblocks()
        self._is_expected = False
        self._last_message = -math.inf

    def expect(self) -> None:
        """Much has been let go, which growth alone would not show."""
        self._is_expected = True

    def put_off(self) -> None:
        """A message has come, and others tend to follow."""
        self._last_message = time.monotonic()

    def collect_if_due(self) -> None:
        if self._is_due():
            collect_garbage()
            self._blocks_left, self._is_expected = sys.getallocatedblocks(), False

    def _is_due(self) -> bool:
        growth = sys.getallocatedblocks() - _GROWTH * self._blocks_left
        if time.monotonic() - self._last_message < _SILENT_SECONDS:
            return growth > _MOST_PUT_OFF_BLOCKS
        return growth > 0 or self._is_expected
