"""The `run` blocks of a module's test files, each with the module that it runs and the values that it gives."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfls import limits
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.modules.units import assignment_unit, expression_unit
from tfls.language import file_kinds
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.workspace import module_sources
from tfls.workspace.workspace import Workspace

_Memos = dict[tuple[Evaluation, tree.Attribute], Memo]


class Run(NamedTuple):
    """`target` is None where it cannot be read. `variables` has the file's too, unless the run has its own."""

    document: Document
    block: tree.Block
    target: Module | None
    variables: Mapping[str, tree.Attribute]
    scenario: Evaluation | None = None
    is_past_limit: bool = False

    @property
    def name(self) -> str:
        return self.block.labels[0].name


def runs_of(workspace: Workspace, module: Module) -> list[Run]:
    return workspace.files.remembered(("runs", module), lambda: _with_scenarios(workspace, module))


def variables_in(items: tuple[tree.Item, ...]) -> dict[str, tree.Attribute]:
    given = (item for block in tree.blocks_named(items, "variables") for item in block.items)
    return {item.name: item for item in given if isinstance(item, tree.Attribute) and item.name != "//"}


def inferred(
    workspace: Workspace, owner: Module, instance: Evaluation, attribute: tree.Attribute, is_assignment: bool
) -> Memo:
    """An attribute of one of `owner`'s tests. It is inferred again only once something that it reads changes."""
    earlier, now = workspace.files.remembered(("test memos", owner), lambda: _renewed(owner))
    old = now.get((instance, attribute)) or earlier.get((instance, attribute))
    unit = old.unit if old else assignment_unit(attribute) if is_assignment else expression_unit(attribute)
    reads = [instance.result(key) if key in instance.module.graph.units else None for key in unit.reads]
    if not old or old.reads != reads or not old.sees_the_same():
        old = instance.evaluate(unit)
    now[instance, attribute] = old
    return old


def _renewed(owner: Module) -> tuple[_Memos, _Memos]:
    earlier, owner.test_memos = owner.test_memos, {}
    return earlier, owner.test_memos


def _runs(workspace: Workspace, module: Module) -> Iterator[Run]:
    for document in workspace.tests(module.environment.folder):
        shared = variables_in(document.items)
        for block in () if document.is_damaged else tree.blocks_named(document.items, "run"):
            if len(block.labels) == 1:
                yield Run(document, block, _target(workspace, module, block), shared | variables_in(block.items))


def _target(workspace: Workspace, module: Module, run: tree.Block) -> Module | None:
    chosen = tree.blocks_named(run.items, "module")
    source = tree.string_of(tree.attribute_named(chosen[0].items, "source")) if chosen else "./"
    if source in (".", "./"):
        return module
    if not source or not module_sources.is_local(source):
        return None
    folder = workspace.files.searched(module_sources.local_folder, module.environment.folder, source)
    target = workspace.module(folder, module.environment.versions.in_use)
    return target if target.sources.documents else None


def _with_scenarios(workspace: Workspace, module: Module) -> list[Run]:
    """Runs that give the same values share a scenario."""
    runs = list(_runs(workspace, module))
    earlier, module.test_scenarios = module.test_scenarios, {}
    for position, run in enumerate(runs):
        key = tuple(run.variables.values())
        has_room = key in module.test_scenarios or len(module.test_scenarios) < limits.TEST_SCENARIOS
        if not has_room:
            runs[position] = run._replace(is_past_limit=True)
        elif run.target is module and _is_foreseeable(workspace, run):
            if key not in module.test_scenarios:
                scenario = earlier.get(key) or Evaluation(module, module.generic, Mode(is_scenario=True))
                given = {
                    name: inferred(workspace, module, module.generic, value, True).result.value
                    for name, value in run.variables.items()
                }
                scenario.bind(
                    module.default_bindings() | {name: given[name] for name in given.keys() & module.inputs().keys()}
                )
                module.test_scenarios[key] = scenario
            runs[position] = run._replace(scenario=module.test_scenarios[key])
    return runs


def _is_foreseeable(workspace: Workspace, run: Run) -> bool:
    """Not where it is meant to fail, or where values come from places that are not followed."""
    names = {item.name for item in (*run.block.items, *run.document.items)}
    folder = run.document.path.parent
    has_tfvars = folder.name == "tests" and file_kinds.automatic_tfvars_among(workspace.files.names_in(folder))
    return not has_tfvars and names.isdisjoint({"expect_failures", "override_module", "override_resource", "variable"})
