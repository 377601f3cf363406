from collections.abc import Iterator
from functools import lru_cache, partial

from tfls.fixes import bodies
from tfls.language.providers import provider_name, requirements_in
from tfls.language.spelling import is_one_slip
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.module import flaws, mentions
from tfls.schemas.bundle import BUNDLE, bundled_schemas
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for flaw, issue in flaws(context, "unknown-type"):
        issue.fixes = partial(bodies.respelling, flaw)
        yield issue
    yield from _misspelt_providers(context)


def _misspelt_providers(context: RuleContext) -> Iterator[Issue]:
    """A slip in the first word names a provider that nobody has, and that the module does not ask for."""
    unknown = mentions(context, "type")
    required = requirements_in(context.configuration) if unknown else {}
    for _, mode, label in unknown:
        name = label.name if isinstance(label, tree.Word) else ""
        if provider_name(name) not in required and (meant := _bundled_type(mode, name)):
            flaw = Flaw("unknown-type", label, f"there is no type `{name}`; did you mean `{meant}`?", meant=meant)
            yield Issue(label, "warning", flaw.message, fixes=partial(bodies.respelling, flaw))


@lru_cache(maxsize=1024)
def _bundled_type(mode: str, name: str) -> str | None:
    for entry in BUNDLE:
        prefix = f"{entry.name}_"
        is_near = any(is_one_slip(name[: len(prefix) + extra], prefix) for extra in (-1, 0, 1))
        for known in bundled_schemas(entry).names(mode) if is_near else ():
            if is_one_slip(name, known):
                return known
    return None


RULE = Rule(
    name="unknown-type",
    check=check,
    summary="A type of resource, data source, backend or provisioner that does not exist.",
    why="""\
Terraform refuses the module. By a bundled schema this is a warning. Where your provider may be newer than that
schema, it is a hint, unless the type is a near miss, a data source that is declared as a resource, or one that your
major version has removed.""",
    before='data "aws_caller_idenity" "own" {}\n',
    after='data "aws_caller_identity" "own" {}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
