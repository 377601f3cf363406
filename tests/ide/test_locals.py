"""Extracting a local, and inlining one."""

import pytest

from tests.ide.marked import marked
from tests.tools import applied_outputs, run_terraform
from tfls.checking.edits import apply
from tfls.ide.cursor import cursor_at, document_at
from tfls.ide.refactoring.extract_local import extract_local
from tfls.ide.refactoring.inline_local import InlineRefusedError, inline_local, local_at
from tfls.ide.refactoring.proof import change_by
from tfls.rule_context.issues import Edit
from tfls.syntax import tree


def carry_out(made, action):
    for path in {edit.path for edit in action.edits}:
        made.write(path, apply(made.read(path), [edit for edit in action.edits if edit.path == path]))
    return made.read()


def extraction(made, start, end):
    return extract_local(made.workspace, *document_at(made.workspace, made.folder / "main.tf"), start, end)


def extracted(project, text):
    """The selection lies between `«` and `»`."""
    made = project(text.replace("«", "").replace("»", ""))
    action = extraction(made, text.index("«"), text.index("»") - 1)
    return action and (action.title, carry_out(made, action))


def inlined(made, place):
    cursor = cursor_at(*place)
    return carry_out(made, inline_local(made.workspace, cursor, local_at(cursor)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('# About.\noutput "o" {\n  value =« 1 + 2»\n}\n', 'locals {\n  o = 1 + 2\n}\n\n# About.\noutput "o" {\n  value = local.o\n}\n'),
        ("locals {\n  # About.\n  a = [«f(1)»]\n}\n", "locals {\n  a2 = f(1)\n  # About.\n  a = [local.a2]\n}\n"),
        ('locals {\r\n  a = 1\r\n}\r\nmodule "m" {\r\n  x = { Long = "b«c»" }\r\n}\r\n', 'locals {\r\n  a    = 1\r\n  long = "bc"\r\n}\r\nmodule "m" {\r\n  x = { Long = local.long }\r\n}\r\n'),
        ("locals {\n  a = f(«b.c\n  ? 1 : 2»)\n}\n", "locals {\n  a2 = (\n    b.c\n    ? 1 : 2\n  )\n  a = f(local.a2)\n}\n"),
        ("locals {\n  a = [«data.t».n.id]\n}\n", "locals {\n  a2 = data.t.n.id\n  a  = [local.a2]\n}\n"),
        ("locals {\n  a = [var.b[*]«.c»]\n}\n", "locals {\n  a2 = var.b[*].c\n  a  = [local.a2]\n}\n"),
        ("locals {\n  a = var.c ? «[1]» : []\n}\n", "locals {\n  a2 = [1]\n  a  = var.c ? local.a2 : []\n}\n"),
    ],
)  # fmt: skip
def test_extract(project, before, after):
    assert extracted(project, before)[1] == after


@pytest.mark.parametrize(
    "text",
    [
        "locals {\n  a = [for x in var.b : «upper(x)»]\n}\n",
        "locals {\n  a = var.b == null ? 1 : «var.b.c»\n}\n",
        "locals {\n  a = try(«var.b.c», 1)\n}\n",
        'resource "a" "b" {\n  count = 1\n  c = «count.index + 1»\n}\n',
        'resource "a" "b" {\n  depends_on = «[a.c]»\n}\n',
        'resource "a" "b" {\n  provisioner "local-exec" {\n    when = destroy\n    command = «"a"»\n  }\n}\n',
        'variable "a" {\n  default = «[1]»\n}\n',
        'module "m" {\n  source = «"./a"»\n}\n',
        "locals {\n  a = «f(1)»\n}\n",
        "locals {\n  «a = 1\n  b» = 2\n}\n",
    ],
)
def test_what_cannot_be_extracted(project, text):
    assert extracted(project, text) is None


def test_the_title_warns_where_a_count_may_have_kept_it_from_failing(project):
    title, _ = extracted(project, 'resource "a" "b" {\n  count = 0\n  c = «var.d.e»\n}\n')
    assert title == "Extract to `local.c`, evaluated even where this block is not"


@pytest.mark.parametrize(
    ("value", "use", "result"),
    [
        ("1 + 2", "local.a * 3", "(1 + 2) * 3"),
        ("1 + 2", "f(local.a)[local.a]", "f(1 + 2)[1 + 2]"),
        ('"x${var.v}"', '"${local.a}-y"', '"x${var.v}-y"'),
        ('"$"', '"${local.a}{y}"', '"${"$"}{y}"'),
        ('"${var.v}"', '"${local.a}"', '"${"${var.v}"}"'),
        ("<<X\nx\nX", "local.a", "<<X\nx\nX"),
        ("<<X\nx\nX", "[local.a]", "[(<<X\nx\nX\n  )]"),
    ],
)
def test_inline(project, value, use, result):
    text = f'locals {{\n  ‸a = {value}\n}}\n\noutput "o" {{\n  value = {use}\n}}\n'
    assert inlined(*marked(project, text)) == f'output "o" {{\n  value = {result}\n}}\n'


