from collections.abc import Hashable, Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.fixes.unification_repairs import without_extra_brackets
from tfls.inference.facts import Interpolated
from tfls.inference.failures import Failure
from tfls.inference.operations.strings import STARTS_LIKE_JSON
from tfls.language.name_heuristics import adds_a_word
from tfls.language.spelling import closest_name
from tfls.rule_context.absences import cases
from tfls.rule_context.context import RuleContext, rests_on_bundled_schema
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.json_templates import breaking_values
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import OTHER_PROVIDER_VERSION
from tfls.rule_context.structure.near_names import near_miss
from tfls.rule_context.structure.releases import removal_of
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.marks import JsonText, SetKey
from tfls.values.problems import DuplicateKey, MissingKey, Refused, Unparsable
from tfls.workspace.provider_choice import Trust


def check(context: RuleContext) -> Iterator[Issue]:
    for failure in context.failures("type"):
        if not _has_its_own_rule(context, failure):
            yield context.issue(failure, fixes=partial(_for_a_collection, context, failure))
    for case in cases(context, _refuses_a_blank, lambda case: case.failure.site):
        # A blank in a tfvars file is there to be filled in.
        if case.circumstance and case.circumstance.calls and not case.circumstance.tfvars:
            yield context.issue(case.failure)
    for group in context.grouped(context.failures("attribute"), _what_is_missing):
        failure = group[0]
        reads = list(dict.fromkeys(other.node for other in group))
        meant = _meant(failure)
        issue = context.issue(failure, fixes=partial(_renaming, reads, meant, not rests_on_bundled_schema(failure)))
        _explain_splat(context, issue, failure)
        issue.related += (
            [(failure.values[0].declared, "the type is declared here")] if failure.values[0].declared else []
        )
        issue.related += [(read, "read here too") for read in reads[1:]]
        if removal := removal_of(context, failure.node):
            issue.notes.append(removal)
        elif rests_on_bundled_schema(failure) and not meant and context.trust_in(failure.node) < Trust.FULL:
            # Attributes come and go between provider versions, so only a likely typo is worth a warning.
            issue.doubts.append(OTHER_PROVIDER_VERSION)
        yield issue


def _refuses_a_blank(failure: Failure) -> bool:
    return failure.kind == "type" and failure.is_blank and isinstance(failure.problem, Refused | Unparsable)


def _what_is_missing(failure: Failure) -> Hashable:
    assert isinstance(failure.problem, MissingKey)
    return failure.problem.name, failure.problem.owner.type


def _explain_splat(context: RuleContext, issue: Issue, failure: Failure) -> None:
    if isinstance(failure.node, tree.GetAttr) and isinstance(failure.node.base, tree.SplatItem):
        splat = next(node for node in context.ancestors(failure.node) if isinstance(node, tree.Splat))
        if any(failure.node.name in part.attributes for part in failure.values[0].parts):
            issue.notes.append("a splat takes an object or a map as one element, and does not go through its values")
            issue.help = "put `values` around it first"
            issue.fixes = lambda: [Fix("Go through its values", rewriting.wrap(splat.base, "values(", ")"))]


def _has_its_own_rule(context: RuleContext, failure: Failure) -> bool:
    """Whether the failure follows from a cause that another rule reports."""
    return any(
        any(use.node is failure.node for _, use in context.uses(SetKey))
        if isinstance(mark, SetKey)
        else isinstance(mark, JsonText)
        and any(fact.node is mark.producer and breaking_values(fact) for fact in context.facts(Interpolated))
        for value in failure.values
        for mark in value.marks
    )


def _meant(failure: Failure) -> str | None:
    if not isinstance(failure.node, tree.GetAttr):
        return None
    name = failure.node.name
    closest = (near_miss if rests_on_bundled_schema(failure) else closest_name)(name, failure.values[0].attributes)
    # A provider's newer attribute is often an older one with a word added.
    is_relative = closest and rests_on_bundled_schema(failure) and adds_a_word(closest, name)
    return None if is_relative else closest


def _renaming(reads: list[tree.Node], meant: str | None, is_evident: bool) -> Iterator[Fix]:
    if meant:
        edits = [rewriting.replace(read.name_place, meant) for read in reads if isinstance(read, tree.GetAttr)]
        yield Fix(f"Read `{meant}`", edits, is_evident=is_evident)


def _for_a_collection(context: RuleContext, failure: Failure) -> Iterator[Fix]:
    node = failure.node
    yield from without_extra_brackets(failure)
    match context.ancestors(node), failure.values:
        case [tree.For(key=key, value=grouped), *_], _ if key is node and isinstance(failure.problem, DuplicateKey):
            yield Fix("Group the values with `...`", [rewriting.insert_after(grouped, "...")])
        case [tree.Call(name="merge" | "max" | "min", arguments=[_], expands=False), *_], [value] if (
            value.kind in types.ORDERED
        ):
            yield Fix("Pass its elements as arguments, with `...`", [rewriting.insert_after(node, "...")])
        case [tree.Interpolation() as hole, tree.Template(parts=parts, form=form), *_], [value] if (
            value.kind not in types.PRIMITIVE
        ):
            is_json = bool(STARTS_LIKE_JSON.match(tree.string_of(parts[0]) or "")) or ".json" in node.path.suffixes[:-1]
            quoted = hole.part(-1, len(hole.text) + 1)
            unquoting = [rewriting.replace(quoted, f"${{jsonencode({node.text})}}")]
            is_quoted = is_json and form != "quoted" and quoted.text == f'"{hole.text}"'
            edits = unquoting if is_quoted else rewriting.wrap(node, "jsonencode(", ")")
            yield Fix("Write it as JSON", edits, is_evident=is_json)
            if value.kind in types.ORDERED:
                yield Fix("Join it with commas", rewriting.wrap(node, 'join(",", ', ")"), is_evident=False)


RULE = Rule(
    name="type-error",
    check=check,
    summary="An argument, operand, index or attribute that Terraform refuses, or a collection in a string.",
    why="""\
Terraform fails whenever it evaluates the expression. Nothing is reported inside `try` or `can`, or in a branch that
is never taken. It is a warning if it fails only with the module's defaults, its tfvars or one call's arguments; if it
lies in a block that only some inputs switch on; or on the word of a bundled provider schema.""",
    before="locals {\n  probe = { timeout = 5 }\n  limit = local.probe.timeuot * 2\n}\n",
    after="locals {\n  probe = { timeout = 5 }\n  limit = local.probe.timeout * 2\n}\n",
    risk="A fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
