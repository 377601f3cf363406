"""The flaws of a whole module. Each top-level block is walked again only when it, or what it is held to, changes."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from tfls.inference.modules.by_item import ByItem
from tfls.inference.modules.module import Module
from tfls.language import features, file_kinds
from tfls.language.blocks import CONFIGURATION, RESOURCE_MODES
from tfls.language.model import BlockKind
from tfls.language.overrides import replaced_blocks
from tfls.language.providers import provider_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.severity import NEWER_PROGRAM
from tfls.rule_context.structure import resources
from tfls.rule_context.structure.bodies import Walk
from tfls.rule_context.structure.constants import not_constant
from tfls.rule_context.structure.declarations import check_declaration
from tfls.rule_context.structure.flaws import Flaw, FlawKind, Mention, Mixup
from tfls.rule_context.structure.presence import generated_name
from tfls.rule_context.structure.releases import as_far_as_believed
from tfls.rule_context.structure.uses import uses_in
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.versions import Version

_Found = list[Flaw | Mention]


class _Subject(NamedTuple):
    """A top-level item with all that its flaws depend on. `model` is None in a tfvars file."""

    item: tree.Item
    model: BlockKind | None
    version: Version
    supplied: frozenset[str] | None
    provider: str | None = None
    schemas: ProviderSchemas | None = None


class _Walked:
    """One file, with the provider schemas that it was held to. `blocks` are by keyword, and `found` by kind."""

    def __init__(self, premises: tuple[object, ...]) -> None:
        self.premises = premises
        self.providers: dict[str, ProviderSchemas | None] = {}
        self.blocks = ByItem[tree.Block](lambda block: block.name)
        self.found = ByItem[Flaw | Mention](lambda found: (type(found), found.kind))

    def update(self, document: Document, walk: Callable[[tree.Item], _Found]) -> None:
        self.found.update(document.items, walk)
        if file_kinds.model_of(document.path.name) is CONFIGURATION:
            self.blocks.update(document.items, lambda item: [item] if isinstance(item, tree.Block) else [])


def flaws(context: RuleContext, kind: FlawKind) -> Iterator[tuple[Flaw, Issue]]:
    """Those that can be believed, each with its issue, to which a rule adds its fixes."""
    for walked in _files(context).values():
        for flaw in walked.found.of_kind((Flaw, kind)):
            if isinstance(flaw, Flaw) and (issue := issue_for(context, flaw)):
                yield flaw, issue


def mentions(context: RuleContext, kind: str) -> list[Mention]:
    each = (file.found.of_kind((Mention, kind)) for file in _files(context).values())
    return cast(list[Mention], [*itertools.chain.from_iterable(each)])


def issue_for(context: RuleContext, flaw: Flaw) -> Issue | None:
    issue = Issue(flaw.node, flaw.severity, flaw.message, help=flaw.help, related=list(flaw.related))
    replaced = context.remembered("replaced blocks", lambda: replaced_blocks(context.configuration))
    if any(block.path == flaw.node.path and block.start <= flaw.node.start < block.end for block in replaced):
        return None
    if flaw.is_since_0_15 and context.is_only_run_before_0_15():
        return None
    if flaw.provider is None:
        if context.versions.is_newer_than_known and flaw.kind in ("unknown-name", "unknown-type"):
            issue.doubts.append(NEWER_PROGRAM)
        return None if flaw.may_be_newer and context.versions.is_newer_than_known else issue
    return as_far_as_believed(context, flaw, issue, context.provider(flaw.provider))


def blocks(context: RuleContext, *names: str, overrides: bool = False) -> list[tree.Block]:
    """The top-level blocks of some kinds, in the module's ordinary files or in its override files."""
    files = (file for path, file in _files(context).items() if file_kinds.is_override(path.name) == overrides)
    return [block for file in files for name in names for block in file.blocks.of_kind(name)]


def identity(block: tree.Block) -> Hashable:
    """What is the same in a block and in one that overrides or repeats it."""
    alias = tree.string_of(tree.attribute_named(block.items, "alias")) if block.name == "provider" else None
    return block.name, *(label.name for label in block.labels), alias


def is_damaged(item: tree.Item) -> bool:
    return any(remark.is_fault for remark in item.remarks)


def _files(context: RuleContext) -> dict[Path, _Walked]:
    def walk() -> dict[Path, _Walked]:
        kept, supplied = context.module.kept(_kept_files), _supplied_by_overrides(context.configuration)
        documents = () if context.versions.in_use.is_legacy else context.documents
        now = {document.path: _file(context, document, supplied, kept.get(document.path)) for document in documents}
        kept.clear()
        kept.update(now)
        return now

    return context.remembered("structure", walk)


