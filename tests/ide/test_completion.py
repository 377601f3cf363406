import pytest

from tests.ide.marked import marked
from tfls.ide.completion.complete import complete

DECLARATIONS = """
variable "server" {
  description = "Where to connect."
  type        = object({ host = string, port = number })
}
variable "servers" {
  type = list(object({ host = string, port = number }))
}
variable "by_name" {
  type = map(object({ host = string, port = number }))
}
variable "site" {
  type    = object({ name = string, cdn = optional(bool), pools = map(list(object({ host = string, port = number }))) })
  default = null
}
"""
CHILD = DECLARATIONS + 'output "url" {\n  value = "x"\n}\n'
SERVER = ["host", "port"]


@pytest.fixture
def suggest(project):
    def run(files):
        files = {"main.tf": files} if isinstance(files, str) else files
        _, place = marked(project, {"variables.tf": DECLARATIONS, "child/main.tf": CHILD, **files})
        return {suggestion.label: suggestion for suggestion in complete(*place).suggestions}

    return run


def local(expression):
    return f"locals {{\n  before = var.servers\n  a = {expression}\n  after = 1\n}}\n"


@pytest.mark.parametrize(
    "expression",
    [
        "var.server.‸",
        "var.server.ho‸",
        "var.server.h‸ost",
        "local.before[0].‸",
        "var.servers[*].‸",
        "var.servers.*.‸",
        'var.by_name["a"].‸',
        'var.server["‸"]',
        'var.server["‸',
        "[for s in var.servers : s.‸]",
        "[for s in var.servers : s.‸",
        "[for s in var.servers : upper(s.‸)",
        "[for s in var.servers : s if s.‸",
        "[for x in var.server.‸",
        "[for x in var.server.‸]",
        "{ for s in var.servers : s.‸ }",
        "{ for k, s in var.by_name : k => s.‸",
        "[for var in var.servers : var.‸]",
        "upper(lower(var.server.‸",
        "upper(lower(var.server.‸)",
        "nonesuch(var.server.‸)",
        "var.server.‸ == 1",
        "true ? var.server.‸",
        "false ? var.server.‸ : 1",
        "(true ? var.server.‸)",
        '"http://${var.server.‸}/"',
        '"http://${var.server.‸"',
        '"http://${var.server.‸',
        '"%{ for s in var.servers }${s.‸}"',
        '"%{ if var.server.‸',
        "<<-EOT\n    # ${var.server.‸}\n  EOT",
        "<<-EOT\n    ${var.server.‸\n  EOT",
        "{ b = var.server.‸",
        "{\n    b = [var.server.‸\n    c = 1\n  }",
        "{\n    b = var.server.‸\n    c = 1\n  }",
        "{\n    b = var.server.‸\n    c = [1 2]\n  }",
        "merge(\n    # it's (\n    var.server.‸\n  )",
    ],
)
def test_attributes_in_half_typed_code(suggest, expression):
    assert list(suggest(local(expression))) == SERVER


@pytest.mark.parametrize(
    "text",
    [
        "locals {\n  a = var.server.‸",
        "locals { a = var.server.‸ }",
        "locals {\r\n  a = upper(var.server.‸\r\n}\r\n",
        'locals {\n  broken = f("\n  a = var.server.‸\n}\n',
        'resource "x" "y" {\n  for_each = var.by_name\n  a = each.value.‸\n}\n',
        'resource "x" "y" {\n  count = var.server.‸\n}\n',
        'module "m" {\n  source = "./child"\n  for_each = var.by_name\n  server = each.value.‸\n}\n',
        'resource "x" "y" {\n  dynamic "rule" {\n    for_each = var.servers\n    content {\n'
        "      a = rule.value.‸\n    }\n  }\n}\n",
        'variable "loose" {\n  default = { host = "a", port = 1 }\n}\nlocals {\n  a = var.loose.‸\n}\n',
    ],
)
def test_attributes_in_blocks(suggest, text):
    assert list(suggest(text)) == SERVER


