from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.pattern_text import looks_like_a_pattern
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import is_text_search, notable, text_literal
from tfls.syntax import tree
from tfls.values.describing import excerpt

_TEXT_COMES_LAST = {"split": "separator", "regex": "pattern", "regexall": "pattern"}


def check(context: RuleContext) -> Iterator[Issue]:
    for call in filtered(context, notable(context, tree.Call), _searched_by_mistake):
        name, text = call.function, _searched_by_mistake(context, call)
        order = f"the {_TEXT_COMES_LAST[name]} first" if name in _TEXT_COMES_LAST else "the text to search first"
        message = f"`{name}` takes {order}, so this searches in `{excerpt(repr(text)[1:-1])}`"
        yield Issue(call, "warning", message, help="swap the arguments", fixes=partial(_fixes, call))


def _searched_by_mistake(context: RuleContext, call: tree.Call) -> str | None:
    name, given = call.function, call.arguments
    if not is_text_search(call) or len(given) != 2 + (name == "replace"):
        return None
    searched, sought = (given[1], given[0]) if name in _TEXT_COMES_LAST else (given[0], given[-1])
    text, other = (tree.string_of(text_literal(context, node)) for node in (searched, sought))
    return text if text and _is_meant_to_be_sought(name, text, other) else None


def _is_meant_to_be_sought(function: str, text: str, other: str | None) -> bool:
    if other is not None and (text not in other or text == other):
        return False
    if function in ("regex", "regexall"):
        return other is None and looks_like_a_pattern(text) and " " not in text and "://" not in text
    is_separator = len(text) <= 4 and not any(map(str.isalnum, text))
    if function in ("startswith", "trimprefix"):
        return not text[-1].isalnum()
    if function in ("endswith", "trimsuffix"):
        return not text[0].isalnum()
    return is_separator and (function != "strcontains" or len(text) == 1)


def _fixes(call: tree.Call) -> Iterator[Fix]:
    given = call.arguments
    edits = [rewriting.replace(place, rewriting.source(given[at - 1])) for at, place in enumerate(given)]
    yield Fix("Swap the arguments", edits)


RULE = Rule(
    name="swapped-arguments",
    check=check,
    summary="A separator, a pattern or a prefix that stands where a function takes the text to search.",
    why="""\
Both arguments are strings, so Terraform accepts either order. `split`, `regex` and `regexall` take the text last;
`replace`, `startswith`, `endswith`, `strcontains`, `trimprefix` and `trimsuffix` take it first.""",
    before='output "parts" {\n  value = split(terraform.workspace, "-")\n}\n',
    after='output "parts" {\n  value = split("-", terraform.workspace)\n}\n',
    risk="It changes the value, so it needs `--unsafe-fixes`.",
)
