import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree
from tfls.syntax.tree import Remark

_MEANINGS = {"n": "a line break", "r": "a carriage return", "t": "a tab"}
_PATH_TAIL = r'(?:[^\s"\\]|\\[^"\s]|(?<=\w) (?=[^\s"\\]+(?: [^\s"\\]+)?\\))*'
_WINDOWS_PATH = re.compile(
    rf'(?:(?<![\w\\])[A-Za-z]:|(?<=")\.\.?|(?<=")\\\\[\w.-]+|%\w+%|\bHK[A-Z_]+:?|(?<=^")[A-Z]{{2,15}}(?=\\[nrt][a-z.]+"$))(?=\\){_PATH_TAIL}'
)
_ONLY_A_BACKSLASH = re.compile(r"\\(?:[^\W\dabefuvxU_]|[.()\[\]*+|^])")
_LABEL = re.compile(r".:\\n[^\\]*")


def check(context: RuleContext) -> Iterator[Issue]:
    by_string: dict[tree.Node, list[Remark]] = {}
    for remark in context.remarks("invalid-escape", "escape"):
        by_string.setdefault(remark.string or remark.place, []).append(remark)
    for string, remarks in by_string.items():
        invalid = [remark.place for remark in remarks if remark.is_fault]
        valid = {remark.place for remark in remarks if not remark.is_fault}
        in_paths = list(_inside_paths(string, remarks, is_broken=bool(invalid)))
        if invalid and not _WINDOWS_PATH.search(string.text) and (openers := list(filter(_is_before_opener, invalid))):
            yield _escaped_opener(openers)
        elif invalid:
            message = f"`{invalid[0].text}` is not an escape that Terraform knows"
            is_safe = partial(_has_one_meaning, context, string, invalid, valid)
            yield _issue(Issue(invalid[0], "error", message), [*invalid, *in_paths], is_safe)
        elif escape := next((place for place in in_paths if place in valid), None):
            message = f"`{escape.text}` in this Windows path becomes {_MEANINGS[escape.text[1]]}"
            yield _issue(Issue(escape, "warning", message), in_paths, lambda: False)


def _has_one_meaning(context: RuleContext, string: tree.Node, invalid: list[tree.Node], valid: set[tree.Node]) -> bool:
    """Elsewhere, `\\'`, `\\$` or `\\x41` may as well be another language's way to write one character."""
    if (path := _WINDOWS_PATH.search(string.text)) and path.span() == (1, len(string.text) - 1):
        return True
    match context.ancestors(string):
        case [tree.Call(function="regex" | "regexall", arguments=[first, _]), *_] if first is string:
            return True
        case [tree.Call(function="replace", arguments=[_, wanted, _]), *_] if wanted is string:
            return string.text.startswith('"/') and string.text.endswith('/"')
    return not valid and all(_ONLY_A_BACKSLASH.fullmatch(place.text) for place in invalid)


def _is_before_opener(backslash: tree.Node) -> bool:
    return backslash.part(0, 3).text in ("\\${", "\\%{")


def _escaped_opener(backslashes: list[tree.Node]) -> Issue:
    opener = backslashes[0].part(1, 3).text
    edits = [rewriting.replace(place, place.part(1, 2).text) for place in backslashes]
    return Issue(
        backslashes[0].part(0, 3),
        "error",
        f"a backslash does not escape `{opener}`",
        help=f"write `{opener[0]}{opener}`",
        fixes=lambda: [Fix(f"Escape it as `{opener[0]}{opener}`", edits)],
    )


def _inside_paths(string: tree.Node, remarks: list[Remark], is_broken: bool) -> Iterator[tree.Node]:
    """The valid escapes that are really a path's backslash and the first letter of a name."""
    text = string.text
    valid = [remark.place for remark in remarks if not remark.is_fault]
    for path in _WINDOWS_PATH.finditer(text):
        # In prose or a script, `\n` after a colon or a path may well be a line break.
        has_separator = "\\\\" in path[0]
        is_whole_string = path.start() == 1 and path.end() == len(text) - 1
        is_sure = is_whole_string or (path[0][0] in "CD" and not has_separator and not _LABEL.fullmatch(path[0]))
        first, last = (bisect_left(valid, string.low + at, key=lambda place: place.low) for at in path.span())
        for place in valid[first:last]:
            starts_name = re.fullmatch(r"\\[nrt][a-z0-9]", place.part(0, 3).text)
            if is_broken or (starts_name and (is_sure or (has_separator and place.text != "\\n"))):
                yield place
        if re.match(r"\\\\[^\\]+\\[^\\]", path[0]):
            # A network path's own two backslashes read as one.
            yield from (string.part(path.start() + at, path.start() + at + 2) for at in (0, 1) if is_broken or is_sure)


def _issue(issue: Issue, backslashes: list[tree.Node], is_safe: Callable[[], bool]) -> Issue:
    def fixes() -> Iterator[Fix]:
        edits = [rewriting.insert_before(place, "\\") for place in backslashes]
        yield Fix(f"Double the backslash{'es' * (len(edits) > 1)}", edits, is_safe=is_safe())

    issue.help, issue.fixes = "write `\\\\` for a backslash", fixes
    return issue


RULE = Rule(
    name="stray-backslash",
    check=check,
    summary="A single backslash in a quoted string that is invalid, or that corrupts a Windows path.",
    why="""\
`"\\d"` makes Terraform fail. `"C:\\temp\\new"` is worse: it is valid, and holds a tab and a line break. In a path that
has both kinds, the fix doubles them all.""",
    before='locals {\n  tools = "D:\\Apps\\tools"\n}\n',
    after='locals {\n  tools = "D:\\\\Apps\\\\tools"\n}\n',
    risk="""\
Safe where the string did not parse and only a backslash can be meant: in a pattern, in a Windows path, or before a
character that no language escapes so. For `\\'`, `\\$` or `\\x41`, or a valid string, it needs `--unsafe-fixes`.""",
)
