"""The way that a value took through a module's locals and outputs."""

from collections.abc import Callable, Iterator

from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.units import Unit
from tfls.syntax.tree import Node
from tfls.values.model import Value

_MOST_STEPS = 4


def route_to(generic: Evaluation, unit: Unit, carries: Callable[[Value], bool]) -> Iterator[tuple[Node, str]]:
    """Back from a unit, the locals and the calls whose values hold what is looked for."""
    for _ in range(_MOST_STEPS):
        earlier = (generic.module.graph.units.get(key) for key in unit.reads)
        steps = (one for one in earlier if one and one.kind in ("local", "call", "repetition"))
        step = next((one for one in steps if _holds(generic.result(one.key).value, carries)), None)
        if not step:
            return
        unit = step
        if unit.kind != "repetition":
            yield unit.name_place, f"it comes through `{unit.address}`"


def _holds(value: Value, carries: Callable[[Value], bool]) -> bool:
    return carries(value) or any(_holds(part, carries) for part in value.parts)
