import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language import file_kinds
from tfls.language.addresses import referenced
from tfls.language.model import Form, kind_at
from tfls.language.name_heuristics import is_shell_script
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import notable
from tfls.syntax import tree
from tfls.syntax.document import parse_expression

_CONTENT = re.compile(r"\${2,3}\{([^{}\n]{1,300})\}")
_BEFORE_A_NAME = re.compile(r"(?<![$\\])\$\$(?:([A-Za-z_]\w*+)(?!\$)|\()")
_PROSE = ("output", True)
# These read `$$` as one dollar sign themselves, or as a quote.
_OTHER_READERS = re.compile(
    r"(?im)compose|makefile|cloud_?build|^\s*(?:Exec[a-z]+=|services:|steps:|\.PHONY)|plpgsql|\bpsql\b|kubernetes_|\bflux"
)


def check(context: RuleContext) -> Iterator[Issue]:
    for remark in context.remarks("doubled-dollar"):
        found = _CONTENT.match(remark.place.part(0, 310).text)
        if found and _is_terraform(context, remark.place, found[1]) and not _is_code(remark):
            yield from () if _must_be_constant(context, remark.place) else [_issue(remark.place, found)]
    for literal in notable(context, tree.Literal) if not context.versions.in_use.is_legacy else ():
        doubled = list(_BEFORE_A_NAME.finditer(literal.text))
        if doubled and _is_for_a_shell(context, literal, doubled):
            yield from (_without_a_brace(literal.part(*found.span())) for found in doubled)


def _must_be_constant(context: RuleContext, place: tree.Node) -> bool:
    """As a description or a default must, where the escape is the only way to write `${`."""
    around = context.ancestors(place)[::-1]
    attribute = next((node for node in around if isinstance(node, tree.Attribute)), None)
    if not attribute or place.path in context.templates:
        return False
    if not (model := file_kinds.model_of(place.path.name)):
        return True
    kind = kind_at(model, [node for node in around if isinstance(node, tree.Block)])
    argument = kind.argument(attribute.name) if kind else None
    return bool(argument and argument.form in (Form.CONSTANT, Form.TYPE))


def _is_for_a_shell(context: RuleContext, literal: tree.Literal, doubled: list[re.Match[str]]) -> bool:
    around = context.ancestors(literal)
    text = next((node for node in around if isinstance(node, tree.Attribute)), literal).text
    names = [literal.path.name if literal.path in context.templates else ""]
    names += [node.name for node in around if isinstance(node, tree.Attribute)]
    labels = [label.name for node in around if isinstance(node, tree.Block) for label in node.labels]
    if _OTHER_READERS.search("\n".join([*names, *labels, text])):
        return False
    # In `pa$$word` the dollars are letters.
    if all(literal.text[found.start() - 1 : found.start()].isalnum() for found in doubled):
        return False
    is_assigned = any(found[1] and re.search(rf"\b{found[1]}=|\bfor {found[1]} in", text) for found in doubled)
    return is_assigned or is_shell_script(names) or bool(re.search(r"#! ?/\S*(?: ?\w*)sh\b|#cloud-config", text))


def _without_a_brace(place: tree.Node) -> Issue:
    return Issue(
        place,
        "warning",
        f"`{place.text}` keeps both dollar signs, and a shell reads `$$` as its process ID",
        notes=["`$$` is an escape only right before `{`"],
        help="write one dollar sign",
        fixes=partial(list, [Fix("Write one dollar sign", [rewriting.replace(place.part(0, 1), "")])]),
    )


def _is_code(remark: tree.Remark) -> bool:
    """A plain `$${` is meant where the string is the reference alone, a template, or Terraform to be written out."""
    string = remark.string.text if remark.string else ""
    return remark.place.text == "$${" and bool(re.search(r'\s=\s|\\"\$\$|^"\$\$\{[^}]*\}"$', string))


def _is_terraform(context: RuleContext, place: tree.Node, content: str) -> bool:
    """Text for a second round of templating may be escaped like this on purpose, but it names other things."""
    document = parse_expression(content)
    if document.remarks:
        return False
    nodes = list(tree.walk(document.items[0]))
    names = {node.name for node in nodes if isinstance(node, tree.Variable)}
    if place.path in context.templates:
        return bool(names) and all(name.islower() for name in names)
    around = context.ancestors(place)
    is_a_description = any(isinstance(node, tree.Attribute) and node.name == "description" for node in around)
    if isinstance(top := around[-1], tree.Block) and (top.name == "variable" or (top.name, is_a_description) == _PROSE):
        # No interpolation is allowed there.
        return False
    loop_names = {word.name for node in around if isinstance(node, tree.Loop) for word in node.names}
    addresses = {found[0] for node in nodes if (found := referenced(node))}
    return bool(names & {"each", "count", *loop_names} or addresses & context.graph.declared.keys())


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
    summary="`$${…}` or `$$${…}`, written for a dollar sign followed by an interpolation; or `$$NAME` in a script.",
    why="""\
`$${` is an escape, also after a third dollar, so the text stays as it is and nothing is interpolated. With no brace,
`$$` is no escape, and a shell gets both signs. Text for Compose, Make, systemd or Cloud Build may want both.""",
    before='locals {\n  cap    = 40\n  budget = "Budget: $$${local.cap}"\n}\n',
    after='locals {\n  cap    = 40\n  budget = "Budget: ${"$"}${local.cap}"\n}\n',
    risk="It changes the text, so it needs `--unsafe-fixes`.",
)
