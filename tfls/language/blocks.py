"""Every block of a configuration file, with its labels, arguments and nested blocks, and who has each since when."""

from dataclasses import replace

from tfls.language import features
from tfls.language.backends import BACKEND, CLOUD
from tfls.language.model import DYNAMIC, Argument, BlockKind, Form, Rest
from tfls.language.provisioners import CONNECTION, PROVISIONER
from tfls.types import model as types

_TEXT = Argument(Form.CONSTANT, types.STRING)
_FLAG = Argument(Form.CONSTANT, types.BOOL)
_ADDRESS = Argument(Form.ADDRESS, is_required=True)
_REPETITION = {"count": Argument(), "for_each": Argument()}
_DEPENDS_ON = {"depends_on": Argument(Form.REFERENCES)}
_PROVIDER = {"provider": Argument(Form.PROVIDER)}
_ENABLED = {"enabled": Argument(type=types.BOOL, feature=features.ENABLED)}
# In `_`, a name such as `count` is an ordinary argument.
_ESCAPING = BlockKind(rest=Rest.PROVIDER_SCHEMA, feature=features.ESCAPING_BLOCKS, is_single=True)

CONDITION = BlockKind(
    arguments={"condition": Argument(is_required=True), "error_message": Argument(is_required=True)},
    feature=features.CONDITIONS,
)
_CONDITIONS = {"precondition": CONDITION, "postcondition": CONDITION}

_ACTION_TRIGGER = BlockKind(
    arguments={
        "events": Argument(
            Form.KEYWORDS, is_required=True, keywords=("before_create", "after_create", "before_update", "after_update")
        ),
        "actions": Argument(Form.INDEXED_REFERENCES, is_required=True),
        "condition": Argument(),
    },
    feature=features.ACTIONS,
)
_LIFECYCLE = BlockKind(
    arguments={
        "create_before_destroy": _FLAG,
        "prevent_destroy": replace(_FLAG, reads_variables=features.VARIABLES_IN_PREVENT_DESTROY),
        "ignore_changes": Argument(Form.ATTRIBUTE_PATHS),
        "replace_triggered_by": Argument(Form.INDEXED_REFERENCES, feature=features.REPLACE_TRIGGERED_BY),
        "destroy": replace(_FLAG, feature=features.FORGETTING_RESOURCES),
        **_ENABLED,
    },
    blocks={**_CONDITIONS, "action_trigger": _ACTION_TRIGGER},
    is_single=True,
)
DATA = BlockKind(
    ("type", "name"),
    {**_REPETITION, **_DEPENDS_ON, **_PROVIDER},
    {"lifecycle": BlockKind(arguments=_ENABLED, blocks=_CONDITIONS, is_single=True), "_": _ESCAPING},
    Rest.PROVIDER_SCHEMA,
    reserved=("locals",),
    exclusive=(tuple(_REPETITION),),
)
RESOURCE = replace(
    DATA, blocks={"lifecycle": _LIFECYCLE, "provisioner": PROVISIONER, "connection": CONNECTION, "_": _ESCAPING}
)
_ACTION = BlockKind(
    ("type", "name"),
    {**_REPETITION, **_PROVIDER},
    {"config": BlockKind(rest=Rest.PROVIDER_SCHEMA, is_single=True)},
    feature=features.ACTIONS,
    exclusive=(tuple(_REPETITION),),
)

MODULE = BlockKind(
    ("name",),
    {
        "source": replace(_TEXT, is_required=True, reads_variables=features.VARIABLES_IN_SOURCES),
        "version": Argument(Form.VERSION_CONSTRAINT, reads_variables=features.VARIABLES_IN_SOURCES),
        **dict.fromkeys(_REPETITION, Argument(feature=features.MODULE_REPETITION)),
        "depends_on": Argument(Form.REFERENCES, feature=features.MODULE_REPETITION),
        "providers": Argument(Form.PROVIDER_MAP),
        "ignore_nested_deprecations": replace(_FLAG, feature=features.IGNORE_NESTED_DEPRECATIONS),
    },
    {
        "lifecycle": BlockKind(arguments=_ENABLED, feature=features.ENABLED, is_single=True),
        "_": replace(_ESCAPING, rest=Rest.ARGUMENTS),
    },
    Rest.ARGUMENTS,
    reserved=("locals", "provider"),
    exclusive=(tuple(_REPETITION),),
)
PROVIDER = BlockKind(
    ("name",),
    {
        "alias": _TEXT,
        "version": Argument(Form.VERSION_CONSTRAINT),
        "for_each": Argument(feature=features.PROVIDER_FOR_EACH),
    },
    {"_": _ESCAPING},
    Rest.PROVIDER_SCHEMA,
    reserved=("count", "depends_on", "source", "lifecycle", "locals"),
)

