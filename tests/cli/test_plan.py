"""`tfls plan`."""

import json

from tests.tools import run_terraform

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
    assert (run.status, "only: defaults, envs/dev.tfvars, envs/prod.tfvars" in run.err) == (2, True)


def test_a_nested_block_may_have_the_name_of_a_meta_argument(project, tfls):
    made = project('resource "aws_eks_cluster" "a" {\nencryption_config {\nprovider {\nkey_arn = "k"\n}\n}\n}\n')
    (row,) = tfls(made, "plan", "--format", "json").json["resource_changes"]
    assert row["change"]["after"] == {"encryption_config": [{"provider": [{"key_arn": "k"}]}]}
