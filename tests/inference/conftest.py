import pytest

from tests.differential.inputs import declarations
from tests.inference.strings import module_of
from tfls.inference.modules.units import expression_unit
from tfls.syntax.document import parse_expression
from tfls.types.printing import format_type
from tfls.values.constants import NotConstantError, to_python
from tfls.values.join import plain_type

pytest.register_assert_rewrite("tests.inference.tables")


class Inferred:
    """`constant` is `...` where the value is not wholly known."""

    def __init__(self, value, failures):
        self.type = format_type(plain_type(value.type))
        self.failures = failures
        try:
            self.constant = to_python(value)
        except NotConstantError:
            self.constant = ...


@pytest.fixture(scope="session")
def infer():
    """Infers an expression over the variables of the differential test."""
    modules = {}

    def run(expression, version="1.15.5"):
        if version not in modules:
            modules[version] = module_of(declarations(version != "0.13.7"), version)
        return Inferred(*modules[version].evaluate(expression_unit(parse_expression(expression).whole)))

    return run