def _kept_files(_: Module) -> dict[Path, _Walked]:
    return {}


def _file(
    context: RuleContext, document: Document, supplied: dict[Hashable, frozenset[str]], old: _Walked | None
) -> _Walked:
    folder, version, choice = context.folder, context.versions.in_use, context.workspace.providers
    providers = old.providers.items() if old else ()
    is_held_to_the_same = all(choice.provider(folder, name).schemas is schemas for name, schemas in providers)
    walked = (
        old if old and old.premises == (version, supplied) and is_held_to_the_same else _Walked((version, supplied))
    )
    model, is_override = file_kinds.model_of(document.path.name), file_kinds.is_override(document.path.name)

    def walk(item: tree.Item) -> _Found:
        if isinstance(item, tree.Attribute):
            return _walk(_Subject(item, model, version, None))
        names = None if is_override else supplied.get(identity(item), frozenset()) if supplied else frozenset()
        return _walk(_Subject(item, model, version, names, *_provider_of(context, item, walked.providers)))

    walked.update(document, walk)
    return walked


def _provider_of(
    context: RuleContext, block: tree.Block, asked: dict[str, ProviderSchemas | None]
) -> tuple[str | None, ProviderSchemas | None]:
    if not block.labels or (block.name != "provider" and block.name not in RESOURCE_MODES):
        return None, None
    name = block.labels[0].name if block.name == "provider" else provider_name(block.labels[0].name, block.items)
    if name not in asked:
        asked[name] = context.provider(name).schemas
    return (None, None) if name == "terraform" else (name, asked[name])


def _supplied_by_overrides(documents: Sequence[Document]) -> dict[Hashable, frozenset[str]]:
    """A required block may come from an override file, though a required argument may not."""
    supplied: dict[Hashable, frozenset[str]] = {}
    for document in documents:
        for block in document.items if file_kinds.is_override(document.path.name) else ():
            if isinstance(block, tree.Block):
                names = [generated_name(item) for item in block.items if isinstance(item, tree.Block)]
                supplied[identity(block)] = supplied.get(identity(block), frozenset()).union(names)
    return supplied


def _walk(subject: _Subject) -> _Found:
    item, model, version = subject.item, subject.model, subject.version
    if is_damaged(item):
        return []
    if model is None:
        return list(_in_tfvars(item))
    kind = model.kind_of(item) if isinstance(item, tree.Block) else None
    if (
        not isinstance(item, tree.Block)
        or not kind
        or len(kind.labels) != len(item.labels)
        or not version.has(kind.feature)
    ):
        walk = Walk(version, None)
        walk.top_level(item, model, subject.supplied)
        return walk.found
    schema = _schema(item, subject)
    walk = Walk(version, subject.provider, schema)
    walk.top_level(item, model, subject.supplied)
    found = [*walk.found, *check_declaration(item, version), *uses_in(item)]
    if item.name in (*RESOURCE_MODES, "removed"):
        found += resources.check_reads(item, version)
    if item.name in RESOURCE_MODES:
        found += (replace(flaw, provider=subject.provider) for flaw in _against_schema(item, subject, schema))
        found += [Mention("type", item.name, item.labels[0])] if subject.provider and not subject.schemas else []
    return found


def _schema(block: tree.Block, subject: _Subject) -> Schema | None:
    if block.name == "provider":
        return subject.schemas.configuration if subject.schemas else None
    if block.name not in RESOURCE_MODES:
        return None
    key = block.name, block.labels[0].name
    return subject.schemas.get(*key) if subject.schemas else None if subject.provider else BUILT_IN.get(key)


def _against_schema(block: tree.Block, subject: _Subject, schema: Schema | None) -> Iterator[Flaw]:
    if subject.schemas or not subject.provider:
        yield from resources.check_type(block, subject.schemas, schema)
    if schema and not schema.is_truncated and block.name == "resource":
        yield from resources.check_ignored_changes(block, schema)
    if schema is BUILT_IN["resource", "terraform_data"] and not subject.version.has(features.TERRAFORM_DATA):
        yield Flaw(
            "unsupported", block.labels[0], f"`terraform_data` needs Terraform 1.4, and this is {subject.version}"
        )


def _in_tfvars(item: tree.Item) -> Iterator[Flaw]:
    if isinstance(item, tree.Block):
        message = "a tfvars file only sets variables, with `=`, and has no blocks"
        yield Flaw("mixup", item.keyword, message, repair=Mixup((item,)))
    elif flaw := not_constant("a tfvars value", item.value, only_calls=True):
        yield flaw
