"""What a walk of one block finds. It holds only nodes and text, so it stays true while the block is unchanged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tfls.rule_context.severity import Severity
from tfls.schemas.model import Schema
from tfls.syntax.tree import Block, Item, Node
from tfls.types.model import Type

FlawKind = Literal[
    "unknown-name", "unknown-type", "missing", "mixup", "repeated", "label", "read-only", "deprecated", "unsupported",
    "meta-argument", "not-constant", "setting", "address", "condition", "self-reference",
]  # fmt: skip


class Lacking(NamedTuple):
    """The arguments and the blocks to add to a body."""

    body: Block
    arguments: Mapping[str, Type]
    blocks: Mapping[str, Schema | None]


class Mixup(NamedTuple):
    """Items of one name that should be blocks and are not, or the reverse. An argument may want a list of them."""

    items: tuple[Item, ...]
    wants_list: bool = False


@dataclass(frozen=True)
class Flaw:
    """`meant` is what should stand in place of `node`, and of the `uses` of a name that it binds.

    `provider` is the local name of the provider on whose schema it rests. One that `may_be_newer` is about a name
    that is like none that we know, which a later version could well have. What is missing
    `may_have_stand_in` if the body has such a name. The `path` of an unknown name is its place in the schema.
    """

    kind: FlawKind
    node: Node
    message: str
    help: str = ""
    meant: str | None = None
    uses: tuple[Node, ...] = ()
    repair: Lacking | Mixup | None = None
    related: tuple[tuple[Node, str], ...] = ()
    severity: Severity = "error"
    provider: str | None = None
    may_be_newer: bool = False
    may_have_stand_in: bool = False
    is_since_0_15: bool = False
    path: tuple[str, ...] = ()


class Mention(NamedTuple):
    """Something that a block names, and that can be judged only with the rest of the module or the disk in view.

    A `type` is one whose provider has no schema, and its `name` is the mode, such as `data`.
    """

    kind: Literal["address", "provider", "attribute", "traversal", "file", "function", "type"]
    name: str
    node: Node


def listed(names: "list[str] | tuple[str, ...]", conjunction: str = "and") -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
