"""What a provider has refused, put back at the source."""

from typing import NamedTuple

from tfls.rule_context.circumstances import Circumstance
from tfls.syntax.tree import Node


class ProviderRefusal(NamedTuple):
    """`place` is an argument, or the head of a block, and `origins` the literals elsewhere that gave its value.

    With no `circumstance` it holds for any inputs. Unless it `is_planned`, the block may have no instance.
    """

    place: Node
    words: str
    provider: str
    address: str
    origins: tuple[Node, ...]
    circumstance: Circumstance | None
    is_planned: bool
