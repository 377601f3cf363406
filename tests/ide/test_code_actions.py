import pytest

from tests.ide.marked import marked
from tests.server.samples import LOSSY, VARIABLES
from tfls.checking.checker import check_module
from tfls.ide.add_type import add_type, untyped_variable
from tfls.ide.code_actions import fix_all, quick_fixes
from tfls.ide.cursor import cursor_at

FILES = {"main.tf": LOSSY, "variables.tf": VARIABLES}


def offered(made):
    return quick_fixes(
        made.workspace, [one for one in check_module(made.workspace, made.folder) if "unused" not in one.rule]
    )


def test_every_quick_fix_clears_the_finding(project):
    actions = offered(project(FILES))
    assert [action.is_preferred for action in actions] == [True, False, False, False]
    assert actions[-1].title == "Ignore `lossy-conversion` on this line"
    for position in range(len(actions)):
        made = project(FILES)
        made.apply(offered(made)[position])
        assert [one.rule for one in made.findings() if "unused" not in one.rule] == []


def test_a_syntax_error_is_not_offered_for_ignoring(project):
    made = project("locals {\n  a = (\n}\n")
    assert [finding.rule for finding in made.findings()] == ["syntax-error"]
    assert offered(made) == []


def test_fix_all_takes_the_safe_fixes_of_one_file_and_leaves_no_trace(project):
    old = 'locals {\n  a = list("x")\n}\n'
    made = project({**FILES, "main.tf": LOSSY + old, "other.tf": old.replace(" a ", " b ")})
    action = fix_all(made.workspace, made.folder, made.folder / "main.tf")
    assert made.workspace.files.buffers == {}
    made.apply(action)
    assert made.read() == LOSSY + 'locals {\n  a = tolist(["x"])\n}\n'
    assert [finding.rule for finding in made.findings()] == ["lossy-conversion", "removed-function"]
    assert fix_all(made.workspace, made.folder, made.folder / "main.tf") is None


@pytest.fixture
def typed(project):
    """The text of `main.tf` once the variable at the cursor has been given a type, or None."""

    def add(files, version=None):
        made, place = marked(project, files, version)
        cursor = cursor_at(*place)
        variable = untyped_variable(cursor)
        action = variable and add_type(made.workspace, cursor.module, variable)
        assert made.workspace.files.buffers == {}
        if action:
            made.apply(action)
        return action and made.read()

    return add


@pytest.mark.parametrize(
    ("default", "type_"),
    [
        ("3", "number"),
        ('["a", "b"]', "list(string)"),
        ('{ a = "x" }', "map(string)"),
        ('{ name = "x", port = 1 }', "object({ name = string, port = number })"),
        ('[{ a = 1, b = "x" }, { a = 2 }]', "list(object({ a = number, b = optional(string) }))"),
    ],
)
def test_a_type_from_the_default(typed, default, type_):
    text = typed(f'variable "‸v" {{\n  default = {default}\n}}\n')
    assert text == f'variable "v" {{\n  type    = {type_}\n  default = {default}\n}}\n'


def test_a_block_on_one_line_is_opened_up(typed):
    assert typed('variable "‸v" { default = true }\n') == 'variable "v" {\n  type    = bool\n  default = true\n}\n'


def test_a_type_from_callers_and_tfvars(typed):
    variable = 'variable "‸v" {\n  default = []\n}\n'
    caller = 'module "m" {\n  source = "../"\n  v = [1]\n}\n'
    assert "list(number)" in typed({"main.tf": variable, "root/main.tf": caller})
    assert "list(bool)" in typed({"main.tf": variable, "prod.tfvars": "v = [true]"})


@pytest.mark.parametrize(
    "text",
    [
        'variable "‸v" {}',
        'variable "‸v" { type = any }',
        'variable "‸v" { default = [1, "a"] }',
        'variable "‸v" { default = [] }',
        'variable "‸v" { default = { name = "x", port = 1 } }\noutput "o" { value = [var.v, try(var.v.zone, null)] }',
        'variable "‸v" { default = { name = "x" } }\noutput "o" { value = [var.v, lookup(var.v, "port", 80)] }',
        'variable "‸v" { default = [{ a = 1, b = "x" }] }\noutput "o" { value = [var.v, [for x in var.v : can(x.c)]] }',
        'variable "‸v" { default = { a = 1, b = "x" } }\noutput "o" { value = [var.v, keys(var.v)] }',
        'variable "‸v" { default = ["a"] }\nlocals { same = var.v == ["a"] }',
    ],
)
def test_no_type_that_is_a_guess_or_would_change_a_value(typed, text):
    assert typed(text) is None


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("type = a‸ny", "type = list(string)"),
        ("type = list(any‸)", "type = list(string)"),
        ("type = li‸st(any)", None),
        ('type = any\n  description = "a‸ny"', None),
    ],
)
def test_a_type_is_offered_on_the_word_any(typed, declared, expected):
    text = typed(f'variable "v" {{\n  {declared}\n}}\noutput "o" {{ value = join(",", var.v) }}\n')
    assert (text and text.splitlines()[1].strip()) == expected


def test_no_optional_before_1_3(typed):
    assert typed('variable "‸v" { default = [{ a = 1, b = "x" }, { a = 2 }] }', "1.2.9") is None
