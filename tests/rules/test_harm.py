"""No fix loses a comment, hides a fault, or counts as safe on a guess."""

import random
import re
from collections import Counter

import pytest

from tests.rules.test_stories import _read, _stories
from tfls.checking.bulk_fixing import fix_module
from tfls.checking.catalog import RULES
from tfls.checking.edits import edited_texts
from tfls.syntax.tokens import tokenize

SAMPLES = [
    *(
        pytest.param({"main.tf": rule.before, **rule.beside}, None, id=rule.name)
        for rule in RULES.values()
        if "ignore" not in rule.name
    ),
    *(
        pytest.param(*_read(story.values[0])[:2], id=story.id)
        for story in _stories()
        if "```json result" in story.values[0]
    ),
]


def comments(text):
    return Counter(re.findall(r"# c\d+\n|/\* c\d+ \*/", text))


def with_comments(text, chance, share):
    """A numbered comment before some tokens; in brackets, where a line may end anywhere, also a line comment."""
    pieces, end, brackets = [], 0, ["{"]
    for number, token in enumerate(tokenize(text)):
        if token.kind in ("name", "number", "symbol", "quote") and brackets[-1] in "([{" and chance.random() < share:
            comment = f"# c{number}\n" if brackets[-1] != "{" and chance.random() < 0.5 else f"/* c{number} */ "
            pieces += text[end : token.start], " " + comment
            end = token.start
        if token.depth_change > 0:
            brackets.append(token.text)
        elif token.depth_change < 0 and len(brackets) > 1:
            brackets.pop()
    return "".join([*pieces, text[end:]])


@pytest.mark.parametrize(("files", "version"), SAMPLES)
def test_no_fix_loses_a_comment(project, files, version):
    chance = random.Random(1)
    for share in (0.15, 1):
        sown = {
            name: with_comments(text, chance, share) if name.endswith(".tf") else text for name, text in files.items()
        }
        made = project(sown, version)
        for fix in (fix for finding in made.findings(hints=True, unused=True) for fix in finding.fixes):
            for path, text in edited_texts(made.workspace.files, fix.edits).items():
                assert path.suffix != ".tf" or not comments(made.read(path)) - comments(text), fix.title


def fixed(made, unsafe=True, name="main.tf"):
    fix_module(made.workspace, made.folder, unsafe, lambda finding, path: True)
    return made.workspace.files.read(made.folder / name)


def standing(made):
    [finding] = made.findings()
    fix = finding.preferred_fix
    return "editor" if not fix else "safe" if fix.is_safe else "unsafe"


def test_a_comment_between_a_key_and_its_value_moves_above_the_key(project):
    made = project('locals {\n  a = map(\n    "owner", # why\n    "net",\n  )\n}\n')
    assert fixed(made, False) == 'locals {\n  a = tomap({\n    # why\n    "owner" = "net",\n  })\n}\n'


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"${aws:username}"', "safe"),
        ('"${PORT:-80}"', "safe"),
        ('"%{http_code}"', "safe"),
        ('"${HOME}"', "unsafe"),
        ('"${DATA_DIR}"', "unsafe"),
        ('"a${1}"', "unsafe"),
        ('"${tenant}"', "editor"),
        ('"${var.environment:dev}"', "editor"),
        ('"${environment:-dev}"', "editor"),
        ('"%{environment}"', "editor"),
        ('"%{ elseif true }"', "editor"),
        ('"%{endfi}"', "editor"),
        (r'"\d+"', "safe"),
        (r'"D:\Users\tom"', "safe"),
        (r'regexall("\$\n", "a")', "safe"),
        (r'"it\'s"', "unsafe"),
        (r'"\$HOME"', "unsafe"),
        (r'"\x1b[0m"', "unsafe"),
        (r'"CORP\nancy\docs"', "unsafe"),
        ("list(1)", "safe"),
    ],
)
def test_only_a_fix_with_one_meaning_is_safe(project, expression, expected):
    assert standing(project(f'variable "environment" {{}}\nlocals {{\n  a = {expression}\n}}\n')) == expected


def test_a_mistyped_name_is_corrected_and_not_escaped(project):
    text = 'variable "environment" {}\nlocals {\n  a = "logs-${enviroment}"\n}\n'
    assert fixed(project(text), False) == text
    assert fixed(project(text)) == text.replace("{enviroment", "{var.environment")


