"""Follows the parts of inputs through an expression. A use that is not understood counts as a whole one."""

from collections.abc import Mapping

from tfls.inference.functions.table import FUNCTIONS
from tfls.input_uses import parts
from tfls.input_uses.parts import Built, Count, InputParts, MapOrObject, Merged, Part, Read, built, either, elements_of
from tfls.input_uses.reads import read_at, repeaters_in
from tfls.language.addresses import address_spelt_by
from tfls.language.scopes import is_dynamic, iterator_of
from tfls.syntax import tree
from tfls.types import model as types

Scope = Mapping[str, InputParts]
_LITERAL_KINDS = {str: "string", bool: "bool", int: "number"}


class Follower:
    """`declared` is what each variable and local holds, and `held` what each expression met so far does.

    `undecided` has what earlier walks found out about the expressions that take a map or an object, and `written`
    the expression of each local.
    """

    def __init__(self, undecided: dict[tree.Node, MapOrObject]) -> None:
        self.undecided = undecided
        self.written: dict[str, tree.Node] = {}
        self._tested: list[tuple[MapOrObject, InputParts]] = []
        self.declared: dict[str, InputParts] = {}
        self.held: dict[tree.Node, InputParts] = {}
        self.chain: list[tree.Node] = []

    def value(self, node: tree.Node, scope: Scope) -> InputParts:
        self.chain.append(node)
        held = self._value(node, scope)
        self.chain.pop()
        if held:
            self.held[node] = held
        return held

    def attribute(self, attribute: tree.Attribute, scope: Scope) -> InputParts:
        self.chain.append(attribute)
        held = self.value(attribute.value, scope)
        self.chain.pop()
        return held

    def repeated(self, block: tree.Block, for_each: tree.Attribute, scope: Scope) -> Scope:
        """The scope inside a block."""
        collection, name = self.attribute(for_each, scope), iterator_of(block)[0] if is_dynamic(block) else "each"
        if not is_dynamic(block):
            parts.want(collection, "map", for_each)
        for part in collection:
            if isinstance(part, Part) and any(tree.dotted_name(node) == f"{name}.key" for node in tree.walk(block)):
                part.has_keys_read = True
        return {**scope, name: built({"key": parts.keys_of(collection), "value": elements_of(collection)})}

    def conclude(self) -> None:
        """Once all is followed, it shows whether what had its keys tested is also read by name."""
        for taken, held in self._tested:
            taken.is_read_by_name |= any(isinstance(one, Merged) or one.fields for one in held)

    def _value(self, node: tree.Node, scope: Scope) -> InputParts:
        match node:
            case tree.Variable(name=name):
                return scope.get(name, ())
            case tree.SplatItem():
                return scope["*"]
            case tree.Splat():
                base = parts.if_typed(self.value(node.base, scope), node)
                items = either(one.rest if isinstance(one, Built) and one.is_sequence else (one,) for one in base)
                each = self.value(node.each, {**scope, "*": parts.reach(items)})
                return built(rest=parts.if_typed(each, node), is_sequence=True)
            case tree.Parentheses(inner=inner) | tree.Template(parts=[tree.Interpolation(expression=inner)]):
                return self.value(inner, scope)
            case tree.GetAttr() | tree.Index():
                return self._traversal(node, scope)
            case tree.Call():
                return self._call(node, scope)
            case tree.Loop():
                return self._loop(node, scope)
            case tree.TupleOf(items=items):
                return built(rest=either(self.value(item, scope) for item in items), is_sequence=True)
            case tree.ObjectOf():
                return self._object(node, scope)
            case tree.Conditional():
                return self._conditional(node, scope)
        for child in node.children():
            self._operand(node, child, self.value(child, scope))
        return ()

    def _operand(self, node: tree.Node, child: tree.Node, held: InputParts) -> None:
        match node:
            case tree.Binary(operator="==" | "!=", left=left, right=right):
                _compare(held, right if child is left else left, node)
            case tree.Binary(operator=sign) | tree.Unary(operator=sign):
                parts.want(held, "bool" if sign in ("&&", "||", "!") else "number", node)
            case tree.Interpolation() | tree.TemplateIf():
                parts.want(held, "string" if isinstance(node, tree.Interpolation) else "bool", node)
            case _:
                parts.use_whole(held, node)

    def _traversal(self, node: tree.GetAttr | tree.Index, scope: Scope) -> InputParts:
        if isinstance(node, tree.Index):
            return self._indexed(self.value(node.base, scope), node.key, self.value(node.key, scope))
        if address := address_spelt_by(node, scope):
            return parts.reach(self.declared.get(address, ()))
        return self._named(self.value(node.base, scope), node.name)

    def _named(self, base: InputParts, name: str) -> InputParts:
        read = read_at(self.chain) if any(map(_is_untyped, base)) else Read("plain", self.chain[-1])
        return base and parts.attribute_of(base, name, read)

    def _indexed(self, base: InputParts, key: tree.Node, in_key: InputParts) -> InputParts:
        parts.unify_at(in_key, key)
        if (name := tree.string_of(key)) is not None:
            return self._named(base, name)
        if isinstance(key, tree.Literal):
            parts.want(base, "list", key)
        return elements_of(base)

    def _object(self, node: tree.ObjectOf, scope: Scope) -> InputParts:
        fields: dict[str, InputParts] = {}
        rest: InputParts = ()
        for entry in node.entries:
            parts.want(self.value(entry.key, scope), "string", entry.key)
            if (name := tree.string_of(entry.key)) is None:
                rest = either([rest, self.value(entry.value, scope)])
            else:
                fields[name] = self.value(entry.value, scope)
        return built(fields, rest)

    def _conditional(self, node: tree.Conditional, scope: Scope) -> InputParts:
        parts.want(self.value(node.condition, scope), "bool", node)
        branches = self.value(node.then, scope), self.value(node.otherwise, scope)
        for held, other in zip(branches, (node.otherwise, node.then), strict=True):
            match other:
                case tree.Literal(value=None):
                    pass
                case tree.TupleOf(items=()) | tree.ObjectOf(entries=()):
                    parts.want(held, "list" if isinstance(other, tree.TupleOf) else "map", node)
                    # What was built is converted to a list or a map, which gives all of its elements one type.
                    for holder in held:
                        if isinstance(holder, Built) and (holder.fields or not _is_uniform(node, holder)):
                            parts.unify_at((holder,), node)
                case _:
                    parts.unify_at(held, node)
        return either(branches)

    def _loop(self, node: tree.Loop, scope: Scope) -> InputParts:
        collection = self.value(node.collection, scope)
        copy = self.undecided.setdefault(node, MapOrObject()) if collection and _is_copy(node) else None
        if copy and copy.is_read_by_name and isinstance(node, tree.For):
            if node.condition:
                unbound = {**scope, **{word.name: () for word in node.names}}
                parts.want(self.value(node.condition, unbound), "bool", node.condition)
            return collection
        return self._rounds(node, scope, collection, copy)

    def _rounds(self, node: tree.Loop, scope: Scope, collection: InputParts, copy: MapOrObject | None) -> InputParts:
        for part in collection:
            if isinstance(part, Part) and node.key_name:
                part.has_keys_read = True
        keys = {word.name: parts.keys_of(collection) for word in node.names}
        inner = {**scope, **keys, node.value_name.name: elements_of(collection)}
        if element := inner[node.value_name.name]:
            self.held[node.value_name] = element
        if not isinstance(node, tree.For):
            for child in node.children()[len(node.names) + 1 :]:
                self.value(child, inner)
            return ()
        for operand, kind in ((node.condition, "bool"), (node.key, "string")):
            if operand:
                parts.want(self.value(operand, inner), kind, operand)
        held = self.value(node.value, inner)
        if copy and held:
            return (Built({}, held, False, (copy,)),)
        return built(rest=built(rest=held, is_sequence=True) if node.groups else held, is_sequence=not node.key)

    def _call(self, node: tree.Call, scope: Scope) -> InputParts:
        if keys := _keys_tested(node):
            self._test_keys(node, keys, scope)
            return ()
        given = [self.value(argument, scope) for argument in node.arguments]
        if not any(given):
            return ()
        if node.expands:
            parts.want(given[-1], "list", node)
            given[-1] = elements_of(given[-1])
        match node.function, len(given):
            case "try" | "coalescelist", _:
                return either(given)
            case "coalesce", count:
                parts.unify_at(either(given) if count > 1 or node.expands else (), node)
                return either(given)
            case "lookup", 2 | 3 if not node.expands:
                return self._lookup(node, given)
            case "length", 1 if not node.expands:
                self._count(node, node.arguments[0], given[0])
                return ()
            case "merge", _ if not node.expands and any(map(_is_untyped, either(given))):
                return self._merge(node, given, scope)
            case "can", 1:
                return ()
        return _of_collections(node, given)

    def _test_keys(self, node: tree.Call, keys: tree.Call, scope: Scope) -> None:
        self.chain.append(keys)
        held = self.value(keys.arguments[0], scope)
        self.chain.pop()
        taken = self.undecided.setdefault(node, MapOrObject()) if held and all(map(_is_untyped, held)) else None
        if not taken or not taken.is_read_by_name:
            self._tested += [(taken, held)] if taken else []
            _of_collections(keys, [held])
        elif (name := tree.string_of(node.arguments[-1])) is None:
            self._count(node, keys.arguments[0], held)
        else:
            within, is_in_block = repeaters_in(self.chain), _is_in_dynamic_block(self.chain)
            parts.attribute_of(held, name, Read("tested", node, within=within, is_in_dynamic_block=is_in_block))

    def _count(self, node: tree.Call, subject: tree.Node, held: InputParts) -> None:
        for holder in held:
            if isinstance(holder, Part):
                holder.counts.append(Count(node, subject, _test_for_none(self.chain), _is_in_dynamic_block(self.chain)))
            elif isinstance(holder, Merged):
                parts.use_whole(holder.rest, node)

    def _merge(self, node: tree.Call, given: list[InputParts], scope: Scope) -> InputParts:
        """One object among literal ones can be followed by name. Of several, a type's nulls would override."""
        literals = [self._entries(argument, scope) for argument in node.arguments]
        at = literals.index(None) if literals.count(None) == 1 else None
        if at is None or not any(map(_is_untyped, given[at])):
            return _merged_maps(node, either(given))
        taken = self.undecided.setdefault(node, MapOrObject())
        if not taken.is_read_by_name:
            return _merged_maps(node, either(given), taken)
        defaults = {name: value for entries in literals[:at] for name, value in (entries or {}).items()}
        hide = frozenset(name for entries in literals[at:] for name in entries or ())
        fields = _fields_of(either([*given[:at], *given[at + 1 :]]))
        return (Merged(fields, given[at], False, defaults=defaults, hide=hide),)

    def _entries(self, node: tree.Node, scope: Scope) -> dict[str, tree.Node] | None:
        """Those of an object whose keys are all written out, here or in a local."""
        if isinstance(node, tree.GetAttr):
            node = self.written.get(address_spelt_by(node, scope) or "", node)
        if not isinstance(node, tree.ObjectOf) or any(tree.string_of(one.key) is None for one in node.entries):
            return None
        return {str(tree.string_of(entry.key)): entry.value for entry in node.entries}

    def _lookup(self, node: tree.Call, given: list[InputParts]) -> InputParts:
        found = self._indexed(given[0], node.arguments[1], given[1])
        if tree.string_of(node.arguments[1]) is None:
            parts.want(given[0], "map", node)
            parts.want(given[1], "string", node)
            parts.unify_at(found, node)
        # The default of a lookup in a map is converted to the type of its elements.
        parts.unify_at(either(given[2:]), node)
        return either([found, *given[2:]])


