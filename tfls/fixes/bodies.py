"""Edits to the items of a body: renaming, adding, removing, and turning a block into an argument and back."""

import itertools
from collections.abc import Collection, Iterator, Mapping

from tfls.fixes import rewriting
from tfls.rule_context.issues import Edit, Fix
from tfls.rule_context.structure.flaws import Flaw, Lacking, Mixup, listed
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.types.printing import format_key

_DEEPER = "\t"
_EMPTY = {"number": "0", "bool": "false", "list": "[]", "set": "[]", "tuple": "[]", "map": "{}", "object": "{}"}


def respelling(flaw: Flaw) -> Iterator[Fix]:
    """In JSON only a key can be respelt, since anything else is a string that would need its quotes."""
    node = flaw.node
    if flaw.meant and (isinstance(node, tree.Word) or rewriting.is_native(node)) and not rewriting.has_comment(node):
        yield Fix(
            f"Replace with `{flaw.meant}`", [rewriting.replace(place, flaw.meant) for place in (node, *flaw.uses)]
        )


def adding(lacking: Lacking, declared: Collection[str]) -> Iterator[Fix]:
    """Each argument gets the variable or the local of its name, or else an empty value for the author to fill in."""
    block = lacking.body
    if not rewriting.is_native(block):
        return
    indent, closing = rewriting.indent_at(block), block.part(len(block.text) - 1, len(block.text))
    step = rewriting.indent_at(block.items[0]).removeprefix(indent) if block.items else ""
    step = step or "  "
    lines = _lines(lacking.arguments, lacking.blocks, declared)
    text = "".join(f"{indent}{step}{line.replace(_DEEPER, step)}\n" for line in lines)
    first_line = block.text.partition("\n")[0]
    if len(first_line) < len(block.text):
        at = _insertion_point(block, closing)
        edits = [Edit(block.path, at, at, text)]
    elif rewriting.has_comment(block):
        return
    else:
        opening = block.text.index("{", (block.labels[-1] if block.labels else block.keyword).end - block.start)
        kept = "".join(f"{indent}{step}{item.text}\n" for item in block.items)
        edits = [rewriting.replace(block.part(opening, len(block.text)), f"{{\n{kept}{text}{indent}}}")]
    yield Fix(f"Add {listed([*lacking.arguments, *lacking.blocks])}", edits, is_evident=False)


def _insertion_point(block: tree.Block, closing: tree.Node) -> int:
    """The start of the line after the last argument, or else of the closing brace's."""
    lines = block.anchor.file.lines
    last = next((item for item in reversed(block.items) if isinstance(item, tree.Attribute)), None)
    line = lines.position(closing.start)[0]
    return lines.start(min(lines.position(last.end)[0] + 1, line) if last else line)


def _lines(
    arguments: Mapping[str, types.Type], blocks: Mapping[str, Schema | None], declared: Collection[str]
) -> list[str]:
    lines = []
    for name, type_ in arguments.items():
        namesake = next((address for address in (f"var.{name}", f"local.{name}") if address in declared), None)
        lines.append(f"{name} = {namesake or _placeholder(type_)}")
    for name, schema in blocks.items():
        inner = schema or Schema({})
        required = {key: attribute.type for key, attribute in inner.attributes.items() if attribute.is_required}
        nested = {key: block.schema for key, block in inner.blocks.items() if block.fewest}
        lines += [f"{name} {{", *(_DEEPER + line for line in _lines(required, nested, declared)), "}"]
    return lines


def _placeholder(type_: types.Type) -> str:
    required = [name for name in type_.attributes if name not in type_.optional]
    parts = ", ".join(f"{format_key(name)} = {_placeholder(type_.attributes[name])}" for name in required)
    return f"{{ {parts} }}" if parts else _EMPTY.get(type_.kind, '""')


def changing_form(mixup: Mixup) -> Iterator[Fix]:
    first = mixup.items[0]
    if not rewriting.is_native(first):
        return
    blocks = [item for item in mixup.items if isinstance(item, tree.Block)]
    is_plain = all(map(_is_plain, blocks)) and (mixup.wants_list or len(blocks) == 1)
    if isinstance(first, tree.Attribute) and (edits := _as_blocks(first)):
        yield Fix("Write it as a block", edits)
    elif blocks and is_plain and (edits := _as_argument(blocks, mixup.wants_list)):
        yield Fix("Write it as an argument", edits)


def _is_plain(block: tree.Block) -> bool:
    return not block.labels and all(isinstance(item, tree.Attribute) for item in block.items)


def _as_argument(blocks: list[tree.Block], wants_list: bool) -> list[Edit]:
    """Several blocks become one list only if they follow one another with nothing between."""
    first, last = blocks[0], blocks[-1]
    if not wants_list:
        return [rewriting.insert_after(first.keyword, " =")]
    edits = [Edit(first.path, first.keyword.end, _brace_of(first), " = ["), Edit(last.path, last.end, last.end, "]")]
    text = first.anchor.file.text
    for before, after in itertools.pairwise(blocks):
        if text[before.end : after.start].strip():
            return []
        edits.append(Edit(after.path, before.end, _brace_of(after), ", "))
    return edits


def _brace_of(block: tree.Block) -> int:
    return block.start + block.text.index("{")


def _as_blocks(attribute: tree.Attribute) -> list[Edit]:
    value, indent = attribute.value, rewriting.indent_at(attribute)
    bodies = value.items if isinstance(value, tree.TupleOf) else (value,)
    objects = [body for body in bodies if isinstance(body, tree.ObjectOf)]
    keys = [tree.string_of(entry.key) or "" for body in objects for entry in body.entries]
    if not objects or len(objects) < len(bodies) or any(format_key(key) != key for key in keys):
        return []
    if rewriting.has_comment(attribute):
        # Only the `=` goes, which keeps the comments; the proof drops this if commas are left behind.
        return [rewriting.replace(rewriting.between(attribute.key, value), " ")] if value is objects[0] else []
    texts = []
    for body in objects:
        lines = "".join(f"{indent}  {tree.string_of(entry.key)} = {entry.value.text}\n" for entry in body.entries)
        texts.append(f"{attribute.name} {{\n{lines}{indent}}}" if lines else f"{attribute.name} {{}}")
    return [rewriting.replace(attribute, f"\n{indent}".join(texts))]


def removing(title: str, node: tree.Node) -> Iterator[Fix]:
    """Takes out the lines that a node has to itself. It is never applied in bulk, and never loses a comment."""
    if not rewriting.is_native(node) or rewriting.has_comment(node):
        return
    text = node.anchor.file.text
    start, end = text.rfind("\n", 0, node.start) + 1, text.find("\n", node.end) + 1 or len(text)
    if text[start : node.start].strip() or text[node.end : end].strip() not in ("", ","):
        return
    following = text.find("\n", end) + 1
    is_after_gap = start == 0 or text.endswith(("\n\n", "\n\r\n"), 0, start)
    if is_after_gap and following and not text[end:following].strip():
        end = following
    elif is_after_gap and start and end == len(text):
        start = text.rfind("\n", 0, start - 1) + 1
    yield Fix(title, [Edit(node.path, start, end, "")], is_evident=False)