@pytest.mark.parametrize(
    "string", ['"${var.server.‸}"', '"${var.server.‸"', '"${var.server.‸', r'"\u00e9${join(\",\", var.server.‸"']
)
def test_attributes_in_json(suggest, string):
    assert list(suggest({"main.tf.json": f'{{\n  "locals": {{\n    "a": {string}\n  }}\n}}\n'})) == SERVER


@pytest.mark.parametrize("template", ["${all[0].‸}", "a ${all[0].‸\nb\n", "%{ for s in all }\n${s.‸\n"])
def test_attributes_in_a_template_file(suggest, template):
    rendering = local('templatefile("${path.module}/t.tftpl", { all = var.servers })')
    assert list(suggest({"main.tf": rendering, "t.tftpl": template})) == SERVER


def test_a_template_sees_only_what_it_is_given(suggest):
    found = suggest({"main.tf": local('templatefile("t.tftpl", { all = var.servers })'), "t.tftpl": "${‸}"})
    assert found["all"].detail.startswith("list(object(")
    assert "upper" in found
    assert "var" not in found


def test_declared_names_come_with_their_type_and_description(suggest):
    found = suggest(local("var.‸"))
    assert list(found) == ["server", "servers", "by_name", "site"]
    assert found["server"].detail == "object({ host = string, port = number })"
    assert found["server"].documentation == "Where to connect."


def test_a_local_is_not_offered_to_itself(suggest):
    assert list(suggest(local("local.‸"))) == ["before", "after"]


def test_modules_resources_and_data_sources(suggest):
    blocks = 'module "m" {\n  source = "./child"\n}\nresource "aws_vpc" "main" {}\ndata "aws_ami" "base" {}\n'
    assert list(suggest(blocks + local("module.‸"))) == ["m"]
    assert list(suggest(blocks + local("module.m.‸"))) == ["url"]
    assert list(suggest(blocks + local("data.‸"))) == ["aws_ami"]
    assert list(suggest(blocks + local("data.aws_ami.‸"))) == ["base"]
    assert suggest(blocks + local("aws_vpc.main.‸"))["cidr_block"].detail == "string"


def test_names_in_scope_come_before_functions(suggest):
    found = suggest(local("[for s in var.servers : ‸"))
    assert list(found)[:3] == ["s", "var", "local"]
    assert found["upper"].detail == "upper(str: string) -> string"
    assert not {"each", "count", "list"} & found.keys()
    assert "each" in suggest('resource "x" "y" {\n  for_each = var.by_name\n  a = ‸\n}\n')


@pytest.mark.parametrize(
    "files",
    [
        {"a.tfvars": "server = {\n  ‸\n}\n"},
        {"a.tfvars": "servers = [{ h‸"},
        {"a.tfvars": 'servers = [{ "‸" }]'},
        {"a.tfvars": "site = { pools = { a = [{ ‸ }] } }\n"},
        {"a.tfvars.json": '{"server": {"‸"}}'},
        {"a.tfvars.json": '{\n  "server": {\n    "h‸": 1\n  }\n}'},
        'variable "v" {\n  type = object({ host = string, port = number })\n  default = { ‸ }\n}\n',
        'module "m" {\n  source = "./child"\n  servers = [for n in [1] : { ‸ }]\n}\n',
        'module "m" {\n  source = "./child"\n  server = true ? null : merge({}, { ‸\n}\n',
    ],
)
def test_keys_of_an_object_for_a_typed_variable(suggest, files):
    assert list(suggest(files)) == SERVER


def test_keys_already_set_are_left_out_and_required_ones_lead(suggest):
    found = suggest({"a.tfvars": "site = {\n  ‸\n  pools = {}\n}\n"})
    assert [(key.label, key.detail) for key in found.values()] == [("name", "string, required"), ("cdn", "bool")]


