"""The blocks of `.tftest.hcl`, `.tofutest.hcl` and `.tfmock.hcl` files."""

from dataclasses import replace

from tfls.language import features
from tfls.language.blocks import CONDITION, PROVIDER, VARIABLE
from tfls.language.model import Argument, BlockKind, Form, Rest
from tfls.types import model as types

_TEXT = Argument(Form.CONSTANT, types.STRING)
_PARALLEL = {"parallel": Argument(Form.CONSTANT, types.BOOL, feature=features.TEST_PARALLELISM)}
_DURING = {"override_during": Argument(Form.KEYWORD, keywords=("plan", "apply"), feature=features.TEST_OVERRIDE_DURING)}
_TARGET = {"target": Argument(Form.ADDRESS, is_required=True)}
_VARIABLES = BlockKind(rest=Rest.ARGUMENTS, is_single=True)

_OVERRIDE = BlockKind(arguments={**_TARGET, "values": Argument(), **_DURING}, feature=features.TEST_MOCKS)
_OVERRIDES = {
    "override_resource": _OVERRIDE,
    "override_data": _OVERRIDE,
    "override_module": replace(_OVERRIDE, arguments={**_TARGET, "outputs": Argument(), **_DURING}),
}
_MOCK = BlockKind(("type",), {"defaults": Argument(), **_DURING})

MOCK_FILE = BlockKind(
    blocks={"mock_resource": _MOCK, "mock_data": _MOCK, "override_resource": _OVERRIDE, "override_data": _OVERRIDE}
)
_MOCK_PROVIDER = BlockKind(
    ("name",),
    {
        "alias": _TEXT,
        "source": replace(_TEXT, feature=features.TEST_MOCK_FILES),
        "for_each": Argument(feature=features.TEST_MOCK_FOR_EACH),
        **_DURING,
    },
    MOCK_FILE.blocks,
    feature=features.TEST_MOCKS,
)
_PLAN_OPTIONS = BlockKind(
    arguments={
        "mode": Argument(Form.KEYWORD, keywords=("normal", "refresh-only")),
        "refresh": Argument(Form.CONSTANT, types.BOOL),
        "replace": Argument(Form.REFERENCES),
        "target": Argument(Form.REFERENCES),
    },
    is_single=True,
)
_RUN = BlockKind(
    ("name",),
    {
        "command": Argument(Form.KEYWORD, keywords=("plan", "apply")),
        "providers": Argument(Form.PROVIDER_MAP),
        "expect_failures": Argument(Form.REFERENCES),
        "state_key": replace(_TEXT, feature=features.TEST_STATE_KEYS),
        **_PARALLEL,
    },
    {
        "variables": _VARIABLES,
        "assert": CONDITION,
        "module": BlockKind(
            arguments={"source": replace(_TEXT, is_required=True), "version": Argument(Form.VERSION_CONSTRAINT)},
            is_single=True,
        ),
        "plan_options": _PLAN_OPTIONS,
        **_OVERRIDES,
    },
)

TEST_FILE = BlockKind(
    blocks={
        "run": _RUN,
        "variables": _VARIABLES,
        "provider": PROVIDER,
        "mock_provider": _MOCK_PROVIDER,
        **_OVERRIDES,
        "variable": replace(VARIABLE, feature=features.TEST_VARIABLE_BLOCKS),
        "test": BlockKind(arguments=_PARALLEL, feature=features.TEST_PARALLELISM, is_single=True),
    }
)
