"""What a selection grows to, step by step, and the other places in a file that name the thing at the cursor."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls.ide.cursor import Cursor
from tfls.ide.mentions import output_reads, references_to
from tfls.ide.symbols import Bound, Declared, declarations, symbol_at
from tfls.language.scopes import uses_of
from tfls.syntax import tree
from tfls.syntax.document import Document


class Highlight(NamedTuple):
    start: int
    end: int
    is_declaration: bool


def selections(document: Document, offset: int) -> list[tuple[int, int]]:
    """Widest first, each inside the one before."""
    spans = [(0, len(document.text))]
    for node in tree.enclosing(document.items, offset, offset):
        for start, end in _spans(node):
            if spans[-1][0] <= start <= offset <= end <= spans[-1][1] and (start, end) != spans[-1]:
                spans.append((start, end))
    return spans


def highlights(cursor: Cursor) -> list[Highlight]:
    """It asks for no caller of the module, since an editor wants this at every move of the cursor."""
    symbol = symbol_at(cursor)
    if not symbol:
        return []
    declared = declarations(symbol)
    uses = uses_of(symbol.binder, symbol.scope) if isinstance(symbol, Bound) else list(_uses(symbol))
    here = (place for place in (symbol.place, *uses, *declared) if place.path == cursor.document.path)
    found = {place.start: Highlight(place.start, place.end, place in declared) for place in here}
    return sorted(found.values())


def _spans(node: tree.Node) -> Iterator[tuple[int, int]]:
    """The node, and then what stands between its brackets or quotes, or its name."""
    yield node.start, node.end
    if isinstance(node, tree.GetAttr | tree.Call):
        yield node.name_place.start, node.name_place.end
    parts = node.items if isinstance(node, tree.Block) else node.children()
    if parts and isinstance(node, tree.Block | tree.Call | tree.TupleOf | tree.ObjectOf | tree.Template):
        yield parts[0].start, parts[-1].end
    elif isinstance(node, tree.Literal) and node.text.startswith('"') and not node.anchor.file.is_json:
        yield node.start + 1, node.end - 1


def _uses(symbol: Declared) -> Iterator[tree.Node]:
    caller = symbol.seen_from
    if symbol.module is caller:
        ends = (chain[-1] for _, chain in references_to(caller, symbol.address))
        yield from (node.name_place for node in ends if isinstance(node, tree.GetAttr))
        return
    for call in (call for call, child in caller.children() if child is symbol.module):
        if symbol.address.startswith("output."):
            yield from (place for name, place in output_reads(caller, call).names if name == symbol.name)
        elif argument := call.attribute(symbol.name):
            yield argument.key
