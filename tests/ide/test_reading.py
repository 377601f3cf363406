"""Semantic tokens, folds, highlights and links."""

import itertools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ide.marked import marked
from tests.syntax.samples import SAMPLES
from tests.syntax.test_mutations import mutations, versions_of
from tfls.ide import web_pages
from tfls.ide.cursor import cursor_at, document_at
from tfls.ide.folding import folds
from tfls.ide.links import links
from tfls.ide.selections import highlights, selections
from tfls.ide.semantic_tokens import semantic_tokens
from tfls.language.blocks import CONFIGURATION
from tfls.syntax.document import parse
from tfls.syntax.source import Lines


def roles(text, name="main.tf"):
    names = semantic_tokens(parse(Path(name), text, shape=CONFIGURATION), 0, len(text))
    return " ".join(f"{text[name.start : name.end]}:{name.role}" for name in names)


def test_a_reference_is_coloured_as_its_declaration_is():
    text = 'data "t" "n" {\n  dynamic "b" {\n    content { a = [data.t.n.x, r.m.y, b.key] }\n  }\n}'
    assert roles(text) == (
        "data:keyword t:type n:variable dynamic:keyword b:type content:type a:property "
        "data:namespace t:type n:variable x:property r:type m:variable y:property b:parameter key:property"
    )


def test_type_constraints_and_json():
    assert roles('variable "v" { type = object({ a = list(any) }) }').endswith(
        "object:type a:property list:type any:type"
    )
    assert roles('{"locals": {"a": "\\"${f(var.b)}"}}', "a.tf.json") == "f:function var:namespace b:variable"


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES["native"]), mutations, st.floats(0, 1))
def test_ranges_are_well_formed_in_any_text(sample, changes, fraction):
    *_, text = versions_of(sample, changes)
    document, offset = parse(Path("main.tf"), text), int(fraction * len(text))
    names = semantic_tokens(document, 0, len(text))
    assert all(left.end <= right.start for left, right in itertools.pairwise(names))
    assert all(len(text[name.start : name.end].splitlines()) == 1 for name in names)
    assert all(a[0] <= b[0] <= offset <= b[1] <= a[1] for a, b in itertools.pairwise(selections(document, offset)))
    assert all(0 <= fold.first < fold.last < len(document.file.lines) for fold in folds(document.file.lines, False))


def test_folds():
    text = "# region a\na = f([\n1,\n(\n]) # x\n# y\n/* z\n*/\n# endregion\nb = <<X\n%{if a}\n{\n%{endif}\nX\n"
    assert folds(Lines(text), False) == [
        (0, 8, "region"),
        (1, 3, None),
        (5, 7, "comment"),
        (9, 12, None),
        (10, 11, None),
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("locals {\n  a = 1\n  b = local.‸a\n  c = [for local in [] : local.a]\n}", [(1, True), (2, False)]),
        ("locals {\n  a = [for ‸x in [] :\n x]\n  b = [for x in [] : x]\n}", [(1, True), (2, False)]),
        ('module "m" {\n source = "./m"\n}\nlocals {\n a = module.m.‸o\n b = module.m.o\n}', [(4, False), (5, False)]),
    ],
)
def test_highlights(project, text, lines):
    _, place = marked(project, {"main.tf": text, "m/main.tf": 'output "o" { value = 1 }'})
    cursor = cursor_at(*place)
    assert [
        (cursor.document.file.lines.position(one.start)[0], one.is_declaration) for one in highlights(cursor)
    ] == lines


def test_links_follow_locals_and_name_only_files_that_exist(project):
    text = """
        terraform {
          required_providers {
            a = { source = "acme/a" }
            b = { source = "example.com/acme/b" }
          }
        }
        locals {
          dir = "${path.module}/data"
          a   = [filemd5("${local.dir}/a.json"), file("missing"), file(var.x), upper("data/a.json")]
        }
    """
    made = project({"main.tf": text, "data/a.json": "{}"})
    assert [link.target for link in links(*document_at(made.workspace, made.folder / "main.tf"))] == [
        "https://registry.terraform.io/providers/acme/a/latest/docs",
        made.folder / "data/a.json",
    ]


@pytest.mark.parametrize(
    ("source", "version", "page"),
    [
        ("a/b/aws", "1.2.3", "https://registry.terraform.io/modules/a/b/aws/1.2.3"),
        ("a/b/aws//modules/c", "~> 1.2", "https://registry.terraform.io/modules/a/b/aws/latest/submodules/c"),
        ("git::https://github.com/a/b.git//c/d?ref=v1", None, "https://github.com/a/b/tree/v1/c/d"),
        ("git@github.com:a/b.git", None, "https://github.com/a/b"),
        ("app.terraform.io/a/b/aws", None, None),
        ("./a/b", None, None),
    ],
)
def test_the_page_of_a_module(source, version, page):
    assert web_pages.of_module(source, version) == page
