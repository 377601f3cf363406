from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.unification_repairs import missing_attributes, repairs
from tfls.inference.facts import Reached
from tfls.language.name_heuristics import holds_only_strings, is_identifier, is_name_value_pair
from tfls.rule_context.context import RuleContext
from tfls.rule_context.conversions import explain, is_numeric_sort
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import CASTS, notable
from tfls.syntax import tree
from tfls.syntax.numbers import parse_number
from tfls.syntax.queries import is_false, key_read_by
from tfls.syntax.tree import Node
from tfls.values.describing import excerpt
from tfls.values.marks import Cause, Retyped, last_name

_HARMS = {
    "encoding": "encoded as a {type} here",
    "comparison": "compared as a {type} here, so it never matches",
    "output": "output as a {type} here",
    "untyped-argument": "passed on as a {type} here",
}
_HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512", "uuidv5", "bcrypt")


def check(context: RuleContext) -> Iterator[Issue]:
    stand_ins = {issue.node: issue for issue in _false_for_nothing(context)}
    yield from stand_ins.values()
    changes: dict[Node, list[Retyped]] = {}
    uses: dict[Node, list[tuple[Retyped, Reached]]] = {}
    for change in context.changes(Retyped):
        changes.setdefault(change.cause.site, []).append(change)
    for_providers: set[Node] = set()
    for change, use in context.uses(Retyped):
        if use.sink != "argument":
            uses.setdefault(change.cause.site, []).append((change, use))
        elif not context.unit_of(use).address.startswith("terraform_data."):
            for_providers.add(change.cause.site)
    for site in {**changes, **uses}:
        harms = [(change, use) for change, use in uses.get(site, ()) if _is_harm(change, use)]
        harms = [(change, use) for change, use in harms if not _ends_as_text(context, change, use)]
        is_only_output = bool(harms) and all(use.sink == "output" for _, use in harms)
        if is_only_output and (site in for_providers or _is_cast_back(context, site, [change for change, _ in harms])):
            harms = []
        shown = [change for change, _ in harms] or changes.get(site)
        if site not in stand_ins and shown and not is_numeric_sort(shown[0]):
            yield _issue(context, shown, harms, uses.get(site, []))


def _false_for_nothing(context: RuleContext) -> Iterator[Issue]:
    """`c ? aws_kms_key.main.arn : false`, where it is the whole of an argument."""
    for site in notable(context, tree.Conditional):
        own, other = (site.then, site.otherwise) if is_false(site.then) else (site.otherwise, site.then)
        if not is_false(own) or not is_identifier(key_read_by(other) or "") or context.versions.in_use.is_legacy:
            continue
        match context.ancestors(site):
            case [tree.Attribute(), *_, tree.Block(name="module" | "resource" | "data")]:
                if context.value_at(other).kind == "string":
                    fix = Fix("Replace `false` with `null`", [rewriting.replace(own, "null")])
                    message = '`false` becomes the text "false" here, and does not leave the argument out'
                    yield Issue(site, "warning", message, help="use `null`", fixes=partial(list, [fix]))


def _ends_as_text(context: RuleContext, change: Retyped, use: Reached) -> bool:
    """JSON that is only hashed, or an output of what is a number or a word by design."""
    if use.sink == "encoding":
        return _is_hashed(context, use.node)
    if use.sink == "untyped-argument":
        # Terraform only compares it with its earlier self.
        return use.by == "triggers_replace"
    others = (operand.node for position, operand in enumerate(change.cause.operands) if position != change.operand)
    words = (text for text in map(tree.string_of, others) if text and text not in ("true", "false"))
    return use.sink == "output" and not change.path and any(parse_number(word) is None for word in words)


def _is_hashed(context: RuleContext, node: Node, may_be_stored: bool = True) -> bool:
    """Where it stands, or by every reader of the local that holds it."""
    around = context.ancestors(node)
    if any(isinstance(outer, tree.Call) and outer.function in _HASHES for outer in around):
        return True
    graph = context.module_of(node).graph
    local = next((unit for unit in graph.of_kind("local") if unit.declaration in around), None)
    if not local or not may_be_stored:
        return False
    items = (item for key in graph.readers.get(local.key, ()) for item in graph.units[key].items)
    reads = [read for item in items for read in tree.walk(item) if tree.dotted_name(read) == local.address]
    return bool(reads) and all(_is_hashed(context, read, may_be_stored=False) for read in reads)


def _is_cast_back(context: RuleContext, site: Node, changes: list[Retyped]) -> bool:
    """A module that casts where it reads a table knows that the table holds strings."""
    module = context.module_of(site)
    names, graph = {last_name(change.path) for change in changes} - {None}, module.graph
    calls = notable(context, tree.Call, module)
    casts = [call for call in calls if call.function in CASTS and key_read_by(call.arguments[0]) in names]
    around = context.ancestors(site) if casts else []
    own = {unit.key for unit in graph.of_kind("local") if unit.declaration in around}
    readers = {graph.units[key].declaration for key in graph.readers_of(own) - own}
    return any(not readers.isdisjoint(context.ancestors(cast)) for cast in casts)


