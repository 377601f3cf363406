from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.absences import FailingCase
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.taint_cases import tainted_cases
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for case, issue in tainted_cases(context, "unknown"):
        issue.notes.append("Terraform must know the instances when it plans, so this fails until the source exists")
        is_count = case.failure.use.role in ("count", "enabled")
        issue.help = (
            "decide by a flag or a length that is known"
            if is_count
            else "use keys that are known, with the unknown as values"
        )
        issue.fixes = partial(_fixes, case)
        yield issue


def _fixes(case: FailingCase) -> Iterator[Fix]:
    nodes = (node for item in case.unit.items for node in tree.walk(item))
    keys = [node for node in nodes if tree.dotted_name(node) == "each.key"]
    match tree.unwrap(case.failure.node):
        case tree.Call(function="toset", arguments=[elements], expands=False) as call if (
            case.failure.use.role == "for_each"
        ):
            index, item = (rewriting.fresh_name(name, call) for name in ("index", "item"))
            by_index = f"{{ for {index}, {item} in {rewriting.source(elements, True)} : {index} => {item} }}"
            edits = [rewriting.replace(call, by_index), *(rewriting.replace(key, "each.value") for key in keys)]
            if not rewriting.has_comment(call):
                yield Fix("Key the instances by index", edits)


RULE = Rule(
    name="unknown-until-apply",
    check=check,
    summary="A `count`, or the keys of a `for_each`, that depend on a value which is known only after apply.",
    why="""\
The first plan fails, though it works once the resource exists, so the fault tends to show in a new environment. The
sources are the attributes that a resource computes and its configuration does not set, `timestamp`, `uuid` and
`bcrypt`, through any locals and module calls. A data source is one too, if an argument of it or what it `depends_on` is
unknown. From Terraform 1.6 on, a value that cannot be null settles `!= null`.""",
    before="""\
resource "terraform_data" "access" {
  for_each = toset([terraform_data.web.id])
}
""",
    after="""\
resource "terraform_data" "access" {
  for_each = { for index, item in [terraform_data.web.id] : index => item }
}
""",
    beside={"web.tf": 'resource "terraform_data" "web" {}\n'},
    risk="""\
Instances that exist get new keys, and are replaced unless you move them, so it needs `--unsafe-fixes`.""",
)
