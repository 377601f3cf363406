"""Query files read their module, and declare variables and locals of their own."""

import pytest

from tests.ide.marked import marked
from tfls.ide.add_type import untyped_variable
from tfls.ide.completion.complete import complete
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover
from tfls.ide.navigation import definitions
from tfls.ide.refactoring.rename import rename
from tfls.language import summaries

MODULE = 'variable "regions" {\n  type = set(string)\n}\nprovider "aws" {\n  alias = "far"\n}\n'
OWN = 'variable "most" {\n  type = number\n}\nlocals {\n  filter = { name = "env" }\n}\n'


@pytest.fixture
def place(project):
    def at_mark(text):
        return marked(project, {"main.tf": MODULE, "own.tfquery.hcl": OWN, "find.tfquery.hcl": text})[1]

    return at_mark


def listing(*lines):
    return "".join(['list "aws_instance" "all" {\n', *(f"  {line}\n" for line in lines), "}\n"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("‸", {"list", "provider", "variable", "locals"}),
        (listing("‸"), {"provider", "count", "for_each", "include_resource", "limit", "config"}),
        (listing("provider = ‸"), {"aws", "aws.far"}),
        (listing("limit = var.‸"), {"regions", "most"}),
        (listing("config {", "  name = local.filter.‸", "}"), {"name"}),
        (listing("for_each = var.regions", "config {", "  region = each.‸", "}"), {"key", "value"}),
    ],
)
def test_completion(place, text, expected):
    assert {one.label for one in complete(*place(text)).suggestions} == expected


def test_the_label_of_a_list_is_a_resource_type_and_its_body_is_not_a_resources(place):
    first = complete(*place('list "aws_subne‸"')).suggestions[0]
    assert (first.label, "vpc_id" in first.snippet, "provider =" in first.snippet) == ("aws_subnet", False, True)


@pytest.mark.parametrize(
    ("text", "type_"),
    [
        (listing("limit = var.‸most"), "number"),
        (listing("for_each = var.‸regions"), "set(string)"),
        (listing("for_each = var.regions", "config {", "  region = each.‸value", "}"), "string"),
        ("locals {\n  ‸sorted = sort(var.regions)\n}\n", "list(string)"),
    ],
)
def test_hover_gives_types(place, text, type_):
    assert hover(cursor_at(*place(text))).type == type_


def test_hover_explains_an_argument(place):
    notes = hover(cursor_at(*place(listing("‸limit = 1")))).notes
    assert summaries.ARGUMENTS["limit"] in [note.text for note in notes]


@pytest.mark.parametrize(("name", "declared_in"), [("most", "own.tfquery.hcl"), ("regions", "main.tf")])
def test_a_name_leads_to_its_declaration_and_is_renamed_there(place, name, declared_in):
    at = place(listing(f"count = var.‸{name}"))
    assert [found.path.name for found in definitions(*at)] == [declared_in]
    assert sorted(edit.path.name for edit in rename(*at, "other")) == ["find.tfquery.hcl", declared_in]


def test_the_module_does_not_see_what_a_query_declares(project):
    _, at = marked(project, {"main.tf": MODULE + "locals {\n  a = var.‸\n}\n", "own.tfquery.hcl": OWN})
    assert [one.label for one in complete(*at).suggestions] == ["regions"]


def test_no_type_is_offered_since_no_inputs_are_known(place):
    assert untyped_variable(cursor_at(*place('variable "‸loose" {}\n'))) is None
