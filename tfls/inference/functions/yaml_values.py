"""The value that `yamldecode` gives for a text. Whatever is in doubt is unknown."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tfls import limits
from tfls.cache import by_text
from tfls.inference.functions.large_data import fitted
from tfls.inference.functions.yaml_scalars import plain_scalar
from tfls.language import features
from tfls.values import model as values
from tfls.values.constants import as_text
from tfls.values.faults import FaultError, refusal
from tfls.values.model import ALWAYS, DYNAMIC, Value
from tfls.values.problems import Problem
from tfls.versions import Versions

# Terraform's reader and libyaml differ on `\'`, and on a colon before a bracket or a comma.
_READ_DIFFERENTLY = re.compile(r"\\'|:[,?\[\]{}]")
_ESCAPED_SLASH = re.compile(r"(?<!\\)(?:\\\\)*\\/")
_STANDARD = "tag:yaml.org,2002:"
_SCALAR_TAGS = ("str", "int", "float", "bool", "null", "binary", "timestamp", "merge")


class _Dialect(NamedTuple):
    has_strict_integers: bool
    merges_lists: bool


def read_yaml(text: str, versions: Versions) -> Value:
    """Raises `FaultError` where Terraform surely fails."""
    dialect = _Dialect(versions.has(features.YAML_1_2_INTEGERS), versions.has(features.YAML_MERGES_OF_LISTS))
    result = _reader(dialect)(text)
    if isinstance(result, Value):
        return result
    raise FaultError(result)


@functools.cache
def _reader(dialect: _Dialect) -> Callable[[str], Value | Problem]:
    return by_text(functools.partial(_read, dialect))


def _read(dialect: _Dialect, text: str) -> Value | Problem:
    import yaml

    # Events, unlike a loaded document, leave aliases unexpanded and the typing of scalars to Terraform's rules.
    try:
        return _Document(text, iter(yaml.parse(text, Loader=yaml.CSafeLoader)), dialect).value()
    except FaultError as fault:
        return fault.problem
    except yaml.MarkedYAMLError as error:
        if error.problem_mark is None or _READ_DIFFERENTLY.search(
            "".join(text.splitlines()[error.problem_mark.line :][:1])
        ):
            return DYNAMIC
        return refusal(f"the text is not YAML: at line {error.problem_mark.line + 1}, {error.problem}").problem
    except (yaml.YAMLError, ValueError):
        return DYNAMIC


class _Document:
    def __init__(self, text: str, events: Iterator[Any], dialect: _Dialect) -> None:
        self._text = text
        self._events = events
        self._dialect = dialect
        self._anchors: dict[str, Value] = {}

    def value(self) -> Value:
        import yaml

        text, events = self._text, self._events
        next(events)
        if not isinstance(start := next(events), yaml.DocumentStartEvent):
            raise refusal(f"the text {'holds only comments' if text.strip() else 'is empty'}", is_blank=not text)
        if start.version not in (None, (1, 1)):
            raise refusal("a `%YAML` directive can name only version 1.1")
        value = self._node(next(events), 0)
        next(events)
        if not isinstance(next(events), yaml.StreamEndEvent):
            raise refusal("the text holds several YAML documents, and only one is allowed")
        return value

    def _node(self, event: Any, depth: int) -> Value:
        import yaml

        if depth > limits.VALUE_DEPTH:
            raise limits.LimitError("the size of a value")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise refusal(f"the alias `*{event.anchor}` has no anchor before it")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        else:
            is_sequence, parts = isinstance(event, yaml.SequenceStartEvent), []
            _check_tag(event, ("seq" if is_sequence else "map",))
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                parts.append(self._node(inner, depth + 1))
            value = fitted(values.tuple_of(parts) if is_sequence else self._mapping(parts))
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, parts: list[Value]) -> Value:
        attributes: dict[str, Value] = {}
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            if key.null is ALWAYS or key.length is not None:
                raise refusal("a YAML key is null or a collection, and only text is allowed")
            name = as_text(key)
            if name is None or (name == "<<" and not self._is_merged(value)):
                return values.object_of({}, rest=DYNAMIC)
            attributes |= value.attributes if name == "<<" else {name: value}
        return values.object_of(attributes)

    def _is_merged(self, value: Value) -> bool:
        """Whether it is known what `<<` adds."""
        is_list = value.kind in ("tuple", "sequence")
        if is_list and not self._dialect.merges_lists:
            raise refusal("`<<` merges one mapping, and no list of them; give each a `<<` of its own")
        if value.kind in ("string", "number", "bool", "null"):
            raise refusal("`<<` merges only a mapping")
        return value.kind == "object"

    def _scalar(self, event: Any) -> Value:
        _check_tag(event, _SCALAR_TAGS)
        if event.style == '"' and "/" in event.value and self._has_escaped_slash(event):
            raise refusal(f"at line {event.start_mark.line + 1}, `\\/` is an escape that Terraform does not know")
        if event.tag:
            return values.string(event.value) if event.tag == f"{_STANDARD}str" else DYNAMIC
        if event.style:
            return values.string(event.value)
        return plain_scalar(event.value, self._dialect.has_strict_integers)

    def _has_escaped_slash(self, event: Any) -> bool:
        text = self._text.removeprefix("\ufeff")
        return bool(_ESCAPED_SLASH.search(text, event.start_mark.index, event.end_mark.index))


def _check_tag(event: Any, known: tuple[str, ...]) -> None:
    if event.tag and event.tag.removeprefix(_STANDARD) not in known:
        raise refusal(f"Terraform does not take the YAML tag `{event.tag.replace(_STANDARD, '!!')}` here")