def _is_untyped(holder: Part | Built) -> bool:
    return isinstance(holder, Part | Merged)


def _of_collections(node: tree.Call, given: list[InputParts]) -> InputParts:
    every = either(given)
    match node.function:
        case "merge":
            return _merged_maps(node, every)
        case "keys" | "values":
            parts.want(every, "map", node)
            elements = elements_of(every)
            return built(rest=elements, is_sequence=True) if node.function == "values" else ()
        case "concat" | "distinct" | "tolist" | "toset":
            parts.want(every, "list", node)
            parts.unify_at(elements := elements_of(every), node)
            # A set's keys are its elements, and its order and its duplicates go by their type.
            if node.function in ("toset", "distinct"):
                parts.want(elements, "string", node)
                parts.reach(parts.all_in(elements))
            return built(rest=elements, is_sequence=True)
        case "flatten":
            parts.want(every, "list", node)
            return built(rest=parts.reach(_flattened(elements_of(every), node)), is_sequence=True)
        case "tomap" | "reverse" | "slice" | "sensitive" | "nonsensitive" | "one" | "element" if not parts.parts_in(
            every
        ):
            return elements_of(given[0]) if node.function in ("one", "element") else given[0]
    for position, held in enumerate(given):
        _pass(node, position, held)
    return ()


