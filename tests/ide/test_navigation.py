import re

import pytest

from tests.ide.marked import marked
from tfls.ide.document_symbols import document_symbols
from tfls.ide.navigation import definitions, references

CALL = 'module "m" {\n  source = "./child"\n%s}\n'


def check(project, files, find):
    """What is found must be exactly the text between `«` and `»`."""
    files = {"main.tf": files} if isinstance(files, str) else files
    made, place = marked(project, {name: re.sub("[«»]", "", text) for name, text in files.items()})
    shown = {name: made.read(name) for name in files}
    for location in reversed(find(*place)):
        name, start, end = location.path.relative_to(made.folder).as_posix(), location.start, location.end
        shown[name] = f"{shown[name][:start]}«{shown[name][start:end]}»{shown[name][end:]}"
    assert shown == {name: text.replace("‸", "") for name, text in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        'variable "«a»" {}\nlocals { b = var.‸a }',
        'variable "«a»" {}\nlocals { b = v‸ar.a.c }',
        'data "x" "«y»" {}\nlocals { b = data.‸x.y.id }',
        'resource "x" "«y»" {}\nlocals { b = x.y‸[0].id }',
        'locals {\n  a = { «port» = 1 }\n  b = merge(local.a, {})["po‸rt"]\n}',
        'variable "a" { type = list(object({ b = object({ c = bool }), «c» = bool })) }\nlocals { b = var.a[0].‸c }',
        'variable "a" { type = object({ b = optional(object({ «c» = bool })) }) }\nlocals { b = var.a.b.‸c }',
        "locals { a = [for s in [] : [for «s» in s : ‸s]] }",
        "locals { a = [for «s» in [] : [for s in ‸s : s]] }",
        'variable "a" {}\nlocals { b = [for «var» in [] : ‸var.a] }',
        'resource "x" "y" {\n  «for_each» = {}\n  a = ea‸ch.key\n}',
        'resource "x" "y" {\n  dynamic "«r»" {\n    for_each = []\n    content { a = ‸r.value }\n  }\n}',
        {"main.tf": CALL % "  ‸a = 1\n", "child/main.tf": 'variable "«a»" {}'},
        {"main.tf": CALL % "" + "locals { a = module.m.‸o }", "child/main.tf": 'output "«o»" { value = 1 }'},
        {"main.tf": 'module "m" { source = "./ch‸ild" }', "child/a.tf": "", "child/main.tf": "«»locals {}"},
        {"main.tf": 'variable "a" { type = map(object({ «b» = bool })) }', "a.tfvars": "a = { k = { ‸b = true } }"},
        {"main.tf": "locals { «a» = 1 }", "b.tf.json": r'{"locals": {"b": "\"${local.‸a}"}}'},
        "locals { a = var.‸undeclared }",
        "‸",
    ],
)
def test_definition(project, files):
    check(project, files, definitions)


@pytest.mark.parametrize(
    "files",
    [
        'locals {\n  ‸a = 1\n  b = "local.a ${local.«a»}" # local.a\n  c = [for local in local.«a» : local.a]\n}',
        'resource "x" "‸y" {}\nmoved {\n  from = x.z\n  to = x.«y»\n}\noutput "o" { value = x.«y».id }',
        'locals { a = "%{ for ‸s in [] }${«s»}%{ endfor }" }',
        {
            "child/main.tf": 'variable "‸a" {}\nlocals { b = var.«a» }',
            "child/terraform.tfvars": "«a» = 1",
            "main.tf": CALL % "  «a» = var.a\n" + 'variable "a" {}',
        },
        {"child/main.tf": 'output "‸o" { value = 1 }', "main.tf": CALL % "" + "locals { a = module.m.«o».o }"},
    ],
)
def test_references(project, files):
    check(project, files, lambda *place: references(*place, with_declarations=False))


def test_references_can_include_the_declaration(project):
    check(project, "locals {\n  «a» = 1\n  b = local.«‸a»\n}", lambda *place: references(*place, True))


def listed(headings):
    return [(heading.name, heading.detail, *listed(heading.children)) for heading in headings]


def test_document_symbols_have_types_and_survive_a_syntax_error(project):
    made = project("""
        variable "port" { type = number }
        locals {
          broken = upper(
          url    = "x:${var.port}"
        }
        resource "x" "y" {
          lifecycle {}
        }
    """)
    assert listed(document_symbols(made.workspace, made.folder / "main.tf")) == [
        ('variable "port"', "number"),
        ("locals", "", ("broken", ""), ("url", "string")),
        ('resource "x" "y"', "", ("lifecycle", "")),
    ]


def test_a_symbols_name_lies_within_it_in_json(project):
    made = project({"main.tf.json": '{"provider": {"aws": [{}, {"alias": "b"}]}, "output": {"o": {"value": 1}}}'})
    headings = document_symbols(made.workspace, made.folder / "main.tf.json")
    assert [heading.name for heading in headings] == ['provider "aws"', 'provider "aws"', 'output "o"']
    assert all(found.extent[0] <= found.selection[0] <= found.selection[1] <= found.extent[1] for found in headings)
