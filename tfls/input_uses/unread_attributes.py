"""The attributes of its variables' types that nothing in a module reads, judged again only where an edit can reach."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tfls.inference.modules.by_item import declared_parts
from tfls.inference.modules.module import Module
from tfls.input_uses.attribute_reads import Holder, InputParts, Summary, declared_by, sources_read, summary_of
from tfls.language.addresses import address_of
from tfls.language.file_kinds import is_override
from tfls.syntax import tree
from tfls.syntax.differences import difference


class Unread(NamedTuple):
    """`path` leads to the object that has the attribute."""

    variable: tree.Block
    path: str
    entry: tree.Entry


class _Tally:
    def __init__(self) -> None:
        self._parts: list[tree.Item] = []
        self._summaries: dict[tree.Item, Summary] = {}
        self._values: dict[str, InputParts] = {}
        self._readers: dict[str, set[tree.Item]] = {}
        self._marks = Counter[Holder]()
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
        found, level = set(edited), edited
        while level:
            level = {reader for part in level for reader in self._readers.get(address_of(part) or "", ())} - found
            found |= level
        return found

    def _replace(self, gone: Collection[tree.Item], stale: Collection[tree.Item]) -> None:
        for part in (*gone, *stale):
            self._values.pop(address_of(part) or "", None)
        blocks = {part: self._summaries.get(part) for part in stale if isinstance(part, tree.Block)}
        for variable in [block for block in blocks if block.name == "variable"]:
            blocks[variable] = self._held(variable, blocks[variable] or declared_by(variable))
        now = self._summarize_locals([part for part in stale if isinstance(part, tree.Attribute)])
        now |= {block: summary_of(block, old, self._values) for block, old in blocks.items()}
        changed = {part: summary for part, summary in now.items() if summary is not self._summaries.get(part)}
        flipped: set[Holder] = set()
        for part in (*gone, *filter(self._summaries.__contains__, changed)):
            flipped ^= self._remove(part)
        for part, summary in changed.items():
            flipped ^= self._add(part, summary)
        for variable in {holder.variable for holder in flipped if holder.variable}:
            self._judge(variable)

    def _summarize_locals(self, parts: list[tree.Item]) -> dict[tree.Item, Summary]:
        """Takes each after those that it reads. In a cycle, one that is not done yet holds nothing."""
        named: dict[str | None, list[tree.Item]] = {}
        for part in parts:
            named.setdefault(address_of(part), []).append(part)
        done: dict[tree.Item, Summary] = {}
        started: set[tree.Item] = set()
        pending = parts[::-1]
        while pending:
            old = self._summaries.get(part := pending[-1])
            if part not in started:
                started.add(part)
                reads = old.reads if old else sources_read(part)
                pending += (source for read in reads for source in named.get(read, ()) if source not in started)
            elif pending.pop() not in done:
                done[part] = self._held(part, summary_of(part, old, self._values))
        return done

    def _held(self, part: tree.Item, summary: Summary) -> Summary:
        """Notes what a variable or a local holds, for its readers."""
        if summary.value:
            address = address_of(part) or ""
            self._values[address] = summary.value.union(self._values.get(address, ()))
        return summary

    def _remove(self, part: tree.Item) -> set[Holder]:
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

    def _add(self, part: tree.Item, summary: Summary) -> set[Holder]:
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

    def _unmarked(self, held: Iterable[Holder], path: str) -> Iterator[tuple[str, tree.Entry]]:
        for holder in held:
            yield from self._unmarked(holder.rest, f"{path}[*]")
            for name, inner in holder.fields.items():
                if any(field in self._marks for field in inner):
                    yield from self._unmarked(inner, f"{path}.{name}")
                else:
                    yield from ((path, field.entry) for field in inner if field.entry)


_remembered: WeakKeyDictionary[Module, _Tally] = WeakKeyDictionary()


def unread_attributes(module: Module) -> list[Unread]:
    """Nothing is given of what is itself unread."""
    # One that an error interrupts is not put back.
    tally = _remembered.pop(module, None) or _Tally()
    found = tally.unread_in(module)
    _remembered[module] = tally
    return found


def _is_tangled(module: Module) -> bool:
    """Whether an address may have several declarations, or what it holds may depend on where a cycle is entered."""
    has_overrides = any(is_override(document.path.name) for document in module.sources.documents)
    return has_overrides or bool(module.graph.duplicates or module.graph.cycles)
