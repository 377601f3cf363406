import re
from collections.abc import Iterator, Mapping
from functools import partial

from tfls.documents.flaws import Ungrammatical, UnknownKey, UnknownWord, WrongType
from tfls.documents.parts import Spot
from tfls.documents.shapes import Grammar, described
from tfls.fixes.document_repairs import respelt, retyped
from tfls.rule_context.context import RuleContext
from tfls.rule_context.document_flaws import issues_about, quoted
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule

_POLICIES: Mapping[Grammar, str] = {
    "identity": "an identity policy",
    "trust": "a trust policy",
    "resource": "a resource policy",
    "bucket": "a bucket policy",
    "any": "a policy",
}


def check(context: RuleContext) -> Iterator[Issue]:
    yield from issues_about(context, WrongType, _wrong_type)
    yield from issues_about(context, UnknownKey, partial(_unknown_key, context))
    yield from issues_about(context, UnknownWord, _unknown_word)
    yield from issues_about(context, Ungrammatical, _ungrammatical, "compare this one")


def _wrong_type(spot: Spot, problem: WrongType) -> Issue:
    whole = quoted(problem.key) if problem.key else "this document"
    subject = f"an element of {whole}" if problem.is_element else whole
    wanted, found = described(problem.wanted), described([problem.found])
    is_out_of_range = problem.found == "number" and "integer" in problem.wanted
    kinds = f"must be {wanted}{' of 32 bits, with no point' if is_out_of_range else f', and is {found}'}"
    issue = Issue(spot.node, "warning", f"{subject} {kinds}", withheld_message=f"a part of this document {kinds}")
    issue.notes.append("nothing converts the types inside a JSON document")
    if problem.is_element and problem.found == "array":
        issue.help = "join the lists with `concat` or `flatten`"
    issue.fixes = partial(retyped, spot, problem)
    return issue


def _unknown_key(context: RuleContext, spot: Spot, problem: UnknownKey) -> Issue:
    outcome = "so the provider drops it" if problem.is_dropped else "so AWS refuses it"
    lacks = f"{'a container definition' if problem.is_dropped else 'a policy'} has no"
    return Issue(
        spot.node,
        "hint" if problem.is_dropped and _is_set_on_the_task(context, problem.key) else "warning",
        f"{lacks} key {quoted(problem.key)} here, {outcome}{_guess(problem.meant)}",
        fixes=partial(respelt, spot, problem.key, problem.meant),
        withheld_message=f"{lacks} such key here, {outcome}",
    )


def _is_set_on_the_task(context: RuleContext, key: str) -> bool:
    """Whether a container only repeats an argument that each task definition has, such as its `network_mode`."""
    argument = re.sub("(?=[A-Z])", "_", key).lower()
    tasks = [unit for address, unit in context.graph.declared.items() if address.startswith("aws_ecs_task_definition.")]
    return bool(tasks) and all(task.attribute(argument) for task in tasks)


def _unknown_word(spot: Spot, problem: UnknownWord) -> Issue:
    if not problem.key:
        message = f"{quoted(problem.word)} is not a condition operator{_guess(problem.meant)}"
    else:
        choice = _guess(problem.meant) or f"; it takes {' or '.join(map(quoted, problem.words))}"
        message = f"{quoted(problem.key)} cannot be {quoted(problem.word)}{choice}"
    fixes = partial(respelt, spot, problem.word, problem.meant)
    return Issue(spot.node, "warning", message, fixes=fixes, withheld_message="AWS has no such word in this place")


def _ungrammatical(spot: Spot, problem: Ungrammatical) -> Issue:
    policy, key, other = _POLICIES[problem.grammar], problem.key, quoted(problem.other)
    owner = "this" if key == "Statement" else "this statement"
    message = {
        "missing": f"{owner} has no `{key}`, which {policy} requires",
        "forbidden": f"{policy} takes no `{key}`",
        "both": f"a statement cannot have both `{key}` and {other}",
        "unlike the others": f"this statement has no `{key}` and others have one, which no kind of policy allows",
        "sid": f"the `Sid` of {policy} takes only letters and digits, so AWS refuses {other}",
        "repeated sid": f"another statement has the `Sid` {other}, which {policy} does not allow",
        "not sts": f"{policy} takes only actions of `sts`, so AWS refuses {other}",
    }[problem.fault]
    return Issue(spot.node, "warning", message, withheld_message=f"{policy} cannot have this `{key}`, or lack it")


def _guess(meant: str | None) -> str:
    return f"; did you mean `{meant}`?" if meant else ""


_TASK = """\
resource "aws_ecs_task_definition" "web" {
  family = "web"
  container_definitions = jsonencode([{
    name         = "web"
    image        = "nginx"
    portMappings = [{ containerPort = %s }]
  }])
}
"""
RULE = Rule(
    name="invalid-document",
    check=check,
    summary="A container definition or an IAM policy with a wrong type, key or word, or against its grammar.",
    why="""\
To Terraform such a document is a string, so nothing converts `"80"` to `80` inside it. The provider refuses a
container's wrong type, and drops a key that it does not know without a word. AWS refuses a policy at the apply: for a
wrong key, `Effect`, `Version` or condition operator, a list inside a list, or a `Principal` or a `Resource` that its
kind of policy requires or forbids. A dropped key that repeats an argument of the task definition is a hint.
See [Documents](../documents.md).""",
    before=_TASK % "var.port",
    after=_TASK % "tonumber(var.port)",
    beside={"variables.tf": 'variable "port" {\n  type = string\n}\n'},
    risk="A key that was dropped starts to apply, so every fix needs `--unsafe-fixes`.",
)
