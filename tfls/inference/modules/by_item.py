"""What is found in each block or local of a module, where only those that an edit replaced are searched again."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from tfls.inference.modules.module import Module
from tfls.syntax import tree
from tfls.syntax.differences import difference
from tfls.syntax.document import Document, items_of

_Found = TypeVar("_Found")


class Replaced(NamedTuple, Generic[_Found]):
    """What the items that are gone held, and what those that have come do."""

    gone: list[_Found]
    come: list[_Found]


class ByItem(Generic[_Found]):
    """`found` is in the order of the items. It is another list whenever it has changed, and so is each `of_kind`."""

    def __init__(self, kind_of: Callable[[_Found], object] = type) -> None:
        self._kind_of = kind_of
        self._items: Sequence[tree.Item] = ()
        self._counts: list[int] = []
        self._by_kind: dict[object, list[_Found]] = {}
        self.found: list[_Found] = []

    def update(self, items: Sequence[tree.Item], find: Callable[[tree.Item], Sequence[_Found]]) -> Replaced[_Found]:
        if items is self._items:
            return Replaced([], [])
        start, old_end, new_end = difference(self._items or items[:0], items)
        counts = self._counts[start:old_end]
        bounds = [*itertools.accumulate(counts, initial=len(self.found) - sum(self._counts[start:]))]
        each = (self.found[low:high] for low, high in itertools.pairwise(bounds))
        earlier = dict(zip(self._items[start:old_end], each, strict=True))
        now = {item: earlier[item] if item in earlier else find(item) for item in items[start:new_end]}
        self._items, self._counts[start:old_end] = items, map(len, now.values())
        old, new = self.found[bounds[0] : bounds[-1]], [*itertools.chain.from_iterable(now.values())]
        if old or new:
            self.found = self.found.copy()
            self.found[bounds[0] : bounds[-1]] = new
        for kind in set(map(self._kind_of, (*old, *new))) if self._by_kind else ():
            self._by_kind.pop(kind, None)
        return Replaced(_only_in(earlier, now), _only_in(now, earlier))

    def of_kind(self, kind: object) -> list[_Found]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [found for found in self.found if self._kind_of(found) == kind]
        return self._by_kind[kind]


class DeclaredParts:
    """Each top-level block, with each local in place of its `locals`."""

    def __init__(self, _: Module) -> None:
        self._documents: list[Document] = []
        self._parts = ByItem[tree.Item]()

    def of(self, documents: Iterable[Document]) -> list[tree.Item]:
        if (documents := list(documents)) != self._documents:
            self._documents = documents
            self._parts.update(items_of(documents), parts_of)
        return self._parts.found


def declared_parts(module: Module) -> list[tree.Item]:
    return module.kept(DeclaredParts).of(module.sources.documents)


def parts_of(item: tree.Item) -> Sequence[tree.Item]:
    return item.items if isinstance(item, tree.Block) and item.name == "locals" else (item,)


def _only_in(one: Mapping[tree.Item, Sequence[_Found]], other: Mapping[tree.Item, object]) -> list[_Found]:
    return [found for item, each in one.items() if item not in other for found in each]