def test_argument_names(suggest):
    found = suggest('module "m" {\n  source = "./child"\n  servers = []\n  ‸\n}\n')
    assert list(found)[:4] == ["server", "by_name", "required arguments", "site"]
    calls = (f'module "m" {{\n  source = "{source}"\n  ‸\n}}\n' for source in ("./child", "github.com/a/b", "a/b/c"))
    assert ["version" in suggest(call) for call in calls] == [False, False, True]
    assert list(suggest({"a.tfvars": "site = null\nse‸\n"}))[:3] == ["server", "servers", "by_name"]
    found = suggest('resource "aws_security_group" "g" {\n  na‸\n}\n')
    assert {"name", "timeouts", "for_each"} <= found.keys()
    assert "arn" not in found
    assert "volume_size" in suggest('resource "aws_instance" "i" {\n  root_block_device {\n    ‸\n  }\n}\n')
    dynamic = 'resource "aws_instance" "i" {\n  dynamic "ebs_block_device" {\n    content {\n      ‸\n    }\n  }\n}\n'
    assert "volume_size" in suggest(dynamic)
    assert "variable" in suggest("va‸")


def test_a_type_constraint_takes_types(suggest):
    found = suggest('variable "v" {\n  type = list(‸\n}\n')
    assert "string" in found
    assert "upper" not in found


@pytest.mark.parametrize(
    "expression",
    ["1 # var.‸", "1 /* var.‸ */", '"var.‸"', '"‸"', '"$${var.‸}"', "<<EOT\nvar.‸\nEOT", "[for ‸", "1‸", "1.‸"],
)
def test_nothing_where_no_name_can_go(suggest, expression):
    assert suggest(local(expression)) == {}


def test_the_whole_word_is_replaced_and_the_file_is_left_as_it_was(project):
    made, (workspace, path, offset) = marked(project, local("upper(local.be‸fo"))
    found = complete(workspace, path, offset)
    assert made.read()[found.start : found.end] == "befo"
    assert workspace.files.buffers == {}
    assert workspace.module(made.folder).documents[0].text == made.read()


@pytest.mark.parametrize("line", ['resource "aws_s3_b‸', 'resource "aws_s3_b‸"', 'resource "aws_s3_b‸" "a" {}'])
def test_a_resource_type(suggest, line):
    found = suggest(f"{line}\n\n{local('1')}")
    assert next(iter(found)) == "aws_s3_bucket"
    snippet = 'aws_s3_bucket_policy" "${1:this}" {\n  bucket = $10\n  policy = $11\n}'
    assert found["aws_s3_bucket_policy"].snippet == ("" if line.endswith("}") else snippet)


@pytest.mark.parametrize(
    ("text", "first", "absent"),
    [
        ('data "aws_iam_policy_d‸', "aws_iam_policy_document", "aws_s3_bucket"),
        ('resource "goo‸"', "google_", "aws_"),
        ('provider "random" {}\nresource "pet‸"', "random_pet", "terraform_data"),
        ('resource "aws_security_group" "g" {\n  dynamic "‸"\n}', "timeouts", "name"),
        ('provider "‸" {}', "archive", "terraform"),
        ('terraform {\n  backend "‸\n}', "local", "aws"),
        ('terraform {\n  backend "s3" {\n    access_key = 1\n    ‸\n  }\n}', "acl", "access_key"),
        ('provider "aws" {\n  ‸\n}', "access_key", "for_each"),
        ('resource "tls_x" "y" {}\nterraform {\n  required_providers {\n    ‸\n  }\n}', "tls", "count"),
        ("terraform {\n  required_providers {\n    a = { ‸ }\n  }\n}", "source", "var"),
        ('terraform {\n  required_providers {\n    a = { source = "‸" }\n  }\n}', "hashicorp/archive", "var"),
        ('resource "aws_subnet" "s" {\n  count = 1\n  ‸\n}', "vpc_id", "for_each"),
        ('resource "aws_route_table" "t" {\n  route {\n    ‸\n  }\n}', "carrier_gateway_id", "count"),
        ('resource "aws_vpc" "v" {\n  enable_dns_support = ‸\n}', "true", "aws"),
        ('resource "aws_vpc" "v" {\n  lifecycle {\n    ignore_changes = [‸]\n  }\n}', "assign_generated_ipv6_cidr_block", "var"),
        ('provider "aws" { alias = "west" }\nresource "aws_vpc" "v" {\n  provider = aws.‸\n}', "west", "aws"),
        ('output "o" {\n  depends_on = [‸]\n}', "var", "upper"),
        ('module "m" {\n  source = "‸"\n}', "./child", "."),
        ('module "m" {\n  source = "./ch‸\n}', "./child", "../"),
        (local('file("${path.module}/‸")'), "/child/", "/main.tf"),
    ],
)  # fmt: skip
def test_everywhere_in_a_module(suggest, text, first, absent):
    found = suggest(text)
    assert (next(iter(found)), absent in found) == (first, False)


