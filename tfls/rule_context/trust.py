"""How far the schemas behind an expression can be believed."""

from tfls.inference.modules.module import Module
from tfls.language.addresses import referenced
from tfls.language.blocks import RESOURCE_MODES
from tfls.language.providers import provider_name
from tfls.syntax import tree
from tfls.workspace.provider_choice import Provider, Trust
from tfls.workspace.workspace import Workspace


def trust_in(workspace: Workspace, module: Module, node: tree.Node) -> Trust:
    """By the resources that it names. One that names none may have its value from any provider of the module."""
    declared, folder = module.graph.declared, module.environment.folder
    named = [declared[found[0]] for found in map(referenced, tree.walk(node)) if found and found[0] in declared]
    own = {provider_of(workspace, module, unit.declaration) for unit in named} - {None}
    used = own or {provider_of(workspace, module, unit.declaration) for unit in declared.values()}
    trusts = [workspace.providers.trust(folder, provider) for provider in used if provider and provider.bundled]
    return min(trusts) if own and trusts else min([*trusts, Trust.PARTIAL])


def provider_of(workspace: Workspace, module: Module, item: tree.Item) -> Provider | None:
    if not isinstance(item, tree.Block) or item.name not in RESOURCE_MODES or not item.labels:
        return None
    return workspace.providers.provider(module.environment.folder, provider_name(item.labels[0].name, item.items))
