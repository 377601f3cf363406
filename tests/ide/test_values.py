"""Values on hover, and the scenarios that they are for."""

import pytest

from tests.ide.marked import marked
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover, whole_text
from tfls.ide.scenarios import ScenarioChoice

NAMES = 'variable "names" { default = ["a", "b"] }\n'
SECRET = 'variable "s" {\n  default = { k = "hunter2" }\n  sensitive = true\n}\n'


@pytest.fixture
def shown(project):
    def at_mark(files, scenario=""):
        made, place = marked(project, files)
        notes = hover(cursor_at(*place), scenarios=ScenarioChoice(made.workspace, scenario)).notes
        return next(((note.text, note.code) for note in notes if "with " in note.text.lower()), None)

    return at_mark


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("locals { ‸a = [for n in var.names : upper(n)] }", '["A", "B"]'),
        ('locals { a = cidr‸subnet("10.0.0.0/16", 8, length(var.names)) }', '"10.0.2.0/24"'),
        ('locals { a = { ‸b = "x-${var.names[0]}" } }', '"x-a"'),
        ("locals { a = [for ‸n in var.names : n] }", '"a"\n"b"'),
        ('locals { a = [for n in var.names : up‸per(n) if n != "a"] }', '"B"'),
        ("locals { a = [for n in range(9) : ‸n] }", "0\n1\n2\n3\n# and 5 more"),
        ('resource "terraform_data" "a" {\n  for_each = toset(var.names)\n  input = each.val‸ue\n}', '"a"\n"b"'),
        ('resource "terraform_data" "a" {\n  ‸input = [uuid(), 1]\n}', "[(known after apply), 1]"),
        (r'locals { ‸a = upper("a`\u001b$${") }', r'"A`\u001b$${"'),
        ('variable "‸other" { default = { a = 1, bcd = [] } }', "{\n  a   = 1\n  bcd = []\n}"),
    ],
)
def test_the_value_with_the_defaults(shown, text, code):
    caption, found = shown(NAMES + text)
    assert caption.startswith("With the defaults") and found == code


@pytest.mark.parametrize("text", ['locals { a = "x‸" }', 'variable "v" {}\nlocals { ‸a = upper(var.v) }'])
def test_nothing_is_said_of_a_literal_or_an_unknown(shown, text):
    assert shown(text) is None


@pytest.mark.parametrize(
    "text",
    [
        *("locals { ‸a = var.s.k }", "locals { a = [for ‸v in var.s : 1] }", "locals { a = [for v in var.s : up‸per(v)] }"),
        *("locals { a = var.s[*].‸k }", 'locals { a = "%{ for v in var.s }${‸v}%{ endfor }" }'),
        'resource "a_b" "c" {\n  dynamic "d" {\n    for_each = var.s\n    content { e = d.val‸ue }\n  }\n}',
    ],
)  # fmt: skip
def test_a_secret_is_never_shown(shown, text):
    assert shown(SECRET + text)[1] == "(sensitive)"


def test_a_failure_and_a_bad_tfvars_file_are_named(shown):
    assert shown(NAMES + "locals { ‸a = var.names[2] }")[0].startswith("It fails with the defaults: ")
    files = {"main.tf": NAMES + "locals { ‸a = var.names }", "terraform.tfvars": "names = ["}
    assert shown(files)[0].startswith("No value with the defaults and terraform.tfvars: terraform.tfvars:1: ")


CALLED = {
    "child/main.tf": NAMES + "locals { ‸a = length(var.names) }",
    "child/prod.tfvars": "names = []",
    "main.tf": 'module "c" {\n  source = "./child"\n  count = 2\n  names = range(count.index + 4)\n}',
}


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("prod.tfvars", ("With `prod.tfvars`:", "0")),
        ("module.c in ..", ("With `module.c in ..`, in turn:", "4\n5")),
        ("gone.tfvars", ("With the defaults:", "2")),
    ],
)
def test_a_chosen_scenario(shown, scenario, expected):
    assert shown(CALLED, scenario) == expected


def test_the_scenarios_on_offer(project):
    made, place = marked(project, CALLED)
    offered = ScenarioChoice(made.workspace).offered(cursor_at(*place).module)
    assert [scenario.name for scenario in offered] == ["defaults", "prod.tfvars", "module.c in .."]


def test_a_long_value_is_cut_and_can_be_had_whole(project, shown):
    text = 'locals { ‸a = { for n in range(40) : "k${n}" => n } }'
    assert shown(text)[1].endswith("\n# and 30 more lines")
    made, place = marked(project, text)
    whole = whole_text(cursor_at(*place), ScenarioChoice(made.workspace))
    assert "k39 = 39\n" in whole and "k39 = number\n" in whole


def test_the_setting_may_name_a_scenario_by_its_end(project):
    made = project({"main.tf": 'variable "n" {}\n', "envs/prod.tfvars": "n = 1\n", "envs/preprod.tfvars": "n = 2\n"})
    chosen = ScenarioChoice(made.workspace, "prod.tfvars").current(made.workspace.module(made.folder))
    assert chosen.name == "envs/prod.tfvars"


def test_the_inputs_of_a_unit_are_shown_without_the_secret_ones(shown):
    variables = 'variable "pw" { sensitive = true }\nvariable "n" {}\n'
    unit = 'locals { pw = "hunter2" }\n‸inputs = merge({ n = 12 }, { pw = local.pw })\n'
    assert shown({"main.tf": variables, "terragrunt.hcl": unit})[1].split() == [
        "{",
        "n",
        "=",
        "12",
        "pw",
        "=",
        "(sensitive)",
        "}",
    ]
