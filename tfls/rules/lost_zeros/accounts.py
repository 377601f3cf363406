"""The IDs of AWS accounts that `format` writes as numbers."""

import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.functions.verbs import VERB
from tfls.language.name_heuristics import is_account
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.written import notable
from tfls.syntax import tree
from tfls.syntax.queries import key_read_by
from tfls.values.describing import excerpt

_BEFORE_AN_ACCOUNT = re.compile(r"arn:[^:\s]+:[^:\s]+:[^:\s]*:$")
_AFTER_AN_ACCOUNT = ".dkr.ecr"


def formatted_accounts(context: RuleContext) -> Iterator[Issue]:
    for call in filtered(context, notable(context, tree.Call), _has_a_bare_verb):
        for verb, argument in _bare_verbs(call):
            is_in_place = _BEFORE_AN_ACCOUNT.search(verb.string[: verb.start()]) or verb.string.startswith(
                _AFTER_AN_ACCOUNT, verb.end()
            )
            if not is_in_place and not is_account(_name_of(argument)):
                continue
            value = context.value_at(argument)
            is_text = "string" in (value.kind, *(part.kind for part in value.parts))
            may_start_with_zero = value.constant is None or (value.string or "").startswith("0")
            if (is_in_place or is_text) and may_start_with_zero:
                place = call.arguments[0].part(*verb.span())
                message = f"`%d` writes `{excerpt(argument.text, 60)}` as a number, so an account loses its first zeros"
                better = verb[0].replace("d", "s") if is_text else f"%012{verb[0][1:]}"
                fix = Fix(f"Write it with `{better}`", [rewriting.replace(place, better)])
                yield Issue(place, "warning", message, help=f"use `{better}`", fixes=partial(list, [fix]))


def _has_a_bare_verb(_: RuleContext, call: tree.Call) -> bool:
    return any(_bare_verbs(call))


def _bare_verbs(call: tree.Call) -> Iterator[tuple[re.Match[str], tree.Node]]:
    """Each `%d` with no width in the format as it is written, with its argument."""
    layout, position = call.arguments[0], 0
    is_written = call.function in ("format", "formatlist") and tree.string_of(layout) and "%%{" not in layout.text
    for verb in VERB.finditer(layout.text) if is_written else ():
        position = int(verb["index"] or position + bool(verb["letter"]))
        if verb["letter"] == "d" and not verb["width"] and verb["precision"] is None and position < len(call.arguments):
            yield verb, call.arguments[position]


def _name_of(node: tree.Node) -> str:
    """The last name in a read, such as `account_ids` in `local.account_ids["test"]`."""
    node = tree.unwrap(node)
    while isinstance(node, tree.Index):
        node = node.base
    return node.name if isinstance(node, tree.Variable) else key_read_by(node) or ""
