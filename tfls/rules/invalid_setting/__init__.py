from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language import features
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Severity
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.module import blocks, flaws, is_damaged
from tfls.rules.invalid_setting.unmet_versions import unmet_versions
from tfls.syntax import tree
from tfls.workspace.module_source import parse_source


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "setting"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    for call in blocks(context, "module"):
        for flaw in _source(context, call):
            yield Issue(flaw.node, flaw.severity, flaw.message, help=flaw.help, fixes=partial(bodies.respelling, flaw))
    yield from _experiments(context)
    yield from unmet_versions(context)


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


def _experiments(context: RuleContext) -> Iterator[Issue]:
    """A module that allows older versions too may still be run with one."""
    versions = context.versions
    for block in blocks(context, "terraform") if versions.has(features.NO_EXPERIMENTS) else ():
        attribute = tree.attribute_named(block.items, "experiments")
        if attribute and isinstance(attribute.value, tree.TupleOf) and attribute.value.items:
            claim: Severity = "error" if versions.all_have(features.NO_EXPERIMENTS) else "warning"
            message = f"from version 1.3 on, no release takes `experiments`, and this is {versions.in_use}"
            fixes = partial(bodies.removing, "Remove `experiments`", attribute)
            yield Issue(attribute.key, claim, message, help="`optional` attributes need none any more", fixes=fixes)


RULE = Rule(
    name="invalid-setting",
    check=check,
    summary="A version constraint, a source, a quoted type or another constant that Terraform refuses.",
    why="""\
Terraform refuses the module, most often at `init`. One version must meet every `required_version` of a module and of
all that it calls.""",
    before='terraform {\n  required_version = "=> 1.3"\n}\n',
    after='terraform {\n  required_version = ">= 1.3"\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
    overlaps="type-error",
)
