import pytest

from tests.workspace.test_schemas import locking, requiring
from tfls.schemas.bundle import bundled_schemas, releases_of, schemas_after

EIP = 'resource "aws_eip" "a" {\n  vpc = true\n}\n'
QUEUE = 'resource "aws_sqs_queue" "a" {\n  zz_invented = true\n}\n'
CALL = 'module "c" {\n  source = "./c"\n}\n'
UNIT = 'terraform {\n  source = "../"\n}\n'
GENERATING = f'generate "a" {{\n  path = "a_override.tf"\n  contents = <<EOF\n{requiring("~> 5.0")}EOF\n}}\n'


def unknown(made, folder=None):
    found = made.findings(hints=True, folder=folder and made.folder / folder)
    return [(finding.severity, finding.message) for finding in found if finding.rule.startswith("unknown")]


@pytest.mark.parametrize(
    ("files", "major"),
    [
        ({}, 6),
        ({"main.tf": "", "u/terragrunt.hcl": UNIT, "u/.terraform.lock.hcl": locking("4.1.0")}, 4),
        ({"main.tf": requiring(">= 3.0"), "u/terragrunt.hcl": UNIT + GENERATING}, 5),
        ({"main.tf": requiring("~> 4.0")}, 4),
        ({"main.tf": requiring(">= 3, < 6")}, 5),
        ({"main.tf": requiring("~> 2.0")}, 3),
        ({"main.tf": requiring(">= 3.0"), ".terraform.lock.hcl": locking("4.1.0")}, 4),
        ({"main.tf": requiring("~> 5.0"), ".terraform.lock.hcl": locking("4.1.0")}, 5),
        ({"main.tf": requiring(">= 3.0") + CALL, "c/main.tf": requiring("< 5.0")}, 4),
        ({"main.tf": requiring(">= 3.0") + "/*\n" + CALL + "*/\n", "c/main.tf": requiring("< 5.0")}, 6),
        ({"main.tf": requiring("~> 4.0"), "override.tf": requiring("~> 5.0")}, 5),
        ({"r/main.tf": 'module "m" { source = "../" }\n' + CALL, "r/c/main.tf": requiring("~> 4.0")}, 4),
        (
            {
                "r/main.tf": requiring("~> 5.0") + 'module "m" { source = "../" }\n',
                "s/main.tf": 'module "m" { source = "../" }\n',
            },
            5,
        ),
    ],
)
def test_the_whole_configuration_decides_the_major_version(project, files, major):
    made = project(files)
    assert made.workspace.providers.provider(made.folder, "aws").bundled.version.major == major


@pytest.mark.parametrize(("files", "major"), [({}, 4), ({"a/terragrunt.hcl": ""}, 6)])
def test_a_unit_does_not_take_the_lock_file_of_a_folder_above(project, files, major):
    made = project({"a/main.tf": EIP, ".terraform.lock.hcl": locking("4.1.0"), **files})
    assert made.workspace.providers.provider(made.folder / "a", "aws").bundled.version.major == major


def test_names_and_types_follow_an_edit_of_a_childs_constraint(project):
    made = project({"main.tf": EIP + CALL, "c/main.tf": requiring("~> 5.0")})
    assert (unknown(made), made.type_of("aws_eip.a.vpc")) == ([], "bool")
    made.workspace.files.set_buffer(made.folder / "c/main.tf", requiring("~> 6.0"))
    assert unknown(made) == [("warning", "`aws_eip` has no argument `vpc`; it was removed in aws 6")]


