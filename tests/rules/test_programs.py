"""Where the answer depends on the program or its version. The real OpenTofu judges its own mistakes."""

import subprocess

import pytest

from tests.rules.test_mistakes import _files
from tests.tools import ENVIRONMENT, tool

TOFU = " --- .opentofu-version 1.11.5"
REPEATED = 'provider "terraform" {; alias = "by"; for_each = { a = 1 }; }; '
OPENTOFU_MISTAKES = [
    ("invalid-meta-argument", REPEATED + 'DATA "a" { provider = terraform.by«|["a"]» }'),
    ("invalid-meta-argument", REPEATED + 'CHILD providers = { terraform = terraform.by«|["a"]» }; } --- m/main.tf DATA "a" {}'),
    ("invalid-meta-argument", 'provider "terraform" { alias = "by" }; DATA "a" { provider = terraform.by«["a"]|» }'),
    ("invalid-repetition", 'provider "terraform" {; alias = "by"; for_each = «["a"]|toset(["a"])»; }'),
    ("unknown-until-apply", 'DATA "b" {}; DATA "a" {; lifecycle { enabled = «terraform_data.b.id|path.root» == "x" }; }'),
    ("misplaced-secret", 'DATA "a" {; lifecycle { enabled = «sensitive|tobool»(true) }; }'),
    ("type-error", 'DATA "a" {; lifecycle { enabled = length(path.root)«| > 0» }; }'),
    ("variable-not-allowed", 'module "m" {; for_each = toset(["m"]); source = "./«${each.key}|m»"; } --- m/main.tf'),
    ("variable-not-allowed", 'variable "s" {; default = "./m"; sensitive = true; }; module "m" { source = «var.s|nonsensitive(var.s)» } --- m/main.tf'),
    ("variable-not-allowed", 'DATA "a" {}; locals { p = «terraform_data.a.id|"a"» }; terraform {; backend "local" { path = local.p }; }'),
    ("variable-not-allowed", 'locals { path = "a" }; terraform {; backend "local" { path = local.«pth|path» }; }'),
    ("invalid-setting", 'variable "v" {; default = 1; deprecated = "« |Use w.»"; }'),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "case"), OPENTOFU_MISTAKES)
def test_a_mistake_is_one_finding_and_opentofu_refuses_only_that_side(project, rule, case):
    for side, rules in ((1, [rule]), (2, [])):
        made = project(_files(case + TOFU, side))
        assert [finding.rule for finding in made.findings()] == rules
        steps = ["init", "plan"] if "module" in made.read() or "backend" in made.read() else ["plan"]
        commands = ([tool("opentofu", "tofu"), step, "-input=false"] for step in steps)
        runs = (subprocess.run(command, cwd=made.folder, env=ENVIRONMENT, capture_output=True) for command in commands)
        assert any(run.returncode for run in runs) == bool(rules)


@pytest.mark.parametrize(
    "case",
    [
        'provider "null" { alias = "b" }; resource "null_resource" "a" { provider = null.b }; resource "null_resource" "b" { provider = "null.b" }; resource "null_resource" "c" { provider = null }',
        'provider "null" { alias = "b" }; CHILD providers = { null = null, null.c = null.b }; } --- m/main.tf terraform {; required_providers {; null = { source = "hashicorp/null", configuration_aliases = [null.c] }; }; }',
        'terraform {; backend "etcdv3" { prefix = var.gone }; } --- override.tf terraform {; backend "local" {}; }',
        'provider "tls" {; proxy { uri = var.gone }; } --- override.tf provider "tls" {; proxy { from_env = false }; }',
        'variable "a" { description = "Or logs-$${var.b} here." }; variable "b" { default = "in $${var.a}" }',
        'variable "a" {} --- tests/terraform.tfvars b = 1 --- tests/a.tftest.hcl run "a" {; assert {; condition = var.a == var.b; error_message = "No."; }; }',
        '--- a.tftest.hcl run "a" {}; run "a" {}' + TOFU,
        'output "o" { value = templatestring("$${a}", { a = 1 }) }' + TOFU,
        'resource "aws_vpc" "a" {; for_each = toset(["a"]); provider = aws.by_region[each.key]; }; terraform {; required_providers {; aws = { configuration_aliases = [aws.by_region] }; }; }',
    ],
)  # fmt: skip
def test_what_works_is_quiet(project, case):
    assert project(_files(case, 1)).findings() == []


@pytest.mark.parametrize(
    ("constraint", "others", "expected"),
    [
        ("1.15.5", {}, "Terraform 1.15.5"),
        ("~> 1.11.0", {}, "OpenTofu 1.11.4"),
        (">= 1.0", {}, "Terraform 1.15.5"),
        (">= 1.0", {"state.tf": "terraform {\n  encryption {}\n}\n"}, "OpenTofu 1.11.4"),
        (">= 1.0", {".opentofu-version": "1.10.0"}, "OpenTofu 1.10.0"),
    ],
)
def test_which_of_two_pinned_programs_is_meant(project, constraint, others, expected):
    settings = f'terraform {{\n  required_version = "{constraint}"\n}}\n'
    made = project({"main.tf": settings, ".tool-versions": "terraform 1.15.5\nopentofu 1.11.4\n", **others})
    versions = made.workspace.versions(made.folder)
    assert f"{versions.program} {versions.in_use}" == expected


@pytest.mark.parametrize(
    ("constraint", "version"), [(">= 1.3", "1.5.7"), (">= 1.9", "1.9.0"), ("~> 1.3.0", "1.3.10"), ("1.10.2", "1.10.2")]
)
def test_an_example_names_a_version_that_the_module_allows(project, constraint, version):
    case = f'terraform {{ required_version = "{constraint}" }}; variable "a" {{; type = object({{ b = bool }}); default = null; }}; output "o" {{ value = var.a != null && var.a.b }}'  # fmt: skip
    (finding,) = project(_files(case, 1)).findings(hints=True)
    assert finding.example.terraform == version
