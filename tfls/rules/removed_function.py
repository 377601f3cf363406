from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.tokens import tokenize
from tfls.workspace.version_choice import may_be_legacy


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("removed-function"):
        call = failure.node
        assert isinstance(call, tree.Call)
        cure = "tomap({…})" if call.function == "map" else "tolist([…])"
        yield context.issue(failure, f"write `{cure}`", partial(_fixes, context, call, cure))


def _fixes(context: RuleContext, call: tree.Call, cure: str) -> Iterator[Fix]:
    """Edits only the punctuation, so that calls inside this one can be fixed in the same pass."""
    if call.expands or (call.function == "map" and len(call.arguments) % 2):
        return
    opening, closing = cure.split("…")
    head = call.part(0, call.text.index("(") + 1)
    space = " " * (call.function == "map" and bool(call.arguments))
    after_head, before_end = call.text[len(head.text)], call.text[-2]
    edits = [
        rewriting.replace(head, opening + space * (not after_head.isspace())),
        rewriting.replace(call.part(len(call.text) - 1, len(call.text)), space * (not before_end.isspace()) + closing),
    ]
    for key, value in zip(call.arguments[::2], call.arguments[1::2], strict=False) if call.function == "map" else ():
        gap = rewriting.between(key, value)
        # In an object, no line may end between a key and its value.
        ending = f"\n{rewriting.indent_at(key)}"
        comments = "".join(token.text + ending for token in tokenize(gap.text) if token.kind == "comment")
        before, after = ("", "") if isinstance(key, tree.Literal | tree.Template) else ("(", ")")
        edits += [rewriting.insert_before(key, comments + before), rewriting.replace(gap, f"{after} = ")]
    is_sure = not _may_be_for_legacy(context, call)
    yield Fix(f"Replace with `{cure}`", [edit for edit in edits if edit.text], is_safe=is_sure, is_evident=is_sure)


def _may_be_for_legacy(context: RuleContext, call: tree.Call) -> bool:
    """Whether no version was chosen and 0.11 could load the module, which it then no longer could."""
    module = context.module_of(call)
    if not may_be_legacy(context.versions_of(module.environment.folder)) or call.path in context.templates:
        return False
    if not any(isinstance(node, tree.Interpolation) for node in context.ancestors(call)):
        return False
    return not any(context.parsed_as(document.path, "legacy").is_damaged for document in module.documents)


RULE = Rule(
    name="removed-function",
    check=check,
    summary="A call of `map()` or `list()`, from Terraform 0.15 on.",
    why="Both were removed. They are often left over from working around Terraform 0.11's nested maps.",
    before='locals {\n  tags = map("team", "net")\n}\n',
    after='locals {\n  tags = tomap({ "team" = "net" })\n}\n',
    risk="""\
Safe: the value is the one that the old function gave. Terraform 0.11 cannot load the result, so in a module that it
could load, and for which no version is chosen, only an editor offers the fix.""",
)
