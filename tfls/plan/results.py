"""A module with values for its inputs: what its declarations and any other expression come to."""

from collections.abc import Iterator
from typing import NamedTuple

from tfls import limits
from tfls.inference.failures import Failure
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import Key, Unit
from tfls.inference.wording import message_of
from tfls.plan.showing import is_wholly_known
from tfls.types.printing import quote
from tfls.values.model import Value
from tfls.values.secrets import is_withheld


class ValueOrError(NamedTuple):
    """With an `error`, Terraform gives no value."""

    value: Value
    error: str | None = None


def evaluated(evaluation: Evaluation, unit: Unit) -> ValueOrError:
    """The unit need not be one of the module's own."""
    is_own = evaluation.module.graph.units.get(unit.key) is unit
    if is_own and unit.kind == "variable":
        return ValueOrError(evaluation.result(unit.key).value)
    memo = evaluation.memo(unit.key) if is_own else evaluation.evaluate(unit)
    error = _own_error(evaluation, memo)
    if not error and not is_wholly_known(memo.result.value):
        error = next(_errors_behind(evaluation, unit), None)
    return ValueOrError(memo.result.value, error)


def instance_keys(evaluation: Evaluation, block: Unit) -> list[str] | None:
    """As they stand between the brackets of an address. None where they are not known."""
    instances = evaluation.result(block.instances_key).value
    if instances.kind == "number":
        is_few = isinstance(instances.number, int) and instances.number <= limits.INSTANCES
        return list(map(str, range(int(instances.number or 0)))) if is_few else None
    return (
        None if instances.length is None or is_withheld(instances) else list(map(quote, sorted(instances.attributes)))
    )


def unmet_validations(evaluation: Evaluation) -> Iterator[str]:
    for unit in evaluation.module.graph.of_kind("validation"):
        for fact in evaluation.memo(unit.key).facts:
            if isinstance(fact, Failure) and fact.kind == "check":
                yield f"{unit.address}: {message_of(fact)}"


def _own_error(evaluation: Evaluation, memo: Memo) -> str | None:
    unit = memo.unit
    if unit.kind in ("local", "output") and any(remark.is_fault for remark in unit.declaration.remarks):
        return "it has a syntax error"
    if any(unit.key == other.key for cycle in evaluation.module.graph.cycles for other in cycle):
        return "it refers to itself"
    return message_of(failure) if (failure := memo.sure_failure) else None


def _errors_behind(evaluation: Evaluation, unit: Unit) -> Iterator[str]:
    """The failures among all that a unit reads, which are why it is not known."""
    pending = [(evaluation, key, "") for key in (*unit.reads, *([unit.key] if unit.kind == "call" else ()))]
    seen: set[tuple[Evaluation, Key]] = set()
    while pending:
        instance, key, within = pending.pop()
        read = instance.module.graph.units.get(key)
        if not read or read.kind == "variable" or (instance, key) in seen:
            continue
        seen.add((instance, key))
        if error := _own_error(instance, instance.memo(key)):
            yield f"`{within}{read.address}` fails: {error}"
        elif not is_wholly_known(instance.result(key).value):
            pending += [(instance, other, within) for other in read.reads]
            for child in instance.children(key) if read.kind == "call" else ():
                outputs = child.module.graph.of_kind("output")
                pending += [(child, output.key, f"{within}{read.address}.") for output in outputs]
