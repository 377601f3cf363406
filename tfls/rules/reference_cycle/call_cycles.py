"""Cycles through module calls. Terraform orders each input and output on its own, so two calls may feed each other."""

from collections.abc import Iterator, Sequence

from tfls.inference.modules.cycles import cycles_in
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Key, Unit, reads_in_order
from tfls.language.addresses import call_spelt_by, without_key
from tfls.language.scopes import addresses_read
from tfls.syntax import tree

# All that is in a child waits for these.
_BEFORE_THE_CHILD = frozenset({"count", "for_each", "depends_on"})
_WHOLE_CALL_NEEDS_ALL = 1, 5


def call_cycles(module: Module) -> Iterator[dict[str, Unit]]:
    """Each with its members by address, which for a call has the output too, as in `module.network.id`."""
    graph, order = module.graph, _Order()
    arguments = [item for call in graph.of_kind("detached-call") for item in call.items]
    needs = order.behind(module, _with_outputs(arguments, set(addresses_read(arguments))))
    known = {unit.address for cycle in graph.cycles for unit in cycle}
    for cycle in cycles_in({Key(address): list(map(Key, needed)) for address, needed in needs.items()}):
        addresses = sorted((key.address for key in cycle), key=lambda address: (not _is_call(address), address))
        members = {address: graph.declared[_declaration_of(address)] for address in addresses}
        if _is_call(addresses[0]) and known.isdisjoint(unit.address for unit in members.values()):
            yield members


class _Order:
    def __init__(self) -> None:
        self._inputs: dict[tuple[Module, str], set[str]] = {}

    def behind(self, module: Module, addresses: Sequence[str]) -> dict[str, list[str]]:
        """What each of these needs, and so on."""
        needs: dict[str, list[str]] = {}
        pending = list(addresses)
        while pending:
            address = pending.pop()
            if address not in needs and (unit := module.graph.declared.get(_declaration_of(address))):
                needs[address] = self._needs(module, unit, address.removeprefix(unit.address).removeprefix("."))
                pending += needs[address]
        return needs

    def _needs(self, module: Module, unit: Unit, output: str) -> list[str]:
        if unit.kind in ("call", "detached-call"):
            names = _BEFORE_THE_CHILD | self._arguments_behind(module, unit, output)
            items = [item for item in unit.items if item.name in names]
            return _with_outputs(items, set(addresses_read(items)))
        body = module.graph.units.get(unit.key.of_part("body"))
        instances = module.graph.units.get(unit.instances_key)
        reads = (*(reads_in_order(body) if body else unit.reads), *(instances.reads if instances else ()))
        return _with_outputs(unit.items, {key.address for key in reads} - {unit.address})

    def _arguments_behind(self, module: Module, call: Unit, output: str) -> set[str]:
        """A call that is read whole needs them all, though old versions do not always see that."""
        if not output:
            is_sure = module.environment.versions.in_use >= _WHOLE_CALL_NEEDS_ALL
            return {item.name for item in call.items if is_sure} - {"providers"}
        child = module.child(call)
        return self._inputs_behind(child, output) if isinstance(child, Module) else set()

    def _inputs_behind(self, child: Module, output: str) -> set[str]:
        if (child, output) not in self._inputs:
            needed = self.behind(child, [f"output.{output}"])
            self._inputs[child, output] = {name.removeprefix("var.") for name in needed if name.startswith("var.")}
        return self._inputs[child, output]


def _with_outputs(items: Sequence[tree.Item], addresses: set[str]) -> list[str]:
    """The addresses, with each call's replaced by those of the outputs that are read, unless it is read whole."""
    found = [address for address in sorted(addresses) if not _is_call(address)]
    named: set[tree.Node] = set()
    for node in (node for item in items for node in tree.walk(item)) if len(found) < len(addresses) else ():
        if isinstance(node, tree.GetAttr) and (call := call_spelt_by(owner := without_key(node.base))) in addresses:
            named.add(owner)
            found.append(f"{call}.{node.name}")
        elif node not in named and (call := call_spelt_by(node)) in addresses:
            found.append(call)
    return found


def _is_call(address: str) -> bool:
    return address.startswith("module.")


def _declaration_of(address: str) -> str:
    return ".".join(address.split(".")[:2]) if _is_call(address) else address
