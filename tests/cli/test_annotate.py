"""`tfls annotate`. The real Terraform judges that a module gives the same with its types as without."""

import json
import subprocess
from textwrap import dedent

import pytest

from tests.tools import ENVIRONMENT, tool

SINK = """
    variable "text" { type = string }
    variable "size" { type = number }
    variable "tags" { type = map(string) }
    variable "disks" { type = list(object({ size = number, kind = optional(string, "hdd") })) }
    output "all" { value = [var.text, var.size, var.tags, var.disks] }
    """
POOLS = """
    variable "pools" {
      type    = any
      default = {}
    }
    variable "options" { default = {} }

    module "pool" {
      source   = "../sink"
      for_each = { for name, pool in var.pools : name => pool if try(pool.enabled, true) }
      text     = try(each.value.name, each.key)
      size     = lookup(each.value, "size", length(each.key)) + try(each.value.spare.count, 0)
      tags     = merge({ a = "b" }, try(each.value.tags, {}))
      disks    = try(each.value.disks, [])
    }
    output "pools" { value = module.pool }
    output "options" {
      value = [
        can(var.options.debug) ? "${var.options.debug}!" : "off",
        jsonencode(try(var.options.extra, path.module)),
        [for one in (path.module != "" ? [var.options] : []) : jsonencode(try(one.extra, 0))],
        [for log in try([var.options.log], []) : try(upper(log.level), "NONE")],
        [for log in (path.module != "" ? try([var.options.log], []) : []) : try(log.days + 1, 0)],
        [for one in [{ for k, v in var.options : k => v if path.module != "" }] : upper(try(one.mode, "safe"))],
        try(upper({ for k, v in var.options : k => v if v != null }.mode), path.module),
      ]
    }
    """
POOLS_TYPE = """\
variable "pools" {
  type = map(object({
    enabled = optional(bool, true)
    name    = optional(string)
    size    = optional(number)
    spare = optional(object({
      count = optional(number, 0)
    }))
    tags = optional(map(string), {})
    disks = optional(list(object({
      kind = optional(string)
      size = optional(number)
    })), [])
  }))
  default = {}
}
"""
CALLS = [
    "",
    'pools = { a = {}, b = { enabled = false }, c = { name = "", size = 0, spare = {}, unread = [1] } }',
    'pools = { a = { name = 1, size = "2", spare = { count = 1 }, tags = { n = 1 }, disks = [{ size = 1 }] } }',
    'options = { debug = false, extra = "", log = {} }',
    'options = { extra = { a = [1, "b"] }, log = { level = "low", days = 2 }, mode = "fast" }',
]


def test_terraform_gives_the_same_for_callers_that_tfls_never_saw(project, tfls):
    made = project({"pools/main.tf": POOLS, "sink/main.tf": SINK})
    before = made.read("pools/main.tf")
    run = tfls(made, "annotate")
    after = made.read("pools/main.tf")
    assert (run.status, run.out) == (0, "pools/main.tf\n")
    assert POOLS_TYPE in after
    assert "mode = optional(string)" in after
    assert "days  = optional(number)" in after
    assert "`var.options.extra` is used whole (main.tf:" in run.err
    assert tfls(made, "annotate").out == ""

    calls = (f'module "m{at}" {{\nsource = "./pools"\n{text}\n}}\n' for at, text in enumerate(CALLS))
    listed = ", ".join(f"module.m{at}" for at in range(len(CALLS)))
    made.write("main.tf", "".join(calls) + f'output "all" {{ value = [{listed}] }}\n')

    assert applied(made, "pools/main.tf", after) == applied(made, "pools/main.tf", before)


def test_strings_whose_keys_are_read_stay_any_so_that_a_set_keeps_its_keys(project, tfls):
    made = project({"m/main.tf": """
        variable "hosts" { default = { a = { aliases = ["x"] } } }
        output "all" {
          value = [for host in values(var.hosts) : [
            try(host.port + 1, 0), [for key, alias in lookup(host, "aliases", []) : "${key}=${upper(alias)}"]
          ]]
        }
        """})  # fmt: skip
    before = made.read("m/main.tf")
    tfls(made, "annotate")
    after = made.read("m/main.tf")
    assert "aliases = optional(any, [])" in after and "optional(number)" in after
    given = (
        '{ a = { aliases = ["x", "y"] }, b = {}, c = { aliases = ["z"] } }',
        '{ a = { aliases = toset(["x"]) }, b = {} }',
    )
    calls = (f'module "m{at}" {{\nsource = "./m"\nhosts = {text}\n}}\n' for at, text in enumerate(given))
    made.write("main.tf", "".join(calls) + 'output "all" { value = [module.m0, module.m1] }\n')
    assert applied(made, "m/main.tf", after) == applied(made, "m/main.tf", before)


