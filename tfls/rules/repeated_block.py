from collections.abc import Hashable, Iterable, Iterator

from tfls.language import features
from tfls.language.static_references import target_of
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import blocks, flaws, identity, is_damaged
from tfls.syntax import tree

_Entry = tuple[Hashable, tree.Node, str]


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for _, issue in flaws(context, "repeated"))
    settings = [
        inner for block in blocks(context, "terraform") for inner in block.items if isinstance(inner, tree.Block)
    ]
    yield from _repeats(map(_declared, blocks(context, "provider", "check", "import")))
    yield from _repeats(_settings(settings, context.versions.has(features.PROVIDER_SOURCES)))
    for document in context.tests:
        named = (item for item in document.items if isinstance(item, tree.Block) and item.labels)
        has_unique_runs = context.versions.has(features.TEST_UNIQUE_RUN_NAMES)
        yield from _repeats(_declared(block) for block in named if has_unique_runs or block.name != "run")


def _repeats(entries: Iterable[_Entry | None]) -> Iterator[Issue]:
    firsts: dict[Hashable, tree.Node] = {}
    for key, place, message in filter(None, entries):
        if firsts.setdefault(key, place) is not place:
            yield Issue(place, "error", message, related=[(firsts[key], "the first is here")])


def _declared(block: tree.Block) -> _Entry | None:
    if is_damaged(block):
        return None
    if block.name == "import":
        to = tree.attribute_named(block.items, "to")
        target = target_of(to.value) if to and not tree.attribute_named(block.items, "for_each") else None
        return (target.spelling, to.value, "this resource is imported twice") if to and target else None
    if not block.labels:
        return None
    label, alias = block.labels[0], tree.attribute_named(block.items, "alias")
    if block.name in ("provider", "mock_provider"):
        name = f"{label.name}.{tree.string_of(alias)}" if alias else label.name
        help_ = "" if alias else "; give one an `alias`"
        return name, label, f"the provider `{name}` is configured twice{help_}"
    return identity(block), label, f"there are two `{block.name}` blocks called `{label.name}`"


def _settings(settings: list[tree.Block], is_strict: bool) -> Iterator[_Entry]:
    for block in settings:
        if block.name in ("backend", "cloud"):
            yield "state", block.keyword, "a module can have only one `backend` or `cloud` block"
        elif block.name == "required_providers" and is_strict:
            yield block.name, block.keyword, "a module can have only one `required_providers` block"
        elif block.name == "provider_meta" and block.labels:
            yield identity(block), block.keyword, "a provider can have only one `provider_meta` block"


RULE = Rule(
    name="repeated-block",
    check=check,
    summary="""\
More blocks of a kind than Terraform or the provider takes: nested blocks, providers, backends, imports, runs.""",
    why="Terraform refuses the module. By a bundled provider schema this is a warning.",
    before='provider "aws" {}\n\nprovider "aws" {\n  region = "eu-west-1"\n}\n',
    after='provider "aws" {}\n\nprovider "aws" {\n  alias  = "west"\n  region = "eu-west-1"\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
