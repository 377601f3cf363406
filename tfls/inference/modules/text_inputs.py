"""What becomes of a value that Terragrunt hands to Terraform as the text of a `TF_VAR_*`."""

import contextlib

from tfls.inference.context import Context
from tfls.inference.expressions.handlers import HANDLERS
from tfls.inference.facts import GivenAsText
from tfls.inference.failures import Use
from tfls.inference.host import EnclosingModule
from tfls.inference.modules.module_calls import Result
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import assignment_unit
from tfls.inference.modules.variables import Input, assigned
from tfls.syntax import tree
from tfls.syntax.document import parse_expression
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import NotConstantError, from_python, to_json, to_python
from tfls.values.formulas import inherited
from tfls.values.join import element_of
from tfls.values.model import DYNAMIC, NEVER, Value
from tfls.values.problems import Refused


def given_as_text(module: EnclosingModule, variable: Input, place: tree.Attribute, given: Value) -> Memo:
    """A string is handed on as it is, and anything else as JSON. Only some types have Terraform parse the text."""
    context, written = Context(HANDLERS, module, {}), given
    is_literal = not variable.unit.attribute("type") or variable.constraint.type.kind in types.PRIMITIVE
    if given.kind in ("dynamic", "union"):
        given = values.STRING if is_literal else DYNAMIC
    elif is_literal:
        given = _as_string(context, variable, place, given)
    else:
        given = _parsed(context, variable, place, given) if given.kind == "string" else _as_json(given)
    value = variable.value if given is DYNAMIC else assigned(context, variable, place, given)
    value = inherited(value, written) if module.host.keeps_formulas else value
    return Memo(assignment_unit(place), [], [], [], Result(value), context.facts)


def _as_string(context: Context, variable: Input, place: tree.Attribute, given: Value) -> Value:
    if variable.constraint.type.kind in ("number", "bool") or given.kind == "string":
        return given
    if given.kind not in types.PRIMITIVE and isinstance(block := variable.unit.declaration, tree.Block):
        context.facts.append(GivenAsText(place.key, "list" if given.kind in types.ORDERED else "map", block))
    with contextlib.suppress(NotConstantError):
        return values.string(to_json(to_python(given)))
    return values.STRING


def _parsed(context: Context, variable: Input, place: tree.Attribute, given: Value) -> Value:
    if given.string is None:
        return DYNAMIC
    document = parse_expression(given.string)
    has_names = any(isinstance(node, tree.Variable | tree.Call) for node in tree.walk(document.whole))
    if document.first_fault or has_names:
        refusal = Refused("Terraform reads this text as an expression, since the variable's type is not `string`")
        return context.fail(place.value, refusal, Use("variable", variable.name), declaration=variable.constraint.node)
    with contextlib.suppress(NotConstantError):
        return from_python(to_python(context.attempt(document.whole.value).value))
    return DYNAMIC


def _as_json(value: Value) -> Value:
    """JSON has no sets, lists or maps, and no type for a null."""
    if value.null is values.ALWAYS or not value.depth or value.kind == "union":
        return values.NULL if value.null is values.ALWAYS else DYNAMIC if value.depth else value
    rest = value.rest and _as_json(element_of(value) or DYNAMIC)
    if value.kind in types.ORDERED:
        plain = values.sequence_of(rest) if rest else values.tuple_of(map(_as_json, value.items))
    else:
        attributes = {name: _as_json(part) for name, part in value.attributes.items()}
        plain = values.object_of(attributes, value.optional, rest, value.written)
    return plain if value.null is NEVER else plain.with_null(value.null)
