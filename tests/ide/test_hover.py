import pytest

from tests.ide.marked import marked
from tests.server.samples import LOSSY, VARIABLES
from tfls.ide.cursor import cursor_at
from tfls.ide.hover import hover
from tfls.inference.functions.table import FUNCTIONS
from tfls.language import summaries


@pytest.fixture
def hovered(project):
    def at_mark(files, version=None):
        return hover(cursor_at(*marked(project, files, version)[1]))

    return at_mark


def notes(found):
    return [note.text for note in found.notes]


@pytest.mark.parametrize(
    ("text", "name", "type_"),
    [
        ('locals { ‸a = split(",", "x") }', "local.a", "list(string)"),
        ('locals { a = [for n‸ame in ["x"] : name] }', "name", "string"),
        ('locals { a = le‸ngth("x") }', "length(…)", "number"),
        ("locals { a = { ‸port = 80 } }", "port", "number"),
        ("locals { a = 1 ‸< 2 }", "", "bool"),
        ('locals {\n  a = { b = 1 }\n  c = "x${local.a.‸b}"\n}', "local.a.b", "number"),
        ("locals {\n  a = [1]\n  c = lo‸cal.a\n}", "local.a", "tuple([number])"),
        ("locals {\n  a = [1, \n  ‸b = true\n}", "local.b", "bool"),
        ('variable "‸a" { type = set(string) }', "var.a", "set(string)"),
        ('out‸put "a" { value = 1 }', "output.a", "number"),
        ('resource "terraform_data" "a" {\n  count = 2\n  ‸input = count.index\n}', "input", "number"),
        ('resource "terraform_data" "a" {\n  for_each = { k = true }\n  input = each.‸value\n}', "each.value", "bool"),
    ],
)
def test_names_and_expressions(hovered, text, name, type_):
    found = hovered(text)
    assert (found.name, found.type) == (name, type_)


@pytest.mark.parametrize(
    "text",
    [
        "‸",
        "no‸nesuch {}",
        "locals {\n  a = [\n    1, # a com‸ment\n  ]\n}",
        "locals {\n  a = [\n  ‸  1,\n  ]\n}",
    ],
)
def test_nothing_where_there_is_no_value(hovered, text):
    assert hovered(text) is None


def test_tfvars_templates_and_overrides(hovered):
    variable = 'variable "ports" { type = set(number) }'
    assert hovered({"main.tf": variable, "prod.tfvars": "‸ports = [1]"}).type == "set(number)"
    rendered = 'locals { a = templatefile("${path.module}/t/a.tftpl", { on = true }) }'
    assert hovered({"main.tf": rendered, "t/a.tftpl": "${‸on}"}).type == "bool"
    assert hovered({"main.tf": "locals { a = 1 }", "override.tf": "locals { a = ‸true }"}).type == "bool"


def test_a_conversion_says_what_the_value_was_and_where_it_changed(hovered):
    found = hovered({"main.tf": LOSSY.replace("local.locks", "local.‸locks"), "variables.tf": VARIABLES})
    [note] = found.notes
    assert note.text.startswith("`locked` was `bool` and became `string`")
    assert LOSSY[note.place.start : note.place.end] == "concat(var.plain, var.guarded)"


def test_at_the_conversion_itself_there_is_no_link(hovered):
    [note, *_] = hovered('locals { a = to‸list([true, "x"]) }').notes
    assert (note.text, note.place) == ("An element was `bool` and becomes `string` here.", None)


def test_a_cast_clears_the_conversion(hovered):
    assert notes(hovered('locals { ‸a = tobool(tolist([true, "x"])[0]) }')) == []


def test_a_huge_type_is_shortened_with_the_converted_attribute_in_view(hovered):
    many = "".join(f"a{number} = {{ b = 1 }}\n" for number in range(200))
    found = hovered(f'locals {{\n‸big = {{\n{many}z = {{ port = tolist([80, "x"])[0], {many} }}\n}}\n}}')
    assert len(found.type.splitlines()) <= 12
    assert "port = string # was number" in found.type
    assert "# … " in found.type


def test_a_long_type_has_an_attribute_on_each_line(hovered):
    found = hovered('locals { ‸a = { first_attribute = 1, second_attribute = "x", third = [true] } }')
    assert found.type.splitlines() == [
        "object({",
        "  first_attribute  = number",
        "  second_attribute = string",
        "  third            = tuple([bool])",
        "})",
    ]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('module "a" { source = "acme/a/aws" }\nlocals { b = module.a.‸id }', "`tfls fetch`"),
        ('module "‸a" {\n  source = "acme/a/aws"\n  count = 2\n}', "`tfls fetch`"),
        ('variable "a" {}\nlocals { b = var.‸a }', "declares no type"),
        ('resource "acme_box" "a" {}\nlocals { b = acme_box.a.‸id }', "no schema for `acme_box`"),
    ],
)
def test_an_unknown_type_says_why(hovered, text, advice):
    assert advice in notes(hovered(text))[-1]


