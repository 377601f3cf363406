"""The editor's features in Terragrunt's files."""

import pytest

from tests.ide.marked import marked
from tests.ide.test_rename import check, refusal
from tfls.ide.completion.complete import complete
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover
from tfls.ide.navigation import definitions
from tfls.ide.scenarios import ScenarioChoice

MODULES = {
    "app/main.tf": 'variable "size" {\n  description = "In GB."\n  type = number\n}\nvariable "disk" {\n  type = object({ zone = string })\n  default = null\n}\n',
    "net/terragrunt.hcl": "",
    "net/main.tf": 'output "ids" {\n  value = ["a"]\n}\n',
    "root.hcl": "locals {\n  stage = basename(path_relative_to_include())\n}\n",
}
HEAD = 'terraform {\n  source = "../app"\n}\ninclude "root" {\n  path = find_in_parent_folders("root.hcl")\n  expose = true\n}\ndependency "net" {\n  config_path = "../net"\n}\n'


def in_unit(project, text):
    return marked(project, {**MODULES, "live/terragrunt.hcl": HEAD + text})[1]


def hovered(place):
    shown = hover(cursor_at(*place), scenarios=ScenarioChoice(place[0]))
    return shown.type, " ".join(f"{note.text} {note.code}" for note in shown.notes)


def test_hover_has_types_and_values(project):
    assert hovered(in_unit(project, "inputs = { size = dependency.net.outputs.i‸ds }\n"))[0] == "tuple([string])"
    assert '"live"' in hovered(in_unit(project, "inputs = { size = include.root.locals.sta‸ge }\n"))[1]
    assert "In GB." in hovered(in_unit(project, "inputs = { si‸ze = 1 }\n"))[1]
    parent = {**MODULES, "root.hcl": MODULES["root.hcl"].replace("stage", "sta‸ge"), "live/terragrunt.hcl": HEAD}
    assert '"live"' in hovered(marked(project, parent)[1])[1]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("inputs = {\n  ‸\n}\n", ["size", "disk"]),
        ("inputs = merge({}, {\n  size = 1\n  ‸\n})\n", ["disk"]),
        ("inputs = {\n  disk = { ‸ }\n}\n", ["zone"]),
        ("inputs = {\n  size = dependency.net.outputs.‸\n}\n", ["ids"]),
        ("inputs = {\n  size = include.root.locals.‸\n}\n", ["stage"]),
    ],
)
def test_completion(project, text, labels):
    assert [one.label for one in complete(*in_unit(project, text)).suggestions] == labels


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("inputs = { si‸ze = 1 }\n", ("app", 0)),
        ("inputs = { disk = { zo‸ne = 1 } }\n", ("app", 5)),
        ("inputs = { size = dependency.net.outputs.i‸ds }\n", ("net", 0)),
        ("locals {\n  a = 1\n}\ninputs = { size = local.‸a }\n", ("live", 11)),
    ],
)
def test_definition(project, text, target):
    assert [(found.path.parent.name, found.line) for found in definitions(*in_unit(project, text))] == [target]


SOURCE = 'terraform {\n  source = "../app"\n}\n'
INCLUDE = 'include {\n  path = "../root.hcl"\n}\n'


@pytest.mark.parametrize(
    "files",
    [
        {"app/main.tf": 'variable "‸old" {}\n', "a/terragrunt.hcl": SOURCE + INCLUDE + 'inputs = { "«old»" = 1 }\n', "root.hcl": "inputs = { «old» = 2 }\n", "a/terraform.tfvars": "«old» = 3\n"},
        {"app/main.tf": 'variable "«old»" {}\n', "a/terragrunt.hcl": SOURCE + "inputs = { ‸old = 1 }\n", "b/terragrunt.hcl": "inputs = { old = 1 }\n", "b/main.tf": 'variable "old" {}\n'},
        {"app/main.tf": 'output "‸old" { value = 1 }\n', "a/terragrunt.hcl": SOURCE, "b/main.tf": "", "b/terragrunt.hcl": 'dependency "a" {\n  config_path  = "../a"\n  mock_outputs = { «old» = 1 }\n}\ninputs = { old = dependency.a.outputs.«old» }\n'},
    ],
)  # fmt: skip
def test_rename_goes_across_the_module_and_its_units(project, files):
    check(project, files)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a/terragrunt.hcl": SOURCE + INCLUDE, "b/terragrunt.hcl": INCLUDE, "b/main.tf": 'variable "old" {}\n', "root.hcl": "inputs = { old = 1 }\n"}, "another module"),
        ({"a/terragrunt.hcl": SOURCE + 'inputs = jsondecode("{\\"old\\": 1}")\n'}, "cannot all be followed"),
        ({"a/terragrunt.hcl": SOURCE.replace("../app", "git::https://example.com/a//app") + "inputs = { old = 1 }\n"}, "a unit's source may be this module"),
    ],
)  # fmt: skip
def test_a_rename_that_might_miss_an_input_is_refused(project, files, reason):
    assert reason in refusal(project, {"app/main.tf": 'variable "‸old" {}\n', **files})


def test_the_picker_lists_every_environment_and_unit(project):
    made = project({**MODULES, "live/terragrunt.hcl": HEAD, "app/envs/qa.tfvars": "size = 1\n"})
    offers = ScenarioChoice(made.workspace).offered(made.workspace.module(made.folder / "app"))
    assert [offer.name for offer in offers] == ["defaults", "envs/qa.tfvars", "live"]


def test_edits_to_a_unit_and_its_module_end_as_a_cold_start_does(project):
    made = project({**MODULES, "live/terragrunt.hcl": HEAD + "inputs = { size = include.root.locals.stage }\n"})

    def rules():
        return [finding.rule for finding in made.findings(folder=made.folder / "live")]

    assert rules() == ["invalid-value"]
    for name, text, expected in [
        ("root.hcl", "locals {\n  stage = 1\n}\n", []),
        ("app/main.tf", 'variable "sizes" {\n  default = 1\n}\n', ["unknown-input"]),
        ("live/terragrunt.hcl", HEAD.replace("../app", "../apps"), ["dangling-path"]),
    ]:
        made.workspace.files.set_buffer(made.folder / name, text)
        assert rules() == expected
