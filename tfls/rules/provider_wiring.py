from collections.abc import Iterator, Sequence
from functools import partial

from tfls.fixes import bodies
from tfls.language import features, file_kinds
from tfls.language.providers import provider_reference, requirements_in
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.aliases import configurations_in, expected_in, known_in, passed_in, unknown_aliases
from tfls.rule_context.structure.calls import KnownCall, calls
from tfls.rule_context.structure.constants import who_has
from tfls.rule_context.structure.flaws import Flaw, listed
from tfls.rule_context.structure.module import issue_for, mentions
from tfls.rule_context.structure.near_names import near_miss
from tfls.schemas.sources import implied_source, normal_source
from tfls.syntax import tree
from tfls.syntax.document import Document


def check(context: RuleContext) -> Iterator[Issue]:
    if context.is_damaged:
        return
    yield from _unknown_aliases(context)
    yield from _functions(context)
    for call in calls(context):
        yield from _passing(context, call)


def _functions(context: RuleContext) -> Iterator[Issue]:
    for _, name, node in mentions(context, "function"):
        provider, _, function = name.removeprefix("provider::").partition("::")
        schemas = context.provider(provider).schemas
        if not context.versions.has(features.PROVIDER_FUNCTIONS):
            yield Issue(node, "error", f"a provider's function needs {who_has(features.PROVIDER_FUNCTIONS)}")
        elif provider not in requirements_in(context.configuration):
            generated = context.generated
            if file_kinds.is_configuration(node.path.name) and not generated.may_configure(provider):
                yield Issue(
                    node, "error", f"`{provider}` must be in `required_providers` for its functions to be called"
                )
        elif schemas and "::" not in function and not schemas.function(function):
            meant = near_miss(function, schemas.names("function"))
            message = f"`{provider}` has no function `{function}`" + (f"; did you mean `{meant}`?" if meant else "")
            flaw = Flaw("unknown-name", node, message, provider=provider, may_be_newer=not meant)
            yield from filter(None, [issue_for(context, flaw)])


def _unknown_aliases(context: RuleContext) -> Iterator[Issue]:
    """Terraform lets a caller pass an alias that the module never declares, so only a root module surely fails."""
    for name, (meant, (first, *others)) in unknown_aliases(context).items():
        is_sure = bool(known_in(context.configuration)) or any(context.calls_to_it())
        message = f"there is no provider `{name}`" + (f"; did you mean `{meant}`?" if meant else "")
        help_ = "" if meant else "add a `provider` block with that `alias`, or list it in `configuration_aliases`"
        fixes = partial(bodies.respelling, Flaw("meta-argument", first, message, meant=meant, uses=tuple(others)))
        related = [(other, "named here too") for other in others]
        yield Issue(first, "error" if is_sure else "warning", message, help=help_, related=related, fixes=fixes)


def _passing(context: RuleContext, call: KnownCall) -> Iterator[Issue]:
    passed, configurations = passed_in(call.items), configurations_in(call.child.sources.documents)
    expected = expected_in(call.child.sources.documents)
    missing = {name: at for name, at in expected.items() if name not in passed and name not in configurations}
    if missing:
        message = f"`{call.address}` must be passed {listed(list(missing))} in `providers`"
        asked = [(at, "asked for here") for at in missing.values()]
        yield Issue(call.block.labels[0], "error", message, related=asked, names=list(missing))
    own = {name: block for name, block in configurations.items() if _configures(block)}
    for name, entry in passed.items():
        if name in own:
            related: list[tuple[tree.Node, str]] = [(own[name].keyword, "it is configured here")]
            yield Issue(entry.key, "error", f"`{call.address}` configures `{name}` itself", related=related)
        elif context.versions.has(features.CONFIGURATION_ALIASES):
            yield from _mismatch(context.configuration, call, name, entry)
    repeater = next((item for item in call.items if item.name in ("count", "for_each", "depends_on")), None)
    if own and isinstance(repeater, tree.Attribute):
        message = f"a module that configures its own providers cannot be called with `{repeater.name}`"
        related = [(block.keyword, "one is configured here") for block in own.values()]
        yield Issue(repeater.key, "error", message, related=related)


def _configures(block: tree.Block) -> bool:
    """An empty block only stands for what the caller passes."""
    return any(item.name not in ("alias", "//") for item in block.items)


def _mismatch(caller: Sequence[Document], call: KnownCall, name: str, entry: tree.Entry) -> Iterator[Issue]:
    given, wanted = _source(caller, provider_reference(entry.value) or ""), _source(call.child.sources.documents, name)
    if name and provider_reference(entry.value) and given != wanted:
        message = f"this is a configuration of {given}, and `{name}` in `{call.address}` is {wanted}"
        yield Issue(entry.value, "error", message, help="give both the same `source` in `required_providers`")


def _source(documents: Sequence[Document], reference: str) -> str:
    name = reference.partition(".")[0]
    required = requirements_in(documents).get(name)
    return normal_source(required.source) if required and required.source else implied_source(name)


RULE = Rule(
    name="provider-wiring",
    check=check,
    summary="A provider alias or function that is not there, or a module call that does not pass what its child needs.",
    why="""\
Terraform refuses the module. A call must pass each of the child's `configuration_aliases`, of the same source. A
child that configures a provider itself cannot be passed that one, nor be called with `count`, `for_each` or
`depends_on`.""",
    before='provider "aws" {\n  alias = "west"\n}\n\nresource "aws_sqs_queue" "jobs" {\n  provider = aws.wset\n}\n',
    after='provider "aws" {\n  alias = "west"\n}\n\nresource "aws_sqs_queue" "jobs" {\n  provider = aws.west\n}\n',
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
    needs_every_file=True,
)