def _merged_maps(node: tree.Call, held: InputParts, *own: MapOrObject) -> InputParts:
    parts.want(held, "map", node)
    fields, rest = _fields_of(held), either(map(parts.unnamed_in, held))
    sources = (source for holder in held if isinstance(holder, Built) for source in holder.made_from)
    return (Built(fields, rest, False, (*own, *sources)),) if rest or any(fields.values()) else ()


def _fields_of(held: InputParts) -> dict[str, InputParts]:
    maps = [holder for holder in held if isinstance(holder, Built)]
    names = dict.fromkeys(name for holder in maps for name in holder.fields)
    return {name: either(holder.fields.get(name, ()) for holder in maps) for name in names}


def _pass(node: tree.Call, position: int, held: InputParts) -> None:
    function = FUNCTIONS.get(node.function)
    match node:
        case tree.Call(name="format", arguments=[tree.Literal(value=str(text)), *_]) if "%" not in text.replace(
            "%s", ""
        ):
            parts.want(held, "string", node)
        case tree.Call(name="contains", arguments=[tree.TupleOf(items=items), _]) if position == 1 and items:
            for item in items:
                _compare(held, item, node)
        case _:
            is_known = function and function.parameters
            parts.convert(held, function.parameter_at(position).type if function and is_known else types.ANY, node)


