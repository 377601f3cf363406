from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import GivenAsText
from tfls.inference.modules.units import Key
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(GivenAsText):
        name, is_typed = fact.variable.labels[0].name, tree.attribute_named(fact.variable.items, "type")
        # A policy is often written as an object for a variable that takes its text.
        if (is_typed and fact.kind == "map") or not _is_used_as_it_is(context, f"var.{name}"):
            continue
        why = "is a `string`" if is_typed else "has no type"
        message = f"this {fact.kind} reaches `var.{name}` as JSON text, since that {why}"
        issue = Issue(fact.node, "warning", message, related=[(fact.variable.labels[0], "declared here")])
        issue.notes.append("Terragrunt hands over each input as the text of a `TF_VAR_*`, which only a type has parsed")
        issue.help = "give it one string, or say `jsonencode`" if is_typed else "give the variable a type"
        issue.fixes = tuple if is_typed else partial(_typing, fact.variable)
        yield issue


def _is_used_as_it_is(context: RuleContext, address: str) -> bool:
    assert context.unit_inputs
    module = context.unit_inputs.module
    readers = [module.graph.units[key] for key in module.graph.readers.get(Key(address), ())]
    calls = (node for unit in readers for item in unit.items for node in tree.walk(item) if isinstance(node, tree.Call))
    decoded = (part for call in calls if call.function in ("jsondecode", "yamldecode") for part in tree.walk(call))
    return bool(readers) and all(tree.dotted_name(part) != address for part in decoded)


def _typing(variable: tree.Block) -> Iterator[Fix]:
    if not rewriting.is_native(variable):
        return
    start, indent = variable.start + variable.text.index("{", variable.labels[0].end - variable.start) + 1, "  "
    inside = variable.anchor.file.text[start : variable.end - 1]
    if "\n" in inside:
        end_of_line = start + len(inside.partition("\n")[0].removesuffix("\r"))
        indent = rewriting.indent_at(variable.items[0]) if variable.items else indent
        edit = Edit(variable.path, end_of_line, end_of_line, f"\n{indent}type = any")
    else:
        lines = "".join(f"\n{indent}{line}" for line in ("type = any", inside.strip()) if line)
        edit = Edit(variable.path, start, variable.end - 1, f"{lines}\n")
    yield Fix("Give the variable the type `any`", [edit])


RULE = Rule(
    name="input-as-text",
    check=check,
    summary="A map or a list that Terragrunt hands to a variable with no type, which takes it for JSON text.",
    why="""\
Terragrunt passes each input as a `TF_VAR_*`. Terraform parses that text only for a variable whose type is a collection
or `any`, so any other gets a string: `for_each` fails on it, and `length` counts its characters. This is quiet where
the module decodes the text, and for a map that is given to a `string`.""",
    file="app/main.tf",
    before='variable "queues" {}\n\noutput "count" {\n  value = length(var.queues)\n}\n',
    after='variable "queues" {\n  type = any\n}\n\noutput "count" {\n  value = length(var.queues)\n}\n',
    beside={"terragrunt.hcl": 'terraform {\n  source = "./app"\n}\n\ninputs = {\n  queues = { mail = 2 }\n}\n'},
    risk="With `any`, a plain string from another unit is read as an expression, so it needs `--unsafe-fixes`.",
)