def test_a_variable_shows_its_description_and_that_it_may_be_null(hovered):
    text = 'variable "a" {\n  type = string\n  description = "The name."\n  default = null\n}\nlocals { b = var.‸a }'
    assert notes(hovered(text)) == ["The name.", "The default is `null`.", "It may be `null`."]


def test_the_lists_that_0_11_adds(hovered):
    text = 'output "‸a" {\n  value = {\n    outer = {\n      inner = "x"\n    }\n  }\n}'
    old = hovered(text, "0.11.14")
    assert old.type == "object({ outer = tuple([object({ inner = string })]) })"
    assert "puts a list around" in notes(old)[0]
    new = hovered(text, "0.13.7")
    assert (new.type, new.notes) == ("object({ outer = object({ inner = string }) })", ())


CHILD = """
variable "disk" {
  description = "The boot disk."
  type = object({
    name = string
    size = optional(number, 20)
    tags = optional(map(string), {
      a = "b" # why
      c = "d"
    })
  })
  nullable = false
}
output "id" {
  description = "Its ID."
  sensitive   = true
  value       = "x"
}
"""
CALL = 'module "m" {\n  source = "./child"\n  disk = { name = "a", size = 1 }\n}\nlocals { a = module.m.id }\n'


def test_a_function_has_its_parameters_a_sentence_and_a_page(hovered):
    signature, sentence = hovered("locals { a = zip‸map(var.k, var.v) }").notes[:2]
    assert signature.text == "`zipmap(keys: list(string), values: any) -> any`"
    assert sentence.page.endswith("/functions/zipmap")
    assert FUNCTIONS.keys() == summaries.FUNCTIONS.keys()


def test_inputs_and_outputs_of_a_child(hovered):
    def in_call(word):
        return hovered({"main.tf": CALL.replace(word, f"{word[:2]}‸{word[2:]}"), "child/main.tf": CHILD})

    assert notes(in_call("disk")) == ["The boot disk.", "Required; never null."]
    assert in_call("disk").type.splitlines()[2:4] == [
        "  size = optional(number, 20)",
        '  tags = optional(map(string), { a = "b", c = "d" })',
    ]
    assert notes(in_call("size"))[0] == "Optional; the default is `20`."
    assert notes(in_call(".id"))[:2] == ["Its ID.", "Sensitive."]


@pytest.mark.parametrize(
    ("body", "type_", "note"),
    [
        ("a‸mi = var.x", "string", "Optional; the provider chooses it if it is not set."),
        ("root_‸block_device {}", "", "An optional block; at most one."),
        ("ebs_block_device {\n device_‸name = null\n}", "string", "Required."),
        ("lifecycle {\n postcondition {\n condition = aws_instance.i.a‸rn\n}\n}", "string", "Read-only."),
    ],
)
def test_what_a_schema_says(hovered, body, type_, note):
    found = hovered(f'resource "aws_instance" "i" {{\n{body}\n}}')
    assert (found.type, found.notes[0].text) == (type_, note)
    assert found.notes[0].page == "https://registry.terraform.io/providers/hashicorp/aws/latest/docs/resources/instance"


def test_a_word_of_the_language(hovered):
    assert notes(hovered('resource "a" "b" {\n  life‸cycle {}\n}')) == [summaries.BLOCKS["lifecycle"]]


def test_a_shortened_type_keeps_what_is_read_nearby_and_names_the_rest(hovered):
    found = hovered('resource "aws_subnet" "‸a" {}\noutput "o" { value = aws_subnet.a.vpc_id }')
    assert "vpc_id" in found.type and "tags_all" not in found.type
    assert "`tags_all`" in notes(found)[-1]


def test_in_a_test_file(hovered):
    test = 'run "r" {\n  assert { condition = output.i‸d }\n}'
    found = hovered({"main.tf": CHILD, "tests/a.tftest.hcl": test})
    assert (found.type, notes(found)[0]) == ("string", "Its ID.")


_PRESENCE = """
variable "on" { default = true }
variable "name" {
  type    = string
  default = null
}
variable "key" {
  default   = "k"
  sensitive = true
}
resource "terraform_data" "a" { count = var.on ? 1 : 0 }
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("var.‸name", ["It may be `null`."]),
        ('var.name != null ? var.‸name : ""', []),
        (
            "terraform_data.a[0].‸id",
            [
                "It may be absent here, and then this read fails.",
                "It is known only after apply, as `terraform_data.a.id` is.",
            ],
        ),
        ('var.on ? terraform_data.a[0].‸id : ""', ["It is known only after apply, as `terraform_data.a.id` is."]),
        ("‸upper(var.key)", ["It is sensitive, as `var.key` is."]),
        ("‸tolist([var.key])", ["Part of it is sensitive, as `var.key` is."]),
    ],
)
def test_hover_says_whether_a_value_is_there(hovered, expression, expected):
    said = notes(hovered(f"{_PRESENCE}locals {{ b = {expression} }}"))
    assert [text for text in said if text.startswith(("It ", "Part of it"))] == expected
