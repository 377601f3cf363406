from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import Reached
from tfls.language.name_heuristics import is_command_line, order_matters
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.queries import keys_read_in
from tfls.values.marks import Reordered, SetKey

_HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512")


def check(context: RuleContext) -> Iterator[Issue]:
    for change, use in context.uses(Reordered):
        if (loss := _loss(change, use)) and not _is_hashed(context, use):
            cause = change.cause
            by = f"the type of `{cause.name}`" if cause.by == "variable" else f"`{cause.by}`"
            by = "the other branch" if cause.by == "conditional" else by
            issue = Issue(cause.site, "warning", f"{by} makes this a set, which {loss}", help="keep it a list")
            issue.related = [(use.node, f"the {'count' if use.sink == 'count' else 'order'} matters here")]
            issue.related += [(cause.declaration, "the type is declared here")] if cause.declaration else []
            issue.fixes = partial(_fixes, context, change, use)
            yield issue
    for mark, use in context.uses(SetKey):
        if isinstance(loop := mark.loop, tree.Loop) and loop.key_name:
            message = f"over a set, `{loop.key_name.name}` is the element itself and not its index"
            fix = partial(_numbering, loop.collection)
            yield Issue(
                loop.key_name, "warning", message, [], "go through a list", [(use.node, "used as a number here")], fix
            )


def _loss(change: Reordered, use: Reached) -> str | None:
    # Whoever writes `toset` and then counts or joins means to drop duplicates.
    is_deliberate = change.cause.by not in ("variable", "conditional") and use.by != "sum"
    # A set that is only handed on is usually fine as one, unless it is named for something whose order is its meaning.
    if use.sink not in ("order", "count") and not order_matters([change.cause.name, *change.path, *use.path]):
        return None
    if use.sink != "count" and change.changed_order:
        return "sorts its elements"
    return "merges its equal elements" if change.lost_duplicates and not is_deliberate else None


def _is_hashed(context: RuleContext, use: Reached) -> bool:
    """A hash is taken of a set just so that the order should not matter."""
    return any(isinstance(node, tree.Call) and node.function in _HASHES for node in context.ancestors(use.node))


def _numbering(collection: tree.Node) -> Iterator[Fix]:
    yield Fix("Number the elements with `tolist`", rewriting.wrap(collection, "tolist(", ")"))


def _is_a_command(context: RuleContext, call: tree.Call, use: Reached) -> bool:
    """A command line may say the same thing twice on purpose."""
    names = [node.name for node in context.ancestors(call) if isinstance(node, tree.Attribute)]
    return is_command_line([*names, *keys_read_in([call]), *use.path])


def _fixes(context: RuleContext, change: Reordered, use: Reached) -> Iterator[Fix]:
    if change.cause.declaration:
        *_, written = rewriting.types_along(change.cause.declaration, change.path)
        if isinstance(written, tree.Call) and written.name == "set":
            yield Fix("Declare it as a `list`", [rewriting.replace(written.name_place, "list")])
        return
    match change.cause.site:
        case tree.Call(name="toset") as call:
            name = "tolist" if use.sink == "count" or _is_a_command(context, call, use) else "distinct"
            yield Fix(f"Use `{name}`, which keeps the order", [rewriting.replace(call.name_place, name)])
        case tree.Call(name="setunion", expands=False) as call:
            edits = [rewriting.replace(call.name_place, "distinct(concat"), rewriting.insert_after(call, ")")]
            yield Fix("Use `distinct` and `concat`, which keep the order", edits)
        case tree.Call(name="setsubtract" | "setintersection", arguments=[first, second]) as call:
            item, sign = rewriting.fresh_name("item", call), "!" * (call.name == "setsubtract")
            kept = f"[for {item} in {rewriting.source(first, True)} : {item} if {sign}contains({second.text}, {item})]"
            yield Fix("Filter with `for`, which keeps the order", [rewriting.replace(call, kept)])


RULE = Rule(
    name="lost-order",
    check=check,
    summary="A list that becomes a set, and whose order or duplicates are then relied on.",
    why="""\
A set sorts its elements and merges equal ones, so the first choice is no longer first. It is reported where known
values really move or merge, and the result is then indexed, sliced, joined, numbered, counted or summed; or
encoded or output under a name such as `command` or `dns_servers`. In a `for` over a set, the key is the element
and not an index.""",
    before='variable "peers" {\n  type    = set(string)\n  default = ["primary", "backup"]\n}\n',
    after='variable "peers" {\n  type    = list(string)\n  default = ["primary", "backup"]\n}\n',
    beside={"outputs.tf": 'output "peers" {\n  value = join(" ", var.peers)\n}\n'},
    risk="It changes the order, so it needs `--unsafe-fixes`.",
)
