import re
from collections.abc import Iterator

from tfls.rules import rewriting
from tfls.rules.review import Review
from tfls.rules.rule import Fix, Issue, Rule, Severity
from tfls.syntax import tree
from tfls.syntax.tree import Remark

_MEANINGS = {"n": "a line break", "r": "a carriage return", "t": "a tab"}
_PATH_TAIL = r'(?:[^\s"\\]|\\[^"\s]|(?<=\w) (?=[^\s"\\]+(?: [^\s"\\]+)?\\))*'
_WINDOWS_PATH = re.compile(
    rf'(?:(?<![\w\\])[A-Za-z]:|(?<=")\.\.?|(?<=")\\\\[\w.-]+|%\w+%|\bHK[A-Z_]+:?)(?=\\){_PATH_TAIL}'
)


def check(review: Review) -> Iterator[Issue]:
    by_string: dict[tree.Node, list[Remark]] = {}
    for remark in review.remarks("invalid-escape", "escape"):
        by_string.setdefault(remark.string or remark.place, []).append(remark)
    for string, remarks in by_string.items():
        invalid = [remark for remark in remarks if remark.is_fault]
        in_paths = _inside_paths(string, remarks, is_broken=bool(invalid))
        doubled = [remark for remark in remarks if remark.is_fault or remark in in_paths]
        if invalid:
            yield _issue(doubled, invalid[0], f"`{invalid[0].place.text}` is not an escape that Terraform knows")
        elif doubled:
            escape = doubled[0].place.text
            yield _issue(doubled, doubled[0], f"`{escape}` in this Windows path becomes {_MEANINGS[escape[1]]}")


def _inside_paths(string: tree.Node, remarks: list[Remark], is_broken: bool) -> list[Remark]:
    """The valid escapes that are really a path's backslash and the first letter of a name."""
    found = []
    text = string.text
    for path in _WINDOWS_PATH.finditer(text):
        # In prose or a script, `\n` after a colon or a path may well be a line break.
        is_whole_string = path.start() == 1 and path.end() == len(text) - 1
        is_sure = is_broken or is_whole_string or (path[0][0] in "CD" and "\\\\" not in path[0])
        for remark in remarks:
            at = remark.place.low - string.low
            starts_name = text[at + 1] in _MEANINGS and re.match(r"[a-z0-9]", text[at + 2 : at + 3])
            if path.start() <= at < path.end() and (is_broken or (starts_name and (is_sure or text[at + 1] != "n"))):
                found.append(remark)
    return found


def _issue(doubled: list[Remark], first: Remark, message: str) -> Issue:
    def fixes() -> Iterator[Fix]:
        edits = [rewriting.insert_before(remark.place, "\\") for remark in doubled]
        yield Fix(f"Double the backslash{'es' * (len(edits) > 1)}", edits, is_safe=first.is_fault)

    severity: Severity = "error" if first.is_fault else "warning"
    return Issue(first.place, severity, message, help="write `\\\\` for a backslash", fixes=fixes)


RULE = Rule(
    name="stray-backslash",
    check=check,
    summary="A single backslash in a quoted string that is invalid, or that corrupts a Windows path.",
    why="""\
`"\\d"` makes Terraform fail. `"C:\\temp\\new"` is worse: it is valid, and holds a tab and a line break. In a path that
has both kinds, the fix doubles them all.""",
    before='locals {\n  tools = "D:\\Apps\\tools"\n}\n',
    after='locals {\n  tools = "D:\\\\Apps\\\\tools"\n}\n',
    risk="Safe where the string did not parse. Otherwise it changes the value, and needs `--unsafe-fixes`.",
)