@pytest.mark.parametrize(
    ("script", "given", "expected"),
    [
        ("${DB_HOST} ${SECRET}", "DB_HOST", "editor"),
        ("SECRET=${SECRET}", "DB_HOST", "editor"),
        ("${host:-a}", "host", "editor"),
        ("${DB_HOST} ${HOME}", "DB_HOST", "unsafe"),
        ("SECRET=1\n${SECRET}", "DB_HOST", "unsafe"),
        ("${host} ${SECRET}", "host", "unsafe"),
    ],
)
def test_a_variable_that_the_call_forgot_is_not_escaped(project, script, given, expected):
    call = f'locals {{\n  a = templatefile("t.tftpl", {{ {given} = 1 }})\n}}\n'
    assert standing(project({"main.tf": call, "t.tftpl": script + "\n"})) == expected


def test_code_that_0_11_could_load_keeps_its_functions(project):
    old = 'output "o" {\n  value = "${list("a")}"\n}\n'
    assert fixed(project(old)) == old
    assert "tolist" in fixed(project(old, "1.5.7"), False)
    assert "tolist" in fixed(project(old + 'terraform {\n  required_version = ">= 0.12"\n}\n'), False)


@pytest.mark.parametrize(
    ("declared", "comparison", "expected"),
    [
        ('type = string\n  default = "false"', "var.v == true", 'var.v == "true"'),
        ('type = string\n  default = "eu"', "var.v == false", None),
        ('type = string\n  default = "eu"', "var.v == 0", None),
        ('type = list(string)\n  default = ["a"]', 'contains([for x in var.v : x if x != ""], false)', None),
        ("type = map(string)", 'contains([for x in var.v : x if x != ""], false)', None),
        ('type = list(string)\n  default = ["true"]', "contains(var.v, true)", 'contains(var.v, "true")'),
        ("type = number", 'var.v == "many"', None),
        ("type = number\n  default = null", 'var.v != ""', "var.v != null"),
        ("type = bool\n  default = false", 'var.v != ""', None),
    ],
)
def test_no_fix_leaves_a_comparison_constant(project, declared, comparison, expected):
    made = project({"v.tf": f'variable "v" {{\n  {declared}\n}}\n', "main.tf": f"locals {{\n  a = {comparison}\n}}\n"})
    assert [finding.rule for finding in made.findings()] == ["impossible-comparison"]
    assert fixed(made) == f"locals {{\n  a = {expected or comparison}\n}}\n"


OPTIONAL = 'variable "c" {\n  type = object({ mode = optional(string) })\n}\n'


def test_twin_fallbacks_are_repaired_together(project):
    outputs = 'output "a" {\n  value = lookup(var.c, "mode", "x")\n}\noutput "b" {\n  value = try(var.c.mode, "x") == "x"\n}\n'
    assert fixed(project(OPTIONAL + outputs)).count("coalesce") == 2


@pytest.mark.parametrize(("key", "expected"), [("md5(jsonencode(rule))", "editor"), ('"only"', "unsafe")])
def test_no_fix_changes_a_hashed_key_unasked(project, key, expected):
    text = f"""
    locals {{
      rules = [{{ mode = lookup(var.c, "mode", "x") }}]
    }}
    resource "terraform_data" "r" {{
      for_each = {{ for rule in local.rules : {key} => rule }}
    }}
    output "rules" {{
      value = jsonencode(local.rules)
    }}
    """
    assert standing(project({"v.tf": OPTIONAL, "main.tf": text})) == expected


@pytest.mark.parametrize(
    ("key", "expected"),
    [("storage_acount", "unsafe"), ("storageaccount", "unsafe"), ("storage_account_keys", "editor")],
)
def test_a_name_with_one_more_word_is_not_taken_for_a_slip(project, key, expected):
    child = 'variable "s" {}\noutput "o" {\n  value = try(var.s.storage_account, 1)\n}\n'
    call = f'module "m" {{\n  source = "./m"\n  s = {{ {key} = 1 }}\n}}\n'
    assert standing(project({"main.tf": call, "m/main.tf": child})) == expected


@pytest.mark.parametrize(
    ("comment", "expected"), [("The role.", "unsafe"), ("Literal local.role is never used.", "editor")]
)
def test_text_that_a_comment_speaks_of_is_not_made_a_reference(project, comment, expected):
    assert standing(project(f'locals {{\n  role = "a"\n  id = "local.role" # {comment}\n}}\n')) == expected


@pytest.mark.parametrize(("fallback", "ending"), [("var.any.mode", ", var.c.mode)"), ("var.any", ")")])
def test_a_null_does_not_become_a_failure_where_the_fallback_fails_too(project, fallback, ending):
    variables = OPTIONAL + 'variable "any" {}\n'
    made = project(
        {"v.tf": variables, "main.tf": f'output "o" {{\n  value = jsonencode(try(var.c.mode, {fallback}))\n}}\n'}
    )
    assert f"jsonencode(try(coalesce(var.c.mode), {fallback}{ending})" in fixed(made)
