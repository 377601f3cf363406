import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.language.addresses import address_read_by
from tfls.language.name_heuristics import is_file_extension, names_an_address
from tfls.language.scopes import bindings
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import declared, notable
from tfls.syntax import tree
from tfls.syntax.document import parse_expression
from tfls.syntax.tokens import tokenize
from tfls.values.describing import excerpt

_REFERENCE = r"[a-z]\w*+(?:\.\w++(?:-\w++)*+|\[\w+\])++"
_MISSPELT = re.compile(
    rf"\{{\$ ?({_REFERENCE}) ?\}}|\$\(({_REFERENCE})\)|\$\[({_REFERENCE})\]|\{{\{{ ?({_REFERENCE}) ?\}}\}}"
    rf"|(?<![$%])(?:\$ |[#&@])?\{{({_REFERENCE})\}}|(?<!\$)\$({_REFERENCE})|(?<![\w.{{$])(?P<bare>{_REFERENCE})"
)
_BUILT_IN = {"each": ("key", "value"), "count": ("index",), "path": ("module", "root", "cwd")}
_BLOCKS_OF_ADDRESSES = ("variable", "lifecycle", "moved", "removed", "terraform")


def check(context: RuleContext) -> Iterator[Issue]:
    for literal in notable(context, tree.Literal):
        if literal.path in context.templates or not (text := tree.string_of(literal)):
            continue
        for found in _MISSPELT.finditer(literal.text):
            group = found.lastindex or 0
            is_bare = bool(found["bare"])
            if is_bare and (any(map(str.isspace, text)) or re.search(r"[{}()]|(?<![/:])\*", text)):
                continue
            reference = _reference_in(context, literal, found[group], may_be_cut=found.end(group) == found.end())
            if reference and _may_interpolate(context, literal, is_bare):
                end = found.end() if reference == found[group] else found.start(group) + len(reference)
                place = literal.part(found.start(), end)
                message = f"`{excerpt(place.text)}` is plain text here, so `{excerpt(reference)}` is not read"
                fixes = partial(_fixes, context, literal, place, reference)
                yield Issue(place, "warning", message, help=f"write `${{{excerpt(reference)}}}`", fixes=fixes)


def _reference_in(context: RuleContext, literal: tree.Literal, text: str, may_be_cut: bool) -> str | None:
    """A name may hold dashes, so in `$var.name-logs` only the declarations tell where it ends."""
    root, _, rest = text.partition(".")
    if root not in ("var", "local", "module", "data", *_BUILT_IN) and "_" not in root:
        return None
    ends = [len(text), *(dash.start() for dash in re.finditer("-", text[:200]) if may_be_cut)]
    candidates = (text[:end] for end in sorted(ends, reverse=True))
    return next((candidate for candidate in candidates if rest and _is_readable(context, literal, candidate)), None)


def _is_readable(context: RuleContext, literal: tree.Literal, text: str) -> bool:
    root, name, *others = [*re.split(r"[.\[]", text), ""]
    if root in _BUILT_IN:
        bound = bindings([*context.ancestors(literal)[::-1], literal])
        return name in _BUILT_IN[root] and (root == "path" or root in bound)
    address = address_read_by(parse_expression(text).whole.value)
    unit = declared(context, address)
    if not unit or is_file_extension(text.rpartition(".")[2]) or unit.declaration in context.ancestors(literal):
        return False
    if unit.kind not in ("variable", "local"):
        return "." in text.removeprefix(address) and unit.kind != "output"
    # `local.example.com` is a host, even beside a local named `example`.
    value = context.generic.value(address)
    return not others[0] or others[0] in value.attributes or bool(value.rest or value.items)


def _may_interpolate(context: RuleContext, literal: tree.Literal, is_bare: bool) -> bool:
    around = context.ancestors(literal)
    if not any(isinstance(node, tree.Block) for node in around) or context.document_of(literal).is_generated:
        return False
    if any(isinstance(node, tree.Block) and node.name in _BLOCKS_OF_ADDRESSES for node in around):
        return False
    names = [node.name for node in around if isinstance(node, tree.Attribute)]
    names += [tree.string_of(node.key) or "" for node in around if isinstance(node, tree.Entry)]
    is_searched_for = isinstance(around[0], tree.Call) and around[0].function in ("replace", "regex", "regexall")
    is_key = isinstance(around[0], tree.Entry) and around[0].key is literal
    return not is_searched_for and not (is_bare and (is_key or any(map(names_an_address, names))))


def _fixes(context: RuleContext, literal: tree.Literal, place: tree.Node, reference: str) -> Iterator[Fix]:
    is_whole = literal.text == f'"{place.text}"' and isinstance(context.ancestors(literal)[0], tree.Attribute)
    lines = literal.anchor.file.lines
    line = lines.position(literal.start)[0]
    beside = lines.text[lines.start(max(line - 1, 0)) : lines.end(line)]
    # A comment that speaks of the very text shows that its author knows that it is one.
    is_evident = not any(token.kind == "comment" and reference in token.text for token in tokenize(beside))
    if is_whole and rewriting.is_native(literal) and not context.versions.in_use.is_legacy:
        yield Fix("Remove the quotes", [rewriting.replace(literal, reference)], is_evident=is_evident)
    else:
        yield Fix("Interpolate it", [rewriting.replace(place, f"${{{reference}}}")], is_evident=is_evident)


RULE = Rule(
    name="reference-as-text",
    check=check,
    summary='A reference that stays text, as in `"{$var.name}"`, `"$var.name"` or `"var.name"`.',
    why="""\
Only `${…}` interpolates, so the resource gets the name of the value and not the value. It is reported only where the
module declares that name, and a bare one only in a string with no spaces, so prose may mention it.""",
    before='locals {\n  team   = "maps"\n  bucket = "{$local.team}-logs"\n}\n',
    after='locals {\n  team   = "maps"\n  bucket = "${local.team}-logs"\n}\n',
    risk="It changes the text, which may rename things, so it needs `--unsafe-fixes`.",
)
