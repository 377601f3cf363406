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


def test_a_feature_comes_at_another_version_in_each_program(tmp_path):
    versions = versions_of(tmp_path, {".opentofu-version": "1.10.0"})
    assert versions.has(features.DEPRECATION)
    assert not versions.has(features.EPHEMERAL_VALUES)


def test_a_fix_needs_the_feature_on_the_oldest_version_too(tmp_path):
    versions = versions_of(tmp_path, {"main.tf": 'terraform { required_version = ">= 1.1" }\n'})
    assert versions.all_have(features.NULLABLE)
    assert versions.has(features.OPTIONAL_ATTRIBUTES)
    assert not versions.all_have(features.OPTIONAL_ATTRIBUTES)
