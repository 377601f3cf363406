import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.review.issues import Fix, Issue
from tfls.review.placeholders import foreign_placeholder
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.syntax import tree
from tfls.values.describing import excerpt

_TERRAFORM_REFERENCE = re.compile(r"\$\{(?!(?:var|local|module|data|each|count)\.)")


def check(review: Review) -> Iterator[Issue]:
    yield from (issue for issue in _issues(review) if not _follows_invalid_escape(review, issue.node))


def _follows_invalid_escape(review: Review, place: tree.Node) -> bool:
    """`"\\${HOME}"` is one mistake, which the rule for backslashes reports."""
    return _is_after_backslash(place) and any(
        remark.place.anchor is place.anchor and remark.place.high == place.low
        for remark in review.remarks("invalid-escape")
    )


def _is_after_backslash(place: tree.Node) -> bool:
    before = place.part(-min(place.low, 2), 0).text
    return before.endswith("\\") and not before[0].isalnum() and before != "\\\\" and before != ":\\"


def _issues(review: Review) -> Iterator[Issue]:
    for remark in review.remarks("placeholder"):
        yield _issue(Issue(remark.place, "error", ""), remark.place)
    for failure in review.failures("name", "reference"):
        if place := foreign_placeholder(review, failure):
            yield _issue(review.issue(failure), place)
    for remark in review.remarks("numbered"):
        if not review.versions.in_use.is_legacy and _stands_for_a_group(review, remark):
            issue = _issue(Issue(remark.place, "warning", ""), remark.place)
            issue.message = f"`{remark.place.text}` is the number {remark.place.text[2:-1]}, not a group or an argument"
            yield issue


def _stands_for_a_group(review: Review, remark: tree.Remark) -> bool:
    if isinstance(remark.string, tree.Template) and len(remark.string.parts) > 1:
        return True
    call = next((node for node in review.ancestors(remark.place) if isinstance(node, tree.Call)), None)
    return call is not None and call.function == "replace" and call.arguments[-1] is remark.string


def _issue(issue: Issue, place: tree.Node) -> Issue:
    text = place.text
    issue.node, issue.message = place, f"Terraform takes `{excerpt(text)}` for its own {_what(text)}"
    issue.help = f"write `{text[0]}{excerpt(text)}` to pass it on as text"
    issue.fixes = partial(_fixes, place, issue.severity == "error")
    return issue


def _what(text: str) -> str:
    return "interpolation" if text.startswith("$") else "directive"


def _fixes(place: tree.Node, failed_before: bool) -> Iterator[Fix]:
    sign = place.text[0]
    inner = [found.start() for found in _TERRAFORM_REFERENCE.finditer(place.text) if found.start()]
    edits = [
        rewriting.replace(place.part(-_is_after_backslash(place), 0), sign),
        *(rewriting.insert_before(place.part(at, at), "$") for at in inner),
    ]
    yield Fix(f"Double the `{sign}`", edits, is_safe=failed_before)


RULE = Rule(
    name="unescaped-placeholder",
    check=check,
    summary="A `${…}` or `%{…}` meant for IAM, a shell or another program, which Terraform takes for its own.",
    why="""\
`${aws:username}`, `${HOME}` and `%{http_code}` make Terraform fail. `${1}` is worse: it quietly gives the digit, not
the regular expression's group or the script's argument. `$${` and `%%{` pass them on as text.""",
    before='locals {\n  own_folder = "arn:aws:s3:::drive/${aws:username}/*"\n}\n',
    after='locals {\n  own_folder = "arn:aws:s3:::drive/$${aws:username}/*"\n}\n',
    risk="Safe where Terraform failed before. For `${1}` it changes the value, and needs `--unsafe-fixes`.",
)
