import pytest

from tfls.language import features
from tfls.workspace.settings import Overrides
from tfls.workspace.workspace import Workspace


def versions_of(folder, files):
    for name, text in {"main.tf": "", **files}.items():
        (folder / name).write_text(text)
    return Workspace([folder], Overrides(), ()).versions(folder)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "Terraform 1.15.5"),
        ({"extra.tofu": ""}, "OpenTofu 1.12.0"),
        ({"main.tf": 'module "m" {\n  lifecycle {\n    enabled = true\n  }\n}\n'}, "OpenTofu 1.12.0"),
        ({"main.tf": 'module "m" {\n  enabled = true\n  lifecycle {}\n}\n'}, "Terraform 1.15.5"),
        ({"main.tf": 'variable "a" {\n  type = "list"\n}\n'}, "Terraform 0.11.14"),
        ({"main.tf": 'variable "a" {\n  type = "list"\n}\nlocals {\n  b = var.a\n}\n'}, "Terraform 1.15.5"),
        ({"main.tofu": "terraform {}\n"}, "Terraform 1.15.5"),
        ({"main.tofu": "terraform {}\n", ".opentofu-version": "1.9.0"}, "OpenTofu 1.9.0"),
        ({"main.tofu": "locals {}\n"}, "OpenTofu 1.12.0"),
        ({"main.tf": 'language {\n  compatible_with { opentofu = ">= 1.14" }\n}\n'}, "OpenTofu 1.14.0"),
        ({"main.tf": 'locals {\n  a = "${list(try(1))}"\n}\n'}, "Terraform 1.15.5"),
        ({"main.tf": 'locals {\n  a = "${list(1)}"\n}\n', ".terraform.lock.hcl": ""}, "Terraform 1.15.5"),
        ({"main.tf": 'resource "aws_vpc" "a" {\n  tags {\n    a = "${var.a}"\n  }\n}\n'}, "Terraform 0.11.14"),
        ({"main.tf": 'resource "aws_vpc" "a" {\n  tags = {\n    a = "${var.a}"\n  }\n}\n'}, "Terraform 1.15.5"),
        ({"main.tf": 'resource "a_b" "c" { count = 1 }\nlocals { a = "${a_b.c.id}" }\n'}, "Terraform 0.11.14"),
        ({"main.tf": 'resource "a_b" "c" { count = 1 }\nlocals { a = "${a_b.c.0.id}" }\n'}, "Terraform 1.15.5"),
        ({".terraform-version": "# ours\r\nv1.3.2 # for now\r\n"}, "Terraform 1.3.2"),
        ({".terraform-version": "latest:^0.13"}, "Terraform 0.13.7"),
        ({".terraform-version": "latest:^1\\.5\\.[0-9]\\+$"}, "Terraform 1.5.7"),
        ({".terraform-version": "latest:(a*)*["}, "Terraform 1.15.5"),
        (
            {".terraform-version": "min-required", "a.tf": 'terraform { required_version = ">= 1.2" }'},
            "Terraform 1.2.0",
        ),
        (
            {".terraform-version": "latest-allowed", "a.tf": 'terraform { required_version = "~> 1.2.0" }'},
            "Terraform 1.2.9",
        ),
        ({".opentofu-version": "latest:^1.9"}, "OpenTofu 1.9.4"),
        ({".tool-versions": "terraform latest:1.4\n"}, "Terraform 1.4.7"),
        ({".opentofu-version": "1.8.2\n"}, "OpenTofu 1.8.2"),
        ({".tool-versions": "nodejs 20.1.0\nopentofu 1.9.1\n"}, "OpenTofu 1.9.1"),
        ({".tool-versions": "terraform 1.9.1\n"}, "Terraform 1.9.1"),
        ({".terraform.lock.hcl": 'provider "registry.opentofu.org/hashicorp/null" {}\n'}, "OpenTofu 1.12.0"),
        ({"tfls.toml": 'program = "opentofu"\nterraform-version = "1.7.0"\n'}, "OpenTofu 1.7.0"),
        ({"extra.tofu": 'terraform { required_version = "~> 1.8.0" }\n'}, "OpenTofu 1.8.5"),
    ],
)
def test_the_program_is_detected(tmp_path, files, expected):
    versions = versions_of(tmp_path, files)
    assert f"{versions.program} {versions.in_use}" == expected


def test_tfenv_goes_by_its_variable_and_then_by_the_nearest_file(tmp_path, monkeypatch):
    (tmp_path / ".terraform-version").write_text("0.13.7")
    (inner := tmp_path / "inner").mkdir()
    assert str(versions_of(inner, {}).in_use) == "0.13.7"
    assert str(versions_of(inner, {".terraform-version": "latest"}).in_use) == "1.15.5"
    monkeypatch.setenv("TFENV_TERRAFORM_VERSION", "1.1.9")
    assert str(versions_of(inner, {}).in_use) == "1.1.9"


def test_a_feature_comes_at_another_version_in_each_program(tmp_path):
    versions = versions_of(tmp_path, {".opentofu-version": "1.10.0"})
    assert versions.has(features.DEPRECATION)
    assert not versions.has(features.EPHEMERAL_VALUES)


def test_a_fix_needs_the_feature_on_the_oldest_version_too(tmp_path):
    versions = versions_of(tmp_path, {"main.tf": 'terraform { required_version = ">= 1.1" }\n'})
    assert versions.all_have(features.NULLABLE)
    assert versions.has(features.OPTIONAL_ATTRIBUTES)
    assert not versions.all_have(features.OPTIONAL_ATTRIBUTES)