def test_what_is_flattened_becomes_a_list_if_all_known_values_are(project, tfls):
    made = project({"m/main.tf": """
        variable "settings" { default = [{ name = "a" }] }
        variable "groups" { default = {} }
        output "all" {
          value = [
            [for one in flatten([var.settings]) : "${one.name}=${try(one.level + 1, 0)}"],
            [for rule in flatten([for group in var.groups : try(group.rules, [])]) : rule.port + 1],
          ]
        }
        """})  # fmt: skip
    before = made.read("m/main.tf")
    run = tfls(made, "annotate")
    after = made.read("m/main.tf")
    assert "type = list(object({\n    name  = string\n    level = optional(number)\n  }))" in after
    assert "rules = optional(list(object({\n      port = number\n    })), [])" in after
    assert "`var.settings` becomes a list, as its known values are, and no longer takes one element alone" in run.err
    assert tfls(made, "annotate").out == ""
    made.write("main.tf", dedent("""
        module "m" {
          source   = "./m"
          settings = [{ name = 1, level = "2" }, { name = "b", unread = [] }]
          groups   = { a = {}, b = { rules = [{ port = 1 }, { port = "2" }] } }
        }
        output "all" { value = module.m.all }
        """))  # fmt: skip
    assert applied(made, "m/main.tf", after) == applied(made, "m/main.tf", before)


def applied(made, name, text):
    made.write(name, text)
    for arguments in (["get"], ["apply", "-auto-approve"], ["output", "-json"]):
        command = [tool("terraform-1.15.5", "terraform"), *arguments]
        done = subprocess.run(command, cwd=made.folder, env=ENVIRONMENT, capture_output=True, check=True)
    return json.loads(done.stdout)["all"]["value"]


def test_one_sensitive_part_does_not_spread_to_its_neighbours(project, tfls):
    made = project({"m/main.tf": """
        variable "v" { default = {} }
        locals {
          none  = {}
          users = try(var.v.users, local.none)
          hosts = lookup(var.v, "hosts", keys(local.none))
          login = try(var.v.login, local.none)
          extra = try(var.v.extra, local.none)
        }
        resource "terraform_data" "user" {
          for_each = local.users
          input    = upper(each.value.password)
        }
        output "all" {
          value = [
            keys(terraform_data.user),
            try(upper(local.hosts[1]), "none"),
            try(upper(local.login.name), "none"),
            [for key, _ in local.extra : key],
          ]
        }
        output "secret" {
          value     = [try(upper(local.login.key), null), jsonencode(local.extra)]
          sensitive = true
        }
        """})  # fmt: skip
    before = made.read("m/main.tf")
    tfls(made, "annotate")
    after = made.read("m/main.tf")
    assert "users = try(element(var.v.users[*], 0), local.none)" in after
    assert tfls(made, "annotate").out == ""
    made.write("main.tf", dedent("""
        module "full" {
          source = "./m"
          v = {
            users = { a = { password = sensitive("p") } }
            hosts = [sensitive("h"), "open"]
            login = { name = "n", key = sensitive("k") }
            extra = { open = 1, shut = sensitive(2) }
          }
        }
        module "empty" { source = "./m" }
        output "all" { value = [module.full.all, module.empty.all] }
        """))  # fmt: skip
    expected = [[["a"], "OPEN", "N", ["open", "shut"]], [[], "none", "none", []]]
    assert applied(made, "m/main.tf", after) == applied(made, "m/main.tf", before) == expected


