"""The failures that need particular inputs: real ones, from a caller or a tfvars file, or an example's."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from tfls.inference.examples.search import Example
from tfls.inference.facts import Reached
from tfls.inference.failures import Failure, Reach
from tfls.inference.modules.units import Unit
from tfls.language.addresses import address_read_by
from tfls.rule_context import severity
from tfls.rule_context.circumstances import Circumstance
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.placeholder_defaults import reads_a_blank_default, rests_on_a_placeholder
from tfls.scenarios.listing import environments_of
from tfls.scenarios.scenario import Scenario, evaluation_of
from tfls.syntax import tree
from tfls.values.describing import excerpt
from tfls.values.model import Value
from tfls.values.problems import Tainted
from tfls.values.terms import variables_in

_MOST_OTHERS = 5


class FailingCase(NamedTuple):
    """It has an `example` or a `circumstance`. `others` are the places in its unit that fail for the same cause.

    It `is_hypothetical` in a root module none of whose environments is like the example.
    """

    failure: Failure
    unit: Unit
    example: Example | None = None
    circumstance: Circumstance | None = None
    others: tuple[tree.Node, ...] = ()
    is_hypothetical: bool = False

    @property
    def value(self) -> Value | None:
        """What is at fault, as the module knows it if there is an example."""
        return (self.example and self.example.risk.value) or next(iter(self.failure.values), None)


def cases(
    context: RuleContext, is_wanted: Callable[[Failure], bool], cause: Callable[[FailingCase], Hashable]
) -> Iterator[FailingCase]:
    """One for each cause in each block or local, or in all of them for one call or tfvars file."""
    groups: dict[Hashable, list[FailingCase]] = {}
    for case in _all_cases(context):
        if is_wanted(case.failure):
            groups.setdefault((case.circumstance or case.unit, cause(case)), []).append(case)
    for first, *others in groups.values():
        places = dict.fromkeys(other.failure.node for other in others if other.failure.node is not first.failure.node)
        is_hypothetical = all(
            case.example and _spares_every_environment(context, case.example) for case in (first, *others)
        )
        yield first._replace(others=tuple(places)[:_MOST_OTHERS], is_hypothetical=is_hypothetical)


def issue_for(case: FailingCase, message: str, is_warning: bool, fixes: Callable[[], Iterable[Fix]] = tuple) -> Issue:
    """What real inputs do fail on is a warning whatever the module meant."""
    failure, circumstance = case.failure, case.circumstance
    issue = Issue(failure.node, "warning" if is_warning or circumstance else "hint", message, fixes=fixes)
    issue.failure, issue.circumstance, issue.example = failure, circumstance, case.example
    issue.doubts += [severity.IN_NO_ENVIRONMENT] * case.is_hypothetical
    issue.related += [(call.name_place, "called here") for call in circumstance.calls] if circumstance else []
    if isinstance(failure.declaration, tree.Call):
        issue.related.append((failure.declaration, "the template is rendered here"))
    if case.example and case.example.needs_old_version:
        issue.notes.append("before Terraform 1.12 and OpenTofu 1.10, `&&` and `||` evaluate both sides")
    issue.related += [(other, "this fails too") for other in case.others]
    return issue


def spelt(node: tree.Node) -> str:
    return f"`{excerpt(tree.dotted_name(node) or node.text, 70)}`"


def collection_read_by(failure: Failure) -> tree.Node | None:
    """The list or the map that has no element to give."""
    match failure.site:
        case tree.Index(base=base) | tree.GetAttr(base=base) | tree.Call(arguments=[base, *_]):
            return tree.unwrap(base)
    return None


def block_read_by(context: RuleContext, failure: Failure) -> Unit | None:
    """The block with `count` or `for_each` whose instances are that collection."""
    collection = collection_read_by(failure)
    collection = collection.base if isinstance(collection, tree.Splat) else collection
    address = address_read_by(collection) if collection else ""
    if not collection or tree.dotted_name(collection) not in (address, f"resource.{address}"):
        return None
    unit = context.module_of(collection).graph.declared.get(address)
    return unit if unit and unit.repetition else None


def _all_cases(context: RuleContext) -> Iterator[FailingCase]:
    """What fails whatever the inputs, or follows from a bypassed fallback, is another rule's."""
    failures = context.facts(Failure)
    explained = {node for one in failures if not context.circumstance(one) for node in (one.site, one.node)}
    explained |= {fact.node for fact in context.facts(Reached) if fact.sink == "required"}
    for failure in failures:
        circumstance = context.circumstance(failure)
        is_real = circumstance and (
            circumstance.has_real_inputs or (circumstance.scenario and _is_from_a_child(context, failure))
        )
        is_new = (is_real and failure.is_blank) or (circumstance and isinstance(failure.problem, Tainted))
        if is_new and failure.reach is Reach.ALWAYS and failure.site not in explained:
            unit = context.unit_of(failure)
            if circumstance and not (failure.is_blank and rests_on_a_placeholder(context, circumstance, unit, failure)):
                yield FailingCase(failure, unit, circumstance=circumstance)
    for example in context.examples:
        if explained.isdisjoint((example.failure.site, example.failure.node)):
            yield FailingCase(example.failure, example.unit, example)


def _is_from_a_child(context: RuleContext, failure: Failure) -> bool:
    """Whether it rests on the outputs of a call, which no example looks into, and on no placeholder."""
    if not failure.is_blank or failure.reach is not Reach.ALWAYS or context.example_at(failure.site):
        return False
    graph, unit = context.graph, context.unit_of(failure)
    upstream = graph.upstream_of(unit.key) if graph.call_count and unit.key in graph.units else []
    return any(graph.units[key].kind == "call" for key in upstream) and not reads_a_blank_default(context, unit)


def _spares_every_environment(context: RuleContext, example: Example) -> bool:
    """Whether each environment, of which there must be one, has the inputs that matter and does not fail there."""
    module, risk, site = context.module, example.risk, example.failure.site
    deciding = (variables_in(risk.when) | variables_in(risk.assumptions.since())) & context.inputs.keys()

    def spares(scenario: Scenario) -> bool:
        facts = evaluation_of(module, scenario).memo(example.unit.key).facts
        fails = any(isinstance(one, Failure) and one.site is site for one in facts)
        return deciding <= scenario.values(module).keys() and not fails

    return bool(environments := environments_of(context.workspace, module)) and all(map(spares, environments))
