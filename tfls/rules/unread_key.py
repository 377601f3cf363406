from collections.abc import Iterator
from functools import partial

from tfls.fixes.rewriting import replace
from tfls.inference.modules.module import Module
from tfls.input_uses.parts import Built, InputParts, Part, either
from tfls.input_uses.uses import uses_in
from tfls.language.name_heuristics import differ_by_a_word
from tfls.language.spelling import closest_name
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Fix, Issue
from tfls.rule_context.rule import Rule
from tfls.syntax import tree


def check(context: RuleContext) -> Iterator[Issue]:
    for call in context.graph.of_kind("call"):
        child = context.generic.child(call)
        if not isinstance(child, Module) or child.is_damaged() or context.versions.in_use.is_legacy:
            continue
        for argument in call.items:
            variable = child.inputs().get(argument.name)
            is_open = variable and variable.constraint.type.has_any and isinstance(argument, tree.Attribute)
            if variable and is_open and isinstance(written := argument.children()[1], tree.ObjectOf | tree.TupleOf):
                yield from _slips(written, uses_in(child).held.get(variable.unit.name_place, ()))


def _slips(node: tree.Node, held: InputParts) -> Iterator[Issue]:
    """Nothing inside a part that is used whole, since any key may then be read."""
    held = tuple(holder for holder in held if isinstance(holder, Built) or not holder.whole)
    if isinstance(node, tree.ObjectOf) and any(isinstance(one, Part) and one.flattened for one in held):
        match held:
            case [Part(element=Part() as alone) as part] if not part.fields:
                yield from _slips(node, (alone,))
    elif isinstance(node, tree.TupleOf) and held:
        for item in node.items:
            yield from _slips(item, _inside(held, None))
    elif isinstance(node, tree.ObjectOf) and held:
        given = {tree.string_of(entry.key): entry for entry in node.entries}
        for name, entry in given.items():
            yield from _slips(entry.value, _inside(held, name))
        match held:
            case [Part(element=None) as part] if not part.wanted and None not in given:
                yield from _unread(part, {str(name): entry for name, entry in given.items()})


def _inside(held: InputParts, name: str | None) -> InputParts:
    def of_one(holder: Part | Built) -> InputParts:
        if isinstance(holder, Built):
            return holder.fields.get(name or "", holder.rest)
        return tuple(filter(None, (holder.fields.get(name or ""), holder.element)))

    found = either(map(of_one, held))
    # Where it is read both by name and as an element, neither tells all that is read of it.
    return found if len(found) == 1 else ()


def _unread(part: Part, given: dict[str, tree.Entry]) -> Iterator[Issue]:
    unset = [name for name in part.fields if name not in given]
    for name, entry in given.items():
        if name not in part.fields and (meant := closest_name(name, unset)):
            yield Issue(
                entry.key,
                "warning",
                f"the module never reads `{name}`; did you mean `{meant}`?",
                notes=[f"`{part.path}` has no type, so Terraform takes any key without a word"],
                related=[(part.fields[meant].reads[0].node, f"`{meant}` is read here")],
                fixes=partial(_renaming, entry.key, name, meant),
            )


def _renaming(key: tree.Node, name: str, meant: str) -> list[Fix]:
    return [
        Fix(
            f"Change to `{meant}`",
            [replace(key, key.text.replace(name, meant))],
            is_evident=not differ_by_a_word(name, meant),
        )
    ]


RULE = Rule(
    "unread-key",
    check,
    summary="A key in a module's untyped input that the module never reads, beside a near name that it does.",
    why="An input of type `any` takes any key, and the module's `try` falls back to its default without a word. "
    "Nothing is reported where the module uses the value whole.",
    before='module "pool" {\n  source   = "./pool"\n  settings = { max_sise = 10 }\n}\n',
    after='module "pool" {\n  source   = "./pool"\n  settings = { max_size = 10 }\n}\n',
    risk="The setting takes effect, so the fix needs `--unsafe-fixes`.",
    beside={
        "pool/main.tf": 'variable "settings" {\n  type = any\n}\n\n'
        'output "size" {\n  value = try(var.settings.max_size, 3)\n}\n'
    },
    needs_every_file=True,
)
