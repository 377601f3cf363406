"""The one tree that every syntax is read into. Nodes are compared by identity, which survives edits elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal as OneOf

from tfls.syntax.source import Anchor

_FOR = re.compile(r"\bfor\b")


@dataclass(slots=True, eq=False)
class Node:
    """`low` and `high` are offsets as the scanner saw them; `start` and `end` are offsets in the file now."""

    anchor: Anchor
    low: int
    high: int

    @property
    def start(self) -> int:
        return self.anchor.locate(self.low)

    @property
    def end(self) -> int:
        return self.anchor.locate(self.high)

    @property
    def text(self) -> str:
        """The source as Terraform reads it, so without the escaping of a JSON string around it."""
        return self.anchor.excerpt(self.low, self.high)

    @property
    def path(self) -> Path:
        return self.anchor.file.path

    def part(self, start: int, end: int) -> "Node":
        """The place of `text[start:end]`."""
        return Node(self.anchor, self.low + start, self.low + end)

    def children(self) -> Sequence["Node"]:
        return ()


@dataclass(slots=True, eq=False)
class Word(Node):
    """A name that is not an expression: an attribute name, a label, an operator."""

    name: str


@dataclass(slots=True, eq=False)
class Invalid(Node):
    """Text that could not be read. A remark says why."""


@dataclass(slots=True, eq=False)
class Literal(Node):
    value: str | int | Fraction | bool | None

    @property
    def digits(self) -> str:
        """A number as it was written, with any zeros that its value lacks."""
        return "" if isinstance(self.value, str | bool | None) else self.text


@dataclass(slots=True, eq=False)
class LongNumber(Node):
    """A number with too many digits to carry."""


@dataclass(slots=True, eq=False)
class Variable(Node):
    name: str


@dataclass(slots=True, eq=False)
class GetAttr(Node):
    base: Node
    name: str

    @property
    def name_place(self) -> Node:
        return Node(self.anchor, self.high - len(self.name), self.high)

    def children(self) -> Sequence[Node]:
        return (self.base,)


@dataclass(slots=True, eq=False)
class Index(Node):
    base: Node
    key: Node

    def children(self) -> Sequence[Node]:
        return (self.base, self.key)


@dataclass(slots=True, eq=False)
class SplatItem(Node):
    """Stands for one element in the `each` of a splat."""


@dataclass(slots=True, eq=False)
class Splat(Node):
    base: Node
    each: Node

    def children(self) -> Sequence[Node]:
        return (self.base, self.each)


@dataclass(slots=True, eq=False)
class Call(Node):
    name: str
    arguments: tuple[Node, ...]
    expands: bool

    @property
    def function(self) -> str:
        return self.name.removeprefix("core::")

    @property
    def name_place(self) -> Node:
        return self.part(0, len(self.name))

    def children(self) -> Sequence[Node]:
        return self.arguments


@dataclass(slots=True, eq=False)
class TupleOf(Node):
    items: tuple[Node, ...]

    def children(self) -> Sequence[Node]:
        return self.items


@dataclass(slots=True, eq=False)
class Entry(Node):
    """A key and its value in an object. A bare key is a string `Literal`."""

    key: Node
    value: Node

    def children(self) -> Sequence[Node]:
        return (self.key, self.value)


@dataclass(slots=True, eq=False)
class ObjectOf(Node):
    entries: tuple[Entry, ...]

    def children(self) -> Sequence[Node]:
        return self.entries


@dataclass(slots=True, eq=False)
class Loop(Node):
    """What a `for` expression and a `%{ for }` directive share."""

    key_name: Word | None
    value_name: Word
    collection: Node

    @property
    def names(self) -> tuple[Word, ...]:
        return (self.key_name, self.value_name) if self.key_name else (self.value_name,)


@dataclass(slots=True, eq=False)
class For(Loop):
    key: Node | None
    value: Node
    condition: Node | None
    groups: bool

    def children(self) -> Sequence[Node]:
        return [*self.names, *(node for node in (self.collection, self.key, self.value, self.condition) if node)]


@dataclass(slots=True, eq=False)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node

    def children(self) -> Sequence[Node]:
        return (self.condition, self.then, self.otherwise)


@dataclass(slots=True, eq=False)
class Binary(Node):
    operator: str
    left: Node
    right: Node

    def children(self) -> Sequence[Node]:
        return (self.left, self.right)


@dataclass(slots=True, eq=False)
class Unary(Node):
    operator: str
    operand: Node

    def children(self) -> Sequence[Node]:
        return (self.operand,)


@dataclass(slots=True, eq=False)
class Parentheses(Node):
    inner: Node

    def children(self) -> Sequence[Node]:
        return (self.inner,)


@dataclass(slots=True, eq=False)
class Interpolation(Node):
    expression: Node

    def children(self) -> Sequence[Node]:
        return (self.expression,)


@dataclass(slots=True, eq=False)
class TemplateIf(Node):
    condition: Node
    then: tuple[Node, ...]
    otherwise: tuple[Node, ...]

    def children(self) -> Sequence[Node]:
        return (self.condition, *self.then, *self.otherwise)


@dataclass(slots=True, eq=False)
class TemplateFor(Loop):
    body: tuple[Node, ...]

    def children(self) -> Sequence[Node]:
        return (*self.names, self.collection, *self.body)


TemplateForm = OneOf["quoted", "heredoc", "bare"]


@dataclass(slots=True, eq=False)
class Template(Node):
    """A string with interpolations or directives. Its plain text is `Literal` parts."""

    parts: tuple[Node, ...]
    form: TemplateForm
    strips_space: bool

    def children(self) -> Sequence[Node]:
        return self.parts


RemarkKind = OneOf[
    "malformed", "limit", "escaped-quote", "placeholder", "invalid-escape", "escape", "doubled-dollar", "numbered",
]  # fmt: skip


@dataclass(slots=True, eq=False)
class Remark:
    """A fault that the scanner met, or a legal spelling that a rule may doubt (`\\n`, `$$${`, `${1}`)."""

    kind: RemarkKind
    place: Node
    message: str = ""
    string: Node | None = None
    repair: str = ""

    @property
    def unquoting_message(self) -> str:
        """For text that may be a secret."""
        message = self.message.partition(", not `")[0]
        quotes_text = message == self.message and re.search(r"`\w", message) and not isinstance(self.place, Word)
        return "Terraform cannot read this" if quotes_text else message

    @property
    def is_fault(self) -> bool:
        return self.kind not in ("escape", "doubled-dollar", "numbered")


@dataclass(slots=True, eq=False)
class Attribute(Node):
    key: Word
    value: Node
    references: tuple[GetAttr, ...]
    remarks: tuple[Remark, ...]
    functions: tuple[str, ...] = ()
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.name = self.key.name

    @property
    def has_loop(self) -> bool:
        """Whether a loop may be inside. It spares a walk of the many attributes that cannot hold one."""
        return bool(self.references) and (self.anchor.file.is_json or bool(_FOR.search(self.text)))

    def children(self) -> Sequence[Node]:
        return (self.key, self.value)


@dataclass(slots=True, eq=False)
class Block(Node):
    keyword: Word
    labels: tuple[Word, ...]
    items: tuple["Attribute | Block", ...]
    remarks: tuple[Remark, ...]
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.name = self.keyword.name

    def children(self) -> Sequence[Node]:
        return (self.keyword, *self.labels, *self.items)


Item = Attribute | Block


class ParseError(Exception):
    def __init__(self, message: str, low: int, high: int, kind: RemarkKind = "malformed") -> None:
        super().__init__(message)
        self.message, self.low, self.high, self.kind = message, low, high, kind

    def remark(self, anchor: Anchor) -> Remark:
        return Remark(self.kind, Node(anchor, self.low, self.high), self.message)


def walk(root: Node) -> Iterator[Node]:
    """Every node under `root`, parents first, in source order."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children()[::-1]


