"""The tfvars files with which a root module is deployed, and whether a failure happens with any of them."""

from tfls.inference.examples.search import Example
from tfls.inference.failures import Failure
from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import assignment_unit
from tfls.language.name_heuristics import holds_only_settings
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.values.terms import variables_in
from tfls.workspace import layout
from tfls.workspace.workspace import Workspace

_Environment = tuple[Evaluation, frozenset[str]]
_MOST_ENVIRONMENTS = 20


def spares_every_environment(workspace: Workspace, module: Module, example: Example) -> bool:
    """Whether each environment, of which there must be one, has the inputs that matter and does not fail there."""
    environments = workspace.files.remembered(("environments", module), lambda: _environments(workspace, module))
    risk, site = example.risk, example.failure.site
    deciding = (variables_in(risk.when) | variables_in(risk.assumptions.since())) & module.inputs().keys()
    return bool(environments) and all(
        deciding <= given
        and not any(isinstance(fact, Failure) and fact.site is site for fact in scenario.memo(example.unit.key).facts)
        for scenario, given in environments
    )


def _environments(workspace: Workspace, module: Module) -> list[_Environment]:
    """Only a module with a backend is known to have no users but these."""
    settings = (block for file in module.sources.documents for block in tree.blocks_named(file.items, "terraform"))
    if not any(item.name in ("backend", "cloud") for block in settings for item in block.items):
        return []
    folder = module.environment.folder
    below = workspace.files.searched(layout.tfvars_below, folder)
    if len(below) > 2 * _MOST_ENVIRONMENTS:
        return []
    documents = dict.fromkeys([*module.sources.named_tfvars, *(workspace.document(path, "modern") for path in below)])
    layers = [file for file in documents if _is_for(module, file)] or module.sources.automatic_tfvars[-1:]
    return [_environment(module, file) for file in layers]


def _is_for(module: Module, file: Document) -> bool:
    """A backend's settings are kept in files of this kind too."""
    return not holds_only_settings(file.path.name) and any(item.name in module.inputs() for item in file.items)


def _environment(module: Module, file: Document) -> _Environment:
    assignments = [item for item in file.items if isinstance(item, tree.Attribute) and item.name in module.inputs()]
    given = {item.name: module.generic.evaluate(assignment_unit(item)).result.value for item in assignments}
    scenario = Evaluation(module, module.generic, Mode(is_scenario=True))
    scenario.bind(bindings := module.default_bindings() | given)
    return scenario, frozenset(bindings)
