"""The few strings that a variable's validations let it be."""

from tfls.inference.modules.units import Unit
from tfls.syntax import tree


def allowed_words(variable: Unit) -> tuple[list[str], tree.Node] | None:
    """With the condition that lists them."""
    for block in tree.blocks_named(variable.items, "validation"):
        condition = tree.attribute_named(block.items, "condition")
        if condition and (words := _words(condition.value, variable.address)):
            return words, condition.value
    return None


def _words(condition: tree.Node, address: str) -> list[str] | None:
    match tree.unwrap(condition):
        case (
            tree.Binary(operator="||", left=left, right=right)
            | tree.Conditional(condition=left, then=tree.Literal(value=True), otherwise=right)
        ):
            first, second = _words(left, address), _words(right, address)
            return None if first is None or second is None else first + second
        case tree.Binary(operator="==", left=subject, right=tree.Literal() as word):
            return _listed(subject, (word,), address)
        case tree.Call(function="contains", arguments=[tree.TupleOf(items=items), subject]):
            return _listed(subject, items, address)
    return None


def _listed(subject: tree.Node, items: tuple[tree.Node, ...], address: str) -> list[str] | None:
    given = [item.value for item in items if isinstance(item, tree.Literal) and isinstance(item.value, str | None)]
    is_whole = tree.dotted_name(subject) == address and len(given) == len(items)
    return [word for word in given if word is not None] if is_whole else None