def enclosing(roots: Sequence[Node], start: int, end: int) -> list[Node]:
    """The nodes that hold a range of the file, outermost first."""
    chain: list[Node] = []
    while (after := bisect_right(roots, start, key=lambda node: node.start)) and end <= roots[after - 1].end:
        chain.append(roots[after - 1])
        roots = chain[-1].children()
    return chain


def unwrap(node: Node) -> Node:
    """The expression inside parentheses and lone interpolations, neither of which changes a value."""
    while True:
        match node:
            case Parentheses(inner=inner) | Template(parts=(Interpolation(expression=inner),)):
                node = inner
            case _:
                return node


def attribute_named(items: Sequence[Item], name: str) -> Attribute | None:
    for item in items:
        if item.name == name and isinstance(item, Attribute):
            return item
    return None


def blocks_named(items: Sequence[Item], name: str) -> list[Block]:
    return [item for item in items if item.name == name and isinstance(item, Block)]


def string_of(node: Node | None) -> str | None:
    """The value of a string literal, or of an attribute that is set to one."""
    node = node.value if isinstance(node, Attribute) else node
    return node.value if isinstance(node, Literal) and isinstance(node.value, str) else None


def dotted_name(node: Node) -> str | None:
    """`a.b.c` for a plain chain of attributes, however it is spaced."""
    names = []
    while isinstance(node, GetAttr):
        names.append(node.name)
        node = node.base
    return ".".join([node.name, *reversed(names)]) if isinstance(node, Variable) else None
