"""What a check could not see, so that silence means checked."""

from collections.abc import Iterator
from pathlib import Path

from tfls.checking.gaps import Coverage, Gap
from tfls.inference.examples.search import ExampleSearch
from tfls.inference.facts import CutShort
from tfls.inference.host import Unavailable
from tfls.inference.modules.module import Module
from tfls.rule_context.context import RuleContext
from tfls.rule_context.trust import provider_of
from tfls.schemas.sources import BUILT_IN_SOURCE
from tfls.workspace.provider_choice import Trust
from tfls.workspace.workspace import Workspace


def coverage_of(workspace: Workspace, folder: Path) -> Coverage:
    module = workspace.module(folder)
    if not module.sources.documents:
        return Coverage()
    read = [*module.sources.automatic_tfvars, *module.sources.named_tfvars, *workspace.tests(folder)]
    entries = workspace.settings(folder).ignore
    used = frozenset(entries if entries and module.is_damaged() else workspace.used_ignores.get(folder, ()))
    return Coverage(frozenset(_gaps(workspace, folder)), frozenset(document.path for document in read), used)


def _gaps(workspace: Workspace, folder: Path) -> Iterator[Gap]:
    module = workspace.module(folder)
    is_legacy = module.environment.versions.in_use.is_legacy
    yield from (Gap("limit", str(folder), limit) for limit in _limits_met(workspace, module))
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


def _limits_met(workspace: Workspace, module: Module) -> Iterator[str]:
    context = RuleContext(workspace, module)
    yield from (fact.limit for fact in context.facts(CutShort))
    yield from ("source text" for _ in context.remarks("limit"))
    if module.kept(ExampleSearch).is_cut_short:
        yield "the search for failing inputs"
