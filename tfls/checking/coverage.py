"""What a check could not see, so that silence means checked."""

from collections.abc import Iterator
from pathlib import Path

from tfls.checking.findings import Location
from tfls.checking.gaps import Coverage, Gap, kind_of_unread
from tfls.checking.subjects import modules_checked_in
from tfls.inference.examples.search import ExampleSearch
from tfls.inference.facts import CutShort
from tfls.inference.host import Unavailable
from tfls.inference.modules.module import Module
from tfls.language.backends import BACKEND
from tfls.rule_context.completeness import evidence_of_missing_parts
from tfls.rule_context.context import RuleContext
from tfls.rule_context.structure.unsure_names import unsure_names
from tfls.rule_context.trust import provider_of
from tfls.scenarios.units import inputs_of
from tfls.schemas.sources import BUILT_IN_SOURCE
from tfls.syntax.document import Document
from tfls.workspace.provider_choice import Trust
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.workspace import Workspace


def coverage_of(workspace: Workspace, folder: Path) -> Coverage:
    modules = [module for module in modules_checked_in(workspace, folder) if module.sources.documents]
    units = [inputs_of(workspace, unit) for unit in workspace.terragrunt.units_in(folder)]
    read = {document.path for module in modules for document in module.documents if _is_for(module, document)}
    read |= {document.path for document in workspace.tests(folder)}
    read |= {document.path for unit in units if unit for document in unit.scenario.files}
    configs = (module.environment.terragrunt for module in modules)
    read |= {path for config in configs if isinstance(config, Config) for path in config.tfvars}
    entries, is_damaged = workspace.settings(folder).ignore, any(module.is_damaged() for module in modules)
    used = frozenset(entries if is_damaged else workspace.used_ignores.get(folder, ()))
    gaps = {*(gap for module in modules for gap in _gaps(workspace, module, folder)), *_of_units(workspace, folder)}
    return Coverage(frozenset(gaps), frozenset(path for path in read if kind_of_unread(path)), used)


def _is_for(module: Module, tfvars: Document) -> bool:
    """One that sets none of a module's variables only lies beside it, unless it is for the backend."""
    names = {item.name for item in tfvars.items}
    is_for_a_backend = any(names <= backend.arguments.keys() for backend in BACKEND.variants.values())
    return is_for_a_backend or not names.isdisjoint(module.inputs())


def _of_units(workspace: Workspace, folder: Path) -> Iterator[Gap]:
    terragrunt = workspace.terragrunt
    for unit in terragrunt.units_in(folder):
        source = terragrunt.source(unit)
        if not terragrunt.module_of(unit) and not (source.folder and workspace.lacks(source.folder, folder)):
            why = (
                "holds no module"
                if source.folder
                else "is remote; `tfls fetch` gets it"
                if source.text
                else "is not known"
            )
            yield Gap("unit", str(unit.folder), f"its source {why}")
    yield from (Gap("unit", f"{folder}: {label}", "it is not local") for label in terragrunt.unread_members(folder))


def _gaps(workspace: Workspace, module: Module, folder: Path) -> Iterator[Gap]:
    if not module.environment.terragrunt and module.environment.folder != folder:
        return
    is_legacy = module.environment.versions.in_use.is_legacy
    context = RuleContext(workspace, module)
    yield from (Gap("limit", str(folder), limit) for limit in _limits_met(context))
    yield from (Gap("part", str(folder), evidence.why) for evidence in evidence_of_missing_parts(context)[:1])
    yield from (Gap("name", f"{node.path}:{Location.of(node).line + 1}: {node.text}") for node in unsure_names(context))
    if is_legacy:
        yield Gap("legacy", str(folder))
    for address, unit in module.graph.declared.items():
        child = module.child(unit) if address.startswith("module.") else None
        if isinstance(child, Unavailable) and not child.is_fault:
            yield Gap("limit", str(folder), child.limit) if child.limit else Gap("module", f"{folder}: {address}")
        provider = None if is_legacy else provider_of(workspace, module, unit.declaration)
        if (
            provider
            and provider.source != BUILT_IN_SOURCE
            and workspace.providers.trust(folder, provider) is Trust.NONE
        ):
            yield Gap("provider-version" if provider.schemas else "provider", provider.source)


def _limits_met(context: RuleContext) -> Iterator[str]:
    yield from (fact.limit for fact in context.facts(CutShort))
    yield from ("source text" for _ in context.remarks("limit"))
    if context.module.kept(ExampleSearch).is_cut_short:
        yield "the search for failing inputs"
