"""Which program has what, since when. Ask `versions.has(FEATURE)`, or `versions.all_have(FEATURE)` for a fix."""

from tfls.versions import Feature

# Each row gives the first version of Terraform, then of OpenTofu. None is never. OpenTofu began with 1.6.
ALWAYS = Feature((0, 0), (1, 6))

# Expressions and types.
NO_QUOTED_TYPES = Feature((0, 15), (1, 6))
ONE_FUNCTION = Feature((0, 15), (1, 6))
OPTIONAL_ATTRIBUTES = Feature((1, 3), (1, 6))
REFINED_UNKNOWNS = Feature((1, 6), (1, 6))
SHORT_CIRCUITS = Feature((1, 12), (1, 10))
TYPED_TEMPLATE_STRINGS = Feature(None, (1, 7))
PROVIDER_FUNCTIONS = Feature((1, 8), (1, 7))
NEGATIVE_ELEMENTS = Feature((1, 10), (1, 10))
ONLY_REFERENCED_TEMPLATES = Feature((1, 9), None)
YAML_1_2_INTEGERS = Feature((1, 10), (1, 9))
YAML_MERGES_OF_LISTS = Feature((1, 16), (1, 12))
JSON_KEYS_OF_ONE_TYPE = Feature((1, 12), (1, 10))

# Variables and outputs.
VALIDATIONS = Feature((0, 13), (1, 6))
SENSITIVE_VARIABLES = Feature((0, 14), (1, 6))
SENSITIVE_ATTRIBUTES = Feature((0, 15), (1, 6))
NULLABLE = Feature((1, 1), (1, 6))
CONDITIONS = Feature((1, 2), (1, 6))
VALIDATIONS_READ_ANYTHING = Feature((1, 9), (1, 9))
EPHEMERAL_VALUES = Feature((1, 10), (1, 11))
DEPRECATION = Feature((1, 15), (1, 10))
CONST_VARIABLES = Feature((1, 15), (1, 12))
DEPRECATION_NEEDS_TEXT = Feature(None, (1, 10))
OUTPUT_TYPES = Feature((1, 15), None)

# Modules and providers.
MODULE_REPETITION = Feature((0, 13), (1, 6))
PROVIDER_SOURCES = Feature((0, 13), (1, 6))
CONFIGURATION_ALIASES = Feature((0, 15), (1, 6))
ESCAPING_BLOCKS = Feature((0, 15, 4), (1, 6))
VARIABLES_IN_SOURCES = Feature((1, 15), (1, 8))
VARIABLES_IN_BACKENDS = Feature(None, (1, 8))
PROVIDER_FOR_EACH = Feature(None, (1, 9))
IGNORE_NESTED_DEPRECATIONS = Feature((1, 15), None)
CLOUD = Feature((1, 1), (1, 6))
OCI_BACKEND = Feature((1, 12), None)
STATE_ENCRYPTION = Feature(None, (1, 7))
NO_EXPERIMENTS = Feature((1, 3), (1, 6))
NO_SECRETS_IN_BACKENDS = Feature(None, (1, 9))
LANGUAGE_BLOCK = Feature(None, (1, 12))

# Resources.
MOVED = Feature((1, 1), (1, 6))
REPLACE_TRIGGERED_BY = Feature((1, 2), (1, 6))
TERRAFORM_DATA = Feature((1, 4), (1, 6))
CHECKS = Feature((1, 5), (1, 6))
IMPORT = Feature((1, 5), (1, 6))
IMPORT_FOR_EACH = Feature((1, 7), (1, 7))
IMPORT_IN_CHILDREN = Feature((1, 15), None)
NO_EMPTY_IMPORT_ID = Feature((1, 10), None)
IMPORT_IDENTITY = Feature((1, 12), (1, 12))
REMOVED = Feature((1, 7), (1, 7))
REMOVED_LIFECYCLE = Feature((1, 7), (1, 10))
REMOVED_PROVISIONERS = Feature((1, 9), (1, 10))
REMOVED_CONNECTION = Feature((1, 9), None)
MOVES_BETWEEN_TYPES = Feature((1, 8), (1, 10))
ACTIONS = Feature((1, 14), None)
ENABLED = Feature(None, (1, 11))
FORGETTING_RESOURCES = Feature((1, 16), (1, 12))
VARIABLES_IN_PREVENT_DESTROY = Feature(None, (1, 12))

# Test files.
TEST_MOCKS = Feature((1, 7), (1, 8))
TEST_MOCK_FILES = Feature((1, 7), None)
TEST_UNIQUE_RUN_NAMES = Feature((1, 6), None)
TEST_STATE_KEYS = Feature((1, 11), None)
TEST_OVERRIDE_DURING = Feature((1, 11), None)
TEST_PARALLELISM = Feature((1, 12), None)
TEST_VARIABLE_BLOCKS = Feature((1, 13), None)
TEST_MOCK_FOR_EACH = Feature(None, (1, 11))
