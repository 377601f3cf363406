import json
import sys

import pytest

from tfls.schemas.archive import BUNDLED
from tfls.workspace.settings import Overrides

OWN = {
    "provider_schemas": {
        "example.com/acme/aws": {
            "resource_schemas": {
                "aws_vpc": {
                    "block": {
                        "attributes": {
                            "size": {"type": "number", "optional": True},
                            "pool": {"nested_type": {"nesting_mode": "list", "attributes": {"on": {"type": "bool"}}}},
                        }
                    }
                }
            }
        }
    }
}
VPC = 'resource "aws_vpc" "main" {\n  size = "large"\n}\n'
OWN_TYPE = "object({ pool = list(object({ on = bool })), size = number })"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("tfls.workspace.schemas.cache_folder", lambda name: tmp_path)


@pytest.fixture
def program(tmp_path):
    """A stand-in for Terraform that logs its calls, and fails while a file beside it says so."""
    path = tmp_path / "terraform"
    path.write_text(
        f"#!{sys.executable}\nimport os, sys\nopen({str(path)!r} + '.log', 'a').write(sys.argv[1] + ' ')\n"
        f"sys.exit('no such provider') if os.path.exists({str(path)!r} + '.broken') else print({json.dumps(OWN)!r})\n"
    )
    path.chmod(0o755)
    return path


def with_command(project, program, lock='provider "example.com/acme/aws" {}\n'):
    made = project({"main.tf": VPC, ".terraform.lock.hcl": lock})
    made.workspace.configure([made.folder], Overrides(schema_command=str(program)))
    return made


def test_bundled_schemas_type_resources_blocks_and_functions(project):
    made = project(
        'resource "aws_instance" "web" {\n  count = 2\n}\ndata "google_project" "own" {\n  for_each = toset(["a"])\n}\n'
    )
    assert made.type_of("aws_instance.web[*].root_block_device[0].volume_size") == "sequence(number)"
    assert (
        made.type_of("{ for key, found in data.google_project.own : key => found.labels }")
        == "object({ a = map(string) })"
    )
    assert made.type_of('provider::aws::arn_parse("a").region') == "string"
    assert made.type_of('provider::acme::anything("a")') == "dynamic"


def test_the_store_is_small_and_every_provider_is_credited():
    archives = list(BUNDLED.glob("*.zip"))
    assert len(archives) == 8
    assert sum(path.stat().st_size for path in archives) <= 6_000_000
    assert all(f"hashicorp/{path.stem} |" in (BUNDLED / "README.md").read_text() for path in archives)


def test_the_users_file_wins_and_may_give_errors(project):
    made = project({"main.tf": VPC, "tfls.toml": 'schemas = "own.json"', "own.json": json.dumps(OWN)})
    assert made.type_of("aws_vpc.main") == OWN_TYPE
    assert [(finding.severity, finding.rule) for finding in made.findings()] == [("error", "invalid-value")]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("own.json", "not the output of"), ("gone.json", "no such file"), ("../own.json", "outside the workspace")],
)
def test_a_bad_schema_file_is_named_and_the_bundled_ones_serve(project, name, cause):
    made = project({"main.tf": VPC, "tfls.toml": f'schemas = "{name}"', "own.json": "[]"})
    assert made.type_of("aws_vpc.main.cidr_block") == "string"
    (problem,) = made.workspace.problems
    assert cause in problem


def test_the_command_runs_once_for_each_lock_file(project, program):
    assert [with_command(project, program).type_of("aws_vpc.main") for _ in range(2)] == [OWN_TYPE] * 2
    assert program.with_suffix(".log").read_text() == "init providers "
    with_command(project, program, "# another lock file\n").findings()
    assert program.with_suffix(".log").read_text() == "init providers " * 2


def test_a_command_that_fails_is_survived(project, program):
    program.with_suffix(".broken").touch()
    made = with_command(project, program)
    assert made.type_of("aws_vpc.main.cidr_block") == "string"
    assert "no such provider" in next(iter(made.workspace.problems))


def test_a_repository_cannot_turn_the_command_on(project, program):
    made = project({"main.tf": VPC, ".terraform.lock.hcl": "", "tfls.toml": f'schema-command = "{program}"'})
    made.findings()
    assert not program.with_suffix(".log").exists()
    assert "no such setting" in next(iter(made.workspace.problems))
