"""Seeded small modules, each with one thing that can fail and a guard that is right, subtly wrong or missing."""

import itertools
import random
import re
from typing import NamedTuple

# Each variable's type and default, and a value for each way in which it can behave. The first is the default.
VARIABLES = {
    "on": ("bool", "true", "false"),
    "extra": ("bool", "false", "true"),
    "flag": ("bool", "null", "true", "false"),
    "name": ("string", "null", '"a"', '""'),
    "mode": ("string", '"off"', '"read"', '"write"', '"other"'),
    "zones": ("list(string)", "[]", '["a"]', '["a", "b"]'),
    "ports": ("list(number)", "null", "[]", "[1]"),
    "tags": ("map(string)", "{}", '{ team = "a" }', '{ other = "a" }'),
    "disk": (
        "object({ size = optional(number), keys = optional(list(string)), backup = optional(object({ days = number })) })",
        "null", "{}", "{ size = 1 }", "{ keys = [] }", '{ keys = ["a"] }', "{ backup = { days = 1 } }",
        '{ size = 1, keys = ["a"], backup = { days = 1 } }',
    ),
    "pools": (
        "map(object({ size = optional(number), label = optional(string), on = optional(bool, true) }))",
        "{}", "{ a = {} }", "{ a = { size = 1 } }", '{ a = { label = "a" } }', "{ a = { on = false } }",
        '{ a = { size = 1, label = "a" } }', "{ a = { size = 1, on = false } }",
    ),
}  # fmt: skip

# A bool that can fail, the guards that keep it from failing, and those that only seem to.
_HAZARDS = [
    ('"x-${var.name}" != "x"', ["var.name != null", "can(length(var.name))", 'var.name == "a"', 'try(var.name != null, false)'], ['var.name != ""', "can(var.name)"]),
    ('upper(var.name) == "A"', ["var.name != null", 'coalesce(var.name, "z") != "z"'], ['var.name != "z"', 'try(var.name, null) != ""']),
    ('coalesce(var.name, "") == "a"', ['var.name != null && var.name != ""', 'try(length(var.name), 0) > 0'], ["var.name != null", 'var.name != ""']),
    ("(var.flag ? true : false)", ["var.flag != null", "var.flag == true"], ["var.flag != false", "can(var.flag)"]),
    ("length(var.ports) > 0", ["var.ports != null", "can(length(var.ports))"], ["can(var.ports)"]),
    ("var.ports[0] > 0", ["try(length(var.ports), 0) > 0", "can(var.ports[0])", "length(coalesce(var.ports, [])) > 0"], ["var.ports != null", "can(length(var.ports))"]),
    ('var.zones[0] == "a"', ["length(var.zones) > 0", "length(var.zones) != 0", "length(var.zones) >= 1", 'contains(var.zones, "a")'], ["var.zones != null", "length(var.zones) >= 0"]),
    ('var.zones[1] == "a"', ["length(var.zones) > 1", "length(var.zones) == 2"], ["length(var.zones) > 0", "length(var.zones) >= 1"]),
    ('element(var.zones, 0) == "a"', ["length(var.zones) > 0", "can(var.zones[0])"], ["length(var.zones) < 2"]),
    ('var.tags["team"] == "a"', ['contains(keys(var.tags), "team")', "can(var.tags.team)", 'lookup(var.tags, "team", null) != null'], ["length(var.tags) > 0", 'contains(keys(var.tags), "other")']),
    ("var.disk.size != null", ["var.disk != null", "can(var.disk.size)"], ["can(var.disk)"]),
    ("var.disk.size > 0", ["try(var.disk.size, null) != null", 'try(var.disk["size"] != null, false)', "can(var.disk.size + 1)"], ["var.disk != null", "can(var.disk.size)", "try(var.disk.backup, null) != null"]),
    ("var.disk.backup.days > 0", ["try(var.disk.backup, null) != null", "can(var.disk.backup.days)"], ["can(var.disk.backup)", "var.disk != null"]),
    ("length([for key in var.disk.keys : key]) > 0", ["try(var.disk.keys, null) != null", "try(length(var.disk.keys) > 0, false)"], ["can(var.disk.keys)", "try(var.disk.size, null) != null"]),
    ('{ read = true, write = false }[var.mode]', ['contains(["read", "write"], var.mode)', 'var.mode == "read"', 'var.mode == "read" || var.mode == "write"'], ['var.mode != "off"', 'contains(["read", "other"], var.mode)']),
    ('terraform_data.one[0].input == 1', ["var.on", "length(terraform_data.one) > 0", "var.on == true"], ["var.extra", "var.on || var.extra"]),
    ('terraform_data.both[0].input == 1', ["var.on && var.extra", "!(!var.on || !var.extra)", "length(terraform_data.both) == 1"], ["var.on", "var.extra", "var.on || var.extra"]),
    ('terraform_data.zoned[0].input == 1', ["length(var.zones) > 0", "length(terraform_data.zoned) > 0"], ["var.zones != null", "var.on"]),
    ('element(terraform_data.named[*].input, 0) == 1', ["var.name != null", 'var.name == "a"'], ['var.name != ""']),
]  # fmt: skip
# The same, of one element of `var.pools`.
_HAZARDS_OF_A_POOL = [
    ("pool.size > 0", ["pool.size != null", 'lookup(pool, "size", null) != null', "coalesce(pool.size, 0) > 0"], ["can(pool.size)", "pool.label != null", "pool.on"]),
    ('"${pool.label}-x" != ""', ["pool.label != null", 'pool.label == "a"'], ['pool.label != ""', "pool.size != null"]),
    ("terraform_data.pool[key].input == 1", ["pool.on", "contains(keys(terraform_data.pool), key)"], ["pool.size != null", "pool.on != null"]),
]  # fmt: skip
_RESOURCES = {
    "one": "count = var.on ? 1 : 0",
    "both": "count = var.on && var.extra ? 1 : 0",
    "zoned": "count = length(var.zones)",
    "named": "count = var.name == null ? 0 : 1",
    "pool": "for_each = { for key, pool in var.pools : key => pool if pool.on }",
}
_VARIATIONS = ["(G)"] * 6 + ["!(G)", "((G) && var.extra)", "((G) || var.extra)", "(var.on && (G))", "!(!(G) || !var.on)", "((G) ? true : false)", "true"]  # fmt: skip
_PLACES = [
    'output "o" {\n  value = G ? H : false\n}\n',
    'output "o" {\n  value = !G ? false : H\n}\n',
    'output "o" {\n  value = G && H\n}\n',
    'output "o" {\n  value = !G || H\n}\n',
    'output "o" {\n  value = "%{ if G }${H}%{ endif }."\n}\n',
    'output "o" {\n  value = [for step in [1] : H if G]\n}\n',
    'output "o" {\n  value = try(H, G)\n}\n',
    'locals {\n  guard = G\n}\noutput "o" {\n  value = local.guard ? H : false\n}\n',
    'locals {\n  guard = G\n  read  = H\n}\noutput "o" {\n  value = local.guard ? local.read : false\n}\n',
    'resource "terraform_data" "reader" {\n  count = G ? 1 : 0\n  input = H\n}\n',
    'locals {\n  copies = G ? 1 : 0\n}\nresource "terraform_data" "reader" {\n  count = local.copies\n  input = H\n}\n',
    'resource "terraform_data" "reader" {\n  for_each = toset(G ? ["a"] : [])\n  input    = H\n}\n',
]
_PLACES_OF_A_POOL = [
    'output "o" {\n  value = [for key, pool in var.pools : H if G]\n}\n',
    'output "o" {\n  value = { for key, pool in var.pools : key => G ? H : false }\n}\n',
    'output "o" {\n  value = alltrue([for key, pool in var.pools : !G || H])\n}\n',
    'locals {\n  kept = { for key, pool in var.pools : key => pool if G }\n}\noutput "o" {\n  value = [for key, pool in local.kept : H]\n}\n',
    'resource "terraform_data" "reader" {\n  for_each = { for key, pool in var.pools : key => pool if G }\n  input    = EACH\n}\n',
]


