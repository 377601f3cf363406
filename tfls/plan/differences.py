"""The parts in which two values of an argument differ."""

import difflib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfls.plan.fingerprints import Fingerprints
from tfls.plan.json_parts import parts_of_json
from tfls.plan.showing import is_marked_secret
from tfls.schemas.model import Schema
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.constants import identity
from tfls.values.formulas import is_open, is_wholly_closed
from tfls.values.model import ALWAYS, NULL, Value

# The step into the JSON that a string holds.
INTO_JSON = None
Path = tuple[str | int | None, ...]


class Difference(NamedTuple):
    """A part that is not there is null. The `note` is for two that would be shown alike."""

    path: Path
    before: Value
    after: Value
    note: str = ""

    @property
    def is_sure(self) -> bool:
        """Whether the values differ, and not only their marks or how they are worked out."""
        sides = self.before, self.after
        return all(map(is_wholly_closed, sides)) and identity(self.before) != identity(self.after)


class Comparison(NamedTuple):
    before: Fingerprints
    after: Fingerprints

    def is_same(self, old: Value, new: Value) -> bool:
        return self.before.of(old) == self.after.of(new)

    def of_arguments(self, old: Value, new: Value, schema: Schema | None) -> Iterator[Difference]:
        """Where the provider takes any type, that counts too."""
        for name in sorted({*old.attributes, *new.attributes}):
            one, other = old.attributes.get(name, NULL), new.attributes.get(name, NULL)
            found = list(self._parts((name,), one, other))
            takes_any = schema and name in schema.attributes and schema.attributes[name].type is types.ANY
            if not found and takes_any and _differ_in_type(one, other):
                found = [Difference((name,), one, other, "only its type changes")]
            yield from found

    def _parts(self, path: Path, old: Value, new: Value) -> Iterator[Difference]:
        is_secret = is_marked_secret(old), is_marked_secret(new)
        if self.is_same(old, new):
            if _holds_a_secret(old) != _holds_a_secret(new):
                yield Difference(
                    path, old, new, "it becomes sensitive" if _holds_a_secret(new) else "it stops being sensitive"
                )
        elif any(is_secret):
            yield Difference(path, old, new)
        elif _is_keyed(old) and _is_keyed(new):
            found = list(self._by_key(path, old, new))
            yield from found or [Difference(path, old, new)] * ((old.null is ALWAYS) != (new.null is ALWAYS))
        elif _is_listed(old) and _is_listed(new):
            yield from self._by_position(path, old, new)
        elif (first := parts_of_json(old)) and (second := parts_of_json(new)):
            found = list(self._parts((*path, INTO_JSON), first, second))
            yield from found or [Difference(path, old, new, "the same JSON, written otherwise")]
        else:
            yield Difference(path, old, new)

    def _by_key(self, path: Path, old: Value, new: Value) -> Iterator[Difference]:
        """In JSON, a null is more than a key that is not there."""
        olds, news = (value.attributes if value.null is not ALWAYS else {} for value in (old, new))
        for name in sorted({*olds, *news}):
            one, other = olds.get(name, NULL), news.get(name, NULL)
            if (name in olds and name in news) or INTO_JSON not in path:
                yield from self._parts((*path, name), one, other)
            else:
                yield Difference((*path, name), one, other, "a null" * (one.null is other.null is ALWAYS))

    def _by_position(self, path: Path, old: Value, new: Value) -> Iterator[Difference]:
        """The elements that stay are matched first, so that one which is put in shifts no other."""
        olds, news = list(map(self.before.of, old.items)), list(map(self.after.of, new.items))
        for gone, come in _unmatched_sets(olds, news) if "set" in (old.kind, new.kind) else _unmatched(olds, news):
            for first, second in itertools.zip_longest(gone, come):
                one, other = (NULL if at is None else value.items[at] for value, at in ((old, first), (new, second)))
                step = (*path, first if second is None else second)
                yield from [Difference(step, one, other)] if None in (first, second) else self._parts(step, one, other)


def _unmatched(olds: list[int], news: list[int]) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    changes = difflib.SequenceMatcher(None, olds, news, autojunk=False).get_opcodes()
    return ((range(start, end), range(*others)) for kind, start, end, *others in changes if kind != "equal")


def _unmatched_sets(olds: list[int], news: list[int]) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Only one that goes and one that comes can be taken for the same element."""
    shared = set(olds) & set(news)
    gone, come = ([at for at, one in enumerate(side) if one not in shared] for side in (olds, news))
    return iter([(gone, come)] if len(gone) == len(come) == 1 else [(gone, []), ([], come)])


def _is_keyed(value: Value) -> bool:
    return value.null is ALWAYS or (value.kind in types.KEYED and not is_open(value))


def _is_listed(value: Value) -> bool:
    return value.kind in types.ORDERED and value.null is not ALWAYS and not is_open(value)


def _holds_a_secret(value: Value) -> bool:
    return any(taint.kind == "sensitive" for taint in values.taints_in(value))


def _differ_in_type(old: Value, new: Value) -> bool:
    is_known = all(is_wholly_closed(value) and value.null is not ALWAYS for value in (old, new))
    return is_known and old.type is not new.type
