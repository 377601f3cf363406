import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import SeveralLines
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree

_OPENS_A_BLOCK = re.compile(r" *(?:- +)*(?:[\w./\"'-]+: +|- +)[|>][+-]?")
_OPENS_A_KEY = re.compile(r" *(?:- +)*[\w./-]+:")
_YAML_START = re.compile(r"\s*(?:#cloud-config|---\s|apiVersion:)")


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(SeveralLines):
        before = _text_before(fact)
        is_encoded = isinstance(fact.node.expression, tree.Call) and fact.node.expression.function == "yamlencode"
        column = _column(before, is_encoded or _is_yaml(context, fact.template, before))
        if column and _margin(fact) < column:
            yield Issue(
                fact.node,
                "warning",
                "this has several lines and only the first is indented, so the others fall out of the YAML block",
                help=f"indent the others with `indent({column}, …)`",
                fixes=partial(_fixes, fact.node.expression, column),
            )


def _text_before(fact: SeveralLines) -> str:
    pieces, pending = [], list(fact.template.parts[::-1])
    while (part := pending.pop()) is not fact.node:
        if isinstance(part, tree.TemplateIf):
            pending += (*part.then, *part.otherwise)[::-1]
        elif isinstance(part, tree.TemplateFor):
            pending += part.body[::-1]
        else:
            pieces.append(tree.string_of(part) or "x")
    return "".join(pieces)


def _is_yaml(context: RuleContext, template: tree.Template, before: str) -> bool:
    parent = next(iter(context.ancestors(template)), None)
    is_decoded = isinstance(parent, tree.Call) and parent.function == "yamldecode"
    return is_decoded or bool({".yaml", ".yml"} & set(template.path.suffixes) or _YAML_START.match(before))


def _column(before: str, is_yaml: bool) -> int | None:
    """How far every line must be indented: inside a block scalar, or alone below a key."""
    *above, last = before.split("\n")
    column = level = _indent(last)
    for line in reversed([line.rstrip() for line in above if line.strip()]):
        if _indent(line) < level:
            if _OPENS_A_BLOCK.fullmatch(line):
                return level
            level = _indent(line)
    parent = next((line.rstrip() for line in reversed(above) if line.strip() and _indent(line) < column), "")
    return column if is_yaml and not last.strip() and _OPENS_A_KEY.fullmatch(parent) else None


def _margin(fact: SeveralLines) -> int:
    """The least indentation of the lines after the first."""
    return min((_indent(line) for line in (fact.text or "").split("\n")[1:] if line.strip()), default=0)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _fixes(expression: tree.Node, column: int) -> Iterator[Fix]:
    match expression:
        case tree.Call(function="indent", arguments=[spaces, _]):
            yield Fix(f"Indent by {column}", [rewriting.replace(spaces, str(column))])
        case _:
            yield Fix(f"Indent by {column}", rewriting.wrap(expression, f"indent({column}, ", ")"))


RULE = Rule(
    name="unindented-lines",
    check=check,
    summary="Text of several lines that is put into a YAML block without `indent`.",
    why="""\
A template indents only the first line of a value. The others start at the margin, where they end the block, and make
the YAML invalid or give it other keys. It is reported for text that is known, `yamlencode` and PEM attributes.""",
    before='output "config" {\n  value = <<-EOT\n    script: |\n      ${file("start.sh")}\n  EOT\n}\n',
    after='output "config" {\n  value = <<-EOT\n    script: |\n      ${indent(2, file("start.sh"))}\n  EOT\n}\n',
    beside={"start.sh": "cd /srv\n./run\n"},
    risk="It changes the text, which may replace a machine that takes it as user data, so it needs `--unsafe-fixes`.",
)
