"""Functions on strings."""

import posixpath
import re
from collections.abc import Sequence

from tfls import limits
from tfls.inference.facts import SplitOfNothing
from tfls.inference.functions import verbs
from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.arithmetic import whole
from tfls.inference.operations.strings import characters, concatenated
from tfls.syntax.numbers import Number
from tfls.syntax.template_space import SPACE
from tfls.syntax.tree import Node
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.faults import FaultError, refusal
from tfls.values.join import element_of
from tfls.values.model import NEVER, Value
from tfls.values.secrets import holds_withheld

_VERB_TYPES = {
    **dict.fromkeys("sq", types.STRING),
    **dict.fromkeys("bdoxXeEfgG", types.NUMBER),
    "t": types.BOOL,
    "v": types.ANY,
}


def upper(text: str) -> str:
    """Go changes one letter into one letter, so `ß` stays."""
    return text.upper() if text.isascii() else "".join(_one_of(c.upper(), c.title(), c) for c in text)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)


def title(text: str) -> str:
    def starts_word(before: str) -> bool:
        return before in SPACE or (before.isascii() and not before.isalnum() and before != "_")

    return "".join(_one_of(c.title(), c) if starts_word(b) else c for b, c in zip(" " + text, text, strict=False))


def _one_of(*spellings: str) -> str:
    return next(spelling for spelling in spellings if len(spelling) == 1)


def split(separator: str, text: str) -> list[str]:
    pieces = text.split(separator) if separator else list(text)
    if len(pieces) > limits.KNOWN_ELEMENTS:
        raise limits.LimitError("the size of a value")
    return pieces


def note_empty_text(call: Invocation) -> None:
    separator, text = call.arguments
    if separator.string and text.string == "" and not call.context.assumptions.is_contradictory:
        call.note(SplitOfNothing(call.node), call.given[1])


def substr(text: str, offset: Number, length: Number) -> str | None:
    start, count, found = whole(offset, "the offset"), whole(length, "the length"), characters(text)
    # From the end, Terraform takes a length of zero for no limit.
    is_open = count < 0 or (start < 0 and count == 0)
    return None if found is None else "".join(found[start:] if is_open else found[start:][:count])


def strrev(text: str) -> str | None:
    found = characters(text)
    return None if found is None else "".join(reversed(found))


def indent(spaces: Number, text: str) -> str:
    if whole(spaces, "the number of spaces") < 0:
        raise ValueError("the number of spaces cannot be negative")
    if spaces * (text.count("\n") + 1) > limits.CONSTANT_LENGTH:
        raise limits.LimitError("the size of a value")
    return text.replace("\n", "\n" + " " * int(spaces))


def basename(path: str) -> str | None:
    """A backslash separates folders only where Terraform runs on Windows."""
    return None if "\\" in path else path.rstrip("/").rpartition("/")[2] or path[:1] or "."


def dirname(path: str) -> str | None:
    return None if "\\" in path else posixpath.normpath(re.sub("^/+", "/", path[: path.rfind("/") + 1]))


def join(call: Invocation) -> Value:
    separator, *lists = call.arguments
    pieces: list[Value] = []
    for position, given in enumerate(lists, start=1):
        call.context.use(given, "order", call.node, "join")
        call.context.use(given, "text", call.node)
        call.require_any_element(given, position)
        for item in given.parts:
            if not given.rest:
                call.require_element(item, position)
            pieces += separator, item
    if any(given.length is None for given in lists):
        call.may_fail()
        return values.STRING
    return concatenated(pieces[1:], _unless_secret(call))


def format_(call: Invocation) -> Value:
    return _formatted(call, call.arguments[1:])


def formatlist(call: Invocation) -> Value:
    arguments = call.arguments[1:]
    if any(argument.kind in types.ORDERED and argument.null is not NEVER for argument in arguments):
        call.may_fail()
    lists = [argument for argument in arguments if argument.kind in types.ORDERED]
    lengths = {given.length for given in lists}
    if len(lengths - {None}) > 1:
        raise refusal("its lists differ in length")
    type_ = types.list_of(types.STRING)
    if None in lengths or any(argument.kind in ("dynamic", "union") for argument in arguments):
        call.may_fail()
        samples = [
            element_of(a) if a.kind in types.ORDERED else values.DYNAMIC if a.kind == "union" else a for a in arguments
        ]
        try:
            _formatted(call, [sample or values.DYNAMIC for sample in samples])
        except FaultError as fault:
            fault.unless_empty = True
            raise
        return values.collection_of(type_, rest=values.STRING)
    rows = (
        [a.items[at] if a.kind in types.ORDERED else a for a in arguments] for at in range(next(iter(lengths), 1) or 0)
    )
    return values.collection_of(type_, [_formatted(call, row) for row in rows])


def _formatted(call: Invocation, arguments: Sequence[Value]) -> Value:
    layout = call.arguments[0].string
    if layout is None:
        call.may_fail()
        return values.STRING
    if "%" in verbs.VERB.sub("", layout):
        raise refusal("a `%` in the format starts no verb; write `%%` for a percent sign")
    pieces, end, position, used = [], 0, 0, 0
    for verb in verbs.VERB.finditer(layout):
        pieces.append(values.string(layout[end : verb.start()]))
        end = verb.end()
        if not verb["letter"]:
            pieces.append(values.string("%"))
            continue
        position = int(verb["index"] or position + 1)
        used = max(used, position)
        if verb["letter"] not in _VERB_TYPES:
            raise refusal(f"`{verb[0]}` is not a verb; write `%%` for a percent sign")
        if not 0 < position <= len(arguments):
            raise refusal(f"there is no argument for `{verb[0]}`")
        pieces.append(_by_verb(call, verb, arguments[position - 1], call.place(position)))
    if used < len(arguments):
        raise refusal(f"it is given {len(arguments)} values, but the format uses {used}", is_blank=not layout)
    return concatenated(
        [piece for piece in [*pieces, values.string(layout[end:])] if piece.string != ""], _unless_secret(call)
    )


def _unless_secret(call: Invocation) -> Node | None:
    """The pieces that a function takes out of a secret have no taint, so its result must not remember them."""
    return None if any(map(holds_withheld, call.given)) else call.node


def _by_verb(call: Invocation, verb: re.Match[str], argument: Value, place: Node) -> Value:
    context, letter = call.context, verb["letter"]
    context.use(argument, "text", place)
    if letter != "v":
        context.require(argument, place, call.use)
    converted = context.convert(argument, _VERB_TYPES[letter])
    if letter in "bdoxX":
        context.use(argument, "number", place)
        if not isinstance(converted.number, int | None):
            raise refusal(f"`{verb[0]}` needs a whole number")
        if converted.number is None:
            call.may_fail()
    is_plain = verb[0] == f"%{letter}" and (letter in "st" or (letter == "v" and converted.kind in ("string", "bool")))
    if is_plain and (letter != "v" or converted.null is NEVER):
        return context.convert(converted, types.STRING)
    return values.string(verbs.written(verb, converted))
