"""Ways to choose between two values without making Terraform unify their types."""

from collections.abc import Iterator, Sequence

from tfls.fixes import rewriting
from tfls.fixes.rewriting import replace, source
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix
from tfls.syntax import tree
from tfls.syntax.queries import blank_literal, is_same_expression
from tfls.types import model as types
from tfls.types.model import Type

_EMPTY_DOCUMENTS = {"jsondecode", "yamldecode"}


def without_unifying(context: RuleContext, node: tree.Conditional, branch_types: Sequence[Type]) -> Iterator[Fix]:
    branches = node.then, node.otherwise
    gaps = rewriting.between(node.condition, node.then), rewriting.between(node.then, node.otherwise)
    if rewriting.has_comment(*gaps):
        return
    for side in (0, 1):
        other = branches[1 - side]
        if _is_tested_empty(node, side=1 - side) and branch_types[side].kind != "dynamic":
            blank = "{}" if branch_types[1 - side].kind in types.KEYED else "[]"
            yield Fix(f"Replace the empty `{other.text}` with `{blank}`", [replace(other, blank)])
        if blank_text := blank_literal(other):
            yield from _against_blank(context, node, side, blank_text, branch_types[side])
    if any(context.needs_its_condition(branch) for branch in branches):
        choice = f"concat({_only_if(node, 0)}, {_only_if(node, 1)})[0]"
    else:
        choice = f"[{source(node.then)}, {source(node.otherwise)}][{node.condition.text} ? 0 : 1]"
    is_structured = all(type_.kind not in types.PRIMITIVE for type_ in branch_types)
    yield Fix("Pick the result from a tuple, which keeps both types", [replace(node, choice)], False, is_structured)


def _only_if(node: tree.Conditional, side: int) -> str:
    """A tuple that holds a branch if it is taken. Otherwise it is empty, and the branch is never evaluated."""
    branch = node.otherwise if side else node.then
    return f"[for _ in [1] : {source(branch)} if {rewriting.negated(node.condition) if side else node.condition.text}]"


def _against_blank(
    context: RuleContext, node: tree.Conditional, side: int, blank: str, kept_type: Type
) -> Iterator[Fix]:
    kept, other = (node.then, node.otherwise) if side == 0 else (node.otherwise, node.then)
    kinds = {member.kind for member in kept_type.members}
    fitting = "{}" if kinds <= types.KEYED else "[]" if kinds <= types.ORDERED else None
    if fitting and fitting != blank:
        yield Fix(f"Replace `{other.text}` with `{fitting}`", [replace(other, fitting)])
    match tree.unwrap(kept):
        case tree.Call(name=name, arguments=[text]) if name in _EMPTY_DOCUMENTS:
            results = [source(text), f'"{blank}"'][:: -1 if side else 1]
            chosen = f"{name}({node.condition.text} ? {results[0]} : {results[1]})"
            yield Fix("Choose the text, then decode it", [replace(node, chosen)])
    if fitting:
        condition = rewriting.negated(node.condition) if side else node.condition.text
        key, value = (rewriting.fresh_name(name, node) for name in "kv")
        if context.needs_its_condition(kept):
            once = _only_if(node, side)
            filtered = f"merge({once}...)" if fitting == "{}" else f"concat([], {once}...)"
        elif fitting == "{}":
            filtered = f"{{ for {key}, {value} in {source(kept, True)} : {key} => {value} if {condition} }}"
        else:
            filtered = f"[for {value} in {source(kept, True)} : {value} if {condition}]"
        yield Fix("Filter with `for`, which keeps each type", [replace(node, filtered)])
    yield Fix(f"Replace `{other.text}` with `null`", [replace(other, "null")], is_evident=False)


def _is_tested_empty(node: tree.Conditional, side: int) -> bool:
    """Whether a branch is the very collection that the condition has found to be empty."""
    match tree.unwrap(node.condition):
        case tree.Binary(
            operator=operator, left=tree.Call(name="length", arguments=[tested]), right=tree.Literal(value=0)
        ):
            empty_side = {"==": 0, ">": 1, "!=": 1}.get(operator)
            return empty_side == side and is_same_expression(tested, (node.then, node.otherwise)[side])
    return False