@pytest.mark.parametrize(
    ("constraint", "text", "severity"),
    [
        ("~> 5.0", QUEUE, "warning"),
        ("~> 6.0", QUEUE, "hint"),
        ("~> 3.0", QUEUE, "hint"),
        ("~> 2.0", QUEUE, "hint"),
        ("~> 2.0", EIP, None),
        (">= 5.0", EIP, "hint"),
        ("~> 5.0", 'resource "aws_sqs_queue" "a" {\n  region = "a"\n}\n', "warning"),
        ("~> 3.0", 'resource "aws_s3_bucket_acl" "a" {\n  bucket = "a"\n}\n', None),
    ],
)
def test_an_unknown_name_is_as_grave_as_the_version_is_sure(project, constraint, text, severity):
    assert [found for found, _ in unknown(project(requiring(constraint) + text))] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("text", "major"),
    [
        ('resource "aws_db_security_group" "a" {}\n', 5),
        ('provider "aws" {\n  s3_force_path_style = true\n}\n', 5),
        ('resource "aws_launch_template" "a" {\n  elastic_gpu_specifications {}\n}\n', 6),
        (
            'resource "aws_batch_job_queue" "a" {\n  name = "a"\n  priority = 1\n  state = "a"\n'
            "  compute_environments = []\n}\n",
            6,
        ),
        (
            'resource "aws_flow_log" "a" {\n  log_group_name = "a"\n}\n',
            6,
        ),
    ],
)
def test_a_removed_name_says_which_version_removed_it(project, text, major):
    ((severity, message),) = unknown(project(requiring("~> 6.0") + text))
    assert (severity, message.split("; ")[1]) == ("warning", f"it was removed in aws {major}")


@pytest.mark.parametrize(("constraint", "severity"), [("~> 6.0", "warning"), (">= 5.0", "hint")])
def test_a_read_of_a_removed_attribute_is_told_likewise(project, constraint, severity):
    made = project(requiring(constraint) + 'resource "aws_eip" "a" {}\noutput "a" {\n  value = aws_eip.a.vpc\n}\n')
    (finding,) = made.findings(hints=True)
    assert (finding.severity, "it was removed in aws 6" in finding.notes) == (severity, severity == "warning")


def test_helm_2_takes_blocks_where_3_takes_arguments(project):
    release = (
        'resource "helm_release" "a" {\n  name = "a"\n  chart = "a"\n  set {\n    name = "a"\n    value = "a"\n  }\n}\n'
    )
    found = [project(requiring(pin, "hashicorp/helm", "helm") + release).findings() for pin in ("~> 2.0", "~> 3.0")]
    assert [[finding.rule for finding in findings] for findings in found] == [[], ["block-or-argument"]]


def test_a_version_between_two_releases_has_the_names_of_both_and_needs_only_what_both_need():
    three, four = releases_of("hashicorp/azurerm")[1:]
    schemas = bundled_schemas(three), bundled_schemas(four), schemas_after(three)
    old, new, between = (one.get("resource", "azurerm_storage_container").attributes for one in schemas)
    assert between.keys() == old.keys() | new.keys() != old.keys()
    assert [one["storage_account_name"].is_required for one in (old, new, between)] == [True, False, False]


@pytest.mark.parametrize(
    ("own", "child", "places"),
    [
        ("~> 2.0", ">= 3.0", [("", 3)]),
        ("~> 2", ">= 3.0", [("", 3)]),
        ("3.1.0", "!= 3.1.0", [("", 3)]),
        (">= 1.0", "> 2.0, < 2.0", [("c", 3)]),
        ("~> 2.0", ">= 2.5", []),
        ("> 3.0.0", "< 3.0.2", []),
        ("3.0.0-rc1", "< 3.0.0", []),
    ],
)
def test_constraints_that_no_version_meets_are_reported_once(project, own, child, places):
    made = project({"main.tf": requiring(own) + CALL, "c/main.tf": requiring(child, name="amazon")})
    found = [(folder, one) for folder in ("", "c") for one in made.findings(folder=made.folder / folder)]
    assert [(folder, one.location.line + 1) for folder, one in found if one.rule == "conflicting-versions"] == places


def test_two_children_may_conflict_but_two_providers_of_one_name_do_not(project):
    files = {"main.tf": CALL + CALL.replace('c"', 'd"'), "c/main.tf": requiring("~> 4.0")}
    (finding,) = project(files | {"d/main.tf": requiring("~> 5.0")}).findings()
    assert [place.path.parent.name for place, _ in finding.related] == ["c", "d"]
    assert project(files | {"d/main.tf": requiring("~> 5.0", "acme/aws")}).findings() == []
