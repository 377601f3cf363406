"""What a flaw comes to, given how well the provider's schema fits, and what its other major versions say."""

from collections.abc import Sequence

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.severity import BUNDLED_SCHEMAS, EARLIER_PROVIDER, NEWER_PROVIDER
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.trust import provider_of
from tfls.schemas.bundle import SUPERSETS, Bundled, bundled_schemas, releases_of
from tfls.syntax import tree
from tfls.versions import parse_version
from tfls.workspace.provider_choice import Provider, Trust


def as_far_as_believed(context: RuleContext, flaw: Flaw, issue: Issue, provider: Provider) -> Issue | None:
    """The issue with its doubts, or None if the user's version may well have no such flaw."""
    trust, having = context.workspace.providers.trust(context.folder, provider), _having(provider, flaw.path)
    if trust is Trust.NONE and (having or not flaw.path or len(releases_of(provider.source)) < 2):
        return None
    if flaw.may_have_stand_in and provider.bundled and provider.source in SUPERSETS:
        return None
    if removed_after := _last_with(provider, having):
        fault, separator, guess = issue.message.partition("; ")
        issue.message = f"{fault}; {_removal(removed_after)}{separator}{guess}"
    elif having:
        issue.notes.append(f"{having[0].name} {having[0].version} has it")
    if not provider.bundled:
        return issue
    bundled = f"{provider.bundled.source} {provider.bundled.version}"
    issue.doubts.append(BUNDLED_SCHEMAS._replace(note=f"this goes by the bundled schema of {bundled}"))
    if removed_after and provider.source not in SUPERSETS:
        if context.workspace.providers.may_use(context.folder, provider, removed_after):
            issue.doubts.append(EARLIER_PROVIDER)
    elif trust is Trust.NONE or (trust is Trust.PARTIAL and flaw.may_be_newer):
        issue.doubts.append(NEWER_PROVIDER)
    return issue


def may_be_older(context: RuleContext, provider: Provider) -> bool:
    """Whether the module may be run with a version that comes before the bundled one."""
    choice, folder = context.workspace.providers, context.folder
    return bool(provider.bundled) and (
        not choice.names_a_version(folder, provider) or choice.is_older(folder, provider)
    )


def removal_of(context: RuleContext, read: tree.Node) -> str:
    """For an attribute that a resource lacks, which major version removed it. Empty unless the user surely has that."""
    if not isinstance(read, tree.GetAttr) or not context.is_own(read):
        return ""
    owner = read.base.base if isinstance(read.base, tree.Index) else read.base
    unit = context.graph.declared.get(tree.dotted_name(owner) or "")
    block = unit.declaration if unit else None
    if not isinstance(block, tree.Block) or not (provider := provider_of(context.workspace, context.module, block)):
        return ""
    if not (last := _last_with(provider, _having(provider, (block.name, block.labels[0].name, read.name)))):
        return ""
    may_have_it = provider.source in SUPERSETS or context.workspace.providers.may_use(context.folder, provider, last)
    return "" if provider.bundled and may_have_it else _removal(last)


def _having(provider: Provider, path: Sequence[str]) -> list[Bundled]:
    return [release for release in releases_of(provider.source) if path and bundled_schemas(release).has(path)]


def _last_with(provider: Provider, having: list[Bundled]) -> Bundled | None:
    """The last release that has a name, if that is of an earlier major version than the user's."""
    fetched = parse_version(provider.fetched.version) if provider.fetched else None
    version = provider.bundled.version if provider.bundled else fetched
    return having[-1] if having and version and having[-1].later and having[-1].version.major < version.major else None


def _removal(last: Bundled) -> str:
    return f"it was removed in {last.name} {last.version.major + 1}"
