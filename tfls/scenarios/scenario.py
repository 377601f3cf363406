"""One set of inputs for a module, and the module's evaluation with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import assignment_key, assignment_unit, expression_unit
from tfls.inference.modules.variables import value_given
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.values.model import Value, string

DEFAULTS = "defaults"


class Setting(NamedTuple):
    """A variable's value, converted to its type, and where it is written."""

    value: Value
    place: tree.Attribute


@dataclass(frozen=True, eq=False)
class Scenario:
    """`settings` take the place of the defaults. They come from `files`, of which a later one wins.

    Where it `is_open`, any other variable may be set too. A Terragrunt unit's is for a module that it has `completed`.
    """

    name: str
    origin: Literal["defaults", "tfvars", "workspace", "unit", "run"]
    settings: Mapping[str, Setting]
    files: tuple[Document, ...] = ()
    workspace: str | None = None
    is_open: bool = False
    completed: Module | None = None

    @property
    def phrase(self) -> str:
        """What follows "with" in a message."""
        if self.origin == "defaults":
            return "the defaults and tfvars" if self.files else "the defaults"
        if self.origin == "tfvars":
            return f"`{self.name.rpartition('../')[2]}`"
        return f"the {self.origin} `{self.name.removeprefix(f'{self.origin}.')}`"

    @property
    def is_damaged(self) -> bool:
        return any(file.is_damaged for file in self.files)

    def values(self, module: Module) -> dict[str, Value]:
        defaults = {} if self.is_open else module.defaults()
        return defaults | {name: setting.value for name, setting in self.settings.items()}


def settings_from(module: Module, items: Iterable[tree.Item]) -> dict[str, Setting]:
    """A later one wins. Those for which the module has no variable are left out."""

    def value_of(attribute: tree.Attribute) -> Value:
        unit = module.graph.units.get(assignment_key(attribute.name, attribute.path))
        if unit and unit.declaration is attribute:
            return module.generic.memo(unit.key).result.value
        return inferred(module.generic, attribute, True).result.value

    given = {item.name: item for item in items if isinstance(item, tree.Attribute) and item.name in module.inputs()}
    return {name: Setting(value_of(attribute), attribute) for name, attribute in given.items()}


def with_samples(module: Module, scenario: Scenario) -> Scenario:
    """Each string that has no value gets one of its own, so that what is made of it can be compared."""
    given = scenario.values(module)
    samples = {
        name: Setting(value_given(variable, string(str(position))), type_)
        for position, (name, variable) in enumerate(module.inputs().items(), start=1)
        if name not in given and variable.value.kind == "string" and (type_ := variable.unit.attribute("type"))
    }
    return replace(scenario, settings={**scenario.settings, **samples})


def evaluation_of(module: Module, scenario: Scenario, is_exact: bool = False) -> Evaluation:
    """An exact one is one run of Terraform, with the module as its root."""
    module = scenario.completed or module
    mode = Mode(True, None, module.environment.folder if is_exact else None, scenario.workspace, is_exact)
    # Code that names a workspace does not say that the defaults hold in it.
    scenario = replace(scenario, is_open=True) if scenario.origin == "workspace" and not is_exact else scenario
    return _bound(module, scenario.name, mode, scenario.values(module))


def evaluation_with(module: Module, mode: Mode, values: Mapping[str, Value]) -> Evaluation:
    """For values that are made up, or were given before an edit. Raises `FaultError` if one no longer fits."""
    inputs = module.inputs()
    return _bound(module, "", mode, {name: value_given(inputs[name], values[name]) for name in values.keys() & inputs})


def inferred(evaluation: Evaluation, attribute: tree.Attribute, is_assignment: bool) -> Memo:
    """An attribute from outside the module's own files. It is inferred again only once what it reads changes."""
    module = cast(Module, evaluation.module)
    kept, key = module.kept(_Kept), (evaluation, attribute)
    if kept.revision != module.host.revision:
        kept.revision, kept.earlier, kept.memos = module.host.revision, kept.memos, {}
    memo = kept.memos.get(key) or kept.earlier.get(key)
    unit = memo.unit if memo else assignment_unit(attribute) if is_assignment else expression_unit(attribute)
    reads = [evaluation.result(read) if read in module.graph.units else None for read in unit.reads]
    kept.memos[key] = memo if memo and memo.reads == reads and memo.sees_the_same() else evaluation.evaluate(unit)
    return kept.memos[key]


class _Kept:
    def __init__(self, module: Module) -> None:
        self.revision = module.host.revision
        self.evaluations: dict[tuple[str, Mode], Evaluation] = {}
        self.memos: dict[tuple[Evaluation, tree.Attribute], Memo] = {}
        self.earlier = self.memos


def _bound(module: Module, name: str, mode: Mode, values: Mapping[str, Value]) -> Evaluation:
    evaluations = module.kept(_Kept).evaluations
    if (name, mode) not in evaluations:
        evaluations[name, mode] = Evaluation(module, module.generic, mode)
    evaluations[name, mode].bind(values)
    return evaluations[name, mode]
