"""Why Terraform would refuse a plan: for what the plan meets, or already for how a module is written."""

from collections.abc import Iterator
from functools import partial

from tfls.checking.catalog import RULES
from tfls.checking.checker import found_by
from tfls.inference.modules.module import Module
from tfls.plan.planning import Plan, Refusal
from tfls.rule_context.completeness import evidence_of_missing_parts
from tfls.rule_context.context import RuleContext
from tfls.rule_context.severity import severity_of
from tfls.syntax import tree
from tfls.values.problems import Undeclared
from tfls.workspace.workspace import Workspace

# An error of these stops Terraform whatever the inputs, also in a block that has no instance.
_ABOUT_THE_TEXT = (
    "block-or-argument", "conflicting-versions", "duplicate-declaration", "invalid-address", "invalid-condition",
    "invalid-label", "invalid-meta-argument", "invalid-override", "invalid-setting", "missing-argument", "out-of-scope",
    "provider-wiring", "read-only-argument", "repeated-block", "unknown-argument", "unknown-type",
    "unsupported-feature", "variable-not-allowed",
)  # fmt: skip


def refusals_of(workspace: Workspace, plan: Plan) -> list[Refusal]:
    met = {one.place for one in plan.refusals}
    each = (
        workspace.files.remembered(("refused text", *asked), partial(_of_the_text, workspace, *asked))
        for asked in ((module, module is plan.root) for module in workspace.descendants(plan.root))
    )
    return [*plan.refusals, *(one for refusals in each for one in refusals if one.place not in met)]


def sure_among(workspace: Workspace, plan: Plan, refusals: list[Refusal]) -> list[Refusal]:
    """None in a folder that a tool may yet complete."""
    if not refusals:
        return []
    context = RuleContext(workspace, plan.root)
    if evidence := evidence_of_missing_parts(context):
        plan.not_planned.setdefault((), f"its folder may not be whole: {evidence[0].why}")
        return []
    problems = ((one, one.failure and one.failure.problem) for one in refusals)
    return [one for one, why in problems if not (isinstance(why, Undeclared) and context.may_be_generated(why.address))]


def _of_the_text(workspace: Workspace, module: Module, is_root: bool) -> list[Refusal]:
    """Terraform passes over the backend of a child."""
    if module.environment.terragrunt:
        return []
    context = RuleContext(workspace, module, infers=False)
    return [one for one in _errors(context) if is_root or not any(map(_is_a_backend, context.ancestors(one.place)))]


def _is_a_backend(node: tree.Node) -> bool:
    return isinstance(node, tree.Block) and node.name in ("backend", "cloud")


def _errors(context: RuleContext) -> Iterator[Refusal]:
    """A plan reads no test, nor the tfvars of other environments."""
    paths = {document.path for document in context.configuration}
    for finding, issue in found_by((RULES[name] for name in _ABOUT_THE_TEXT), context, context.folder):
        if severity_of(issue.claim, issue.doubts) == "error" and issue.node.path in paths:
            yield Refusal(finding.address or "", finding.message, issue.node)
