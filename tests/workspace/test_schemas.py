import json

import pytest

from tfls.schemas.bundle import BUNDLE, EARLIER, FOLDER
from tfls.workspace.provider_choice import Trust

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
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path / "cache"))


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
    releases = [*BUNDLE, *EARLIER]
    assert {*FOLDER.glob("*.zip"), *FOLDER.glob("*.gz")} == {entry.path for entry in releases}
    assert sum(entry.path.stat().st_size for entry in releases) <= 9_000_000
    assert all(f"{entry.source} | {entry.version} |" in (FOLDER / "README.md").read_text() for entry in releases)


def test_bundled_schemas_have_flags_and_no_descriptions(project):
    made = project("")
    schema = made.workspace.schema("resource", "random_password", made.folder)
    result, length = schema.attributes["result"], schema.attributes["length"]
    assert (result.is_computed, result.is_sensitive, result.is_argument) == (True, True, False)
    assert length.is_required
    assert schema.attributes["number"].is_deprecated
    assert not any(attribute.description for attribute in schema.attributes.values())


def requiring(version, source="hashicorp/aws", name="aws"):
    return f'terraform {{\n  required_providers {{\n    {name} = {{ source = "{source}", version = "{version}" }}\n  }}\n}}\n'


def locking(version):
    return f'provider "registry.terraform.io/hashicorp/aws" {{\n  version = "{version}"\n}}\n'


def test_a_schema_is_chosen_by_source_and_not_by_the_name_of_a_type(project):
    resources = 'resource "aws_vpc" "a" {}\n'
    assert project(requiring(">= 1", "acme/aws") + resources).type_of("aws_vpc.a.id") == "dynamic"
    made = project(requiring(">= 1", "registry.opentofu.org/HashiCorp/aws", "amazon"))
    assert made.workspace.schema("resource", "aws_vpc", made.folder, "amazon")


@pytest.mark.parametrize(
    ("files", "trust"),
    [
        ({}, Trust.PARTIAL),
        ({"main.tf": requiring(">= 4.0")}, Trust.PARTIAL),
        ({"main.tf": requiring("~> 6.0")}, Trust.PARTIAL),
        ({"main.tf": requiring(">= 6.90, < 7.0.0")}, Trust.PARTIAL),
        ({"main.tf": requiring("~> 6.20.0")}, Trust.FULL),
        ({"main.tf": requiring("~> 5.0")}, Trust.FULL),
        ({"main.tf": requiring(">= 3, < 6")}, Trust.FULL),
        ({"main.tf": requiring("~> 3.0")}, Trust.PARTIAL),
        ({"main.tf": requiring(">= 7.0")}, Trust.NONE),
        ({"main.tf": 'provider "aws" {\n  version = "~> 2.0"\n}\n'}, Trust.NONE),
        ({"main.tf": requiring(">= 4.0"), ".terraform.lock.hcl": locking("6.46.0")}, Trust.FULL),
        ({"main.tf": requiring(">= 4.0"), ".terraform.lock.hcl": locking("5.1.0")}, Trust.FULL),
        ({"main.tf": requiring(">= 4.0"), ".terraform.lock.hcl": locking("7.1.0")}, Trust.NONE),
        ({"caller/main.tf": requiring("~> 4.0") + 'module "m" {\n  source = "../"\n}\n'}, Trust.FULL),
        (
            {"caller/main.tf": 'module "m" { source = "../" }\n', "caller/.terraform.lock.hcl": locking("6.1.0")},
            Trust.FULL,
        ),
    ],
)
def test_a_bundled_schema_is_believed_as_far_as_its_version_fits(project, files, trust):
    made = project(files)
    providers = made.workspace.providers
    assert providers.trust(made.folder, providers.provider(made.folder, "aws")) is trust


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


def test_a_schemas_file_that_is_written_again_is_packed_once(project, tmp_path):
    for _ in range(2):
        made = project({"main.tf": VPC, "tfls.toml": 'schemas = "own.json"', "own.json": json.dumps(OWN)})
        assert made.workspace.read_schema_files(made.folder) != [{}]
    assert len(list((tmp_path / "cache/schemas").iterdir())) == 1
