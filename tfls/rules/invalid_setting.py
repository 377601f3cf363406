from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language import features
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.module import blocks, flaws, is_damaged
from tfls.syntax import tree
from tfls.versions import allows, is_constraint
from tfls.workspace.module_source import parse_source


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "setting"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for call in blocks(context, "module"):
        for flaw in _source(context, call):
            yield Issue(flaw.node, flaw.severity, flaw.message, help=flaw.help, fixes=partial(bodies.respelling, flaw))
    yield from _unmet_versions(context)


def _source(context: RuleContext, call: tree.Block) -> Iterator[Flaw]:
    attribute, version = (tree.attribute_named(call.items, name) for name in ("source", "version"))
    if not attribute or (source := tree.string_of(attribute)) is None or is_damaged(call):
        return
    kind = parsed.kind if (parsed := parse_source(source)) else None
    if kind is None:
        meant = f'"./{source}"' if source.replace("/", "_").replace("-", "_").isidentifier() else None
        meant = f'"{source}/"' if source == ".." else meant
        message = "this is no module source: a local path starts with `./` or `../`"
        yield Flaw("setting", attribute.value, message, "one in a registry is `NAMESPACE/NAME/PROVIDER`", meant)
    elif version and kind != "registry" and tree.string_of(version):
        help_ = "" if kind == "local" else "name a tag in the source, as with `?ref=v1.2.0`"
        yield Flaw("setting", version.key, "only a module from a registry has a `version`", help_)


def _unmet_versions(context: RuleContext) -> Iterator[Issue]:
    """Only a version file says for sure what runs here."""
    versions = context.versions
    if not versions.source.startswith(".") or versions.has(features.LANGUAGE_BLOCK):
        return
    for block in blocks(context, "terraform", overrides=bool(blocks(context, "terraform", overrides=True))):
        attribute = tree.attribute_named(block.items, "required_version")
        text = tree.string_of(attribute)
        if attribute and text and is_constraint(text) and not allows(versions.in_use, text):
            message = f"`{versions.source}` chooses {versions.program} {versions.in_use}, which this rules out"
            yield Issue(attribute.value, "warning", message)


RULE = Rule(
    name="invalid-setting",
    check=check,
    summary="A version constraint, a source, a quoted type or another constant that Terraform refuses.",
    why="Terraform refuses the module, most often at `init`.",
    before='terraform {\n  required_version = "=> 1.3"\n}\n',
    after='terraform {\n  required_version = ">= 1.3"\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
