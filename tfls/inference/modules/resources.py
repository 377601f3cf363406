"""The value of one instance of a resource or a data source."""

import functools
from collections.abc import Iterator, Mapping

from tfls.inference.context import Context
from tfls.inference.modules.documents import with_known_forms
from tfls.inference.modules.units import Unit
from tfls.language import features
from tfls.language.name_heuristics import PLANNED_ATTRIBUTES
from tfls.schemas.model import BUILT_IN, Schema
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values import model as values
from tfls.values.conditions import FALSE, TRUE, Condition, any_of
from tfls.values.convert import without_optionals
from tfls.values.model import DYNAMIC, NEVER, Value
from tfls.values.provenance import Unknowable
from tfls.values.secrets import public
from tfls.values.taints import Taint, TaintKind

_TERRAFORM_DATA = BUILT_IN["resource", "terraform_data"]
_REMOTE_STATE = BUILT_IN["data", "terraform_remote_state"]


def schema_of(context: Context, unit: Unit) -> Schema | None:
    mode, resource_type = _mode_and_type(unit)
    return BUILT_IN.get((mode, resource_type)) or context.module.schema(mode, resource_type, unit.provider)


@functools.lru_cache(maxsize=512)
def schema_value(schema: Schema) -> Value:
    value = values.present(without_optionals(schema.type, types.DYNAMIC))
    return _by_bundled_schema(value) if schema.is_bundled else value


def hands_input_on(schema: Schema | None) -> bool:
    return schema is _TERRAFORM_DATA


def instance_value(context: Context, unit: Unit, schema: Schema | None) -> Value:
    def taint(kind: TaintKind, name: str, when: Condition = TRUE) -> Taint:
        return Taint(kind, name, context.environment.folder, unit.address, when)

    mode, resource_type = _mode_and_type(unit)
    whole = [taint("ephemeral", unit.address)] if mode == "ephemeral" else []
    if not schema:
        return (
            DYNAMIC.with_null(NEVER).unknowable_as(Unknowable("no-schema", unit.address, resource_type)).tainted(*whole)
        )
    value = schema_value(schema)
    attributes = {**value.attributes, **(_handed_on(context, unit) if hands_input_on(schema) else {})}
    attributes |= _from_state(context, unit) if schema is _REMOTE_STATE else {}
    attributes = with_known_forms(unit.declaration, attributes)
    waits = TRUE if mode == "resource" else _is_deferred(context, unit)
    for name, kind in _tainted_attributes(context, unit, schema, waits is not FALSE) if attributes else ():
        when = waits if kind == "unknown" else TRUE
        attributes[name] = attributes[name].tainted(taint(kind, f"{unit.address}.{name}", when))
    return values.object_of(attributes).by_bundled_schema(schema.is_bundled).tainted(*whole) if attributes else value


def _mode_and_type(unit: Unit) -> tuple[str, str]:
    block = unit.declaration
    assert isinstance(block, tree.Block)
    return block.name, block.labels[0].name


@functools.lru_cache(maxsize=2048)
def _by_bundled_schema(value: Value) -> Value:
    return (value.with_parts(_by_bundled_schema) if value.depth else value).by_bundled_schema()


def _handed_on(context: Context, unit: Unit) -> dict[str, Value]:
    attribute = unit.attribute("input")
    given = context.attempt(attribute.value).value if attribute else values.NULL
    return {"id": values.STRING, "input": given, "output": given}


def _from_state(context: Context, unit: Unit) -> dict[str, Value]:
    backend, settings = _quietly(context, unit.attribute("backend")), _quietly(context, unit.attribute("config"))
    host, folder, name = context.host, context.environment.folder, backend.string
    if name is None or unit.attribute("defaults") or not context.reads_state:
        return {}
    outputs = context.observe(lambda: host.outputs_in_state(name, settings, folder))
    return {"outputs": outputs} if outputs else {}


def stored_outputs(outputs: Mapping[str, Value], has_others: bool) -> Value:
    """As another root module reads them from the state, which need not have the values of the present code."""

    def stored(value: Value) -> Value:
        any_value = values.present(value.type)
        return _by_bundled_schema(any_value) if value.holds_part_of_bundled_schema else any_value

    each = {name: stored(public(value)) for name, value in outputs.items()}
    return values.object_of(each, rest=DYNAMIC if has_others else None)


def _quietly(context: Context, attribute: tree.Attribute | None) -> Value:
    """The body has the facts of its arguments, and shows their values."""
    watching, context.trace, context.watch = (context.trace, context.watch), None, None
    value = context.attempt(attribute.value).value if attribute else values.NULL
    context.trace, context.watch = watching
    return value


def _is_deferred(context: Context, unit: Unit) -> Condition:
    """A data source is read during the plan, unless an argument, or what it `depends_on`, is unknown then."""
    given = [_quietly(context, attribute) for attribute in unit.deferring]
    return any_of(*(taint.when for value in given for taint in _sure_taints(value) if taint.kind == "unknown"))


def _sure_taints(value: Value) -> Iterator[Taint]:
    """Without those of elements that may not be there."""
    yield from value.taints
    for part in value.parts if value.is_tainted and value.length is not None and value.null is NEVER else ():
        yield from _sure_taints(part)


def _tainted_attributes(context: Context, unit: Unit, schema: Schema, waits: bool) -> list[tuple[str, TaintKind]]:
    """If it `waits` for the apply, what it computes is unknown in the plan."""
    known = PLANNED_ATTRIBUTES | {item.name for item in unit.items}
    keeps_secrets = context.versions.has(features.SENSITIVE_ATTRIBUTES)
    tainted: list[tuple[str, TaintKind]] = []
    for name, attribute in schema.attributes.items():
        if waits and attribute.is_computed and name not in known:
            tainted.append((name, "unknown"))
        if keeps_secrets and attribute.is_sensitive:
            tainted.append((name, "sensitive"))
    return tainted
