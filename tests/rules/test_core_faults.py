"""Every fix that is offered for the conversion, the escaping and the nested map in `examples/`, through the real Terraform."""

import pytest

from tests.tools import ROOT, applied_outputs

CONCAT = (ROOT / "examples/lossy-concat/main.tf").read_text()
ESCAPED = (ROOT / "examples/escaped-quotes/cdk.tf.json").read_text()
NESTED = (ROOT / "examples/legacy-nested-map/main.tf").read_text()
DISKS = '[{"isLocked":false,"label":"scratch"},{"isLocked":true,"label":"archive"}]'
FROM_0_13 = 'terraform {\n  required_version = ">= 0.13"\n}\n'
ESCAPED_IN_HCL = r"""variable "secrets" {
  default = { "db-password" = "arn" }
}

output "result" {
  value = "{\"secret\":\"${var.secrets[\"db-password\"]}\"}"
}
"""

FILL = "Fill in `locked` with `merge` first"
CAST = "Convert `locked` back with `tobool`"
OPTIONAL = "Declare `locked` as optional in `var.scratch_disks`"
UNESCAPE = "Remove the extra escaping"
REBUILD = "Rebuild the document with `jsonencode`"
HOIST = "Move the expression into `local.db_password`"


def offered(made):
    (finding,) = made.findings()
    return {fix.title: fix for fix in finding.fixes}


@pytest.mark.parametrize(
    ("files", "version", "titles", "intended"),
    [
        (CONCAT, "1.15.5", [FILL, CAST, OPTIONAL], DISKS),
        ({"cdk.tf.json": ESCAPED}, "1.15.5", [UNESCAPE, REBUILD, HOIST], [{"name": "app", "memory": 512, "secret": "arn:secret:db"}]),
        (ESCAPED_IN_HCL, "0.13.7", [UNESCAPE, REBUILD, HOIST], '{"secret":"arn"}'),
        (ESCAPED_IN_HCL, "0.11.14", [UNESCAPE, HOIST], '{"secret":"arn"}'),
        (NESTED, "0.11.14", ["Move the map into `local.result`", "Build it with `map()`"], {"database": {"engine": "postgres"}}),
    ],
    ids=["concat", "json", "hcl", "hcl on 0.11", "nested map"],
)  # fmt: skip
def test_each_offered_fix_gives_the_intended_value(project, files, version, titles, intended):
    assert list(offered(project(files, version))) == titles
    for title in titles:
        made = project(files, version)
        made.apply(offered(made)[title])
        assert made.findings() == [], title
        assert applied_outputs(made.folder, version)["result"] == intended, title


def test_the_faults_are_real(project):
    assert '"isLocked":"true"' in applied_outputs(project(CONCAT).folder)["result"]
    assert '"isLocked":true' not in applied_outputs(project(CONCAT).folder, "0.13.7")["result"]
    assert applied_outputs(project(NESTED).folder, "0.11.14")["result"] == {"database": [{"engine": "postgres"}]}


@pytest.mark.parametrize("in_use", ["0.13.7", "1.15.5"])
def test_the_preferred_fix_is_right_on_the_oldest_version_allowed(project, in_use):
    made = project(FROM_0_13 + CONCAT, in_use)
    (finding,) = made.findings()
    assert not any("optional" in fix.title or (fix.title == CAST and fix.is_evident) for fix in finding.fixes)
    made.apply(finding.preferred_fix)
    assert applied_outputs(made.folder, "0.13.7")["result"] == DISKS
    assert applied_outputs(made.folder, "1.15.5")["result"] == DISKS


def test_the_finding_says_that_older_versions_differ(project):
    (finding,) = project(FROM_0_13 + CONCAT).findings()
    assert "drops the attribute" in finding.notes[-1]
    assert "encoded as a string here" in [text for _, text in finding.related]


def test_map_calls_are_not_offered_for_values_of_different_types(project):
    mixed = NESTED.replace("    database", '    name = "edge"\n    database')
    assert list(offered(project(mixed))) == ["Move the map into `local.result`"]


def test_nested_maps_are_silent_from_0_12_and_in_a_called_module(project):
    assert project(NESTED, "0.12.31").findings() == []
    made = project({"main.tf": 'module "m" { source = "./m" }', "m/main.tf": NESTED}, "0.11.14")
    assert made.type_of("module.m.result") == "object({ database = object({ engine = string }) })"
    assert project(NESTED).type_of("output.result") == "object({ database = tuple([object({ engine = string })]) })"


def test_a_generated_file_names_its_construct_and_has_no_safe_fix(project):
    (finding,) = project({"cdk.tf.json": ESCAPED}).findings()
    assert "`shop/task`" in finding.notes[-1]
    assert "`Fn.jsonencode` or a `TerraformLocal`" in finding.help
    assert not any(fix.is_safe for fix in finding.fixes)
    assert ESCAPED[finding.location.start : finding.location.end] == r"${var.secrets[\\\"db-password\\\"]}"


def test_a_fix_that_would_bring_a_new_finding_is_not_offered(project):
    text = 'resource "terraform_data" "a" {\n  for_each = { x = { y = 1 } }\n  input = "n${each.value[\\"y\\"]}"\n}\n'
    assert list(offered(project(text))) == [UNESCAPE]
