"""A document as far as it is known, however it was made, with the place where each part was written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tfls.documents.catalogue import NAME, TEXT
from tfls.syntax.tree import Node
from tfls.values.model import DYNAMIC, Value

PartKind = Literal["string", "number", "bool", "null", "array", "object", "either", "unknown"]


class Spot(NamedTuple):
    """What a node is to a part: its very `literal`, its `json` text, the `expression` for it, or only `near` it."""

    node: Node
    spelling: Literal["literal", "json", "expression", "near"]


# Few places are ever needed, and one in a text takes a search.
Locator = Callable[[], Spot]


class Member(NamedTuple):
    key: str
    locate: Locator
    part: "Part"
    is_sure: bool = True


@dataclass(slots=True, eq=False)
class Part:
    """`text` is that of a string, a number or a bool, with `TEXT` or `NAME` for what is not known of it.

    `locate` gives where it goes into the document, and `locate_text` where its text comes from. The `items` of `either`
    are the parts that it may be. An array or an object that `is_open` may have more than is listed, or less.
    """

    kind: PartKind
    locate: Locator
    text: str = TEXT
    items: Sequence["Part"] = ()
    members: Sequence[Member] = ()
    is_open: bool = False
    value: Value = DYNAMIC
    origin: Spot | None = None

    @property
    def constant(self) -> str | None:
        return self.text if is_known(self.text) else None

    def locate_text(self) -> Spot:
        return self.origin or self.locate()

    def member(self, *keys: str) -> Member | None:
        return next((one for one in self.members if one.key in keys and one.part.kind != "null"), None)

    def leaves(self) -> Iterator["Part"]:
        """Itself, or all that it may list."""
        if self.kind not in ("array", "either"):
            yield self
        for item in self.items:
            yield from item.leaves()


def is_known(text: str) -> bool:
    return TEXT not in text and NAME not in text
