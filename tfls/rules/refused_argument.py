from collections.abc import Iterator

from tfls.rule_context import severity
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.provider_refusals import ProviderRefusal
from tfls.rule_context.rule import Rule
from tfls.values.describing import excerpt

_MOST_OTHERS = 3
_MAY_HAVE_NO_INSTANCE = severity.Doubt("hint", "it is not known whether this block has an instance then")


def check(context: RuleContext) -> Iterator[Issue]:
    alike: dict[object, list[ProviderRefusal]] = {}
    for refusal in context.refusals:
        alike.setdefault((refusal.place.path, refusal.place.start, refusal.circumstance), []).append(refusal)
    for first, *others in alike.values():
        issue = _issue(first)
        more = dict.fromkeys(one.words for one in others if one.words != first.words)
        issue.notes += [f"it also says: {words}" for words in list(more)[:_MOST_OTHERS]]
        yield issue


def _issue(refusal: ProviderRefusal) -> Issue:
    circumstance = refusal.circumstance
    subject = f"{refusal.provider} refuses `{excerpt(refusal.address, 120)}`"
    issue = Issue(refusal.place, "error", f"{subject}: {refusal.words}", circumstance=circumstance)
    issue.withheld_message = f"{refusal.provider} refuses this"
    issue.related += [(origin, "the value is written here") for origin in refusal.origins]
    if circumstance:
        issue.related += [(call.name_place, "called here") for call in reversed(circumstance.calls)]
        issue.doubts.append(severity.FOR_SOME_INPUTS if refusal.is_planned else _MAY_HAVE_NO_INSTANCE)
    elif not refusal.is_planned:
        issue.doubts.append(severity.NO_INSTANCE_YET)
    return issue


_EXAMPLE = """\
variable "suffix_length" {
  type = number
}

resource "random_string" "suffix" {
  length = var.suffix_length
}
"""
RULE = Rule(
    name="refused-argument",
    check=check,
    summary="An argument that the provider's own checks refuse. Only `tfls check --validate` finds it.",
    why="""\
Terraform fails at plan: the value is not among those allowed, is too long, or excludes or needs another argument.
`terraform validate` misses it whenever the value comes through a variable, a module call or `each`.

It is an error if it holds for any inputs, and a warning if it takes an environment or a call.""",
    before="suffix_length = 0\n",
    after="suffix_length = 8\n",
    risk="There is no automatic fix.",
    beside={"main.tf": _EXAMPLE},
    file="terraform.tfvars",
    after_is_by_hand=True,
    needs_providers=True,
)
