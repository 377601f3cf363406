from collections.abc import Hashable, Iterator
from itertools import chain

from tfls.inference.failures import Failure
from tfls.inference.modules.module import Module
from tfls.inference.modules.unit_inference import Memo
from tfls.inference.wording import message_of
from tfls.language import file_kinds
from tfls.language.providers import configuration_name
from tfls.language.scopes import addresses_read
from tfls.language.spelling import did_you_mean
from tfls.language.static_references import split_address, steps_of, target_of, unquoted
from tfls.rule_context.context import RuleContext, rests_on_bundled_schema
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.module import mentions
from tfls.scenarios.runs import Run, variables_in
from tfls.scenarios.scenario import evaluation_of, inferred
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.values.problems import Undeclared
from tfls.workspace.module_source import parse_source
from tfls.workspace.provider_choice import Trust

_NOT_CHECKABLE = ("local", "module", "run", "each", "count", "path", "terraform", "self")
_TARGET_KINDS = {
    "override_resource": "a managed resource",
    "override_data": "a data source",
    "override_module": "a module call",
}


def check(context: RuleContext) -> Iterator[Issue]:
    runs = context.runs
    for document in context.tests:
        yield from () if document.is_damaged else chain(_mocks(document.items), _providers(context, document))
    for run in runs:
        others = {other.name: other for other in runs if other.document is run.document}
        yield from _earlier_runs(run, others)
        if run.target and not run.target.is_damaged():
            yield from _variables(context, run, run.target)
            yield from _assertions(context, run, run.target)
            yield from _expected_failures(run, run.target)
        elif not run.target:
            yield from _missing_module(run)


def _missing_module(run: Run) -> Iterator[Issue]:
    for block in tree.blocks_named(run.block.items, "module"):
        source = tree.attribute_named(block.items, "source")
        if source and (parsed := parse_source(text := tree.string_of(source) or "")) and parsed.kind == "local":
            yield Issue(
                source.value, "error", f"there is no module at `{text}`", help="it starts at the module under test"
            )


def _variables(context: RuleContext, run: Run, target: Module) -> Iterator[Issue]:
    inputs, own = target.inputs(), variables_in(run.block.items)
    for name, attribute in run.variables.items():
        if name in inputs:
            yield from _failures(context, run, inferred(target.generic, attribute, True))
        elif name in own and f"var.{name}" not in addresses_read(run.block.items):
            yield Issue(attribute.key, "warning", f"the module has no variable `{name}`{did_you_mean(name, inputs)}")
        elif target.generic is context.generic and (meant := did_you_mean(name, inputs.keys() - run.variables.keys())):
            is_for_others = f"var.{name}" in addresses_read(run.document.items) or any(
                other.target is not target for other in context.runs if other.document is run.document
            )
            yield from (
                ()
                if is_for_others
                else [Issue(attribute.key, "warning", f"the module has no variable `{name}`{meant}")]
            )


def _assertions(context: RuleContext, run: Run, target: Module) -> Iterator[Issue]:
    for block in tree.blocks_named(run.block.items, "assert"):
        for attribute in (item for item in block.items if isinstance(item, tree.Attribute)):
            memo = inferred(target.generic, attribute, False)
            yield from _failures(context, run, memo)
            if attribute.name == "condition" and run.scenario and target.generic is context.generic:
                given = inferred(evaluation_of(target, run.scenario), attribute, False)
                if given.result.value.truth is False and not any(isinstance(fact, Failure) for fact in given.facts):
                    yield Issue(attribute.value, "warning", f"this is false with the values of the run `{run.name}`")


def _failures(context: RuleContext, run: Run, memo: Memo) -> Iterator[Issue]:
    declared = {
        f"var.{label.name}" for block in tree.blocks_named(run.document.items, "variable") for label in block.labels
    }
    declared |= {f"var.{name}" for name in (*run.variables, *_set_in_tfvars(context, run))}
    for failure in (fact for fact in memo.facts if isinstance(fact, Failure)):
        problem, is_doubtful = failure.problem, rests_on_bundled_schema(failure)
        if isinstance(problem, Undeclared):
            # A value may read a variable that is given on the command line.
            is_elsewhere = memo.unit.kind == "assignment" and problem.address.startswith("var.")
            if is_elsewhere or problem.address.startswith("run.") or problem.address in declared:
                continue
        elif failure.assumptions.is_contradictory:
            continue
        if not is_doubtful or context.trust_in(failure.node, run.target) is Trust.FULL:
            related = [(failure.declaration, "declared here")] if failure.declaration else []
            yield Issue(
                failure.node,
                "warning" if is_doubtful else "error",
                message_of(failure),
                related=related,
                failure=failure,
            )


