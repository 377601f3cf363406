"""A bad value is found among thousands, and whatever a limit does cut short is said."""

import itertools
import json
import sys

import pytest

from tfls import limits
from tfls.language.spelling import closest_name

NETS = 'variable "nets" {\n  type = map(object({ cidr = string }))\n}\n'
CHILD = 'variable "cidr" {}\noutput "a" {\n  value = cidrhost(var.cidr, 1)\n}\n'
FACTORIES = {
    "for_each": 'resource "terraform_data" "a" {\n  for_each = var.nets\n  input = cidrhost(each.value.cidr, 1)\n}\n',
    "count": 'locals {\n  all = values(var.nets)\n}\nresource "terraform_data" "a" {\n  count = length(local.all)\n  input = cidrhost(local.all[count.index].cidr, 1)\n}\n',
    "dynamic": 'resource "acme_a" "a" {\n  dynamic "b" {\n    for_each = var.nets\n    content {\n      c = cidrhost(b.value.cidr, 1)\n    }\n  }\n}\n',
    "for": 'output "a" {\n  value = { for name, net in var.nets : name => cidrhost(net.cidr, 1) }\n}\n',
    "module": 'module "a" {\n  source = "./outer"\n  for_each = var.nets\n  cidr = each.value.cidr\n}\n',
    "chained": 'resource "aws_vpc" "a" {\n  for_each = var.nets\n}\nresource "terraform_data" "a" {\n  for_each = aws_vpc.a\n  input = cidrhost(var.nets[each.key].cidr, 1)\n}\n',
}


def factory(kind, count):
    nets = {f"n{n}": {"cidr": f"10.{n % 250}.{n // 250}.0/24"} for n in range(count - 1)} | {"z": {"cidr": "10.1.5/24"}}
    return {
        "main.tf": NETS + FACTORIES[kind],
        "terraform.tfvars.json": json.dumps({"nets": nets}),
        "outer/main.tf": 'variable "cidr" {}\nmodule "b" {\n  source = "../inner"\n  cidr = var.cidr\n}\n',
        "inner/main.tf": CHILD,
    }


def calls_made(work):
    count = [0]
    sys.setprofile(lambda *_: count.__setitem__(0, count[0] + 1))
    try:
        work()
    finally:
        sys.setprofile(None)
    return count[0]


@pytest.mark.parametrize("kind", FACTORIES)
def test_one_bad_value_is_found_among_the_most_instances(project, tfls, kind):
    run = tfls(project(factory(kind, limits.INSTANCES)), "check", "--format", "json")
    assert [row["rule"] for row in run.json] == ["type-error"]
    assert "limit" not in run.err


@pytest.mark.parametrize("kind", FACTORIES)
def test_work_grows_linearly_with_the_instances(project, kind):
    _, few, many = (calls_made(project(factory(kind, count)).findings) for count in (2, 30, 300))
    assert many < 11 * few


def local(expression):
    return f'locals {{\n  a = {expression}\n}}\noutput "a" {{\n  value = local.a\n}}\n'


UNSET = 'variable "a" {\n  default = null\n}\n' + local("[var.a + 1, var.a + 2]")


@pytest.mark.parametrize(
    ("limit", "bound", "files", "named"),
    [
        ("INSTANCES", 3, factory("for_each", 4), "instances"),
        ("INSTANCES", 3, factory("dynamic", 4), "instances"),
        ("STEPS", 10, factory("for", 9), "work"),
        (
            "STEPS",
            10,
            factory("for_each", 9) | {"a.tf": local("[for a in range(9) : [for b in range(9) : b]]")},
            "work",
        ),
        ("MODULE_INSTANCES", 4, factory("module", 4), "module instances"),
        ("MODULE_DEPTH", 1, factory("module", 2), "nested modules"),
        ("VALUE_SIZE", 5, local("[1, 2, 3, 4, 5]"), "the size of a value"),
        ("VALUE_SIZE", 5, local('jsondecode("{\\"a\\": [1, 2, 3, 4, 5, 6]}")'), "the size of a value"),
        ("VALUE_DEPTH", 2, local('yamldecode("[[[[[1]]]]]")'), "the size of a value"),
        ("CONSTANT_LENGTH", 5, local('"abc${"def"}"'), "the size of a value"),
        ("KNOWN_ELEMENTS", 2, local('split("", "abc")'), "the size of a value"),
        ("KNOWN_ELEMENTS", 2, local("setproduct([1, 2], [1, 2])"), "the size of a value"),
        ("KNOWN_ELEMENTS", 2, local('regexall(".", "abcd")'), "patterns"),
        ("PATTERN_GROUPS", 1, local('regex("(li)(mit)", "limit")'), "patterns"),
        ("DATA_FILE_BYTES", 2, {"main.tf": local('file("a.txt")'), "a.txt": "abc"}, "data files"),
        ("DATA_FILE_BYTES", 2, {"main.tf": local('templatefile("a.txt", {})'), "a.txt": "abc"}, "data files"),
        ("LISTED_ENTRIES", 1, {"main.tf": local('fileset(".", "*")'), "a.txt": ""}, "data files"),
        ("TEMPLATE_DEPTH", 0, {"main.tf": local('templatefile("a.txt", {})'), "a.txt": "abc"}, "templates"),
        ("SEARCHED_PLACES", 1, UNSET, "the search for failing inputs"),
        ("CHAINED_TERMS", 3, local("1 + 2 + 3 + 4 + 5"), "source text"),
    ],
)
def test_a_limit_that_cuts_a_check_short_is_named_and_fails_a_strict_one(
    project, tfls, monkeypatch, limit, bound, files, named
):
    monkeypatch.setattr(limits, limit, bound)
    run = tfls(project(files), "check", "--strict", "--select", "syntax-error")
    assert (run.status, f"what lies past the limit on {named} in `.`" in run.out) == (1, True)


def test_a_slip_is_found_among_thousands_of_names():
    names = ["".join(letters) for letters in itertools.product("abcdefgh", repeat=4)]
    assert closest_name("netwrok", [*names, "network"]) == "network"
