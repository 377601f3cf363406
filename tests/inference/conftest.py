import pytest

from tests.differential.inputs import declarations
from tests.projects import Project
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
def infer(tmp_path_factory):
    """Infers an expression over the variables of the differential test."""
    modules = {}

    def run(expression, version="1.15.5"):
        if version not in modules:
            made = Project(tmp_path_factory.mktemp("module"), declarations(version != "0.13.7"), version)
            modules[version] = made.workspace.module(made.folder)
        return Inferred(*modules[version].evaluate(parse_expression(expression).whole))

    return run