class Generated(NamedTuple):
    text: str
    variables: tuple[str, ...]

    @property
    def combinations(self):
        """Every combination of inputs, each as HCL."""
        choices = itertools.product(*(VARIABLES[name][1:] for name in self.variables))
        return [dict(zip(self.variables, values, strict=True)) for values in choices]


def modules(count, seed):
    """No two are the same."""
    chooser, found = random.Random(seed), {}
    while len(found) < count:
        found[_module(chooser)] = None
    return list(found)


def _module(chooser):
    of_a_pool = chooser.random() < 0.2
    hazard, right, wrong = chooser.choice(_HAZARDS_OF_A_POOL if of_a_pool else _HAZARDS)
    guard = chooser.choice(_VARIATIONS).replace("G", chooser.choice(right if chooser.random() < 0.7 else wrong))
    by_each = re.sub(r"(?<![\w.])pool\b", "each.value", hazard).replace("[key]", "[each.key]")
    parts = {"G": guard, "H": f"({hazard})", "EACH": by_each}
    body = re.sub(
        r"\b(?:G|H|EACH)\b", lambda hole: parts[hole[0]], chooser.choice(_PLACES_OF_A_POOL if of_a_pool else _PLACES)
    )
    for name in sorted(set(re.findall(r"terraform_data\.(\w+)", body))):
        body += f'resource "terraform_data" "{name}" {{\n  {_RESOURCES[name]}\n  input = 1\n}}\n'
    names = tuple(sorted(set(re.findall(r"var\.(\w+)", body))))
    return Generated(body + declarations(names), names)


def declarations(names):
    return "".join(
        f'variable "{name}" {{\n  type    = {VARIABLES[name][0]}\n  default = {VARIABLES[name][1]}\n}}\n'
        for name in names
    )


def conditions():
    """Every guard that reads only variables."""
    return sorted(
        {guard for _, right, wrong in _HAZARDS for guard in (*right, *wrong) if "terraform_data" not in guard}
    )