def _set_in_tfvars(context: RuleContext, run: Run) -> Iterator[str]:
    """A test may read these, whether or not the module declares them."""
    for folder in {context.folder, run.document.path.parent}:
        for name in file_kinds.automatic_tfvars_among(context.names_in(folder)):
            yield from (item.name for item in context.parsed_as(folder / name, "modern").items)


def _earlier_runs(run: Run, others: dict[str, Run]) -> Iterator[Issue]:
    if not any(address.startswith("run.") for address in addresses_read(run.block.items)):
        return
    for node in tree.walk(run.block):
        names = (tree.dotted_name(node) or "").split(".")
        if names[0] != "run" or len(names) not in (2, 3):
            continue
        other = others.get(names[1])
        if not other and len(names) == 2:
            yield Issue(node, "error", f"this file has no run `{names[1]}`{did_you_mean(names[1], others)}")
        elif other and len(names) == 2 and other.block.start > run.block.start:
            yield Issue(node, "error", f"the run `{names[1]}` comes later, so it has no outputs yet")
        elif other and len(names) == 3 and other.target and not other.target.is_damaged():
            outputs = other.target.generic.outputs()
            if names[2] not in outputs:
                yield Issue(
                    node, "error", f"the run `{names[1]}` has no output `{names[2]}`{did_you_mean(names[2], outputs)}"
                )


def _expected_failures(run: Run, target: Module) -> Iterator[Issue]:
    expected = tree.attribute_named(run.block.items, "expect_failures")
    for node in expected.value.items if expected and isinstance(expected.value, tree.TupleOf) else ():
        steps = steps_of(unquoted(node))
        address = (split_address(steps) or ("",))[0] if steps else ""
        blocks = (
            block for document in target.sources.documents for block in tree.blocks_named(document.items, "check")
        )
        known = {*target.graph.declared, *(f"check.{label.name}" for block in blocks for label in block.labels)}
        if address.partition(".")[0] in _NOT_CHECKABLE:
            yield Issue(node, "error", "only a variable, an output, a check, a resource or a data source can fail")
        elif address and address not in known:
            yield Issue(node, "error", f"`{address}` is not declared, so it cannot fail{did_you_mean(address, known)}")


def _mocks(items: tuple[tree.Item, ...]) -> Iterator[Issue]:
    seen: set[Hashable] = set()
    for block in (item for item in items if isinstance(item, tree.Block)):
        attribute = tree.attribute_named(block.items, "target") if block.name in _TARGET_KINDS else None
        target = attribute and target_of(attribute.value)
        if attribute and target:
            kind = "module" if not target.resource else "data" if target.resource.startswith("data.") else "resource"
            if block.name != f"override_{kind}":
                yield Issue(
                    attribute.value, "error", f"the target of `{block.name}` must be {_TARGET_KINDS[block.name]}"
                )
            elif target.spelling in seen:
                yield Issue(attribute.value, "error", "this is overridden twice")
            seen.add(target.spelling)
        elif block.name in ("run", "mock_provider"):
            yield from _mocks(block.items)


def _providers(context: RuleContext, document: Document) -> Iterator[Issue]:
    blocks = [
        item for item in document.items if isinstance(item, tree.Block) and item.name in ("provider", "mock_provider")
    ]
    known = set(map(configuration_name, blocks))
    for _, name, node in mentions(context, "provider"):
        if node.path == document.path and name not in known:
            yield Issue(node, "error", f"this file has no provider `{name}`{did_you_mean(name, known)}")


RULE = Rule(
    name="invalid-test",
    check=check,
    summary="In a test file: a value or an assertion that does not fit the module, or an assertion that is false.",
    why="""\
`terraform test` fails. Each `run` is typed against the module that it runs. Its values are also tried on the module
under test, as those of a tfvars file are, unless it expects a failure or overrides something.""",
    before='output "address" {\n  value = "a"\n}\n',
    after='output "host" {\n  value = "a"\n}\n',
    risk="There is no automatic fix.",
    beside={
        "tests/main.tftest.hcl": """\
run "plan" {
  assert {
    condition     = output.host != ""
    error_message = "It has no host."
  }
}
"""
    },
    after_is_by_hand=True,
)
