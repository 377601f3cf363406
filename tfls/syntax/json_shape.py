"""What the JSON reader must be told of the language, since JSON spells a block and an object alike."""

from collections.abc import Sequence
from typing import Literal, Protocol

Reading = Literal["template", "literal", "expression"]


class Shape(Protocol):
    """A file, or one kind of block."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def provider_block(self) -> "Shape | None":
        """The shape of the blocks that a provider may define in this one."""

    def nested(self, name: str, labels: Sequence[str] = ()) -> "Shape | None": ...

    def reading(self, name: str) -> Reading:
        """How the strings of an argument are read."""
