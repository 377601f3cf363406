import re
from collections.abc import Iterator

from tfls.fixes import rewriting
from tfls.language.addresses import referenced
from tfls.review.issues import Fix, Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.syntax import tree
from tfls.syntax.document import parse_expression

_CONTENT = re.compile(r"\${2,3}\{([^{}\n]{1,300})\}")


def check(review: Review) -> Iterator[Issue]:
    for remark in review.remarks("doubled-dollar"):
        found = _CONTENT.match(remark.place.part(0, 310).text)
        if found and _is_terraform(review, remark.place, found[1]) and not _is_code(remark):
            yield _issue(remark.place, found)


def _is_code(remark: tree.Remark) -> bool:
    """A plain `$${` is meant where the string is the reference alone, a template, or Terraform to be written out."""
    string = remark.string.text if remark.string else ""
    return remark.place.text == "$${" and bool(re.search(r'\s=\s|\\"\$\$|^"\$\$\{[^}]*\}"$', string))


def _is_terraform(review: Review, place: tree.Node, content: str) -> bool:
    """Text for a second round of templating may be escaped like this on purpose, but it names other things."""
    document = parse_expression(content)
    if document.remarks:
        return False
    nodes = list(tree.walk(document.items[0]))
    names = {node.name for node in nodes if isinstance(node, tree.Variable)}
    if place.path in review.templates:
        return bool(names) and all(name.islower() for name in names)
    loop_names = {word.name for node in review.ancestors(place) if isinstance(node, tree.Loop) for word in node.names}
    addresses = {found[0] for node in nodes if (found := referenced(node))}
    return bool(names & {"each", "count", *loop_names} or addresses & review.module.graph.declared.keys())


def _issue(place: tree.Node, found: re.Match[str]) -> Issue:
    return Issue(
        place.part(0, found.end()),
        "warning",
        f"`{place.text}` switches the interpolation off, so the text stays `{found[0][1:]}`",
        notes=["`$$` is an escape only right before `{`"],
        help='write `${"$"}` for a dollar sign before an interpolation',
        fixes=lambda: [
            Fix('Write the dollar sign as `${"$"}`', [rewriting.replace(place.part(0, len(place.text) - 2), '${"$"}')])
        ],
    )


RULE = Rule(
    name="doubled-dollar",
    check=check,
    summary="`$${…}` or `$$${…}`, written for a dollar sign followed by an interpolation.",
    why="`$${` is an escape, also after a third dollar, so the text stays as it is and nothing is interpolated.",
    before='locals {\n  cap    = 40\n  budget = "Budget: $$${local.cap}"\n}\n',
    after='locals {\n  cap    = 40\n  budget = "Budget: ${"$"}${local.cap}"\n}\n',
    risk="It changes the text, so it needs `--unsafe-fixes`.",
)
