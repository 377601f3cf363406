from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.yaml_sources import decoded_yaml, retyped
from tfls.syntax.tree import Node
from tfls.values.describing import excerpt


def check(context: RuleContext) -> Iterator[Issue]:
    for call, sources in decoded_yaml(context).items():
        found = [(source, scalar, new) for source in sources for scalar in source.scalars if (new := retyped(scalar))]
        if found:
            source, scalar, new = found[0]
            what = f"{'the key ' * scalar.is_key}`{excerpt(scalar.text)}`"
            more = f", and {len(found) - 1} more change too" if len(found) > 1 else ""
            places = [place for source, scalar, _ in found if (place := source.place_of(scalar))]
            yield Issue(
                call.children()[0],
                "warning",
                f"in {source.name}, {what} is read as `{excerpt(new)}`{more}",
                help="put it in quotes",
                related=[(place, "written here") for place in places],
                fixes=partial(_fixes, places),
            )


def _fixes(places: list[Node]) -> Iterator[Fix]:
    if places:
        yield Fix("Put it in quotes", [rewriting.replace(place, f'"{place.text}"') for place in places])


RULE = Rule(
    name="retyped-yaml",
    check=check,
    summary="Unquoted YAML that `yamldecode` turns into a bool, a number or a time, where text was meant.",
    why="""\
The key `on` becomes `"true"`, the country `NO` becomes `false`, version `3.10` becomes `3.1`, account `0042` becomes
`42`, and version `2012-10-17` gains a time of day. `enabled: yes` and `price: 2.50` are left alone.""",
    before='output "job" {\n  value = yamldecode(<<-EOT\n    python: 3.10\n  EOT\n  )\n}\n',
    after='output "job" {\n  value = yamldecode(<<-EOT\n    python: "3.10"\n  EOT\n  )\n}\n',
    risk="It changes the value, and edits the YAML file, so it needs `--unsafe-fixes`.",
)
