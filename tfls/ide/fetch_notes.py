"""Quiet notes on the modules and providers that tfls does not know, and that `tfls fetch` would get."""

from collections.abc import Iterator
from pathlib import Path

from tfls.checking.findings import Finding, Location
from tfls.inference.modules.by_item import ByItem
from tfls.inference.modules.module import Module
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.providers import provider_name
from tfls.rule_context.severity import NEWER_PROVIDER
from tfls.schemas.sources import BUILT_IN_SOURCE
from tfls.syntax import tree
from tfls.syntax.document import items_of
from tfls.workspace.provider_choice import Trust
from tfls.workspace.workspace import Workspace

NOT_FETCHED = "not-fetched"
_Use = tuple[tuple[Path, str], tree.Block]


def fetch_notes(workspace: Workspace, folder: Path) -> list[Finding]:
    found = (*_modules(workspace, folder), *_providers(workspace, folder))
    return [
        Finding(NOT_FETCHED, "hint", message, Location.of(node), folder, help="`tfls fetch` gets it")
        for node, message in found
        if not workspace.is_read_only(node.path) and not workspace.settings(folder).excludes(node.path)
    ]


def is_cured_by_fetching(finding: Finding) -> bool:
    return finding.rule == NOT_FETCHED or NEWER_PROVIDER.note in finding.notes


def _modules(workspace: Workspace, folder: Path) -> Iterator[tuple[tree.Node, str]]:
    for call in workspace.outlines.calls(folder):
        is_remote = call.wanted and call.wanted.is_plain and call.wanted.source.kind != "local"
        if is_remote and not workspace.outlines.child(folder, call):
            yield call.label, "this module is not installed, so its inputs and outputs are not checked"
    for source in map(workspace.terragrunt.source, workspace.terragrunt.units_in(folder)):
        if source.remote and source.setting and not source.folder and source.setting.attribute.path.parent == folder:
            yield source.setting.attribute.key, "this module is not installed, so the unit's inputs are not checked"


def _providers(workspace: Workspace, folder: Path) -> Iterator[tuple[tree.Node, str]]:
    """One for each provider in each file."""
    module, seen = workspace.module(folder), set()
    uses = [] if module.environment.versions.in_use.is_legacy else module.kept(_FirstUses).of(module)
    for (path, name), block in uses:
        provider = workspace.providers.provider(folder, name)
        if provider.source == BUILT_IN_SOURCE or (path, provider.source) in seen:
            continue
        seen.add((path, provider.source))
        if workspace.providers.trust(folder, provider) is Trust.NONE:
            subject = f"your version of {provider.source}" if provider.schemas else provider.source
            yield block.labels[0], f"there is no schema for {subject}, so its names are not checked"


class _FirstUses:
    """The first block of each file that uses a provider, by its local name."""

    def __init__(self, _: Module) -> None:
        self._uses = ByItem[_Use]()
        self._firsts: list[_Use] = []

    def of(self, module: Module) -> list[_Use]:
        before = self._uses.found
        self._uses.update(items_of(module.sources.documents), _use_in)
        if self._uses.found is not before:
            firsts: dict[tuple[Path, str], tree.Block] = {}
            for key, block in self._uses.found:
                firsts.setdefault(key, block)
            self._firsts = list(firsts.items())
        return self._firsts


def _use_in(item: tree.Item) -> list[_Use]:
    if not isinstance(item, tree.Block) or item.name not in RESOURCE_MODES or not item.labels:
        return []
    return [((item.path, provider_name(item.labels[0].name, item.items)), item)]