_EPHEMERAL = {"ephemeral": replace(_FLAG, feature=features.EPHEMERAL_VALUES)}
_DEPRECATED = {"deprecated": replace(_TEXT, feature=features.DEPRECATION)}
VARIABLE = BlockKind(
    ("name",),
    {
        "type": Argument(Form.TYPE),
        "default": Argument(Form.CONSTANT),
        "description": _TEXT,
        "nullable": replace(_FLAG, feature=features.NULLABLE),
        "sensitive": replace(_FLAG, feature=features.SENSITIVE_VARIABLES),
        **_EPHEMERAL,
        **_DEPRECATED,
        "const": replace(_FLAG, feature=features.CONST_VARIABLES),
    },
    {"validation": replace(CONDITION, feature=features.VALIDATIONS)},
)
_OUTPUT = BlockKind(
    ("name",),
    {
        "value": Argument(is_required=True),
        "description": _TEXT,
        "sensitive": _FLAG,
        **_EPHEMERAL,
        **_DEPENDS_ON,
        **_DEPRECATED,
        "type": Argument(Form.TYPE, feature=features.OUTPUT_TYPES),
    },
    {"precondition": CONDITION},
)

_TERRAFORM = BlockKind(
    arguments={
        "required_version": Argument(Form.VERSION_CONSTRAINT),
        "experiments": Argument(Form.KEYWORDS),
        "language": Argument(Form.KEYWORD, keywords=("TF2021",)),
    },
    blocks={
        "required_providers": BlockKind(rest=Rest.ARGUMENTS, other=Argument(Form.PROVIDER_REQUIREMENT)),
        "backend": BACKEND,
        "cloud": CLOUD,
        "provider_meta": BlockKind(("provider",), rest=Rest.ARGUMENTS, other=Argument(Form.CONSTANT)),
        "encryption": BlockKind(rest=Rest.UNCHECKED, feature=features.STATE_ENCRYPTION, is_single=True),
    },
)
_LANGUAGE = BlockKind(
    arguments={"edition": Argument(Form.KEYWORD), "experiments": Argument(Form.KEYWORDS)},
    blocks={"compatible_with": BlockKind(rest=Rest.UNCHECKED, is_single=True)},
    feature=features.LANGUAGE_BLOCK,
)

_IMPORT = BlockKind(
    arguments={
        "to": _ADDRESS,
        "id": Argument(type=types.STRING),
        "identity": Argument(feature=features.IMPORT_IDENTITY),
        "for_each": Argument(feature=features.IMPORT_FOR_EACH),
        **_PROVIDER,
    },
    feature=features.IMPORT,
    one_of=(("id", "identity"),),
)
_REMOVED = BlockKind(
    arguments={"from": _ADDRESS},
    blocks={
        "lifecycle": BlockKind(arguments={"destroy": _FLAG}, feature=features.REMOVED_LIFECYCLE),
        "provisioner": replace(PROVISIONER, feature=features.REMOVED_PROVISIONERS),
        "connection": replace(CONNECTION, feature=features.REMOVED_CONNECTION),
    },
    feature=features.REMOVED,
)
_CHECK = BlockKind(
    ("name",),
    blocks={
        "assert": replace(CONDITION, is_required=True),
        "data": replace(
            DATA, arguments={**_DEPENDS_ON, **_PROVIDER}, is_single=True, reserved=(*_REPETITION, "locals")
        ),
    },
    feature=features.CHECKS,
)

CONFIGURATION = BlockKind(
    blocks={
        "resource": RESOURCE,
        "data": DATA,
        "variable": VARIABLE,
        "locals": BlockKind(rest=Rest.ARGUMENTS),
        "output": _OUTPUT,
        "module": MODULE,
        "provider": PROVIDER,
        "terraform": _TERRAFORM,
        "import": _IMPORT,
        "moved": BlockKind(arguments={"from": _ADDRESS, "to": _ADDRESS}, feature=features.MOVED),
        "removed": _REMOVED,
        "check": _CHECK,
        "ephemeral": replace(DATA, feature=features.EPHEMERAL_VALUES),
        "action": _ACTION,
        "language": _LANGUAGE,
    }
)

_TOP = CONFIGURATION.blocks
_IN_BODIES = [RESOURCE, MODULE, DYNAMIC, *(kind for _, kind in RESOURCE.descendants())]

RESOURCE_MODES = tuple(name for name, kind in _TOP.items() if kind.labels == RESOURCE.labels)
# `list` is the one of query files.
REPEATABLE_BLOCKS = (*(name for name, kind in _TOP.items() if "for_each" in kind.arguments), "list")
# Blocks that say something of the module, and hold nothing to infer.
SETTINGS_BLOCKS = ("terraform", "language", "moved", "removed")
# These arguments name things without reading their values. `//` is a comment in JSON.
STATIC_ARGUMENTS = frozenset(
    {"//", "configuration_aliases"}
    | {name for kind in _IN_BODIES for name, argument in kind.arguments.items() if argument.form.is_static}
)
# The arguments of a module call that are not variables of the child.
META_ARGUMENTS = frozenset({"//", *MODULE.arguments})
CONDITION_BLOCKS = tuple(
    {name: None for name, kind in CONFIGURATION.descendants() if "error_message" in kind.arguments}
)
BLOCKS_WITH_SELF = ("provisioner", "connection", "postcondition", "action_trigger")
