from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import notable
from tfls.rule_context.yaml_sources import decoded_yaml
from tfls.syntax import tree
from tfls.syntax.queries import is_same_expression, repeated_entries
from tfls.values.describing import excerpt


def check(context: RuleContext) -> Iterator[Issue]:
    for node in notable(context, tree.ObjectOf):
        for earlier, later in repeated_entries(node):
            # For 0.11, that is a nested block, which may be repeated.
            if context.versions.in_use.is_legacy and isinstance(later.value, tree.ObjectOf):
                continue
            name = excerpt(tree.string_of(later.key) or later.key.text)
            is_same = is_same_expression(earlier.value, later.value)
            # Terraform 0.11 joins the lists and maps of a repeated key.
            is_idle = is_same and (isinstance(earlier.value, tree.Literal) or not context.versions.in_use.is_legacy)
            yield Issue(
                later.key,
                "hint" if is_idle and not _is_in_a_type(context, node) else "warning",
                f"the key `{name}` is given twice" + ("" if is_same else ", and its first value is lost"),
                help="rename one of them, or remove the first",
                related=[(earlier.key, "first given here")],
                fixes=partial(_fixes, node, earlier, is_idle),
            )
    for call, sources in decoded_yaml(context).items():
        repeats = [(source, key) for source in sources for key in source.scalars if key.is_repeated]
        if repeats:
            source, key = repeats[0]
            message = f"{source.name} gives the key `{excerpt(key.text)}` twice, and its first value is lost"
            related = [(place, "given again here") for source, key in repeats if (place := source.place_of(key))]
            yield Issue(call, "warning", message, help="rename one of them, or remove the first", related=related)


def _is_in_a_type(context: RuleContext, node: tree.Node) -> bool:
    return any(isinstance(outer, tree.Call) and outer.function == "object" for outer in context.ancestors(node)[:1])


def _fixes(node: tree.ObjectOf, earlier: tree.Entry, is_idle: bool) -> Iterator[Fix]:
    following = node.entries[node.entries.index(earlier) + 1]
    place = tree.Node(earlier.anchor, earlier.low, following.low)
    if earlier.anchor is following.anchor and not rewriting.has_comment(place):
        yield Fix("Remove the first one", [rewriting.replace(place, "")], is_safe=is_idle, is_evident=is_idle)


RULE = Rule(
    name="duplicate-key",
    check=check,
    summary="A key that an object, an object type or decoded YAML gives twice.",
    why="""\
The last value wins without a word, so a copied entry whose key was not changed replaces its original. In an object
type, Terraform 1.5 does the same, and 1.15 refuses it. The same value twice is only a hint.""",
    before='output "ports" {\n  value = { web = 80, web = 443, dns = 53 }\n}\n',
    after='output "ports" {\n  value = { web = 80, tls = 443, dns = 53 }\n}\n',
    after_is_by_hand=True,
    risk="Removing one of two equal entries is safe. Where they differ, only you know which key was meant.",
)