def test_an_object_may_still_be_empty_while_its_resource_is_off(project, tfls):
    made = project({"m/main.tf": """
        variable "settings" {}
        variable "is_on" { type = bool }
        resource "terraform_data" "a" {
          count = var.is_on ? 1 : 0
          input = upper(var.settings.name)
        }
        """})  # fmt: skip
    tfls(made, "annotate")
    after = made.read("m/main.tf")
    assert "name = optional(string)" in after
    made.write("main.tf", 'module "m" {\nsource = "./m"\nis_on = false\nsettings = {}\n}\noutput "all" { value = 1 }\n')
    assert applied(made, "m/main.tf", after) == 1


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ("{ size = try(each.value.size, null) }", "`var.v.size` may be given null"),
        ("{ size = each.value.size }", "`var.v.size` may be given null"),
        ('{ size = "many" }', "would fail for the argument of a call"),
    ],
)
def test_a_call_that_has_no_instance_by_default_counts_too(project, tfls, argument, said):
    child = 'variable "v" { type = any }\noutput "o" { value = can(var.v.size) ? try(var.v.size + 1, 0) : 3 }\n'
    made = project({"m/main.tf": child, "main.tf": f"""
        variable "all" {{
          type    = map(object({{ size = optional(number) }}))
          default = {{}}
        }}
        module "m" {{
          source   = "./m"
          for_each = var.all
          v        = {argument}
        }}
        """})  # fmt: skip
    run = tfls(made, "annotate")
    assert (run.out, made.read("m/main.tf")) == ("", child)
    assert said in run.err


def test_what_changes_for_other_callers_is_said(project, tfls):
    made = project("""
        variable "either" { default = {} }
        variable "listed" { default = [] }
        output "o" { value = [[for one in var.either : try(one.size, 1) + 1], join(",", var.listed)] }
        """)
    assert tfls(made, "annotate").err.splitlines() == [
        ".: narrowed: `var.either` becomes a map, as its known values are, and no longer takes a list",
        "tfls: for callers outside this workspace, an attribute that is set to null now gets its fallback",
        "tfls: a type for 2 of 2 variables that lacked one",
    ]


def test_an_old_version_gets_the_types_that_it_can_and_is_told_of_the_rest(project, tfls):
    made = project("""
        terraform { required_version = ">= 1.0" }
        variable "v" {
          type = object({ plain = any, loose = any })
        }
        output "o" { value = [upper(var.v.plain.name), try(var.v.loose.size + 1, 0)] }
        """)
    run = tfls(made, "annotate", "--diff")
    assert "name = string" in run.out and "optional" not in run.out
    assert run.err.endswith("`--raise-version` raises `required_version` for them\n")
    assert "1.3" not in tfls(made, "annotate", "--raise-version").err
    assert "name = string" in made.read() and "size = optional(number)" in made.read()


def test_a_provider_gives_the_types_and_an_empty_object_still_gives_no_block(project, tfls):
    made = project("""
        variable "market" {
          type    = any
          default = {}
        }

        resource "aws_launch_template" "this" {
          dynamic "instance_market_options" {
            for_each = length(var.market) > 0 ? [var.market] : []
            content {
              market_type = instance_market_options.value.kind
              dynamic "spot_options" {
                for_each = try([instance_market_options.value.spot], [])
                content {
                  block_duration_minutes = spot_options.value.minutes
                }
              }
            }
          }
        }
        """)
    tfls(made, "annotate")
    text = made.read()
    assert (
        "    kind = optional(string)\n    spot = optional(object({\n      minutes = optional(number)\n    }))\n" in text
    )
    assert (
        "nonsensitive(sensitive(contains([for setting in var.market : setting != null], true))) ? [var.market]" in text
    )
    assert "try(instance_market_options.value.spot[*], [])" in text
    assert tfls(made, "fmt", "--check").status == 0


def test_an_argument_of_another_provider_version_is_named_and_left_open(project, tfls):
    made = project("""
        variable "parts" { default = [] }
        resource "aws_vpc" "this" {
          dynamic "former_block" {
            for_each = var.parts
            content { name = former_block.value.name }
          }
        }
        """)
    tfls(made, "annotate")
    assert "list(object({\n    name = any\n  }))" in made.read()
    assert tfls(made, "annotate").out == ""


