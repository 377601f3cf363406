"""Generated expressions and typed values get the same answer from tfls as from the real programs."""

import pytest

from tests.differential.agreement import objection
from tests.differential.comparison import Comparison
from tests.differential.generator import functions_in
from tests.differential.grammar import FORMS, OF_EVERY_SORT
from tests.differential.oracle import Answer, Program
from tfls.inference.functions.table import FUNCTIONS
from tfls.inference.modules.units import expression_unit
from tfls.syntax.document import parse_expression

# Their results are unknown until the apply, and `try` around an unknown tells nothing.
IMPURE = {"bcrypt", "plantimestamp", "timestamp", "uuid"}


@pytest.mark.parametrize(("name", "count"), [("terraform-1.15.5", 2000), ("terraform-0.13.7", 400), ("opentofu", 400)])
def test_a_seeded_run_agrees(name, count):
    comparison = Comparison(Program(name)).run(count, seed=1)
    assert [str(found) for found in comparison.disagreements] == []
    assert comparison.counts["succeed"] > count / 2


def test_the_grammar_calls_every_function_that_needs_no_file():
    called = set().union(*(functions_in(form) for forms in (*FORMS.values(), OF_EVERY_SORT) for form in forms))
    wanted = {name for name in FUNCTIONS if "file" not in name and "::" not in name}
    assert wanted - called == IMPURE


@pytest.mark.parametrize(
    ("expression", "answer", "said"),
    [
        ("[1]", Answer(["list", "number"], [1]), "unsound type"),
        ("{ a = 1 }", Answer(["object", {"a": "number"}], {"a": 2}), "wrong constant"),
        ("tolist([1])", Answer(["list", "number"], [1, 1]), "wrong constant"),
        ('"a"', Answer("string", None), "wrong constant"),
        ("[][0]", Answer("number", 1), "false alarm"),
    ],
)
def test_a_wrong_inference_is_noticed(project, expression, answer, said):
    made = project("")
    value, failures = made.workspace.module(made.folder).evaluate(expression_unit(parse_expression(expression).whole))
    assert objection(answer, value, failures).startswith(said)
