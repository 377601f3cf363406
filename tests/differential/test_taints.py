"""Which values are secrets, and which are not known in the plan, as the real programs tell by what they refuse."""

import json

import pytest

from tests.differential.oracle import Program

DECLARATIONS = """\
variable "s" {
  default   = "x"
  sensitive = true
}
resource "terraform_data" "u" {}
"""
MAYBE_SECRET = [
    *('true ? "a" : sensitive("b")', 'false ? var.s : "a"', 'true ? ["a"] : [var.s]', "true ? null : var.s"),
    *('true ? "a" : upper(var.s)', 'true ? "a" : (var.s == "x" ? "b" : "c")', 'true ? "a" : [var.s][length(path.root)]'),
    *('"%{if false}${var.s}%{endif}b"', '"%{for x in []}${var.s}%{endfor}b"', 'true || var.s == "x"', 'false && var.s == "x"'),
    *('coalesce("a", var.s)', 'coalescelist(["a"], [var.s])', 'try("a", var.s)', 'lookup({ a = "b" }, "a", var.s)'),
    *("can(var.s)", 'can(regex("x", var.s))', "length([var.s])", 'element(["a", var.s], 0)', "keys({ a = var.s })"),
]  # fmt: skip
MAYBE_UNKNOWN = [
    f"{function}([{items}])".replace("U", 'terraform_data.u.id == "a"')
    for function in ("alltrue", "anytrue")
    for items in ("U", "U, true", "true, U", "U, false", "false, U", "null, U", "true, null")
]


def refused_among(program, made, lines):
    """A plan does not begin while the validation fails, so it takes several."""
    made.write("main.tf", "\n".join([*lines, DECLARATIONS]))
    messages = map(json.loads, program.run(made.folder, "plan", "-json").stdout.splitlines())
    refused = {lines[one["diagnostic"]["range"]["start"]["line"] - 1] for one in messages if one["@level"] == "error"}
    return refused and refused | refused_among(program, made, [line for line in lines if line not in refused])


@pytest.mark.parametrize(
    ("name", "version"),
    [("terraform-1.15.5", "1.15.5"), ("terraform-1.5.7", "1.5.7"), ("opentofu", "1.11.5")],
)
@pytest.mark.parametrize(
    "lines",
    [
        [f'output "o{at}" {{ value = {text} }}' for at, text in enumerate(MAYBE_SECRET)],
        [f'resource "terraform_data" "r{at}" {{ count = {text} ? 1 : 0 }}' for at, text in enumerate(MAYBE_UNKNOWN)],
    ],
    ids=["sensitive", "unknown"],
)
def test_a_finding_is_where_the_plan_is_refused(project, name, version, lines):
    pin = ".opentofu-version" if name == "opentofu" else ".terraform-version"
    made = project({"main.tf": "\n".join([*lines, DECLARATIONS]), pin: version})
    found = (one for one in made.findings() if one.rule in ("misplaced-secret", "unknown-until-apply"))
    places = (place for one in found for place in (one.location, *(at for at, _ in one.related)))
    reported = {lines[place.line] for place in places if place.line < len(lines)}
    refused = refused_among(Program(name), made, lines)
    assert reported == refused
    assert 0 < len(refused) < len(lines)
