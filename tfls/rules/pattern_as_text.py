import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.functions.patterns import compile_pattern
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.pattern_text import looks_like_a_pattern
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import is_text_search, notable, text_literal
from tfls.syntax import tree
from tfls.types.printing import quote
from tfls.values.describing import excerpt

_WITH_FLAGS = re.compile(r"/(.+)/(g|gi|ig|gm|i)")
_ANCHORED_IN_SLASHES = re.compile(r"/(\^.*|.*\$)/")


def check(context: RuleContext) -> Iterator[Issue]:
    for call in filtered(context, notable(context, tree.Call), _may_be_mistaken):
        place, text = _sought(context, call)
        found = _mistake(call, text) if text else None
        if text and found and (call.function != "replace" or text == "//" or not _occurs(context, call, text)):
            yield Issue(place, "warning", found[0], help=found[1], fixes=partial(_fixes, context, place, found[2]))


def _may_be_mistaken(context: RuleContext, call: tree.Call) -> bool:
    text = _sought(context, call)[1] if is_text_search(call) else None
    return bool(text and _mistake(call, text))


def _sought(context: RuleContext, call: tree.Call) -> tuple[tree.Node, str | None]:
    place = call.arguments[0 if call.function in ("split", "regex", "regexall") else 1]
    return place, tree.string_of(text_literal(context, place))


def _mistake(call: tree.Call, text: str) -> tuple[str, str, str | None] | None:
    """What happens, what to do, and the text that was meant."""
    name, shown = call.function, excerpt(text)
    if name in ("regex", "regexall"):
        inner = _ANCHORED_IN_SLASHES.fullmatch(text)
        message = f"`{name}` takes the slashes as text to match, so this pattern never matches"
        return (message, "remove the slashes", inner[1]) if inner and not inner[1].endswith("\\$") else None
    if name == "replace" and len(text) > 1 and text[0] == text[-1] == "/":
        message = "`//` is an empty pattern, which matches between any two characters"
        return (message, "write `////` for two slashes", "////") if text == "//" else None
    flagged = _WITH_FLAGS.fullmatch(text)
    is_pattern = looks_like_a_pattern(flagged[1] if flagged else text) or _escapes_a_dot(call, text)
    if not is_pattern or isinstance(compile_pattern(text), str):
        return None
    message = f"`{name}` looks for the very text `{shown}`, and does not take it as a pattern"
    if name != "replace":
        return message, "use `regex`, `regexall`, or `replace` with a pattern between slashes", None
    if flagged:
        modes = flagged[2].replace("g", "")
        return message, "nothing may follow the last slash", f"/{f'(?{modes})' * bool(modes)}{flagged[1]}/"
    return message, "put it between slashes", None if "/" in (text[0], text[-1]) else f"/{text}/"


def _escapes_a_dot(call: tree.Call, text: str) -> bool:
    """Unless the call is there to take the backslash away."""
    return text == "\\." and "." not in (tree.string_of(call.arguments[-1]) or "")


def _occurs(context: RuleContext, call: tree.Call, text: str) -> bool:
    return text in (context.value_at(call.arguments[0]).string or "")


def _fixes(context: RuleContext, place: tree.Node, meant: str | None) -> Iterator[Fix]:
    literal = text_literal(context, place)
    if meant and literal is tree.unwrap(place):
        yield Fix(f"Write it as `{excerpt(meant)}`", [rewriting.replace(place, quote(meant))])
    elif meant and meant == f"/{tree.string_of(literal)}/":
        yield Fix("Put it between slashes", rewriting.wrap(place, '"/${', '}/"'))


RULE = Rule(
    name="pattern-as-text",
    check=check,
    summary="A regular expression that a function takes as plain text, or the reverse.",
    why="""\
`replace` takes a pattern only between slashes, and `split`, `startswith`, `trimprefix` and their like never do.
They look for the very text, find nothing, and say nothing. `regex` wants no slashes.""",
    before='output "letters" {\n  value = replace(terraform.workspace, "[0-9]", "")\n}\n',
    after='output "letters" {\n  value = replace(terraform.workspace, "/[0-9]/", "")\n}\n',
    risk="The pattern starts to match, which may rename things, so it needs `--unsafe-fixes`.",
)
