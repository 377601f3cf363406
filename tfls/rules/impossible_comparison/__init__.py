from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.facts import Mismatched
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import declared, notable
from tfls.rule_context.yaml_sources import decoded_yaml, retyped
from tfls.rules.impossible_comparison.allowed_words import allowed_words
from tfls.syntax import tree
from tfls.syntax.numbers import parse_number
from tfls.syntax.queries import blank_literal, is_same_expression, key_read_by
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import quote
from tfls.values.constants import as_text, from_python
from tfls.values.describing import describe, excerpt
from tfls.values.model import ALWAYS, NEVER, Value


def check(context: RuleContext) -> Iterator[Issue]:
    yield from _with_refused_words(context)
    for fact in context.facts(Mismatched):
        circumstance = context.circumstance(fact)
        may_be_meant = circumstance and not _look_alike(*fact.values)
        if may_be_meant or _tries_each_type(context, fact) or _is_retyped_yaml(context, fact):
            continue
        left, right = map(describe, fact.values)
        if isinstance(fact.node, tree.Call):
            message = f"`{fact.node.function}` never finds a {right} among elements that are {left}"
        else:
            is_equals = isinstance(fact.node, tree.Binary) and fact.node.operator == "=="
            message = f"a {left} never equals a {right}, so this is always {'false' if is_equals else 'true'}"
        is_object = all(value.kind == "object" for value in fact.values)
        tests_emptiness = any(map(blank_literal, fact.operands)) and _are_collections(fact) and not is_object
        yield Issue(
            fact.node,
            "warning",
            message,
            notes=["values of different types are never equal, and a comparison converts neither"],
            help="test with `length`" if tests_emptiness else "give both sides the same type",
            related=[(value.declared, "the type is declared here") for value in fact.values if value.declared],
            fixes=partial(_fixes, context, fact),
            circumstance=circumstance,
        )


def _with_refused_words(context: RuleContext) -> Iterator[Issue]:
    for node in notable(context, tree.Binary):
        subject, word = (node.left, node.right) if tree.string_of(node.right) else (node.right, node.left)
        variable, text = declared(context, tree.dotted_name(subject)), tree.string_of(word) or ""
        allowed = allowed_words(variable) if variable and variable.kind == "variable" else None
        if allowed and text not in allowed[0] and (meant := closest_name(text, allowed[0])):
            yield Issue(
                node,
                "warning",
                f"the validation of `{subject.text}` refuses `{excerpt(text)}`, and allows `{excerpt(meant)}`",
                help="spell it alike in both places",
                related=[(allowed[1], "the validation is here")],
                fixes=partial(list, [Fix(f"Compare with `{excerpt(meant)}`", [rewriting.replace(word, quote(meant))])]),
            )


def _look_alike(first: Value, second: Value) -> bool:
    """An `any` input may be compared with several kinds of value on purpose, but hardly `"true"` with `true`."""
    if ALWAYS in (first.null, second.null):
        return False
    texts = {as_text(first), as_text(second)}
    return (len(texts) == 1 and None not in texts) or (
        first.length == second.length == 0 and _family(first) == _family(second)
    )


def _family(value: Value) -> bool:
    return value.kind in types.KEYED


def _are_collections(fact: Mismatched) -> bool:
    return all(member.kind not in types.PRIMITIVE for value in fact.values for member in value.members)


def _neighbours(context: RuleContext, fact: Mismatched) -> Iterator[tuple[tree.Node, tree.Node]]:
    """The operands of the other comparisons in the same chain of `&&` and `||`, each pair in both orders."""
    top = fact.node
    for node in context.ancestors(fact.node):
        if not isinstance(node, tree.Binary | tree.Parentheses | tree.Unary):
            break
        top = node
    for node in tree.walk(top):
        if isinstance(node, tree.Binary) and node.operator in ("==", "!=") and node is not fact.node:
            yield from ((node.left, node.right), (node.right, node.left))


def _tries_each_type(context: RuleContext, fact: Mismatched) -> bool:
    """As in `x == true || x == "true"`, where the other comparison does the work."""
    return any(all(map(_read_alike, pair, fact.operands)) for pair in _neighbours(context, fact))


def _is_retyped_yaml(context: RuleContext, fact: Mismatched) -> bool:
    """As in `mode: off` and `mode == "off"`, where `retyped-yaml` reports the cause."""
    return any(
        scalar.names[-1:] == (key_read_by(tree.unwrap(read)),) and retyped(scalar)
        for read, text in (fact.operands, fact.operands[::-1])
        for sources in decoded_yaml(context).values()
        for source in sources
        for scalar in source.scalars
        if scalar.text == tree.string_of(text)
    )


def _read_alike(first: tree.Node, second: tree.Node) -> bool:
    if isinstance(first, tree.Literal) and isinstance(second, tree.Literal):
        return as_text(from_python(first.value)) == as_text(from_python(second.value))
    return is_same_expression(first, second)


def _fixes(context: RuleContext, fact: Mismatched) -> Iterator[Fix]:
    for text, other in zip(fact.operands, reversed(fact.values), strict=False):
        # A search for `false` among strings is mostly one for the results of a test, which a `for` filtered by instead.
        is_presumed = other.kind == "number" or isinstance(fact.node, tree.Binary) or text is not fact.operands[0]
        if other.kind in ("bool", "number") and not _may_spell(context, text, other.kind, is_presumed):
            # To compare it with `"false"` would silence the finding, and never hold either.
            return
    if not isinstance(fact.node, tree.Binary):
        yield from _for_a_search(fact)
        return
    for side in (1, 0):
        if (fixes := _against_a_literal(fact, fact.node, side)) is not None:
            yield from fixes
            return
    for side in (1, 0):
        if cast := _cast(fact.operands[side], fact.values[side], fact.values[1 - side]):
            yield Fix(f"Convert it to a {describe(fact.values[1 - side])}", cast)


