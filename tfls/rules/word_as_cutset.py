import itertools
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.name_heuristics import affix_named
from tfls.rule_context.context import RuleContext
from tfls.rule_context.filtering import filtered
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import notable, text_literal
from tfls.syntax import tree
from tfls.syntax.queries import key_read_by
from tfls.values.describing import excerpt

_EITHER = ["suffix", "prefix"]
# What an interpolation is taken to hold.
_SOME_WORD = "word"


def check(context: RuleContext) -> Iterator[Issue]:
    for call in filtered(context, notable(context, tree.Call), _ends_meant):
        ends, cutset = _ends_meant(context, call), excerpt(call.arguments[1].text)
        yield Issue(
            call,
            "warning",
            f"`trim` takes `{cutset}` as a set of characters, and not as a {' or a '.join(ends)}",
            notes=["it removes each of them from both ends, for as long as it finds any"],
            help=f"use {' or '.join(f'`trim{end}`' for end in ends)}",
            fixes=partial(_fixes, call, ends),
        )


def _ends_meant(context: RuleContext, call: tree.Call) -> list[str]:
    if call.function != "trim" or len(call.arguments) != 2:
        return []
    cutset = tree.unwrap(call.arguments[1])
    if isinstance(cutset, tree.Template):
        text = "".join(tree.string_of(part) or _SOME_WORD for part in cutset.parts)
        names = (key_read_by(part) or "" for part in tree.walk(cutset))
        return _ends_of(text) if "." in text or any(map(affix_named, names)) else []
    if literal := text_literal(context, cutset):
        return _ends_of(str(literal.value)) if _is_a_word(str(literal.value)) else []
    return list(filter(None, [affix_named(key_read_by(cutset) or "")]))


def _is_a_word(text: str) -> bool:
    """Not the digits or a stretch of the alphabet, nor punctuation with a letter or two among it."""
    letters = [letter for letter in text if letter.isalnum()]
    steps = [ord(second) - ord(first) for first, second in itertools.pairwise(letters)]
    is_a_range = len(steps) > 1 and sum(step == 1 for step in steps) * 3 >= len(steps) * 2
    is_among_marks = len(letters) == 2 and (len(text) > 3 or "\\" in text or not text.strip("".join(letters)))
    return len(letters) > 1 and not is_a_range and not is_among_marks and set(text) != set("aeiou")


def _ends_of(text: str) -> list[str]:
    """The separator is on the side of what is to stay."""
    starts_with_one, ends_with_one = (not end.isalnum() for end in (text[0], text[-1]))
    if text.startswith(".") or (starts_with_one and not ends_with_one):
        return ["suffix"]
    return ["prefix"] if ends_with_one and not starts_with_one else _EITHER


def _fixes(call: tree.Call, ends: list[str]) -> Iterator[Fix]:
    for end in ends:
        yield Fix(f"Use `trim{end}`", [rewriting.insert_after(call.name_place, end)], is_evident=len(ends) == 1)


RULE = Rule(
    name="word-as-cutset",
    check=check,
    summary="A `trim` that is given a prefix or a suffix, where it takes a set of characters.",
    why="""\
`trim("mail.example.com", ".example.com")` is `"i"`. It works for the names that were tried, and eats into the next one.
Punctuation, a single letter and a range such as the digits are not reported.""",
    before='output "host" {\n  value = trim(terraform.workspace, ".example.com")\n}\n',
    after='output "host" {\n  value = trimsuffix(terraform.workspace, ".example.com")\n}\n',
    risk="It changes the value for some texts, so it needs `--unsafe-fixes`.",
)
