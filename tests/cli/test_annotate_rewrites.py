"""What `tfls annotate` rewrites beside a type. Terraform plans before and after, for callers that tfls never saw."""

import json

import pytest

from tests.tools import run_terraform

LATER = 'resource "terraform_data" "later" {}\n'


def planned(made, text):
    """The output `all`, with where it is not yet known and where it is sensitive."""
    made.write("m/main.tf", text)
    for arguments in (["get"], ["plan", "-out=plan"], ["show", "-json", "plan"]):
        done = run_terraform(made.folder, *arguments)
        assert done.returncode == 0, done.stderr
    [change] = [one["change"] for one in json.loads(done.stdout)["resource_changes"] if one["name"] == "all"]
    return [change[side].get("input") for side in ("after", "after_unknown", "after_sensitive")]


@pytest.fixture
def annotated(project, tfls):
    """The module's new text, once it has planned the same for each call."""

    def annotate(text, *calls):
        made = project({"m/main.tf": text})
        before = made.read("m/main.tf")
        tfls(made, "annotate")
        after = made.read("m/main.tf")
        blocks = (f'module "m{at}" {{\nsource = "./m"\n{call}\n}}\n' for at, call in enumerate(calls))
        listed = ", ".join(f"module.m{at}.all" for at in range(len(calls)))
        made.write("main.tf", LATER + "".join(blocks) + f'resource "terraform_data" "all" {{ input = [{listed}] }}\n')
        assert planned(made, after) == planned(made, before)
        return after

    return annotate


def test_a_string_gets_its_fallback_by_a_conditional(annotated):
    after = annotated(
        """
        variable "v" { default = {} }
        locals { other = { alias = "other" } }
        output "all" {
          value = [
            upper(try(var.v.name, path.module)),
            upper(try(var.v.name, var.v.inner.name, local.other[var.v.key], "none")),
            upper(try(local.other[var.v.key], var.v.name, path.module)),
            lookup(var.v, "kind", path.module) == "a",
          ]
        }
        """,
        "",
        'v = { name = "", kind = "a" }',
        'v = { inner = { name = "i" }, key = "alias" }',
        'v = { inner = {}, key = "alias", name = terraform_data.later.id }',
    )
    assert "upper(try(var.v.name, null) != null ? var.v.name : path.module)," in after
    assert "upper(try(local.other[var.v.key], try(var.v.name, null) != null ? var.v.name : path.module))," in after
    assert '(lookup(var.v, "kind", null) != null ? var.v.kind : path.module) == "a",' in after
    assert "format" not in after


def test_a_sensitive_fallback_stays_out_of_a_conditional(annotated):
    after = annotated(
        """
        variable "v" { default = {} }
        variable "token" {
          type      = string
          default   = "t"
          sensitive = true
        }
        output "all" { value = upper(try(var.v.token, var.token)) }
        """,
        "",
        'v = { token = "open" }',
    )
    assert 'try(format("%s", var.v.token), var.token)' in after


def test_a_collection_that_is_looked_up_stays_known_around_an_unknown_part(annotated):
    after = annotated(
        """
        variable "v" { default = { roles = { a = "a" } } }
        locals {
          roles = { basic = "b" }
          hosts = ["h"]
        }
        resource "terraform_data" "role" {
          for_each = lookup(var.v, "roles", local.roles)
          input    = upper(each.value)
        }
        output "all" {
          value = [keys(terraform_data.role), upper(lookup(var.v, "hosts", local.hosts)[0])]
        }
        """,
        "v = {}",
        'v = { roles = { a = terraform_data.later.id, b = sensitive("b") }, hosts = ["x", terraform_data.later.id] }',
        'v = { roles = {}, hosts = ["x", sensitive("y")] }',
    )
    assert 'concat(lookup(var.v, "roles", null)[*], [local.roles])[0]' in after
    assert "hosts = optional(list(string))" in after


def test_an_object_is_followed_through_merge_and_a_search_of_its_keys(annotated):
    after = annotated(
        """
        variable "rules" { default = {} }
        locals {
          defaults = { weight = 10 }
          rules    = [for key, rule in var.rules : merge(local.defaults, rule, { key = key })]
          copies   = [for rule in local.rules : merge({ for k, v in { to = rule.to } : k => v if rule.key != "off" }, {})]
        }
        output "all" {
          value = [
            [for rule in local.rules : "${rule.key} ${rule.weight + 1} ${try(rule.note, "none")}"],
            [for rule in local.rules : upper(rule.host.name) if contains(keys(rule), "host")],
            [for copy in local.copies : upper(try(copy.to, "nowhere"))],
          ]
        }
        """,
        'rules = { a = { to = "x", key = "hidden" }, off = { to = "y", weight = 1, note = "n", host = { name = "h" } } }',
        'rules = { a = { to = "x", host = { name = sensitive("s") } }, b = { to = "y", host = { name = terraform_data.later.id } } }',
    )
    assert "weight = optional(number, 10)" in after
    assert "key " not in after.partition("locals")[0]
    assert 'lookup(rule, "host", null) != null' in after