def _is_harm(change: Retyped, use: Reached) -> bool:
    if use.sink not in _HARMS or use.by == "primitive":
        return False
    names = [step for step in use.path[:-1] if isinstance(step, str)]
    names += [change.cause.name, key_read_by(tree.unwrap(use.node)) or ""] if use.sink == "output" else []
    # A map that is turned into `{ name, value }` pairs is on its way to a place that takes only strings.
    is_pair = any(map(is_name_value_pair, use.path[-1:])) and last_name(change.path) not in (None, *use.path[-1:])
    return use.sink == "comparison" or not (is_pair or any(map(holds_only_strings, names)))


def _issue(
    context: RuleContext,
    changes: list[Retyped],
    harms: list[tuple[Retyped, Reached]],
    uses: list[tuple[Retyped, Reached]],
) -> Issue:
    first, cause = changes[0], changes[0].cause
    names = list(dict.fromkeys(name for change in changes if (name := last_name(change.path))))
    subject = f"`{excerpt(name)}`" if (name := last_name(first.path)) else "an element" if first.path else "this value"
    others = [other for other in names if other != name]
    also = f", and {len(others)} more attribute{'s change' if len(others) > 1 else ' changes'} too" if others else ""
    message = f"{subject} changes from `{first.before.kind}` to `{first.after.kind}`{also}"
    issue = Issue(cause.site, "warning" if harms else "hint", message, [explain(first)], _advice(cause))
    spans_0_15 = context.versions.oldest < (0, 15) <= context.versions.in_use
    if cause.by == "concat" and missing_attributes(cause) and spans_0_15:
        issue.notes.append(
            "before Terraform 0.15, which `required_version` allows, `concat` drops the attribute instead"
        )
    issue.related = [(use.node, _HARMS[use.sink].format(type=change.after.kind)) for change, use in harms]
    issue.related += [(cause.declaration, "the type is declared here")] if cause.declaration else []
    for operand in cause.operands if len(cause.operands) > 1 else ():
        root, _, name = (tree.dotted_name(operand.node) or "").partition(".")
        variable = context.module_of(cause.site).inputs().get(name) if root == "var" else None
        if variable and variable.constraint.node:
            issue.related.append((variable.constraint.node, f"the type of `{operand.node.text}`"))
    issue.fixes = partial(repairs, context, changes, uses)
    return issue


def _advice(cause: Cause) -> str:
    match cause.by:
        case "conditional":
            return "give both branches the same type, or filter with `for`, which converts nothing"
        case "concat":
            return "give the lists the same attributes, or join them with `flatten`, which converts nothing"
        case "variable":
            return "declare each attribute's type, or use plain `any`"
    return "give the values one type, or convert back where they are used"


RULE = Rule(
    name="lossy-conversion",
    check=check,
    summary="A number or a bool that Terraform silently turns into a string, and that is then used where type matters.",
    why="""\
Conditionals, `concat`, `coalesce`, `lookup` defaults, `tolist`, `toset`, `tomap`, `distinct`, the set functions and
`list(any)` or `map(any)` inputs all give their values one type. Objects with different attributes become
`map(string)`, so `false` turns into `"false"`. It is a warning if the changed value reaches `jsonencode`, `yamlencode`,
`==`, `contains`, a structured output or an untyped argument, through any number of locals and modules. With no harm
in sight it is a hint, as it is under `tags`, `labels`, `annotations` or `environment`, which hold only strings. A cast
such as `tobool` clears it, until a later unification undoes the cast. `c ? key.id : false` is a warning too.
A value that a cast or a provider's argument converts back, and that outputs only show, gets a hint. So do JSON that is
only hashed, and an output of what is a number or a word by design, as in `c ? "never" : 30`.""",
    before="""\
output "disks" {
  value = jsonencode([
    for disk in concat(var.plain, var.guarded) : try(disk.locked, false)
  ])
}
""",
    after="""\
output "disks" {
  value = jsonencode([
    for disk in concat([for item in var.plain : merge({ locked = false }, item)], var.guarded) : try(disk.locked, false)
  ])
}
""",
    beside={
        "variables.tf": """\
variable "plain" {
  type = list(object({ label = string }))
}

variable "guarded" {
  type = list(object({ label = string, locked = bool }))
}
"""
    },
    risk="""\
Every fix changes a value, so each needs `--unsafe-fixes`. A cast is not preferred where versions below 0.15 are
allowed, as `concat` drops the attribute there, and `optional()` is offered only where nothing below 1.3 is.""",
)