@pytest.mark.parametrize(
    ("text", "others", "said"),
    [
        ('output "o" { value = [upper(var.v.a), jsonencode(var.v)] }', {}, "is used whole"),
        ('output "o" { value = [upper(var.v.a), keys(var.v)] }', {}, "is read both by attribute and otherwise"),
        ('locals { c = { for k, v in var.v : k => v } }\noutput "o" { value = [upper(local.c.a), keys(local.c)] }', {}, "is read both"),
        ('output "o" { value = upper({ for k, v in var.v : k => v if k != "b" }.a) }', {}, "may be a list or a map"),
        ('resource "terraform_data" "a" {\n  for_each = var.v\n  former = each.value.a\n}', {}, "`var.v[*].a` is used whole"),
        ('output "o" { value = [upper(var.v.a), length(var.v)] }', {}, "has its attributes counted"),
        ('output "o" { value = upper(merge({ a = path.module }, var.v).a) }', {}, "would override with null"),
        ('output "o" { value = [upper(merge({ a = "x" }, var.v).a), upper(try(var.v.a, "y"))] }', {}, "would override with null"),
        ('variable "w" { type = map(string) }\noutput "o" { value = upper(merge(var.w, var.v).a) }', {}, "is used whole"),
        ('locals { m = merge(var.v, { b = 1 }) }\noutput "o" { value = [upper(local.m.a), length(local.m)] }', {}, "is used whole"),
        ('locals { m = merge(var.v, { b = 1 }) }\noutput "o" { value = [upper(local.m.a), keys(local.m)] }', {}, "is read both"),
        ('output "o" { value = contains(keys(var.v), "a") ? upper(var.v.a) : "" }', {}, "is looked for among the keys"),
        ('output "o" { value = try(upper(var.v), join(",", var.v)) }', {}, "is used as a string and as a list"),
        ('output "o" { value = upper((var.v == null ? { a = 1, b = 2 } : var.v).a) }', {}, "must share a type"),
        ('locals {\na = { v = var.v, n = 1 }\nb = { v = { a = "" }, n = "" }\nc = path.module == "" ? local.a : local.b\n}\n'
         'output "o" { value = [upper(local.c.v.a), local.c.n] }', {}, "must share a type"),
        ('output "o" { value = [for one in var.v : upper(one)] }', {}, "may be a list or a map"),
        ('output "o" { value = [for one in var.v : one.a] }', {"a.tfvars": "v = []"}, "`var.v[*].a` is used whole"),
        ('resource "aws_vpc" "a" {\n  for_each = var.v\n  cidr_block = each.value\n}', {}, "may be a set or a map"),
        ('output "o" { value = [for one in flatten([var.v]) : upper(one)] }', {}, "may be one element or a list"),
        ('output "o" { value = [for one in flatten([var.v]) : upper(one)] }', {"a.tfvars": "v = []", "b.tfvars": 'v = "b"'}, "may be one element"),
        ('output "o" { value = [for one in flatten([var.v]) : upper(one)] }', {"a.tfvars": 'v = [["a"]]'}, "is given a collection"),
        ('output "o" { value = [for one in flatten([var.v]) : join("", one)] }', {"a.tfvars": "v = []"}, "lists of any depth"),
        ('output "o" { value = [for k, v in var.v : "${k}=${v}"] }', {"a.tfvars": "v = []"}, "has its keys read"),
        (
            'output "o" { value = [for one in var.v : upper(one)] }',
            {"a.tfvars": "v = []", "b/main.tf": 'module "m" {\n  source = "../"\n  v = try(var.x.y, {})\n}\nvariable "x" {}'},
            "is given both as a list and otherwise",
        ),
        (
            'output "o" { value = try(var.v.a, "x") == null }',
            {"a.tfvars": "v = { a = null }"},
            "`var.v.a` may be given null, which a type cannot tell from leaving it out (a.tfvars:1)",
        ),
        (
            'output "o" { value = var.v.a == "1" }',
            {"a.tfvars": "v = { a = 1 }"},
            "`value` of `output.o` would change for `project0` with `a.tfvars`",
        ),
        ('module "m" {\n  source = "a/b/c"\n  x = var.v\n}', {}, "is used whole by a module that cannot be read"),
        ('module "m" {\n  source = "./m"\n  x = var.v\n}', {"m/main.tf": 'variable "x" {}'}, "input that is `any` too"),
        ('resource "own_thing" "a" { x = var.v }', {}, "is used whole by an argument that no schema describes"),
        (
            'output "o" { value = try(var.v.a + 1, 0) }',
            {"tests/a.tftest.hcl": 'run "odd" {\n  variables {\n    v = { a = "many" }\n  }\n}'},
            'with the run `odd`',
        ),
        (
            'output "o" { value = try(var.v.a + 1, 0) }\nterraform { required_version = ">= 1.0" }',
            {},
            "`required_version` must first be",
        ),
    ],
)  # fmt: skip
def test_what_a_type_would_change_stays_any(project, tfls, text, others, said):
    made = project({"main.tf": f'variable "v" {{ type = any }}\n{text}\n', **others})
    before = made.read()
    run = tfls(made, "annotate", "main.tf")
    assert (run.status, made.read()) == (0, before)
    assert said in run.err