def _may_spell(context: RuleContext, operand: tree.Node, kind: str, is_presumed: bool) -> bool:
    """False for a string, or strings, where the module shows only texts that are no bool, or no number."""
    node = tree.unwrap(operand)
    if isinstance(node, tree.For) and isinstance(node.value, tree.Variable):
        return _may_spell(context, node.collection, kind, is_presumed)
    if isinstance(node, tree.Template) and len(node.parts) > 1:
        return kind == "number"
    name = tree.dotted_name(node) or ""
    variable = context.module_of(node).inputs().get(name[4:]) if name.startswith("var.") else None
    value = (variable and variable.default) or context.value_at(node)
    texts = [text for part in (value, *value.parts) if (text := part.string)]
    spelt = (text in ("true", "false") if kind == "bool" else parse_number(text) is not None for text in texts)
    if texts:
        return any(spelt)
    return is_presumed or "string" not in (part.kind for part in context.value_at(node).type.parts)


def _for_a_search(fact: Mismatched) -> Iterator[Fix]:
    elements, (given, wanted) = tree.unwrap(fact.operands[0]), fact.values
    if isinstance(elements, tree.TupleOf):
        edits = [_retyped(item, wanted.type) for item in elements.items]
        if all(edits):
            yield Fix("Give the elements the type that is looked for", [edit for part in edits for edit in part])
    if edits_to_value := _retyped(fact.operands[1], given.type) or _cast(fact.operands[1], wanted, given):
        yield Fix("Give the value the type of the elements", edits_to_value)


def _against_a_literal(fact: Mismatched, node: tree.Binary, side: int) -> list[Fix] | None:
    """None unless the operand on this side is a literal that shows what was meant."""
    literal, other, value = fact.operands[side], fact.operands[1 - side], fact.values[1 - side]
    if value.kind == "object" and blank_literal(literal):
        return []
    if tree.string_of(literal) == "" and value.kind in ("number", "bool", "object"):
        # Unless it can be unset, the comparison would stay as constant as it was.
        fix = Fix("Compare with `null`", [rewriting.replace(literal, "null")], is_evident=value.may_be_unset)
        return [] if value.null is NEVER else [fix]
    if (blank_literal(literal) and _are_collections(fact)) or tree.string_of(literal) == "":
        test = f"length({rewriting.source(other)}) {'==' if node.operator == '==' else '>'} 0"
        # `length` fails on null, which the comparison took as "not empty".
        guarded = f"try({test}, {'false' if node.operator == '==' else 'true'})"
        careful = Fix("Test with `length`, allowing for null", [rewriting.replace(node, guarded)])
        plain = Fix("Test with `length`", [rewriting.replace(node, test)])
        return [plain] if value.null is NEVER else [careful] if value.may_be_unset else [careful, plain]
    edits = _retyped(literal, value.type)
    return [Fix(f"Compare with a {describe(value)}", edits)] if edits else None


def _retyped(node: tree.Node, wanted: Type) -> list[Edit]:
    """Writes a literal again with another type."""
    match tree.unwrap(node):
        case tree.Literal(value=str(text)) if wanted is types.BOOL and text in ("true", "false"):
            return [rewriting.replace(node, text)]
        case tree.Literal(value=str(text)) if wanted is types.NUMBER and parse_number(text) is not None:
            return [rewriting.replace(node, text)]
        case tree.Literal(value=value) if wanted is types.STRING and not isinstance(value, str | None):
            return rewriting.wrap(node, '"', '"')
        case tree.TupleOf() if wanted.kind in ("list", "set"):
            return rewriting.wrap(node, f"to{wanted.kind}(", ")")
        case tree.ObjectOf() if wanted.kind == "map":
            return rewriting.wrap(node, "tomap(", ")")
    return []


def _cast(node: tree.Node, value: Value, other: Value) -> list[Edit]:
    """Only casts that cannot fail."""
    wanted = other.kind
    is_sure = value.kind in {
        "string": ("number", "bool"),
        "list": ("tuple", "sequence"),
        "map": ("object", "mapping"),
    }.get(wanted, ("list", "tuple", "sequence") if wanted == "set" else ())
    return rewriting.wrap(node, f"to{wanted}(", ")") if is_sure else []


RULE = Rule(
    name="impossible-comparison",
    check=check,
    summary="An `==`, `!=`, `contains` or `index` between values that can never be equal.",
    why="""\
Terraform converts nothing for a comparison. `[]` is a tuple and `{}` an object, so no list or map equals them, and
`"true"` does not equal `true`. One branch can never be taken. `tolist([])` is no cure, as its element type differs.
Nor does a variable ever equal a word that its validation allows only in another spelling.""",
    before='output "merge" {\n  value = var.reviewers == [] ? "auto" : "context"\n}\n',
    after='output "merge" {\n  value = length(var.reviewers) == 0 ? "auto" : "context"\n}\n',
    beside={"variables.tf": 'variable "reviewers" {\n  type     = list(string)\n  nullable = false\n}\n'},
    risk="""\
The comparison starts to hold, so it needs `--unsafe-fixes`. Where the value can be null, `length` is wrapped in
`try`, so that null gives what it gave before. No fix is offered that would leave the comparison constant.""",
)
