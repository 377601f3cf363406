from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.name_heuristics import is_permission, is_version
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rules.lost_zeros.accounts import formatted_accounts
from tfls.syntax import tree
from tfls.values.marks import Respelled, last_name


def check(context: RuleContext) -> Iterator[Issue]:
    yield from formatted_accounts(context)
    uses = dict(context.uses(Respelled))
    for change in {**dict.fromkeys(context.changes(Respelled)), **uses}:
        cause, use = change.cause, uses.get(change)
        if (cause.by == "literal" and (not use or use.sink != "text")) or _is_a_permission(change):
            continue
        # `0.50` is as good as `0.5`, but version `1.10` is not `1.1`.
        is_harm = "." not in change.before or is_version([cause.name, last_name(change.path)])
        was, now = (f'"{change.before}"', change.after) if change.to_number else (change.before, f'"{change.after}"')
        issue = Issue(change.literal or cause.site, "warning" if is_harm else "hint", f"`{was}` becomes `{now}`")
        if change.to_number:
            issue.notes, issue.help = ["it is converted to a number"], "declare it as a `string`"
        else:
            issue.notes, issue.help = ["it is read as a number, and then made a string"], "put it in quotes"
        issue.related = [(cause.declaration, "the type is declared here")] if cause.declaration else []
        issue.related += [(use.node, "used here")] if use else []
        issue.fixes = partial(_fixes, context, change)
        yield issue


def _is_a_permission(change: Respelled) -> bool:
    """`"644"` is read as octal, just as `"0644"` is."""
    return len(change.after) == 3 and not change.to_number and is_permission(change.cause.name)


def _fixes(context: RuleContext, change: Respelled) -> Iterator[Fix]:
    if not change.to_number and change.literal:
        edits = rewriting.wrap(change.literal, '"', '"')
        match context.ancestors(change.literal):
            case [tree.Attribute(), tree.Block(name="variable", items=items)]:
                types = (item.value for item in items if isinstance(item, tree.Attribute) and item.name == "type")
                edits += [rewriting.replace(type_, "string") for type_ in types if tree.dotted_name(type_) == "number"]
        yield Fix(f'Write it as `"{change.before}"`', edits)
    elif change.cause.declaration:
        *_, written = rewriting.types_along(change.cause.declaration, change.path)
        if tree.dotted_name(written) == "number":
            yield Fix("Declare it as a `string`", [rewriting.replace(written, "string")])


RULE = Rule(
    name="lost-zeros",
    check=check,
    summary="An identifier or a version that loses zeros by passing through a number.",
    why="""\
An account `"004217"` given to a `number` is `4217`, and `1.10` given to a `string` is `"1.1"`. The verb `%d` of
`format` drops the zeros with which one AWS account in ten starts.""",
    before='variable "account" {\n  type    = number\n  default = "004217"\n}\n',
    after='variable "account" {\n  type    = string\n  default = "004217"\n}\n',
    risk="It changes the value, and a new type affects every caller, so it needs `--unsafe-fixes`.",
)
