"""Ways to keep a null from what fails on it."""

from collections.abc import Iterator

from tfls.fixes import rewriting
from tfls.language import features
from tfls.rule_context.absences import FailingCase
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression
from tfls.types import model as types
from tfls.values.problems import Null
from tfls.values.provenance import NullCause

_EMPTY = {"list": "[]", "set": "[]", "map": "{}"}
_TAKE_EMPTY = ("length", "keys", "values", "concat", "flatten", "contains", "lookup", "distinct", "compact")
_NEED_PARENTHESES = (tree.Binary, tree.Unary, tree.Conditional)


def null_repairs(context: RuleContext, case: FailingCase, cause: NullCause | None) -> Iterator[Fix]:
    site = case.failure.site
    around = context.ancestors(site)
    yield from _without_short_circuit(site, around)
    if cause and isinstance(cause.passed_by, tree.Attribute):
        yield from _not_nullable(context, site, cause.passed_by.name)
    yield from _in_a_validation(site, around)
    if not case.others:
        yield from _at_the_use(case, site, around)
    if cause and cause.place:
        yield from _with_an_empty_default(case, cause.place)
        yield from _required(cause.place)


def _without_short_circuit(site: tree.Node, around: list[tree.Node]) -> Iterator[Fix]:
    """Where an earlier operand of `&&` or `||` was meant to guard this one."""
    for depth, (inner, node) in enumerate(zip([site, *around], around, strict=False)):
        if not isinstance(node, tree.Binary) or node.operator not in ("&&", "||") or inner is not node.right:
            continue
        if not any(is_same_expression(part, site) for part in tree.walk(node.left)):
            continue
        whole, outer = node, around[depth + 1 :]
        while isinstance(outer[0], tree.Binary) and outer[0].operator == node.operator and outer[0].left is whole:
            whole, *outer = outer[0], *outer[1:]
        gap = rewriting.between(node.left, node.right)
        if rewriting.has_comment(gap):
            return
        at = gap.text.index(node.operator)
        edits = [rewriting.replace(gap.part(at, at + 2), "?" if node.operator == "&&" else "? true :")]
        opening, closing = ("(", ")") if isinstance(outer[0], _NEED_PARENTHESES) else ("", "")
        ending = " : false" * (node.operator == "&&") + closing
        edits += [rewriting.insert_before(whole, opening), rewriting.insert_after(whole, ending)]
        yield Fix(f"Turn `{node.operator}` into a conditional", [edit for edit in edits if edit.text])
        return


def _not_nullable(context: RuleContext, site: tree.Node, name: str) -> Iterator[Fix]:
    module = context.module_of(site)
    variable = module.inputs().get(name)
    default = variable and variable.unit.attribute("default")
    if not variable or not default or rewriting.is_null(default.value) or variable.unit.attribute("nullable"):
        return
    edits = rewriting.add_argument(default, "nullable", "false")
    if edits and module.environment.versions.all_have(features.NULLABLE):
        yield Fix(f"Let `var.{name}` take its default for null", edits)


def _in_a_validation(site: tree.Node, around: list[tree.Node]) -> Iterator[Fix]:
    """What is not set has nothing to validate."""
    blocks = [node.name for node in around if isinstance(node, tree.Block)]
    holder = next((node for node in around if isinstance(node, tree.For | tree.Attribute)), None)
    if blocks[:1] != ["validation"] or not holder or not tree.dotted_name(site):
        return
    is_checked = isinstance(holder, tree.Attribute) and holder.name == "condition"
    outer = around[around.index(holder) + 1]
    is_checked |= isinstance(outer, tree.Call) and outer.function == "alltrue" and holder.value in around
    if is_checked:
        guard = rewriting.wrap(holder.value, f"{site.text} == null ? true : ", "")
        yield Fix("Let it pass when it is not set", [edit for edit in guard if edit.text])


def _at_the_use(case: FailingCase, site: tree.Node, around: list[tree.Node]) -> Iterator[Fix]:
    use, kind = case.failure.use, case.value.kind if case.value else "dynamic"
    empty = _EMPTY.get(kind)
    is_gone_through = use.role in ("collection", "for_each", "splat", "expansion") or use.name in _TAKE_EMPTY
    if use.role == "for_each" and isinstance(site, tree.Call) and site.function == "toset" and site.arguments:
        if case.failure.problem == Null(site, is_element=True):
            yield Fix("Leave the nulls out", rewriting.wrap(site.arguments[0], "compact(", ")"))
    elif empty and is_gone_through and case.failure.problem != Null(site, is_element=True):
        yield Fix("Take null as empty", rewriting.wrap(site, "coalesce(", f", {empty})"))
    elif kind == "bool" and _is_a_condition(site, around[0]):
        edits = rewriting.wrap(site, "coalesce(", ", false)")
        yield Fix("Take null as false", edits)
    elif use.role in ("attribute", "indexed") and kind in types.KEYED | types.ORDERED:
        reads = [site]
        while isinstance(around[len(reads) - 1], tree.GetAttr | tree.Index):
            reads.append(around[len(reads) - 1])
        if _is_a_condition(reads[-1], around[len(reads) - 1]):
            yield Fix("Take it as false when it is not set", rewriting.wrap(reads[-1], "try(", ", false)"))
        else:
            is_an_argument = isinstance(around[len(reads) - 1], tree.Attribute) and case.unit.kind in ("body", "output")
            yield Fix(
                "Give null when it is not set", rewriting.wrap(reads[-1], "try(", ", null)"), is_evident=is_an_argument
            )


def _is_a_condition(node: tree.Node, parent: tree.Node) -> bool:
    if isinstance(parent, tree.Conditional | tree.TemplateIf | tree.For):
        return parent.condition is node
    return isinstance(parent, tree.Binary | tree.Unary) and parent.operator in ("&&", "||", "!")


def _with_an_empty_default(case: FailingCase, declaration: tree.Node) -> Iterator[Fix]:
    """Other readers then see the default too, and some may tell it from null, so it is left to the author."""
    empty = _EMPTY.get(case.value.kind) if case.value else None
    match declaration:
        case tree.Entry(value=tree.Call(name="optional", arguments=[tree.Call() as type_])) if empty:
            edits = [rewriting.insert_after(type_, f", {empty}")]
        case tree.Attribute(name="default", value=null) if empty and rewriting.is_null(null):
            edits = [rewriting.replace(null, empty)]
        case _:
            return
    yield Fix(f"Give it the default `{empty}`", edits, is_evident=False)


def _required(declaration: tree.Node) -> Iterator[Fix]:
    edits: list[Edit] = []
    match declaration:
        case tree.Entry(value=tree.Call(name="optional", arguments=[_]) as call):
            edits = [rewriting.replace(call, call.arguments[0].text)]
        case tree.Attribute(name="default") if rewriting.is_native(declaration):
            lines = declaration.anchor.file.lines
            line = lines.position(declaration.start)[0]
            if lines.line(line).strip() == declaration.text:
                edits = [Edit(declaration.path, lines.start(line), lines.start(line + 1), "")]
    if edits:
        yield Fix("Make it required", edits, is_evident=False)
