"""What the keys of a `for_each` may be, by how it is written."""

from tfls.inference.modules.units import Unit
from tfls.language.addresses import address_spelt_by
from tfls.rule_context.context import RuleContext
from tfls.rule_context.written import declared
from tfls.syntax import tree


def block_at(context: RuleContext, node: tree.Node) -> Unit | None:
    """The declaration whose address is the whole of an expression."""
    return declared(context, address_spelt_by(node, ())) if isinstance(node, tree.GetAttr) else None


def may_be_numbered(context: RuleContext, root: tree.Node, seen: set[Unit]) -> bool:
    """Whether the keys may be positions, as in `{ for index, item in list : index => item }`."""
    for node in tree.walk(root):
        match node:
            case tree.For(key_name=tree.Word(name=index), key=tree.Node() as key, collection=collection):
                uses_index = any(isinstance(part, tree.Variable) and part.name == index for part in tree.walk(key))
                if uses_index and context.value_at(collection).kind not in ("map", "mapping", "object"):
                    return True
            case (
                tree.Call(function="range" | "index") | tree.Entry(key=tree.Literal(value=0)) | tree.Literal(value="0")
            ):
                return True
            case tree.GetAttr() if (unit := block_at(context, node)) and unit not in seen:
                seen.add(unit)
                sources = unit.items if unit.kind in ("local", "variable") else filter(None, [unit.repetition])
                if any(may_be_numbered(context, source, seen) for source in sources):
                    return True
    return False
