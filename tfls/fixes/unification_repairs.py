"""Ways to stop a unification from changing or dropping part of a value."""

import re
from collections.abc import Iterator, Sequence

from tfls.fixes import rewriting
from tfls.fixes.conditional_repairs import without_unifying
from tfls.inference.facts import Reached
from tfls.inference.failures import Failure
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Edit, Fix
from tfls.syntax import tree
from tfls.syntax.queries import keys_read_in
from tfls.types import model as types
from tfls.types.model import Type
from tfls.types.printing import format_key, format_type
from tfls.values.marks import Cause, Operand, Retyped, ValuePath, last_name

Uses = Sequence[tuple[Retyped, Reached]]


def repairs(context: RuleContext, changes: Sequence[Retyped], uses: Uses) -> Iterator[Fix]:
    cause = changes[0].cause
    fillers = {
        name: use.node.text
        for change, use in uses
        if use.sink == "fallback" and (name := last_name(change.path)) and isinstance(use.node, tree.Literal)
    }
    yield from _unquoting(changes[0])
    if fillers:
        yield from _filling_in(cause, fillers)
    else:
        yield from avoiding(context, cause, changes[0].path)
    yield from _casting(context, changes, uses)
    if fillers:
        yield from _declaring(context, cause, fillers)
        yield from avoiding(context, cause, changes[0].path) if cause.by != "concat" else ()


def avoiding(context: RuleContext, cause: Cause, path: ValuePath) -> Iterator[Fix]:
    """Gets the same elements by a way that converts none of them."""
    match cause.site:
        case _ if cause.by == "variable" and cause.declaration:
            yield from loosening(cause.declaration, path)
        case tree.Conditional() as node:
            yield from without_unifying(context, node, [operand.type for operand in cause.operands])
        case tree.Call(name="concat", expands=False, arguments=[first, *_, last]) as call:
            if all(operand.type.element.kind not in types.ORDERED for operand in cause.operands):
                opening, closing = rewriting.replace(call.part(0, len("concat(")), "flatten(["), call.high - 1
                ending = rewriting.replace(tree.Node(call.anchor, closing, closing), "]")
                yield Fix("Join the lists with `flatten`", [opening, ending])
            else:
                name = rewriting.fresh_name("item", first, last)
                yield Fix("Make one list a tuple", rewriting.wrap(first, f"[for {name} in ", f" : {name}]"))
        case tree.Call(name="tolist" | "tomap" | "toset", arguments=[_]) as call:
            yield Fix(f"Remove `{call.name}`", [rewriting.unwrap_call(call)], is_evident=call.name != "toset")
        case tree.Call(name="distinct", arguments=[given]) as call:
            name = rewriting.fresh_name("item", given)
            encoded = f"distinct([for {name} in {rewriting.source(given, True)} : jsonencode({name})])"
            kept = f"[for text in {encoded} : jsondecode(text)]"
            yield Fix("Compare the elements as JSON, which keeps their types", [rewriting.replace(call, kept)])
        case tree.Call(name="coalesce", expands=False, arguments=arguments) as call if path:
            choice = f"[for v in [{', '.join(map(rewriting.source, arguments))}] : v if v != null][0]"
            yield Fix("Take the first that is not null, without converting", [rewriting.replace(call, choice)])


def loosening(declaration: tree.Node, path: ValuePath) -> Iterator[Fix]:
    """Replaces the collection type whose `any` forces its elements to agree."""
    collections = [
        node
        for node in rewriting.types_along(declaration, path)
        if isinstance(node, tree.Call | tree.Variable) and node.name in ("list", "map", "set")
        if isinstance(node, tree.Variable) or any(tree.dotted_name(inner) == "any" for inner in tree.walk(node))
    ]
    for node in reversed(collections):
        if not any(isinstance(inner, tree.Call) and inner.name == "optional" for inner in tree.walk(node)):
            yield Fix(
                f"Replace `{node.name}(…)` with `any`", [rewriting.replace(node, "any")], False, node.name != "set"
            )


def without_extra_brackets(failure: Failure) -> Iterator[Fix]:
    """Terraform 0.11 flattened `["${var.list}"]`, and later versions do not."""
    match failure.node, failure.values:
        case tree.TupleOf(items=items), [given] if any(part.kind in types.ORDERED for part in given.items):
            alone = [rewriting.replace(failure.node, tree.unwrap(items[0]).text)]
            yield Fix(
                "Make it one flat list", alone if len(items) == 1 else rewriting.wrap(failure.node, "flatten(", ")")
            )


def missing_attributes(cause: Cause) -> list[tuple[Operand, dict[str, Type]]]:
    """For each operand that is an object or a list of them, the attributes that only the others have."""
    objects = [(operand, shape) for operand in cause.operands if (shape := _object_in(operand.type))]
    every = {name: type_ for _, shape in objects for name, type_ in shape.attributes.items()}
    lacking = [(operand, {n: t for n, t in every.items() if n not in shape.attributes}) for operand, shape in objects]
    return [(operand, missing) for operand, missing in lacking if missing]


