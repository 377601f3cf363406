import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.name_heuristics import ENVIRONMENT_VARIABLES, is_for_another_program
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.placeholders import foreign_placeholder, is_set_by_script
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.describing import excerpt

_TERRAFORM_REFERENCE = re.compile(r"\$\{(?!(?:var|local|module|data|each|count)\.)")
_STARTS_WITH_REFERENCE = re.compile(r"[$%]\{[\s{~!]*(?:var|local|module|data|each|count|self|path|[a-z0-9]+_\w+)\.")
_FIRST_WORD = re.compile(r"(?<![\w])[^\W\d]\w*")
_DIRECTIVES = ("if", "else", "endif", "for", "endfor")
_NEAR_DIRECTIVES = ("end", "fi", "done", "elif")


def check(context: RuleContext) -> Iterator[Issue]:
    yield from (issue for issue in _issues(context) if not _follows_invalid_escape(context, issue.node))


def _follows_invalid_escape(context: RuleContext, place: tree.Node) -> bool:
    """`"\\${HOME}"` is one mistake, which the rule for backslashes reports."""
    return _is_after_backslash(place) and any(
        remark.place.anchor is place.anchor and remark.place.high == place.low
        for remark in context.remarks("invalid-escape")
    )


def _is_after_backslash(place: tree.Node) -> bool:
    before = place.part(-min(place.low, 2), 0).text
    return before.endswith("\\") and not before[0].isalnum() and before != "\\\\" and before != ":\\"


def _issues(context: RuleContext) -> Iterator[Issue]:
    for remark in context.remarks("placeholder"):
        yield _issue(context, Issue(remark.place, "error", ""), remark.place, is_expression=False)
    for failure in context.failures("name", "reference"):
        if place := foreign_placeholder(context, failure):
            yield _issue(context, context.issue(failure), place)
    for remark in context.remarks("numbered"):
        if not context.versions.in_use.is_legacy and _stands_for_a_group(context, remark):
            issue = _issue(context, Issue(remark.place, "warning", ""), remark.place)
            issue.message = f"`{remark.place.text}` is the number {remark.place.text[2:-1]}, not a group or an argument"
            yield issue


def _stands_for_a_group(context: RuleContext, remark: tree.Remark) -> bool:
    if isinstance(remark.string, tree.Template) and len(remark.string.parts) > 1:
        return True
    call = next((node for node in context.ancestors(remark.place) if isinstance(node, tree.Call)), None)
    return call is not None and call.function == "replace" and call.arguments[-1] is remark.string


def _issue(context: RuleContext, issue: Issue, place: tree.Node, is_expression: bool = True) -> Issue:
    text = place.text
    issue.node, issue.message = place, f"Terraform takes `{excerpt(text)}` for its own {_what(text)}"
    issue.help = f"write `{text[0]}{excerpt(text)}` to pass it on as text"
    if is_expression and not text[2:-1].isdigit():
        issue.help += ", or pass it to the template" if place.path in context.templates else ", or correct the name"
    issue.fixes = partial(_fixes, context, place, is_expression)
    return issue


def _what(text: str) -> str:
    return "interpolation" if text.startswith("$") else "directive"


def _fixes(context: RuleContext, place: tree.Node, is_expression: bool) -> Iterator[Fix]:
    """That it fails does not show what was meant: a name may be a slip, or one that a call forgot to pass."""
    sign, word = place.text[0], _FIRST_WORD.search(place.text)
    name = word[0] if word else ""
    meant = _declared_like(context, place, name)
    if meant and word and is_expression and name.islower():
        yield Fix(f"Replace with `{meant}`", [rewriting.replace(place.part(*word.span()), meant)])
    is_doubtful = _may_be_terraforms(context, place, name) or bool(meant and (name.islower() or not is_expression))
    is_evident = not is_doubtful and (not is_expression or not name or _is_a_shells(context, place, name))
    inner = [found.start() for found in _TERRAFORM_REFERENCE.finditer(place.text) if found.start()]
    edits = [
        rewriting.replace(place.part(-_is_after_backslash(place), 0), sign),
        *(rewriting.insert_before(place.part(at, at), "$") for at in inner),
    ]
    yield Fix(f"Double the `{sign}`", edits, is_evident and not is_expression, is_evident)


def _declared_like(context: RuleContext, place: tree.Node, name: str) -> str | None:
    units = () if place.path in context.templates else context.module_of(place).graph.of_kind("variable", "local")
    addresses = {unit.name: unit.address for unit in units}
    return addresses.get(closest_name(name, addresses) or "")


def _may_be_terraforms(context: RuleContext, place: tree.Node, name: str) -> bool:
    """A reference with a slip in it, a misspelt directive, or a variable that the template is given elsewhere."""
    text = place.text
    if _STARTS_WITH_REFERENCE.match(text):
        return True
    if text[0] == "%" and (" " in text or name in _NEAR_DIRECTIVES or closest_name(name, _DIRECTIVES)):
        return True
    return name in _passed_names(context, place)


def _is_a_shells(context: RuleContext, place: tree.Node, name: str) -> bool:
    """Capitals show it, unless the template's own variables are in capitals too."""
    if is_set_by_script(place, name) or name in ENVIRONMENT_VARIABLES:
        return True
    return is_for_another_program(name) and not any(map(is_for_another_program, _passed_names(context, place)))


def _passed_names(context: RuleContext, place: tree.Node) -> set[str]:
    """The variables that the module's calls of a template pass."""
    units = context.units_around(place) if place.path in context.templates else []
    calls = [
        node
        for unit in units
        for node in tree.walk(unit.declaration)
        if isinstance(node, tree.Call) and node.function == "templatefile" and node.arguments
    ]
    return {name for call in calls for name in context.value_at(call.arguments[-1]).attributes}


RULE = Rule(
    name="unescaped-placeholder",
    check=check,
    summary="A `${…}` or `%{…}` meant for IAM, a shell or another program, which Terraform takes for its own.",
    why="""\
`${aws:username}`, `${HOME}` and `%{http_code}` make Terraform fail. `${1}` is worse: it quietly gives the digit, not
the regular expression's group or the script's argument. `$${` and `%%{` pass them on as text.""",
    before='locals {\n  own_folder = "arn:aws:s3:::drive/${aws:username}/*"\n}\n',
    after='locals {\n  own_folder = "arn:aws:s3:::drive/$${aws:username}/*"\n}\n',
    risk="""\
Safe only for what cannot be Terraform's, such as `${aws:username}`. `${HOME}` and `${1}` need `--unsafe-fixes`. Where
the name may be a slip, or a variable that the template's call forgot, only an editor offers the fix.""",
)
