"""The bounds that keep any input from hanging tfls or exhausting its memory. `docs/limits.md` explains each."""

FILE_BYTES = 32 * 1024 * 1024
DATA_FILE_BYTES = 2 * 1024 * 1024
LISTED_ENTRIES = 10_000
NESTING_DEPTH = 100
CHAINED_TERMS = 2000

VALUE_SIZE = 50_000
VALUE_DEPTH = 64
CONSTANT_LENGTH = 1_000_000
UNROLLED_STEPS = 5000
KNOWN_ELEMENTS = 1024
EVALUATED_INSTANCES = 32

# In place of the three of like name, where values are shown.
EXACT_STEPS = 500_000
EXACT_INSTANCES = 2000
EXACT_CALLS = 50_000
SEARCHED_PLACES = 1000
PROPOSALS = 6

TEMPLATE_DEPTH = 8
MODULE_DEPTH = 32
SPECIALIZED_CALLS = 200
TEST_SCENARIOS = 16

# The deepest tree that the limits above allow needs this many Python frames.
PYTHON_FRAMES = 20_000
