"""The findings of one module, after settings and ignores."""

import contextlib
import functools
import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tfls.checking.baseline import has_baseline, without_known
from tfls.checking.catalog import RULES
from tfls.checking.failing_inputs import failing_inputs
from tfls.checking.findings import Finding, Location, gravest_first, in_order
from tfls.checking.ignores import not_ignored
from tfls.checking.proving import proven
from tfls.checking.subjects import modules_checked_in
from tfls.checking.triggers import environments_of, triggers_of
from tfls.checking.withholding import discreet, secrets_beside
from tfls.fixes.vetting import vetted
from tfls.inference.examples.search import ExampleSearch
from tfls.inference.modules.evaluation import Evaluation
from tfls.language.addresses import address_of
from tfls.rule_context.completeness import as_far_as_known
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import severity_of
from tfls.scenarios.listing import scenarios_of
from tfls.scenarios.scenario import evaluation_of
from tfls.syntax.tree import Attribute, Block, Node, enclosing
from tfls.workspace.workspace import Workspace

_log = logging.getLogger(__name__)
_MOST_RELATED = 8


def check_module(
    workspace: Workspace,
    folder: Path,
    wants_fixes: Callable[[Finding], bool] | None = None,
    searches: bool = True,
    only_evident: bool = False,
    wants_hints: bool = True,
) -> list[Finding]:
    """The findings for which `wants_fixes` holds come with their fixes, each proved by inferring again.

    Unless it `searches`, only the examples that are known already are reported. Unless it `wants_hints`, it
    leaves out those that make no difference to an ignore or the baseline.
    """
    for _ in search_steps(workspace, folder) if searches else ():
        pass
    modules = modules_checked_in(workspace, folder)
    wants_hints = wants_hints or has_baseline(workspace, folder)
    contexts = (RuleContext(workspace, module) for module in modules)
    found = [one for context in contexts for one in _findings(context, folder, wants_hints) if one]
    issues = {replace(finding, triggers=()): (context, issue) for finding, context, issue in found}
    findings = without_known(workspace, folder, [*dict.fromkeys(finding for finding, _, _ in found)])
    if not wants_fixes:
        return gravest_first(findings)
    # Proving a fix edits the tree, so every fix is worked out before any is proved.
    firsts = {one.cause: one for one in reversed(in_order(findings))}
    wanted = {one.cause: issues[replace(one, triggers=())] for one in firsts.values() if wants_fixes(one)}
    fixes = {cause: _fixes(*origin, only_evident) for cause, origin in wanted.items()}
    drafts = [replace(one, fixes=fixes.get(one.cause, ())) for one in gravest_first(findings)]
    with contextlib.ExitStack() as stack:
        for module in modules:
            stack.enter_context(module.kept(ExampleSearch).trying_edits())
        return proven(workspace, drafts, lambda other: check_module(workspace, other, searches=other == folder))


def check_steps(workspace: Workspace, folder: Path) -> Generator[None, None, list[Finding]]:
    """A check with no search, in steps between which a server can answer requests. An edit makes the rest void."""
    yield from inference_steps(workspace, folder)
    findings: dict[Finding, None] = {}
    for module in modules_checked_in(workspace, folder):
        for found in _findings(RuleContext(workspace, module), folder):
            findings.update({found[0]: None} if found else {})
            yield
    return gravest_first(without_known(workspace, folder, list(findings)))


def inference_steps(workspace: Workspace, folder: Path) -> Iterator[None]:
    """Infers all that the rules will ask for, a unit at a time."""
    for module in modules_checked_in(workspace, folder):
        yield from _steps_through(module.generic)
        for scenario in scenarios_of(workspace, module):
            yield from _steps_through(evaluation_of(module, scenario))


def _steps_through(evaluation: Evaluation) -> Iterator[None]:
    steps_of = evaluation.module.host.pauses.steps_of
    for key in evaluation.stale_keys():
        yield from steps_of(functools.partial(evaluation.result, key))
    for memo in evaluation.noteworthy():
        # The rules leave out the facts that the module has for any inputs.
        if memo.facts and evaluation.base:
            yield from steps_of(functools.partial(evaluation.base.result, memo.unit.key))
        for child in evaluation.children(memo.unit.key) if memo.specialized else ():
            yield from _steps_through(child)


def search_steps(workspace: Workspace, folder: Path) -> Iterator[None]:
    """The search for examples, in steps between which a server can answer requests."""
    for search in (module.kept(ExampleSearch) for module in modules_checked_in(workspace, folder)):
        try:
            yield from search.steps()
        except Exception as error:
            search.give_up()
            _report_internal_error(workspace, folder, "the search for examples", error)


def refusals_as_findings(context: RuleContext, folder: Path) -> list[Finding]:
    """For the context's `refusals`, before the baseline."""
    return [finding for finding, _ in found_by((one for one in RULES.values() if one.needs_providers), context, folder)]


def found_by(rules: Iterable[Rule], context: RuleContext, folder: Path) -> Iterator[tuple[Finding, Issue]]:
    """Before the baseline."""
    chosen = (rule for rule in rules if context.workspace.settings(folder).rules.get(rule.name) != "off")
    return filter(None, (_finding(context, folder, rule, issue) for rule in chosen for issue in _issues(rule, context)))


