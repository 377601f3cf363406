import re
from collections.abc import Iterator

from tfls.fixes import rewriting
from tfls.inference.facts import Matched
from tfls.inference.functions.patterns import matches
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.values.describing import excerpt

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_DOUBLED_CLASS = re.compile(r"(?<!\\)\\\\(?=[dswDSW](?:[+*?{]|(?![A-Za-z]))|\.(?![*+?]))")
_MOST_ESCAPES = 20


def check(context: RuleContext) -> Iterator[Issue]:
    for fact in context.facts(Matched):
        if fact.subject is None or matches(fact.pattern, fact.subject) is not False:
            continue
        if "\\" in fact.subject:
            yield from _too_few(fact, fact.subject)
        elif (plain := _DOUBLED_CLASS.sub(r"\\", fact.pattern)) != fact.pattern and matches(plain, fact.subject):
            message = f'this pattern looks for a real backslash, so it does not match "{excerpt(fact.subject)}"'
            yield _issue(fact, plain, message, "Halve the backslashes")


def _too_few(fact: Matched, subject: str) -> Iterator[Issue]:
    """Only a value that the module itself gives the pattern can show that a backslash was meant as one."""
    escapes = [escape for escape in _ESCAPE.finditer(fact.pattern) if escape[1] != "\\"][:_MOST_ESCAPES]
    for chosen in (*([escape] for escape in escapes), escapes):
        repaired = fact.pattern
        for escape in reversed(chosen):
            repaired = f"{repaired[: escape.start()]}\\{repaired[escape.start() :]}"
        if chosen and matches(repaired, subject):
            message = f'`{chosen[0][0]}` is an escape to the pattern, not a backslash, so "{excerpt(subject)}" fails it'
            yield _issue(fact, repaired, message, "Double the backslash for the regular expression")
            return


def _issue(fact: Matched, repaired: str, message: str, title: str) -> Issue:
    def fixes() -> Iterator[Fix]:
        old, new = (pattern.replace("\\", "\\\\") for pattern in (fact.pattern, repaired))
        if isinstance(fact.node, tree.Literal) and old in fact.node.text:
            yield Fix(title, [rewriting.replace(fact.node, fact.node.text.replace(old, new))])

    note = "a quoted string halves its backslashes before the regular expression sees them"
    return Issue(
        fact.node, "warning", message, [note], "write four for a real backslash, and two for `\\d`", fixes=fixes
    )


RULE = Rule(
    name="regex-backslash",
    check=check,
    summary="A regular expression with too few or too many backslashes to match the value that it is given.",
    why="""\
A backslash is halved twice, by the string and by the regular expression. The finding needs evidence: a constant, a
default or a tfvars value that the pattern misses, and would match with its backslashes put right.""",
    before='locals {\n  is_login = can(regex("^[a-z\\\\@]+$", "corp\\\\builder"))\n}\n',
    after='locals {\n  is_login = can(regex("^[a-z\\\\\\\\@]+$", "corp\\\\builder"))\n}\n',
    risk="It changes what the pattern matches, so it needs `--unsafe-fixes`.",
)
