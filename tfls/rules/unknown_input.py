from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies, rewriting
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import listed
from tfls.syntax import tree
from tfls.types.printing import format_key


def check(context: RuleContext) -> Iterator[Issue]:
    unit, inputs = context.unit, context.unit_inputs
    if not unit or not inputs or inputs.module.is_damaged():
        return
    variables, generated = inputs.module.inputs(), context.units.additions(unit).generated
    own = {name: at for name, at in inputs.places.items() if at.path == unit.path and at.key.text.strip('"') == name}
    unknown = {name: place for name, place in own.items() if name not in variables and not generated.may_mention(name)}
    unset = [name for name in variables if name not in own]
    others = []
    for name, place in unknown.items():
        if meant := closest_name(name, unset) or next((one for one in unset if one == name.replace("-", "_")), None):
            message = f"`{name}` is dropped, as the module has no such variable; did you mean `{meant}`?"
            fix = Fix(f"Rename it to `{meant}`", [rewriting.replace(place.key, format_key(meant))])
            yield Issue(place.key, "warning", message, help=f"rename it to `{meant}`", fixes=partial(list, [fix]))
        else:
            others.append(place)
    yield from [_dropped(others)] if others else ()


def _dropped(places: list[tree.Attribute]) -> Issue:
    names = [place.name for place in places]
    ending = "are dropped, as the module lacks them" if names[1:] else "is dropped, as the module has no such variable"
    related: list[tuple[tree.Node, str]] = [(place.key, "set here") for place in places[1:]]
    fixes = partial(_removal, places)
    return Issue(places[0].key, "warning", f"{listed(names)} {ending}", related=related, fixes=fixes, names=names)


def _removal(places: list[tree.Attribute]) -> Iterator[Fix]:
    fixes = [fix for place in places for fix in bodies.removing("", place)]
    if len(fixes) == len(places):
        yield Fix("Remove what is dropped", [edit for fix in fixes for edit in fix.edits], is_evident=False)


RULE = Rule(
    name="unknown-input",
    check=check,
    summary="An input of a Terragrunt unit for which its module has no variable.",
    why="""\
Terraform passes over a `TF_VAR_*` that it has no use for, so a misspelt input leaves its variable at the default. An
input that comes from an included file is not reported, since it may be there for other units.""",
    file="terragrunt.hcl",
    before='inputs = {\n  allowed-peers = ["billing"]\n}\n',
    after='inputs = {\n  allowed_peers = ["billing"]\n}\n',
    beside={"main.tf": 'variable "allowed_peers" {\n  type    = list(string)\n  default = []\n}\n'},
    risk="The new name is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