def faulty_places(context: RuleContext) -> list[Node]:
    """Where the rules find an error or a warning, be it ignored or in the baseline."""
    settings = context.workspace.settings(context.folder)
    rules = (rule for rule in _own_rules() if settings.rules.get(rule.name) != "off")
    issues = (issue for rule in rules for issue in _issues(rule, context))
    return [issue.node for issue in issues if severity_of(issue.claim, issue.doubts) != "hint"]


def _own_rules() -> list[Rule]:
    return [rule for rule in RULES.values() if not rule.needs_providers]


def _findings(
    context: RuleContext, folder: Path, wants_hints: bool = True
) -> Iterator[tuple[Finding, RuleContext, Issue] | None]:
    """None marks the end of each rule. Of a module that a unit completes, only what the unit adds to it counts."""
    settings = context.workspace.settings(folder)
    has_all_examples = context.module.kept(ExampleSearch).is_done
    is_checked_elsewhere = not context.terragrunt and context.folder != folder
    for rule in sorted(_own_rules(), key=lambda rule: rule.runs_last):
        for issue in _issues(rule, context) if settings.rules.get(rule.name) != "off" else ():
            places = (issue.node, *(place for place, _ in issue.related))
            if is_checked_elsewhere and all(place.path.is_relative_to(context.folder) for place in places):
                continue
            is_wanted = wants_hints or not _is_an_idle_hint(context, folder, issue)
            if is_wanted and (found := _finding(context, folder, rule, issue)):
                yield found[0], context, found[1]
        context.rules_run |= {rule.name} if has_all_examples and settings.rules.get(rule.name) != "off" else set()
        yield None


def _is_an_idle_hint(context: RuleContext, folder: Path, issue: Issue) -> bool:
    """An ignore that covers a hint is in use, and one that covers nothing is told in a hint."""
    if severity_of(issue.claim, issue.doubts) != "hint" or context.workspace.settings(folder).ignore:
        return False
    return not context.document_of(_placed(context, issue)[0]).mentions_tfls


def _finding(context: RuleContext, folder: Path, rule: Rule, issue: Issue) -> tuple[Finding, Issue] | None:
    """None if the settings or an ignore hide it."""
    workspace, node = context.workspace, _placed(context, issue)[0]
    settings = workspace.settings(folder)
    # A caller does not report in a child what the child's own settings switch off.
    is_off = workspace.settings(node.path.parent).rules.get(rule.name) == "off"
    if is_off or workspace.is_read_only(node.path) or settings.excludes(node.path):
        return None
    may_have_a_fix, issue = issue.may_have_a_fix, discreet(context, rule, issue)
    around = enclosing(context.document_of(node).items, node.start, node.end)
    finding = Finding(
        rule.name,
        severity_of(issue.claim, issue.doubts, settings.rules.get(rule.name)),
        f"{issue.circumstance.phrase}, {issue.message}" if issue.circumstance else issue.message,
        Location.of(node),
        folder,
        _address(around),
        (*issue.notes, *(doubt.note for doubt in issue.doubts if doubt.note)),
        issue.help,
        _placed(context, issue)[1],
        example=failing_inputs(issue.example) if issue.example else None,
        overlaps=rule.overlaps,
        triggers=triggers_of(context, folder, issue, node.path),
        environments=environments_of(context, issue),
        secrets=tuple(secrets_beside(context, node)),
        may_have_a_fix=may_have_a_fix,
    )
    left = not_ignored(context, finding, context.document_of(node), around)
    return (replace(finding, triggers=left), issue) if left else None


def _placed(context: RuleContext, issue: Issue) -> tuple[Node, tuple[tuple[Location, str], ...]]:
    """A fault in a downloaded module, or in a generated file, is shown where the user's own code meets it."""
    written_at = context.workspace.terragrunt.written_at
    related = [(written_at(place), text) for place, text in dict.fromkeys(issue.related)]
    if context.workspace.is_read_only((node := written_at(issue.node)).path):
        node = next((place for place, _ in related if not context.workspace.is_read_only(place.path)), node)
        related.insert(0, (issue.node, "the cause is here"))
    if (unit := context.terragrunt and context.terragrunt.place.included_by) and unit.document.items:
        related.append((unit.document.items[0], "included by this unit"))
    return node, tuple((Location.of(place), text) for place, text in related[:_MOST_RELATED])


def _address(around: list[Node]) -> str | None:
    match around:
        case [Block(name="locals"), Attribute() as declaration, *_] | [Block() as declaration, *_]:
            return address_of(declaration)
    return None


def _issues(rule: Rule, context: RuleContext) -> list[Issue]:
    try:
        return [*filter(None, (as_far_as_known(context, one, rule.needs_every_file) for one in rule.check(context)))]
    except Exception as error:
        _report_internal_error(context.workspace, context.folder, f"the rule {rule.name}", error)
        return []


def _fixes(context: RuleContext, issue: Issue, only_evident: bool) -> tuple[Fix, ...]:
    try:
        is_read_only = context.workspace.is_read_only
        fixes = [fix for fix in vetted(context, issue) if not any(is_read_only(edit.path) for edit in fix.edits)]
    except Exception as error:
        _report_internal_error(context.workspace, context.folder, "a fix", error)
        return ()
    is_generated = context.document_of(issue.node).is_generated
    return tuple(
        replace(fix, is_safe=False) if is_generated else fix for fix in fixes if fix.is_evident or not only_evident
    )


def _report_internal_error(workspace: Workspace, folder: Path, what: str, error: Exception) -> None:
    _log.exception("internal error in %s, in %s", what, folder)
    workspace.report(f"internal error, so {what} is left out in {folder}: {type(error).__name__}")