@pytest.mark.parametrize(
    ("declared", "use", "expected"),
    [
        ("default = 3", "var.v", "type    = number"),
        ("default = 3", '"v${var.v}"', "type    = string"),
        ("type = list(any)", 'join(",", var.v)', "type = list(string)"),
        ("type = object({ a = any })", "var.v.a + 1", "type = object({ a = number })"),
        (
            "type = any",
            "[upper(var.v.a), var.v.on ? var.v.b + 1 : 0]",
            "a  = string\n    on = bool\n    b  = optional(number)",
        ),
    ],
)
def test_the_type_that_is_written(project, tfls, declared, use, expected):
    made = project(f'variable "v" {{\n  {declared}\n}}\noutput "o" {{ value = {use} }}\n')
    tfls(made, "annotate")
    assert expected in made.read()


def test_diff_writes_nothing_and_line_ends_are_kept(project, tfls):
    text = dedent(POOLS).replace("\n", "\r\n")
    made = project({"sink/main.tf": SINK})
    made.write("pools/main.tf", text)
    run = tfls(made, "annotate", "--diff")
    assert (run.status, made.read("pools/main.tf")) == (1, text)
    assert "+  type = map(object({\r\n" in run.out
    tfls(made, "annotate")
    assert "\n" not in made.read("pools/main.tf").replace("\r\n", "")


def test_a_file_that_another_module_links_to_is_left_alone(project, tfls):
    made = project(
        {
            "a/v.tf": 'variable "v" { type = any }\n',
            "a/main.tf": 'output "o" { value = upper(var.v.a) }',
            "b/main.tf": "",
        }
    )
    (made.folder / "b/v.tf").symlink_to(made.folder / "a/v.tf")
    run = tfls(made, "annotate", "a")
    assert run.out == "" and "linked" in run.err


@pytest.mark.parametrize(
    ("before", "read", "after"),
    [
        (">= 1.0", "try(var.v.a + 1, 0)", ">= 1.3"),
        ("> 0.15, < 2", "try(var.v.a + 1, 0)", ">= 1.3, < 2"),
        ("~> 1.0", "try(var.v.a + 1, 0)", ">= 1.3, ~> 1.0"),
        ("~> 1.2.0", "try(var.v.a + 1, 0)", "~> 1.2.0"),
        (">= 1.0", "var.v", ">= 1.0"),
    ],
)
def test_the_version_is_raised_only_on_request_and_for_a_type(project, tfls, before, read, after):
    settings = 'terraform {{\n  required_version = "{}"\n}}\n'.format
    made = project(settings(before) + f'variable "v" {{\n  type = any\n}}\noutput "o" {{\n  value = {read}\n}}\n')
    assert tfls(made, "annotate", "--raise-version").status == 0
    assert made.read().startswith(settings(after))
    assert ("optional(number)" in made.read()) == (before != after)
    assert tfls(made, "annotate", "--raise-version", "--diff").out == ""


def test_a_file_that_declares_no_variables_is_refused(project, tfls):
    done = tfls(project({"main.tf": 'variable "a" { default = 1 }\n', "a.tfvars": "a = 2\n"}), "annotate", "a.tfvars")
    assert (done.status, done.out) == (2, "")
    assert "a.tfvars: not a folder, nor a file that can declare variables" in done.err