def _object_in(type_: Type) -> Type | None:
    shape = type_.element if type_.kind in ("list", "set", "sequence") else type_
    return shape if shape.kind == "object" and shape.attributes else None


def _filling_in(cause: Cause, fillers: dict[str, str]) -> Iterator[Fix]:
    edits: list[Edit] = []
    filled: dict[str, None] = {}
    for operand, missing in missing_attributes(cause):
        entries = [f"{format_key(name)} = {fillers[name]}" for name in missing if name in fillers]
        filled |= dict.fromkeys(name for name in missing if name in fillers)
        defaults, item = f"{{ {', '.join(entries)} }}", rewriting.fresh_name("item", operand.node)
        if entries and operand.type.kind == "object":
            edits += rewriting.wrap(operand.node, f"merge({defaults}, ", ")")
        elif entries:
            edits += rewriting.wrap(operand.node, f"[for {item} in ", f" : merge({defaults}, {item})]")
    if edits:
        yield Fix(f"Fill in {_listed(filled)} with `merge` first", edits)


def _declaring(context: RuleContext, cause: Cause, fillers: dict[str, str]) -> Iterator[Fix]:
    lacking, inputs = missing_attributes(cause), context.module_of(cause.site).inputs()
    edits = []
    for operand, missing in lacking if context.versions.oldest >= (1, 3) else ():
        variable = inputs.get((tree.dotted_name(operand.node) or "").removeprefix("var."))
        written = variable and variable.constraint.at(() if operand.type.kind == "object" else (None,)).node
        # A bare `optional()` would turn what `try` falls back to into null, so each attribute needs its filler.
        match written:
            case tree.Call(arguments=[tree.ObjectOf() as target]) if missing.keys() <= fillers.keys():
                for name, type_ in missing.items():
                    entry = f"{format_key(name)} = optional({format_type(type_)}, {fillers[name]})"
                    edits.append(rewriting.add_entry(target, entry))
            case _:
                return
    if edits:
        names = _listed({name: None for _, missing in lacking for name in missing})
        yield Fix(f"Declare {names} as optional in `{lacking[0][0].node.text}`", edits)


def _casting(context: RuleContext, changes: Sequence[Retyped], uses: Uses) -> Iterator[Fix]:
    """Only where a read names the attribute, since any other string that came this way would make the cast fail."""
    cause = changes[0].cause
    reads = {
        use.node: change
        for change, use in uses
        if use.sink == "read" and (name := last_name(change.path)) and name in keys_read_in([use.node])
        if change.path[-1] == name and not _is_string_elsewhere(cause, name)
    }
    reads = {cause.site: changes[0]} if cause.by == "lookup" and not changes[0].path else reads
    outermost = {node: change for node, change in reads.items() if not any(_holds(other, node) for other in reads)}
    edits = [e for node, change in outermost.items() for e in rewriting.wrap(node, f"to{change.before.kind}(", ")")]
    if edits:
        names = {name: None for change in outermost.values() if (name := last_name(change.path))}
        casts = _listed({f"to{change.before.kind}": None for change in outermost.values()})
        is_right_on_all = cause.by != "concat" or context.versions.oldest >= (0, 15)
        yield Fix(f"Convert {_listed(names) or 'it'} back with {casts}", edits, is_evident=is_right_on_all)


def _unquoting(change: Retyped) -> Iterator[Fix]:
    """Where every string that forces the conversion is the same kind of number or bool, in quotes."""
    path, rivals = change.path, list[tree.Node | None]()
    for operand in change.cause.operands:
        holder = rewriting.literal_at(operand.node, path[:-1]) if path else None
        match holder and tree.unwrap(holder):
            case tree.TupleOf(items=items):
                rivals += items
            case _:
                rivals.append(rewriting.literal_at(operand.node, path))
    strings = {rival: text for rival in rivals if rival and (text := tree.string_of(rival)) is not None}
    spelling = r"true|false" if change.before is types.BOOL else r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?"
    if strings and all(re.fullmatch(spelling, text) for text in strings.values()):
        title = f"Remove the quotes from `{next(iter(strings)).text}`" + " and the like" * (len(strings) > 1)
        yield Fix(title, [rewriting.replace(literal, text) for literal, text in strings.items()])


def _is_string_elsewhere(cause: Cause, name: str) -> bool:
    shapes = filter(None, (_object_in(operand.type) for operand in cause.operands))
    return any(shape.attributes.get(name) is types.STRING for shape in shapes)


def _holds(outer: tree.Node, inner: tree.Node) -> bool:
    return outer is not inner and outer.path == inner.path and outer.start <= inner.start and inner.end <= outer.end


def _listed(names: dict[str, None]) -> str:
    return " and ".join(f"`{name}`" for name in names)
