"""What is found in each block or local of a module, where only those that an edit replaced are searched again."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from tfls.syntax import tree
from tfls.syntax.differences import difference
from tfls.syntax.document import Document

_Found = TypeVar("_Found")


class Replaced(NamedTuple, Generic[_Found]):
    """What the items that are gone held, and what those that have come do."""

    gone: list[_Found]
    come: list[_Found]


class ByItem(Generic[_Found]):
    """`found` is in the order of the items."""

    def __init__(self) -> None:
        self._given: Sequence[tree.Item] = ()
        self._items: list[tree.Item] = []
        self._each: list[Sequence[_Found]] = []
        self.found: list[_Found] = []

    def update(self, items: Sequence[tree.Item], find: Callable[[tree.Item], Sequence[_Found]]) -> Replaced[_Found]:
        if items is self._given:
            return Replaced([], [])
        self._given, items = items, list(items)
        start, old_end, new_end = difference(self._items, items)
        earlier = dict(zip(self._items[start:old_end], self._each[start:old_end], strict=True))
        now = {item: earlier[item] if item in earlier else find(item) for item in items[start:new_end]}
        self._items, self._each[start:old_end] = items, now.values()
        self.found = [*itertools.chain.from_iterable(self._each)]
        return Replaced(_only_in(earlier, now), _only_in(now, earlier))


class Parts:
    """Each top-level block, with each local in place of its `locals`."""

    def __init__(self) -> None:
        self._documents: list[Document] = []
        self._parts = ByItem[tree.Item]()

    def of(self, documents: Iterable[Document]) -> list[tree.Item]:
        if (documents := list(documents)) != self._documents:
            self._documents = documents
            self._parts.update([*itertools.chain.from_iterable(document.items for document in documents)], parts_of)
        return self._parts.found


def parts_of(item: tree.Item) -> Sequence[tree.Item]:
    return item.items if isinstance(item, tree.Block) and item.name == "locals" else (item,)


def _only_in(one: dict[tree.Item, Sequence[_Found]], other: dict[tree.Item, Sequence[_Found]]) -> list[_Found]:
    return [found for item, each in one.items() if item not in other for found in each]
