"""What the editor shows of an untyped input, from the module's own reads."""

import pytest

from tests.ide.marked import marked
from tfls.ide.completion.complete import complete
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover

POOLS = """variable "pools" { type = any }
output "sizes" { value = [for pool in values(var.pools) : "${pool.name}: ${try(pool.max_size, 1) + 1}"] }
"""
POOL = "object({ max_size = optional(number), name = string })"


@pytest.mark.parametrize(
    ("place", "expected"),
    [('"pools"', f"map({POOL})"), (".pools", f"map({POOL})"), (" pool ", POOL), (".name", "string")],
)
def test_hover_shows_the_shape_as_inferred(project, place, expected):
    found = hover(cursor_at(*marked(project, POOLS.replace(place, f"{place[:2]}‸{place[2:]}", 1))[1]))
    assert found.type == expected
    assert any("inferred" in note.text for note in found.notes)


def test_completion_offers_what_is_read_elsewhere(project):
    text = POOLS + 'output "more" { value = [for other in var.pools : other.‸] }\n'
    offered = complete(*marked(project, text)[1]).suggestions
    assert {(one.label, one.detail) for one in offered} == {
        ("name", "string, inferred"),
        ("max_size", "number, inferred"),
    }


@pytest.mark.parametrize(
    ("more", "given", "rules"),
    [
        ("", "max_sise = 2", ["unread-key"]),
        ("", "colour = 2", []),
        ('locals { count = length(var.pools) }\noutput "count" { value = local.count }', "colour = 2", []),
        ("", "max_sise = 2, max_size = 2", []),
        ('output "all" { value = var.pools }', "max_sise = 2", []),
        ('output "all" { value = [for pool in var.pools : keys(pool)] }', "max_sise = 2", []),
    ],
)
def test_a_slip_in_a_callers_key(project, more, given, rules):
    call = f'module "m" {{\n  source = "./m"\n  pools = {{ a = {{ name = "a", {given} }} }}\n}}\n'
    assert [finding.rule for finding in project({"main.tf": call, "m/main.tf": POOLS + more}).findings()] == rules


@pytest.mark.parametrize(
    ("given", "rules"),
    [
        ("{ max_sise = 2 }", ["unread-key"]),
        ("[{ max_sise = 2 }]", ["unread-key"]),
        ("{ other = { max_sise = 2 } }", []),
    ],
)
def test_a_slip_in_what_may_be_one_element_or_a_list(project, given, rules):
    child = 'variable "v" {}\noutput "o" { value = [for one in flatten([var.v]) : try(one.max_size, 1) + 1] }\n'
    call = f'module "m" {{\n  source = "./m"\n  v = {given}\n}}\n'
    assert [finding.rule for finding in project({"main.tf": call, "m/main.tf": child}).findings()] == rules