def test_keys_are_tested_in_an_attribute_that_may_be_absent(annotated):
    after = annotated(
        """
        variable "v" { default = {} }
        output "all" {
          value = [
            try(contains(keys(var.v.inner), "ids"), "absent"),
            length(keys(lookup(var.v, "inner", {}))) == 0 ? "none" : join(",", lookup(var.v, "inner", {}).ids),
            [for one in try([var.v.inner], []) : [for name in try([one.name], []) : upper(name)]],
            [for one in (length(keys(lookup(var.v, "inner", {}))) > 0 ? [1] : []) : join(",", var.v.inner.ids)],
          ]
        }
        """,
        "",
        "v = { inner = {} }",
        'v = { inner = { ids = ["a"], name = "n" } }',
    )
    assert "ids  = optional(list(string))" in after


def test_an_object_that_needs_a_list_may_decide_a_count(annotated):
    after = annotated(
        """
        variable "v" { default = {} }
        locals { is_on = length(var.v) > 0 }
        resource "terraform_data" "a" {
          count = local.is_on ? 1 : 0
          input = "${var.v.name}: ${join(",", var.v.ids)}"
        }
        output "all" { value = length(terraform_data.a) }
        """,
        "",
        'v = { name = terraform_data.later.id, ids = [terraform_data.later.id, sensitive("s")] }',
    )
    assert "ids  = optional(list(string))" in after


def test_the_two_sides_of_a_conditional_need_not_share_a_type(annotated):
    after = annotated(
        """
        variable "is_fast" { type = bool }
        variable "cards" {
          type    = list(any)
          default = []
        }
        locals {
          fast  = [for at in range(var.is_fast ? 2 : 0) : { slot = at }]
          cards = var.is_fast ? local.fast : var.cards
        }
        output "all" { value = [for card in local.cards : "${card.slot + 1} ${join(",", try(card.ips, []))}"] }
        """,
        "is_fast = true",
        'is_fast = false\ncards = [{ slot = 5, ips = ["a"] }]',
    )
    assert "cards = [local.fast, var.cards][var.is_fast ? 0 : 1]" in after


def test_what_is_only_counted_does_not_keep_its_neighbours_open(annotated):
    after = annotated(
        """
        variable "v" { default = {} }
        output "all" { value = [for one in var.v : length(try(one.forward.groups, [])) > 0] }
        """,
        "v = { a = {}, b = { forward = {} }, c = { forward = { groups = [{ weight = 1 }] } } }",
    )
    assert "groups = optional(list(object({})), [])" in after


def test_an_argument_that_the_schema_lacks_does_not_keep_a_caller_open(project, tfls):
    made = project({"m/main.tf": """
        variable "parts" { default = {} }
        resource "aws_vpc" "this" {
          dynamic "former_block" {
            for_each = var.parts
            content { name = former_block.value.name }
          }
        }
        """, "main.tf": """
        variable "groups" { default = {} }
        module "m" {
          source   = "./m"
          for_each = var.groups
          parts    = try(each.value.parts, {})
        }
        """})  # fmt: skip
    tfls(made, "annotate")
    assert "parts = optional(map(object({\n      name = any\n    })), {})" in made.read()


STRAYS = """
    variable "rules" {
      type    = any
      default = {}
    }
    output "all" {
      value = [for rule in var.rules : [for query in flatten([rule.query]) : upper(query.key)]]
    }
    """
CALLER = """
    module "m" {
      source = "./m"
      rules  = [{ query = { key = "a" } }, { query = [{ key = "b" }, { key = "c" }] }]
    }
    resource "terraform_data" "all" { input = module.m.all }
    """


def test_literals_of_another_form_are_fitted_to_the_type(project, tfls):
    made = project({"m/main.tf": STRAYS, "main.tf": CALLER})
    before = planned(made, made.read("m/main.tf"))
    run = tfls(made, "annotate")
    assert "default = []" in made.read("m/main.tf")
    assert '[{ query = [{ key = "a" }] }, ' in made.read()
    assert "m: rewritten: the values of another form in main.tf" in run.err
    assert planned(made, made.read("m/main.tf")) == before


@pytest.mark.parametrize(
    ("caller", "path"),
    [(CALLER, "m"), (CALLER.replace('{ key = "a" }', "local.one") + 'locals { one = { key = "a" } }', ".")],
)
def test_no_type_if_a_value_of_another_form_is_out_of_reach(project, tfls, caller, path):
    made = project({"m/main.tf": STRAYS, "main.tf": caller})
    run = tfls(made, "annotate", path)
    assert run.out == ""
    assert "is given both as a list and otherwise" in run.err
