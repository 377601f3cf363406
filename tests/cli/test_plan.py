"""`tfls plan`."""

import json
import subprocess

import pytest

from tests.cli.repositories import committed
from tests.tools import ENVIRONMENT, run_terraform, tool

ROOT = {
    "main.tf": """
        variable "zones" {
          type = set(string)
        }
        resource "terraform_data" "network" {
          input = { name = "main", open = false }
        }
        module "zone" {
          source   = "./zone"
          for_each = var.zones
          name     = each.key
          network  = terraform_data.network.id
        }
    """,
    "zone/main.tf": """
        variable "name" {}
        variable "network" {}
        resource "terraform_data" "host" {
          count            = 2
          input            = "${var.name}-${count.index}"
          triggers_replace = [var.network]
        }
    """,
    "envs/prod.tfvars": 'zones = ["a", "b \\"2\\""]\n',
    "envs/dev.tfvars": 'zones = ["a"]\n',
}


def test_the_json_has_terraforms_shape_and_values(project, tfls):
    made = project(ROOT)
    run_terraform(made.folder, "init")
    run_terraform(made.folder, "plan", "-var-file=envs/prod.tfvars", "-out=plan")
    theirs = json.loads(run_terraform(made.folder, "show", "-json", "plan").stdout)["resource_changes"]
    ours = tfls(made, "plan", "--scenario", "prod", "--format", "json").json["resource_changes"]

    def essence(row):
        change = row["change"]
        names = ("address", "module_address", "mode", "type", "name", "index", "provider_name")
        known = {name: part for name, part in change["after"].items() if part is not None}
        return (
            [row.get(name) for name in names],
            change["actions"],
            known,
            change["after_unknown"].get("triggers_replace"),
        )

    assert sorted(map(essence, ours), key=str) == sorted(map(essence, theirs), key=str)
    assert len(ours) == 5


def test_the_text_reads_like_terraforms(project, tfls):
    run = tfls(project(ROOT), "plan", "--scenario", "envs/dev.tfvars")
    assert (
        '  # module.zone["a"].terraform_data.host[1] will be created\n'
        '  + resource "terraform_data" "host" {\n'
        '      + input            = "a-1"\n'
        "      + triggers_replace = [(known after apply)]\n"
    ) in run.out
    assert (run.status, run.out.splitlines()[-1]) == (0, "Plan: 3 to add.")


def test_instances_that_cannot_be_known_are_named_and_not_guessed(project, tfls):
    made = project("""
        data "aws_vpcs" "all" {}
        resource "terraform_data" "peer" {
          for_each = toset(data.aws_vpcs.all.ids)
        }
        module "far" {
          source = "acme/far/aws"
        }
    """)
    found = tfls(made, "plan", "--format", "json").json
    reasons = {row["address"]: row["reason"] for row in found["not_planned"]}
    assert (found["resource_changes"], sorted(reasons)) == ([], ["module.far", "terraform_data.peer"])
    assert "data.aws_vpcs.all" in reasons["terraform_data.peer"]
    assert "tfls fetch" in reasons["module.far"]


def test_a_plan_that_would_fail_says_where(project, tfls):
    made = project('variable "n" {}\nresource "terraform_data" "a" {\n  input = tonumber(var.n)\n}\n')
    run = tfls(made, "plan", "--var", "n=x")
    assert (run.status, "the plan would fail: main.tf:3" in run.err) == (1, True)
    assert tfls(made, "plan", "--var", "n=1").status == 0


def test_a_terragrunt_unit_is_planned_with_its_inputs(project, tfls):
    unit = 'terraform {\n  source = "../../zone"\n}\ninputs = {\n  name    = "c"\n  network = { id = 1 }\n}\n'
    made = project(ROOT | {"live/c/terragrunt.hcl": unit})
    rows = tfls(made, "plan", "-C", "live/c", "--format", "json").json["resource_changes"]
    assert rows[0]["change"]["after"] == {"input": "c-0", "triggers_replace": ['{"id":1}']}


def test_a_short_name_must_mean_one_scenario(project, tfls):
    run = tfls(project(ROOT), "plan", "--scenario", "envs")
    assert (run.status, "several scenarios: envs/dev.tfvars, envs/prod.tfvars" in run.err) == (2, True)
    assert "only: defaults, envs/dev.tfvars" in tfls(project(ROOT), "plan", "--scenario", "rod.tfvars").err
    runs = [tfls(project(ROOT), "plan", "--scenario", name) for name in ("envs/prod.tfvars", "prod.tfvars", "prod")]
    assert runs == [runs[0]] * 3 and runs[0].status == 0


@pytest.mark.parametrize(
    "text",
    [
        'resource "terraform_data" "a" {}',
        'resource "terraform_data" "b" {\n  count = 0\n  inptu = 1\n}',
        'resource "terraform_data" "b" { depends_on = [terraform_data.gone] }',
        'resource "terraform_data" "b" {\n  count    = 1\n  for_each = {}\n}',
        'resource "terraform_data" "b" {}\nmoved {\n  from = terraform_data.a\n  to   = terraform_data.b\n}',
        'module "m" {\n  source = "./m"\n  count  = 0\n}',
        'module "n" { source = "./n" }',
    ],
)
def test_a_plan_fails_once_for_what_terraform_refuses_to_load(project, tfls, text):
    files = {
        "main.tf": 'resource "terraform_data" "a" {}\n',
        "m/main.tf": 'output "o" {}\n',
        "n/main.tf": 'variable "v" {}\n',
    }
    made = committed(project(files | {"a.tftest.hcl": 'run "r" { comand = plan }\n'}))
    assert tfls(made, "plan").status == 0
    made.write("more.tf", text)
    run = tfls(made, "plan")
    assert (run.status, run.err.count("the plan would fail")) == (1, 1)
    assert tfls(made, "diff").out.count("! the plan would fail") == 1
    (made.folder / "a.tftest.hcl").unlink()
    commands = ([tool("terraform-1.15.5", "terraform"), step] for step in ("init", "plan"))
    assert any(
        subprocess.run(one, cwd=made.folder, env=ENVIRONMENT, capture_output=True).returncode for one in commands
    )


@pytest.mark.parametrize("command", ["check", "plan", "diff", "eval", "type", "fmt", "annotate"])
def test_a_bad_setting_fails_every_command(project, tfls, command):
    made = committed(project({"main.tf": "locals {\n  a = 1\n}\n", "tfls.toml": "environment-files = 1\n"}))
    made.write("main.tf", "locals {\n  a = 2\n}\n")
    run = tfls(made, command)
    assert (run.status, "environment-files" in run.err) == (2, True)


def test_a_nested_block_may_have_the_name_of_a_meta_argument(project, tfls):
    made = project('resource "aws_eks_cluster" "a" {\nencryption_config {\nprovider {\nkey_arn = "k"\n}\n}\n}\n')
    (row,) = tfls(made, "plan", "--format", "json").json["resource_changes"]
    assert row["change"]["after"] == {"encryption_config": [{"provider": [{"key_arn": "k"}]}]}


def test_only_the_roots_backend_can_fail_a_plan(project, tfls):
    made = project(
        {"main.tf": 'module "m" { source = "./m" }\n', "m/main.tf": 'terraform {\n  backend "local" { bogus = 1 }\n}\n'}
    )
    assert [tfls(made, "plan", "-C", folder).status for folder in (".", "m")] == [0, 1]