def test_inlining_keeps_comments_and_reaches_json(project):
    files = {"main.tf": 'locals {\n  # About.\n  ‸a = "x"\n}\n', "a.tf.json": '{"locals": {"b": "${f(local.a)}"}}'}
    made, place = marked(project, files)
    assert inlined(made, place) == "locals {\n  # About.\n}\n"
    assert made.read("a.tf.json") == r'{"locals": {"b": "${f(\"x\")}"}}'


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ("locals {\n  ‸a = var.v\n  b = [for var in [] : local.a]\n}", "`var` means something else"),
        ("locals {\n  ‸a = uuid()\n  b = [local.a, local.a]\n}", "another value"),
        ("locals {\n  ‸a = [local.a]\n}", "refers to itself"),
        ('locals {\n  ‸a = 1\n}\noutput "o" {\n  depends_on = [local.a]\n}', "needs its name"),
        ("locals {\n  ‸a = 1\n  b = local.a\n  c = [local.a\n}", "a syntax error"),
        ({"main.tf": "locals {\n  ‸a = 1\n  b = local.a\n}", "override.tf": "locals { a = 2 }"}, "also declared"),
        ({"main.tf": "locals {\n  ‸a = 1\n  b = local.a\n}", "a.tftest.hcl": 'run "r" {\n  assert { condition = local.a }\n}'}, "a.tftest.hcl"),
    ],
)  # fmt: skip
def test_what_cannot_be_inlined(project, files, reason):
    with pytest.raises(InlineRefusedError, match=reason):
        inlined(*marked(project, files))


def test_terraform_gives_the_same_value_after_every_extraction_and_inlining(project):
    made = project("""
        output "o" {
          value = {
            sum  = (1 + 2) * -3
            text = "a${upper("b")}%{if true}c%{endif}"
            list = [for n in range(2) : { n = n, k = [{ a = 1 }][*].a }]
            doc  = <<-X
              ${max(1, 2)}
            X
          }
        }
    """)
    value = applied_outputs(made.folder)

    def smallest_extraction():
        output = document_at(made.workspace, made.folder / "main.tf")[1].items[-1]
        nodes = [node for node in tree.walk(output.items[0].value) if not node.text.startswith("local")]
        actions = (extraction(made, node.start, node.end) for node in sorted(nodes, key=lambda node: len(node.text)))
        return next(filter(None, actions), None)

    while action := smallest_extraction():
        carry_out(made, action)
    assert made.read().count("local.") > 5
    assert applied_outputs(made.folder) == value
    while (at := made.read().find("local.")) >= 0:
        inlined(made, (made.workspace, made.folder / "main.tf", at + 6))
    assert applied_outputs(made.folder) == value
    assert run_terraform(made.folder, "fmt", "-check").returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        'resource "terraform_data" "a" {\n  count = 2\n  input = «uuid()»\n}\n',
        'resource "terraform_data" "a" {\n  for_each = toset(["a", "b"])\n  input = «"id-${uuid()}"»\n}\n',
        'locals {\n  a = [for x in [1, 2] : «bcrypt("a")»]\n}\n',
    ],
)
def test_what_differs_each_time_stays_in_what_repeats_it(project, text):
    assert extracted(project, text) is None
    assert extracted(project, 'resource "terraform_data" "a" {\n  input = «uuid()»\n}\n')


def test_a_heredoc_goes_into_another_with_the_same_marker(project):
    made = project("""
        variable "env" {
          default = "prod"
        }
        locals {
          banner = <<-EOT
            hello {${var.env}
          EOT
        }
        output "script" {
          value = <<-EOT
            ${local.banner}
            echo ${var.env} <<EOT
          EOT
        }
    """)
    before = applied_outputs(made.folder)
    assert "banner" not in inlined(made, (made.workspace, made.folder / "main.tf", made.read().index("banner")))
    assert applied_outputs(made.folder) == before
    assert made.findings() == []


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("${var.b}", "${var.a}", "`input` of `terraform_data.c` would change with the defaults"),
        ('"${var.a}-${var.b}"', 'join("-", [var.a, var.b])', None),
        ("var.b", "var.b.c", "`terraform_data.c` would fail with the defaults"),
        ("${var.b}", "${var.b", "the result would have a syntax error"),
    ],
)
def test_the_proof_sees_a_change_in_what_is_made_of_inputs_with_no_value(project, old, new, change):
    declared = "".join(f'variable "{name}" {{ type = string }}\n' for name in "ab")
    made = project(declared + 'resource "terraform_data" "c" {\n  input = "${var.a}-${var.b}"\n}\n')
    start = made.read().index(old)
    assert change_by(made.workspace, [Edit(made.folder / "main.tf", start, start + len(old), new)]) == change