def _compare(held: InputParts, other: tree.Node, node: tree.Node) -> None:
    if isinstance(other, tree.Literal) and other.value is None:
        return
    if isinstance(other, tree.Literal) and type(other.value) in _LITERAL_KINDS:
        parts.want(held, _LITERAL_KINDS[type(other.value)], node)
    elif isinstance(other, tree.TupleOf | tree.ObjectOf) and not other.children():
        parts.if_typed(held, node)
    else:
        parts.use_whole(held, node)


def _is_uniform(node: tree.Conditional, holder: Built) -> bool:
    """Whether its elements all come from one expression, and so have one type."""
    return any(map(_has_one_source, (node.then, node.otherwise))) and len(holder.rest) == 1


def _has_one_source(collection: tree.Node) -> bool:
    match collection:
        case tree.For() | tree.TupleOf(items=[_]):
            return True
        case tree.Call(function="try", arguments=[first, tree.TupleOf(items=()) | tree.ObjectOf(entries=())]):
            return _has_one_source(first)
    return False


def _is_copy(node: tree.Loop) -> bool:
    """Whether it gives every entry as it is, or none, or all that are not null."""
    if not isinstance(node, tree.For) or not node.key or node.groups:
        return False
    names = [word.name for word in node.names]
    if names != [part.name if isinstance(part, tree.Variable) else "" for part in (node.key, node.value)]:
        return False
    match node.condition:
        case None:
            return True
        case tree.Binary(operator="!=", left=tree.Variable(name=name), right=tree.Literal(value=None)):
            return name != names[0]
    return not any(isinstance(part, tree.Variable) and part.name in names for part in tree.walk(node.condition))


def _flattened(held: InputParts, node: tree.Node) -> InputParts:
    seen, pending, found = set(held), list(reversed(held)), list[InputParts]()
    while pending:
        holder = pending.pop()
        if isinstance(holder, Part):
            holder.flattened = holder.flattened or node
            found.append((holder.elements(),))
        elif holder.is_sequence:
            pending += [inner for inner in reversed(holder.rest) if inner not in seen]
            seen.update(holder.rest)
        else:
            found.append((holder,))
    return either(found)


def _test_for_none(chain: list[tree.Node]) -> tree.Binary | None:
    """The comparison, if it is like `length(x) > 0`."""
    match chain[-2] if len(chain) > 1 else None:
        case tree.Binary(operator=">" | "!=" | "==", right=tree.Literal(value=0)) as test:
            return test
    return None


def _is_in_dynamic_block(chain: list[tree.Node]) -> bool:
    """Whether the end of the chain helps to decide on one."""
    block = next((node for node in reversed(chain) if isinstance(node, tree.Block)), None)
    return bool(block and is_dynamic(block))


def _keys_tested(node: tree.Call) -> tree.Call | None:
    """The call of `keys`, in `length(keys(x))` or `contains(keys(x), "a")`."""
    match node.function, node.arguments:
        case ("length", [tree.Call() as keys]) | ("contains", [tree.Call() as keys, tree.Literal(value=str())]):
            is_plain = len(keys.arguments) == 1 and not (node.expands or keys.expands)
            return keys if keys.function == "keys" and is_plain else None
    return None
