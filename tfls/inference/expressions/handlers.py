"""Which function infers which node; and literals, tuples and objects, which need little."""

import itertools
from collections.abc import Mapping

from tfls.cache import recent
from tfls.inference.context import Context, Handler
from tfls.inference.expressions import calls, conditionals, loops, operators, templates, traversals
from tfls.inference.failures import KEY
from tfls.inference.operations.reading import operand
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import normalized
from tfls.values.join import bounded, join
from tfls.values.marks import Cause, Respelled
from tfls.values.model import Value
from tfls.values.problems import UNCERTAIN_VALUE
from tfls.values.provenance import NullCause


@recent
def _literal(node: tree.Literal) -> Value:
    constant = node.value
    if isinstance(constant, str):
        return values.string(normalized(constant), node)
    if isinstance(constant, bool):
        return Value("bool", types.BOOL, constant, node)
    if constant is None:
        return values.NULL.with_null(values.ALWAYS, NullCause(node))
    value = values.number(constant, node)
    if constant and isinstance(constant, int) and node.digits.startswith("0") and node.digits.isdigit():
        return value.marked(Respelled(Cause("literal", node), (), node.digits, str(constant), node, False))
    return value


def _tuple(context: Context, node: tree.TupleOf) -> Value:
    return bounded(values.tuple_of([context.infer(item) for item in node.items]))


def _object(context: Context, node: tree.ObjectOf) -> Value:
    attributes: dict[str, Value] = {}
    written: dict[str, tree.Entry] = {}
    unnamed: list[Value] = []
    unnamed_before: dict[str, int] = {}
    for entry in node.entries:
        name = tree.string_of(entry.key)
        if name is None or not name.isascii():
            name = operand(context, entry.key, types.STRING, KEY).string
        value = context.infer(entry.value)
        context.show(entry, value)
        if name is not None:
            attributes[name], written[name], unnamed_before[name] = value, entry, len(unnamed)
        else:
            unnamed.append(value)
    if not unnamed:
        return bounded(values.object_of(attributes, written=written))
    # A key that is not known may be that of any earlier entry.
    later = list(itertools.accumulate(reversed(unnamed), lambda joined, value: join(value, joined)))[::-1]
    attributes |= {name: join(attributes[name], later[at]) for name, at in unnamed_before.items() if at < len(later)}
    return bounded(values.object_of(attributes, rest=later[0], written=written))


def _invalid(context: Context, node: tree.Invalid) -> Value:
    context.may_fail(UNCERTAIN_VALUE)
    return values.DYNAMIC


HANDLERS: Mapping[type[tree.Node], Handler] = {
    tree.Literal: lambda context, node: _literal(node),
    tree.LongNumber: lambda context, node: values.NUMBER,
    tree.TupleOf: _tuple,
    tree.ObjectOf: _object,
    tree.Invalid: _invalid,
    tree.Parentheses: lambda context, node: context.infer(node.inner),
    tree.Variable: traversals.variable,
    tree.GetAttr: traversals.get_attr,
    tree.Index: traversals.index,
    tree.Splat: traversals.splat,
    tree.SplatItem: traversals.splat_item,
    tree.Unary: operators.unary,
    tree.Binary: operators.binary,
    tree.Conditional: conditionals.conditional,
    tree.For: loops.for_expression,
    tree.Template: templates.template,
    tree.Call: calls.call,
}
