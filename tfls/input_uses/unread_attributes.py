"""The attributes of its variables' types that nothing in a module reads, judged again only where an edit can reach."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tfls.inference.modules.by_item import declared_parts
from tfls.inference.modules.module import Module
from tfls.input_uses.following import Follower, Scope
from tfls.input_uses.parts import Declared, InputParts, either, use_whole
from tfls.language.addresses import address_of
from tfls.language.file_kinds import is_override
from tfls.language.scopes import addresses_read
from tfls.reachability import reachable
from tfls.syntax import tree
from tfls.syntax.differences import difference


class Unread(NamedTuple):
    """`path` leads to the object that has the attribute."""

    variable: tree.Block
    path: str
    entry: tree.Entry


class _Summary(NamedTuple):
    """What one declaration does, given what it was `given` by those that it reads."""

    reads: tuple[str, ...]
    given: tuple[InputParts, ...]
    value: InputParts
    marked: frozenset[Declared] = frozenset()


class _Tally:
    def __init__(self, _: Module) -> None:
        self._parts: list[tree.Item] = []
        self._summaries: dict[tree.Item, _Summary] = {}
        self._values: dict[str, InputParts] = {}
        self._readers: dict[str, set[tree.Item]] = {}
        self._reached: set[Declared] = set()
        self._marks = Counter[Declared]()
        self._unread: dict[tree.Block, list[Unread]] = {}
        self._is_tangled = False

    def unread_in(self, module: Module) -> list[Unread]:
        earlier, self._parts = self._parts, declared_parts(module)
        if earlier is not self._parts:
            start, old_end, new_end = difference(earlier, self._parts)
            old, new = set(earlier[start:old_end]), set(self._parts[start:new_end])
            was_tangled, self._is_tangled = self._is_tangled, _is_tangled(module)
            is_all_stale = was_tangled or self._is_tangled or not earlier
            self._replace(old - new, self._parts if is_all_stale else self._reached_by(old ^ new) - (old - new))
        variables = sorted(self._unread, key=lambda variable: (variable.path, variable.start))
        return [unread for variable in variables for unread in self._unread[variable]]

    def _reached_by(self, edited: set[tree.Item]) -> set[tree.Item]:
        return set(reachable(edited, lambda part: self._readers.get(address_of(part) or "", ())))

    def _replace(self, gone: Collection[tree.Item], stale: Collection[tree.Item]) -> None:
        for part in (*gone, *stale):
            self._values.pop(address_of(part) or "", None)
        blocks = {part: self._summaries.get(part) for part in stale if isinstance(part, tree.Block)}
        for variable in [block for block in blocks if block.name == "variable"]:
            blocks[variable] = self._held(variable, blocks[variable] or self._declared_by(variable))
        now = self._summarize_locals([part for part in stale if isinstance(part, tree.Attribute)])
        now |= {block: self._summary(block, old) for block, old in blocks.items()}
        changed = {part: summary for part, summary in now.items() if summary is not self._summaries.get(part)}
        flipped: set[Declared] = set()
        for part in (*gone, *filter(self._summaries.__contains__, changed)):
            flipped ^= self._remove(part)
        for part, summary in changed.items():
            flipped ^= self._add(part, summary)
        for variable in {holder.variable for holder in flipped}:
            self._judge(variable)

    def _summarize_locals(self, parts: list[tree.Item]) -> dict[tree.Item, _Summary]:
        """Takes each after those that it reads. In a cycle, one that is not done yet holds nothing."""
        named: dict[str | None, list[tree.Item]] = {}
        for part in parts:
            named.setdefault(address_of(part), []).append(part)
        done: dict[tree.Item, _Summary] = {}
        started: set[tree.Item] = set()
        pending = parts[::-1]
        while pending:
            old = self._summaries.get(part := pending[-1])
            if part not in started:
                started.add(part)
                reads = old.reads if old else _sources_read(part)
                pending += (source for read in reads for source in named.get(read, ()) if source not in started)
            elif pending.pop() not in done:
                done[part] = self._held(part, self._summary(part, old))
        return done

    def _summary(self, part: tree.Item, old: _Summary | None) -> _Summary:
        """The `old` one stands if it was given the same."""
        reads = old.reads if old else _sources_read(part)
        given = tuple(self._values.get(read, ()) for read in reads)
        if old and old.given == given:
            return old
        self._reached.clear()
        follower, value = Follower({}), old.value if old else ()
        follower.declared = dict(zip(reads, given, strict=True))
        if isinstance(part, tree.Attribute):
            value = follower.attribute(part, {}) if any(given) else ()
        elif any(given):
            _use_arguments(follower, part, {})
        return _Summary(reads, given, value, frozenset(self._reached))

    def _declared_by(self, variable: tree.Block) -> _Summary:
        """What it holds goes by its type alone, and so is known before its validations are."""
        type_ = tree.attribute_named(variable.items, "type")
        return _Summary(_sources_read(variable), (), self._of_type(type_.value, variable) if type_ else ())

    def _of_type(self, node: tree.Node, variable: tree.Block, entry: tree.Entry | None = None) -> InputParts:
        """Nothing for a type that has no attributes in it, unless it is an attribute's."""
        fields, rest, kind = dict[str, InputParts](), InputParts(), ""
        match node:
            case tree.Call(name="optional", arguments=[inner, *_]):
                return self._of_type(inner, variable, entry)
            case tree.Call(name="list" | "set" | "map" as kind, arguments=[element]):
                rest = self._of_type(element, variable)
            case tree.Call(name="object", arguments=[tree.ObjectOf(entries=entries)]):
                fields = {tree.string_of(one.key) or "": self._of_type(one.value, variable, one) for one in entries}
        is_sequence, is_set = kind in ("list", "set"), kind == "set"
        part = Declared(fields, rest, is_sequence, variable=variable, entry=entry, is_set=is_set, reached=self._reached)
        return (part,) if entry or fields or rest else ()

    def _held(self, part: tree.Item, summary: _Summary) -> _Summary:
        """Notes what a variable or a local holds, for its readers."""
        if summary.value:
            address = address_of(part) or ""
            self._values[address] = either([self._values.get(address, ()), summary.value])
        return summary

    def _remove(self, part: tree.Item) -> set[Declared]:
        """Gives what is no longer marked."""
        summary = self._summaries.pop(part)
        for address in summary.reads:
            self._readers[address].remove(part)
            if not self._readers[address]:
                del self._readers[address]
        self._marks.subtract(summary.marked)
        unmarked = {holder for holder in summary.marked if not self._marks[holder]}
        for holder in unmarked:
            del self._marks[holder]
        return unmarked

    def _add(self, part: tree.Item, summary: _Summary) -> set[Declared]:
        """Gives what is newly marked."""
        self._summaries[part] = summary
        for address in summary.reads:
            self._readers.setdefault(address, set()).add(part)
        fresh = {holder for holder in summary.marked if holder not in self._marks}
        self._marks.update(summary.marked)
        return fresh

    def _judge(self, variable: tree.Block) -> None:
        held = self._summaries[variable].value if variable in self._summaries else ()
        found = self._unmarked(filter(self._marks.__contains__, held), address_of(variable) or "")
        self._unread[variable] = [Unread(variable, path, entry) for path, entry in found]
        if not self._unread[variable]:
            del self._unread[variable]

    def _unmarked(self, held: Iterable[object], path: str) -> Iterator[tuple[str, tree.Entry]]:
        for holder in (holder for holder in held if isinstance(holder, Declared)):
            yield from self._unmarked(holder.rest, f"{path}[*]")
            for name, [inner] in holder.fields.items():
                if inner in self._marks:
                    yield from self._unmarked([inner], f"{path}.{name}")
                elif isinstance(inner, Declared) and inner.entry:
                    yield path, inner.entry


def unread_attributes(module: Module) -> list[Unread]:
    """Nothing is given of what is itself unread."""
    try:
        return module.kept(_Tally).unread_in(module)
    except BaseException:
        module.forget(_Tally)
        raise


def _is_tangled(module: Module) -> bool:
    """Whether an address may have several declarations, or what it holds may depend on where a cycle is entered."""
    has_overrides = any(is_override(document.path.name) for document in module.sources.documents)
    return has_overrides or bool(module.graph.duplicates or module.graph.cycles)


def _sources_read(part: tree.Item) -> tuple[str, ...]:
    own = address_of(part)
    return tuple({read: None for read in addresses_read([part]) if read.startswith(("var.", "local.")) and read != own})


def _use_arguments(follower: Follower, block: tree.Block, scope: Scope) -> None:
    for_each = tree.attribute_named(block.items, "for_each")
    scope = follower.repeated(block, for_each, scope) if for_each else scope
    for item in block.items:
        if isinstance(item, tree.Block):
            _use_arguments(follower, item, scope)
        elif item is not for_each and item.name != "iterator" and (item.references or scope):
            use_whole(follower.attribute(item, scope), item)
