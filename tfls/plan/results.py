"""A module with values for its inputs: what its declarations and any other expression come to."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfls import limits
from tfls.inference.failures import Failure, Reach
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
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


def scenario_of(module: Module, inputs: Mapping[str, Value], workspace: str = "default") -> Evaluation:
    """The module as the root of a plan. `workspace` is what `terraform.workspace` gives."""
    mode = Mode(is_scenario=True, working_folder=module.environment.folder, terraform_workspace=workspace)
    scenario = Evaluation(module, module.generic, mode)
    scenario.bind(inputs)
    return scenario


def evaluated(scenario: Evaluation, unit: Unit) -> ValueOrError:
    """The unit need not be one of the module's own."""
    is_own = scenario.module.graph.units.get(unit.key) is unit
    if is_own and unit.kind == "variable":
        return ValueOrError(scenario.result(unit.key).value)
    memo = scenario.memo(unit.key) if is_own else scenario.evaluate(unit)
    error = _own_error(scenario, memo)
    if not error and not is_wholly_known(memo.result.value):
        error = next(_errors_behind(scenario, unit), None)
    return ValueOrError(memo.result.value, error)


def instance_keys(scenario: Evaluation, block: Unit) -> list[str] | None:
    """As they stand between the brackets of an address. None where they are not known."""
    instances = scenario.result(block.instances_key).value
    if instances.kind == "number":
        is_few = isinstance(instances.number, int) and instances.number <= limits.INSTANCES
        return list(map(str, range(int(instances.number or 0)))) if is_few else None
    return (
        None if instances.length is None or is_withheld(instances) else list(map(quote, sorted(instances.attributes)))
    )


def unmet_validations(scenario: Evaluation) -> Iterator[str]:
    for unit in scenario.module.graph.of_kind("validation"):
        for fact in scenario.memo(unit.key).facts:
            if isinstance(fact, Failure) and fact.kind == "check":
                yield f"{unit.address}: {message_of(fact)}"


def sure_failure(memo: Memo) -> Failure | None:
    failures = (fact for fact in memo.facts if isinstance(fact, Failure))
    return next((one for one in failures if one.reach is Reach.ALWAYS and not one.is_by_bundled_schema), None)


def _own_error(scenario: Evaluation, memo: Memo) -> str | None:
    unit = memo.unit
    if unit.kind in ("local", "output") and any(remark.is_fault for remark in unit.declaration.remarks):
        return "it has a syntax error"
    if any(unit.key == other.key for cycle in scenario.module.graph.cycles for other in cycle):
        return "it refers to itself"
    return message_of(failure) if (failure := sure_failure(memo)) else None


def _errors_behind(scenario: Evaluation, unit: Unit) -> Iterator[str]:
    """The failures among all that a unit reads, which are why it is not known."""
    pending = [(scenario, key, "") for key in (*unit.reads, *([unit.key] if unit.kind == "call" else ()))]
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