def test_attributes_that_are_written_as_blocks(suggest):
    assert suggest('resource "aws_security_group" "g" {\n  ‸\n}')["ingress"].snippet == "ingress {\n  $10\n}"
    assert (
        "for_each = $10\n\n  content {"
        in suggest('resource "aws_security_group" "g" {\n  dynamic "‸"\n}')["ingress"].snippet
    )


def test_only_what_the_version_has(project):
    def blocks(version):
        return {one.label for one in complete(*marked(project, "‸", version)[1]).suggestions}

    assert {"import", "check"} <= blocks("1.5.7") - blocks("1.4.0")


VALIDATED = """
locals { tiers = { gold = 1, tin = 2 } }
variable "env" {
  validation { condition = contains(["dev", "a b"], lower(var.env)) || var.env == "prod" }
  validation { condition = !contains(["test"], var.env) }
}
variable "disks" {
  validation { condition = alltrue([for d in var.disks : can(regex("^(ssd|hdd)$", d.kind)) && contains(keys(local.tiers), d.tier)]) }
}
"""


@pytest.mark.parametrize(
    ("files", "values"),
    [
        ({"a.tfvars": 'env = "‸"'}, ["dev", "a b", "prod"]),
        ({"envs/a.tfvars": "env = ‸"}, ['"dev"', '"a b"', '"prod"']),
        ({"a.tfvars": 'disks = [{ kind = "s‸'}, ["ssd", "hdd"]),
        ({"up/main.tf": 'module "m" {\n  source = "../"\n  disks = { a = { tier = "‸" } }\n}'}, ["gold", "tin"]),
        ({"b.tf": local('var.env == "‸"')}, ["dev", "a b", "prod"]),
        ({"tests/a.tftest.hcl": 'variables {\n  env = "‸"\n}'}, ["dev", "a b", "prod"]),
    ],
)
def test_the_values_that_a_validation_allows(suggest, files, values):
    assert [label for label, one in suggest({"main.tf": VALIDATED, **files}).items() if one.kind == "value"] == values


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ("‸", ["command", "providers"]),
        ("command = ‸", ["plan", "apply"]),
        ("variables {\n ‸\n}", ["server", "servers"]),
        ("variables {\n server = { ‸ }\n}", SERVER),
        ("assert {\n condition = var.servers[0].‸\n}", SERVER),
        ("assert {\n condition = run.‸\n}", ["setup"]),
        ("assert {\n condition = run.setup.‸\n}", ["url"]),
        ('module {\n source = "./child"\n}\nassert {\n condition = output.‸\n}', ["url"]),
    ],
)
def test_in_a_test_file(suggest, body, first):
    setup = 'run "setup" {\n  module {\n    source = "./child"\n  }\n}\n'
    assert list(suggest({"tests/a.tftest.hcl": f'{setup}run "r" {{\n{body}\n}}\n'}))[: len(first)] == first
