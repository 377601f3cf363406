"""Infers as the usual handlers do, and gives each value that stays unknown its formula. Only a plan needs those."""

from collections.abc import Mapping, Sequence

from tfls.inference.context import Context, Handler
from tfls.inference.expressions.handlers import HANDLERS
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.formulas import is_open, is_wholly_closed, labelled, lacks_a_formula, relabelled, text_of
from tfls.values.model import Formula, Value

# These give one of their arguments, or a part of one, as it is.
_CHOOSING = frozenset(
    {"try", "coalesce", "coalescelist", "lookup", "element", "one", "sensitive", "nonsensitive", "jsondecode"}
    | {"tostring", "tonumber", "tobool", "tolist", "tomap", "templatefile", "templatestring"}
)
# These give a new collection of elements that they are given.
_ARRANGING = frozenset(
    {"merge", "concat", "flatten", "values", "zipmap", "slice", "reverse", "chunklist", "setproduct", "toset"}
    | {"distinct", "compact", "setunion", "list", "map"}
)


def handlers_with_formulas() -> Mapping[type[tree.Node], Handler]:
    """For one unit."""
    return dict.fromkeys(HANDLERS, _Formulas().infer)


class _Formulas:
    def __init__(self) -> None:
        self._operands: list[Value] = []
        self._loop_names: list[str] = []

    def infer(self, context: Context, node: tree.Node) -> Value:
        outer, self._operands = self._operands, []
        depth = len(self._loop_names)
        self._loop_names += [word.name for word in node.names] if isinstance(node, tree.For) else []
        try:
            value = HANDLERS[type(node)](context, node)
            value = value if is_wholly_closed(value) else self._with_formula(node, value, self._operands)
        finally:
            self._operands = outer
            del self._loop_names[depth:]
        outer.append(value)
        return value

    def _with_formula(self, node: tree.Node, value: Value, operands: Sequence[Value]) -> Value:
        match node:
            case tree.Call():
                return _of_a_call(node, value, operands)
            case tree.Binary() | tree.Unary():
                return relabelled(value, Formula(node.operator, tuple(operands)))
            case tree.For() | tree.Splat() | tree.ObjectOf() if is_open(value):
                kind = f"for {bool(node.key)} {node.groups}" if isinstance(node, tree.For) else type(node).__name__
                return relabelled(value, Formula(kind, (*_keys_of(node), *operands)))
        return labelled(value, self._formula(node, operands)) if lacks_a_formula(value) else value

    def _formula(self, node: tree.Node, operands: Sequence[Value]) -> Formula:
        match node, operands:
            case tree.GetAttr(name=name), [base]:
                return Formula("part", (base, name))
            case tree.Index(), [base, key]:
                return Formula("part", (base, key))
            case tree.Variable(name=name), _ if name in self._loop_names:
                return Formula("bound", (self._loop_names[::-1].index(name),))
            case tree.Variable() | tree.GetAttr(), _:
                name = tree.dotted_name(node) or node.text
                return Formula("name", (name,), name)
            case tree.Template(), _:
                texts = (inner.text for inner in tree.walk(node) if isinstance(inner, tree.Literal))
                return Formula("template", (*texts, *operands))
        return Formula(type(node).__name__, tuple(operands))


def _keys_of(node: tree.Node) -> list[str]:
    return [tree.string_of(entry.key) or "" for entry in node.entries] if isinstance(node, tree.ObjectOf) else []


def _of_a_call(node: tree.Call, value: Value, operands: Sequence[Value]) -> Value:
    name = node.function
    formula = Formula(name + "..." * node.expands, tuple(operands))
    if name in _CHOOSING or (name in _ARRANGING and not is_open(value)):
        return labelled(value, formula)
    pieces = None if node.expands or value.kind != "string" else _pieces(name, operands)
    return relabelled(value, (pieces and text_of(pieces)) or formula)


def _pieces(function: str, arguments: Sequence[Value]) -> list[Value] | None:
    """Of a `join` or a `format` that does what a template would."""
    match function, arguments:
        case "join", [separator, listed] if listed.kind in ("tuple", "list") and not is_open(listed):
            return [_as_piece(piece) for item in listed.items for piece in (separator, item)][1:]
        case "format", [pattern, *given] if (text := pattern.string) and text.count("%") == text.count("%s") == len(
            given
        ):
            *stretches, last = (values.string(stretch).tainted(*pattern.taints) for stretch in text.split("%s"))
            return [*(_as_piece(piece) for pair in zip(stretches, given, strict=True) for piece in pair), last]
    return None


def _as_piece(value: Value) -> Value:
    is_constant = value.kind in types.PRIMITIVE and not is_open(value)
    return values.string(as_text(value)).tainted(*value.taints) if is_constant else value
