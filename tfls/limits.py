"""The bounds that keep any input from hanging tfls or exhausting its memory. `docs/limits.md` explains each."""

from typing import Literal

FILE_BYTES = 32 * 1024 * 1024
DATA_FILE_BYTES = 2 * 1024 * 1024
LISTED_ENTRIES = 10_000
NESTING_DEPTH = 100
CHAINED_TERMS = 2000

VALUE_SIZE = 200_000
VALUE_DEPTH = 64
CONSTANT_LENGTH = DATA_FILE_BYTES
STEPS = 500_000
ELEMENTS_IN_A_STEP = 16
KNOWN_ELEMENTS = 10_000
INSTANCES = 2000
PATTERN_LENGTH = 5000
PATTERN_GROUPS = 200
PATTERN_SECONDS = 0.05

SEARCHED_PLACES = 10_000
PROOF_ROUNDS = 60

TEMPLATE_DEPTH = 8
MODULE_DEPTH = 32
MODULE_INSTANCES = 50_000

LOADED_CHARACTERS = 3_000_000
CACHED_BYTES = 200 * 1024 * 1024
FETCHED_BYTES = 5 * 1024 * 1024 * 1024
PROGRAM_SECONDS = 1800

# The deepest tree that the limits above allow needs this many Python frames.
PYTHON_FRAMES = 20_000

# Those that can cut a check short, as "Not checked" names them.
Limit = Literal[
    "source text", "data files", "the size of a value", "work", "instances", "patterns", "templates",
    "nested modules", "module instances", "the search for failing inputs",
]  # fmt: skip


class LimitError(Exception):
    """A function's result would be past a limit."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit = limit
