from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import EncodedAgain
from tfls.inference.functions.binary import DIGESTS
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.marks import format_path, last_name


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(EncodedAgain):
        around = context.ancestors(fact.node)[0]
        is_quoting = not fact.path and isinstance(around, tree.Interpolation) and not _is_lone(context, fact)
        if is_quoting or (isinstance(around, tree.Call) and around.function in DIGESTS):
            continue
        # Many APIs take a document as a string in some attribute, but none a list of them or one alone.
        is_attribute = bool(fact.path) and isinstance(fact.path[-1], str)
        subject = f"`{format_path(fact.path)}`" if last_name(fact.path) else "an element" if fact.path else "this"
        yield Issue(
            fact.node,
            "hint" if is_attribute else "warning",
            f"{subject} is JSON text already, so it is encoded as one quoted string",
            help="decode it first with `jsondecode`" if fact.path else "use the text as it is",
            related=[(fact.producer, "it becomes JSON here")] if fact.producer else [],
            fixes=partial(_fixes, fact),
        )


def _is_lone(context: RuleContext, fact: EncodedAgain) -> bool:
    """Inside a longer string, encoding JSON text again is how to quote it."""
    template = context.ancestors(fact.node)[1]
    return isinstance(template, tree.Template) and len(template.parts) == 1


def _fixes(fact: EncodedAgain) -> Iterator[Fix]:
    argument = fact.node.arguments[0]
    if not fact.path:
        yield Fix("Remove the second `jsonencode`", [rewriting.unwrap_call(fact.node)])
        return
    if isinstance(items := rewriting.literal_at(argument, fact.path[:-1]), tree.TupleOf):
        paths = [(*fact.path[:-1], at) for at in range(len(items.items)) if (*fact.path[:-1], at) in fact.paths]
    else:
        paths = [fact.path]
    edits = []
    for path in paths:
        match rewriting.literal_at(argument, path):
            case tree.Call(name="jsonencode", arguments=[_]) as inner:
                edits.append(rewriting.unwrap_call(inner))
            case tree.Node() as text:
                edits += rewriting.wrap(text, "jsondecode(", ")")
    whole_list = None if edits or isinstance(fact.path[-1], str) else rewriting.literal_at(argument, fact.path[:-1])
    if whole_list:
        name = rewriting.fresh_name("text", whole_list)
        edits = rewriting.wrap(whole_list, f"[for {name} in ", f" : jsondecode({name})]")
    if edits:
        yield Fix("Encode the value, not its JSON text", edits)


RULE = Rule(
    name="double-encoding",
    check=check,
    summary="JSON text that is put through `jsonencode` again.",
    why="""\
The reader gets a string full of `\\"` where it expects an object. The text may come from `jsonencode`, a `.json` file,
a heredoc or a data source's `json`. As the value of an attribute it is often meant, and is only a hint.""",
    before="locals {\n  step  = jsonencode({ attempts = 2 })\n  steps = jsonencode([local.step])\n}\n",
    after="locals {\n  step  = jsonencode({ attempts = 2 })\n  steps = jsonencode([jsondecode(local.step)])\n}\n",
    risk="It changes the document, so it needs `--unsafe-fixes`.",
)
