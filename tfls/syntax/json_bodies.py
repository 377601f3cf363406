"""Gives JSON the meaning that Terraform does: which keys are blocks, and which strings are templates."""

import functools
from collections.abc import Iterable, Iterator

from tfls.syntax import templates
from tfls.syntax.expressions import Scanner
from tfls.syntax.json_reuse import Earlier, Member, members_of
from tfls.syntax.json_shape import Shape
from tfls.syntax.json_values import JsonStringAnchor, read_json
from tfls.syntax.source import SourceFile
from tfls.syntax.tree import (
    Attribute,
    Block,
    Entry,
    GetAttr,
    Invalid,
    Item,
    Literal,
    Node,
    ObjectOf,
    ParseError,
    Remark,
    TupleOf,
    Word,
    string_of,
    walk,
)


def read_json_body(
    file: SourceFile, legacy: bool, shape: Shape | None, earlier: Earlier
) -> tuple[tuple[Item, ...], tuple[Remark, ...], Node]:
    """A file with no `shape` holds only values. The last result is for the next reading to be `earlier` with."""
    root, remarks = read_json(file, earlier, functools.partial(_levels_below, shape))
    if not isinstance(root, ObjectOf | TupleOf | Invalid):
        remarks.append(Remark("malformed", root, "a Terraform JSON file holds one object"))
    lowering = _Lowering(legacy)
    items = [
        item
        for entry in members_of(root)
        if string_of(entry.key) != "//"
        for item in _kept(entry, lowering.blocks(shape, _word(entry), (), entry) if shape else _assignment(entry))
    ]
    return tuple(items), (*remarks, *(remark for item in items for remark in item.remarks)), root


def _levels_below(file: Shape | None, keyword: str) -> int:
    """One for each label, and one for the body."""
    block = file and file.nested(keyword)
    return len(block.labels) + 1 if block else 0


def _kept(entry: Entry, unread: Iterator[Item]) -> Iterable[Item]:
    """Reading changes an entry's strings into templates, so a member that an edit has left alone is not read again."""
    if not isinstance(entry, Member):
        return unread
    if entry.items is None:
        entry.items = tuple(unread)
    return entry.items


def _assignment(entry: Entry) -> Iterator[Item]:
    yield Attribute(entry.anchor, entry.low, entry.high, _word(entry), entry.value, (), ())


class _Lowering:
    def __init__(self, legacy: bool) -> None:
        self.legacy = legacy
        self.references: list[GetAttr] = []
        self.functions: list[str] = []
        self.remarks: list[Remark] = []

    def blocks(self, parent: Shape, keyword: Word, labels: tuple[Word, ...], entry: Entry) -> Iterator[Item]:
        shape = parent.nested(keyword.name, [label.name for label in labels]) or parent.provider_block
        if shape and len(labels) < len(shape.labels):
            for member in members_of(entry.value):
                if string_of(member.key) != "//":
                    yield from _kept(member, self.blocks(parent, keyword, (*labels, _word(member)), member))
            return
        for body in entry.value.items if isinstance(entry.value, TupleOf) else (entry.value,):
            items = [item for member in members_of(body) for item in _kept(member, self._items(shape, member))]
            remarks = tuple(remark for item in items for remark in item.remarks)
            low = entry.low if body is entry.value else body.low
            yield Block(body.anchor, low, body.high, keyword, labels, tuple(items), remarks)

    def _items(self, parent: Shape | None, entry: Entry) -> Iterator[Item]:
        key = _word(entry)
        if parent and (parent.nested(key.name) or self._holds_dynamic_block(parent, entry)):
            yield from self.blocks(parent, key, (), entry)
            return
        self.references, self.remarks, self.functions = [], [], []
        value, reading = entry.value, parent.reading(key.name) if parent else "template"
        if reading == "expression" and isinstance(value, Literal) and isinstance(value.value, str):
            value = self._read_string(value, as_expression=True)
        elif key.name != "//" and reading != "literal":
            value = self._expression(value, may_be_block=bool(parent and parent.provider_block))
        # A comment stays in the tree, where it names a generated block's construct and carries ignore directives.
        references, remarks = tuple(self.references), tuple(self.remarks)
        yield Attribute(entry.anchor, entry.low, entry.high, key, value, references, remarks, tuple(self.functions))

    def _holds_dynamic_block(self, parent: Shape, entry: Entry) -> bool:
        if not parent.provider_block or '"dynamic"' not in entry.text:
            return False
        return any(
            isinstance(node, Entry)
            and string_of(node.key) == "dynamic"
            and any(
                string_of(inner.key) == "for_each"
                for label in members_of(node.value)
                for inner in members_of(label.value)
            )
            for node in walk(entry)
        )

    def _expression(self, node: Node, may_be_block: bool = False) -> Node:
        """Only a schema tells a provider's block, where `//` is a comment, from a map."""
        if isinstance(node, Literal):
            text = node.value
            return self._read_string(node) if isinstance(text, str) and ("${" in text or "%{" in text) else node
        if isinstance(node, TupleOf):
            node.items = tuple(self._expression(item, may_be_block) for item in node.items)
        elif isinstance(node, ObjectOf):
            for entry in node.entries:
                if not may_be_block or string_of(entry.key) != "//":
                    entry.key, entry.value = self._expression(entry.key), self._expression(entry.value, may_be_block)
        return node

    def _read_string(self, string: Literal, as_expression: bool = False) -> Node:
        anchor = JsonStringAnchor(string)
        scanner = Scanner(anchor.decoded, anchor, self.legacy)
        try:
            node = scanner.expression(multiline=True) if as_expression else templates.bare(scanner)
        except ParseError as error:
            self.remarks.append(error.remark(anchor))
            return Invalid(string.anchor, string.low, string.high)
        self.references += scanner.references
        self.functions += scanner.functions
        self.remarks += scanner.remarks
        return node


def _word(entry: Entry) -> Word:
    if isinstance(entry, Member):
        return entry.word
    return Word(entry.anchor, entry.key.low + 1, entry.key.high - 1, string_of(entry.key) or "")
