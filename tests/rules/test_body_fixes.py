"""The fixes that add, remove and reshape the items of a body."""

import pytest

BUCKET = 'resource "google_storage_bucket" "a" {\n  name     = "a"\n  location = "EU"\n%s}\n'
HELM = 'resource "helm_release" "a" {\n  name  = "a"\n  chart = "b"\n\n%s}\n'
DYNAMIC = """\
resource "tls_cert_request" "a" {
  private_key_pem = "k"
  dynamic "NAME" {
    for_each = ["a"]
    content {
      common_name = NAME.value
    }
  }
}
"""
READER = 'output "o" {\n  value = var.kept.a\n}\n'
KEPT = 'variable "kept" {\n  type = object({\n    a = string\n%s  })\n}\n\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('resource "random_id" "a" {}\n', 'resource "random_id" "a" {\n  byte_length = 0\n}\n'),
        (
            'resource "random_id" "a" { prefix = "a" }\n',
            'resource "random_id" "a" {\n  prefix      = "a"\n  byte_length = 0\n}\n',
        ),
        (
            'variable "role_arn" {}\noutput "o" { value = var.role_arn }\nresource "aws_eks_cluster" "a" {\n\tname = "a" # Kept.\n}\n',
            'variable "role_arn" {}\noutput "o" { value = var.role_arn }\nresource "aws_eks_cluster" "a" {\n\tname = "a" # Kept.\n'
            "\trole_arn = var.role_arn\n\tvpc_config {\n\t\tsubnet_ids = []\n\t}\n}\n",
        ),
        (
            BUCKET % "\n  cors = [{ origin = [] }, { method = [] }]\n",
            BUCKET % "\n  cors {\n    origin = []\n  }\n  cors {\n    method = []\n  }\n",
        ),
        (
            BUCKET % "\n  versioning = {\n    enabled = true # Kept.\n  }\n",
            BUCKET % "\n  versioning {\n    enabled = true # Kept.\n  }\n",
        ),
        (
            HELM % '  set {\n    name = "a"\n  }\n\n  set {\n    name = "b"\n  }\n',
            HELM % '  set = [{\n    name = "a"\n    }, {\n    name = "b"\n  }]\n',
        ),
        (DYNAMIC.replace("NAME", "subjcet"), DYNAMIC.replace("NAME", "subject")),
        (KEPT % "" + 'variable "spare" {}\n\n' + READER, KEPT % "" + READER),
        (KEPT % "    b = string\n    c = string\n" + READER, KEPT % "" + READER),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_fix(project, before, after, line_end):
    made = project(before.replace("\n", line_end))
    (finding,) = made.findings(unused=True)
    made.apply(finding.fixes[0])
    assert made.read() == after.replace("\n", line_end)


def test_a_variable_that_a_caller_sets_is_not_offered_for_removal(project):
    caller = 'module "m" {\n  source = "../"\n  spare  = 1\n}\n'
    made = project({"main.tf": KEPT % "" + 'variable "spare" {}\n' + READER, "example/main.tf": caller})
    assert [finding.fixes for finding in made.findings(unused=True)] == [()]
