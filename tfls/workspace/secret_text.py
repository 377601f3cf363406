"""Where a secret is written in a file, so that whatever quotes the file can leave it out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tfls.inference.modules.module import Module
from tfls.language import file_kinds
from tfls.language.addresses import address_of
from tfls.language.name_heuristics import is_secret
from tfls.language.scopes import is_dynamic
from tfls.language.spelling import closest_name
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.masking import Range, masked
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.workspace import Workspace

_FLAGS = ("sensitive", "ephemeral")
_VAR_FLAG = re.compile(r'"(?:--?var=)?([\w-]+)=')
_WORDS_OF_A_LINE = re.compile(r"[^\s{},][^\r\n]*")


def secret_ranges(module: Module, document: Document, start: int, end: int) -> list[Range]:
    """Those that meet a range of one of the module's files, in order."""
    if module.host.shows_secrets:
        return []
    if file_kinds.is_tfvars(document.path.name):
        ranges = list(_in_tfvars(module, document, start, end))
    else:
        first = bisect_left(document.items, start, key=lambda item: item.end)
        items = document.items[first : bisect_right(document.items, end, key=lambda item: item.start)]
        expressions = [node for item in items for node in secret_expressions(module, item)]
        ranges = [(node.start, node.end) for expression in expressions for node in _literals(expression)]
        broken = (remark.string for remark in document.remarks if remark.is_fault and remark.string)
        ranges += [(node.start, node.end) for node in broken if any(_holds(outer, node) for outer in expressions)]
    return sorted({(low, high) for low, high in ranges if low <= end and start <= high})


def secret_expressions(module: Module, item: tree.Item) -> Iterator[tree.Node]:
    """Those in a top-level item whose value becomes a secret."""
    if module.host.shows_secrets:
        return
    if isinstance(item, tree.Attribute) and file_kinds.is_tfvars(item.path.name):
        yield from [item.value] if _may_be_secret(module, item.name) else ()
    elif isinstance(config := module.environment.terragrunt, Config):
        yield from _in_inputs(config, item) if item.name in ("inputs", "terraform") else ()
        yield from _credentials(item) if item.name == "remote_state" else ()
    elif isinstance(item, tree.Block):
        yield from _in_block(module, item)
    if item.anchor.file.holds("sensitive"):
        calls = (node for node in tree.walk(item) if isinstance(node, tree.Call) and node.function == "sensitive")
        yield from (argument for call in calls for argument in call.arguments)


def _in_tfvars(module: Module, document: Document, start: int, end: int) -> Iterator[Range]:
    """A secret's whole value, the texts of a variable that is not known, and what lies between the variables."""
    inputs = module.inputs()
    if module.sources.documents and not any(variable.taints for variable in inputs.values()):
        return
    shown: list[Range] = []
    for one in _attributes(document.items):
        is_withheld = (
            any(remark.is_fault for remark in one.remarks) if one.name not in inputs else inputs[one.name].taints
        )
        shown.append((one.start - one.anchor.file.is_json, one.value.start if is_withheld else one.end))
        if one.name not in inputs and one.start <= end and start <= one.end:
            keys = {node.key for node in tree.walk(one) if isinstance(node, tree.Entry)}
            leaves = (node for node in tree.walk(one.value) if not node.children() and node not in keys)
            yield from (
                (node.start, node.end) for node in leaves if isinstance(node, tree.Variable) or any(_literals(node))
            )
    for (_, low), (high, _) in zip([(0, 0), *shown], [*shown, (len(document.text), 0)], strict=True):
        yield from (found.span() for found in _WORDS_OF_A_LINE.finditer(document.text, low, high))


def _in_inputs(config: Config, inputs: tree.Item) -> Iterator[tree.Node]:
    """In `inputs`, or in the flags and `TF_VAR_*` of `extra_arguments`."""
    host = config.module.host
    assert isinstance(host, Workspace)
    modules = [host.terragrunt.module_of(unit) for unit in host.terragrunt.units_reading(config.path)]
    secret = {name for module in modules if module for name, variable in module.inputs().items() if variable.taints}
    nodes = list(tree.walk(inputs)) if secret else []
    known = {name for module in modules if module for name in module.inputs()}
    for entry in (node for node in nodes if isinstance(node, tree.Entry)):
        name = (tree.string_of(entry.key) or "").removeprefix("TF_VAR_")
        if name in secret or (name not in known and closest_name(name, secret)):
            yield entry.value
    for word in (item for node in nodes if isinstance(node, tree.TupleOf) for item in node.items):
        yield from [word] if (flag := _VAR_FLAG.match(word.text)) and flag[1] in secret else ()


def _may_be_secret(module: Module, name: str) -> bool:
    """A name that the module lacks may be a secret's, misspelt."""
    inputs = module.inputs()
    if name in inputs:
        return bool(inputs[name].taints)
    return not module.sources.documents or any(variable.taints for variable in inputs.values())


def _in_block(module: Module, block: tree.Block) -> Iterator[tree.Node]:
    unit = module.graph.declared.get(address_of(block) or "")
    if file_kinds.is_test(block.path.name):
        for variables in tree.blocks_named([block, *block.items], "variables"):
            yield from (one.value for one in _attributes(variables.items) if _may_be_secret(module, one.name))
    elif block.name in ("variable", "output"):
        yield from _of_declaration(block) if _is_flagged([*block.items, *(unit.items if unit else ())]) else ()
    elif block.name == "module" and unit and isinstance(child := module.child(unit), Module):
        inputs = child.inputs()
        yield from (one.value for one in _attributes(block.items) if one.name in inputs and inputs[one.name].taints)
    elif block.labels and block.name == "provider":
        yield from _by_schema(block.items, module.schema("provider", "configuration", block.labels[0].name))
        yield from _credentials(block)
    elif block.name == "terraform":
        yield from (
            value
            for name in ("backend", "cloud")
            for one in tree.blocks_named(block.items, name)
            for value in _credentials(one)
        )
    else:
        yield from _by_schema(block.items, module.schema_of(block))


def _credentials(block: tree.Item) -> Iterator[tree.Node]:
    """Few providers mark theirs, and backends have no schema here."""
    for node in tree.walk(block):
        if isinstance(node, tree.Attribute | tree.Entry):
            name = node.name if isinstance(node, tree.Attribute) else tree.string_of(node.key)
            yield from [node.value] if name and is_secret(name) else ()


def _is_flagged(items: Sequence[tree.Item]) -> bool:
    return any(one.name in _FLAGS and one.value.text.strip('"') != "false" for one in _attributes(items))


def _of_declaration(block: tree.Block) -> Iterator[tree.Node]:
    for attribute in _attributes(block.items):
        if attribute.name in ("default", "value"):
            yield attribute.value
        elif attribute.name == "type":
            calls = (node for node in tree.walk(attribute.value) if isinstance(node, tree.Call))
            yield from (default for call in calls if call.name == "optional" for default in call.arguments[1:])


def _by_schema(items: Sequence[tree.Item], schema: Schema | None) -> Iterator[tree.Node]:
    for item in items if schema else ():
        assert schema
        if isinstance(item, tree.Attribute):
            declared = schema.attributes.get(item.name)
            yield from [item.value] if declared and (declared.is_sensitive or declared.is_write_only) else ()
        elif is_dynamic(item):
            for content in tree.blocks_named(item.items, "content"):
                yield from _by_schema(content.items, schema.block(item.labels[0].name))
        else:
            yield from _by_schema(item.items, schema.block(item.name))


def _literals(node: tree.Node) -> Iterator[tree.Node]:
    """What is written out of a value. References, conditions and the names in brackets only say where it is from."""
    match node:
        case tree.Literal(value=value):
            yield from () if value in (None, "") or isinstance(value, bool) else [node]
        case tree.Invalid() | tree.LongNumber():
            yield node
        case tree.TupleOf() | tree.ObjectOf() if node.children() and _is_constant(node):
            yield node
        case tree.Index(base=inner) | tree.Entry(key=tree.Literal(), value=inner):
            yield from _literals(inner)
        case tree.Conditional(then=then, otherwise=otherwise):
            yield from (*_literals(then), *_literals(otherwise))
        case _:
            yield from (found for child in node.children() for found in _literals(child))


def _is_constant(node: tree.Node) -> bool:
    return not any(isinstance(inner, tree.Variable | tree.Call) for inner in tree.walk(node))


def _holds(outer: tree.Node, inner: tree.Node) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _attributes(items: Iterable[tree.Item]) -> Iterator[tree.Attribute]:
    return (item for item in items if isinstance(item, tree.Attribute))


def masked_text(workspace: Workspace, path: Path, text: str) -> str:
    """What may be shown of a text that a file has, or would have."""
    if not file_kinds.is_terraform(path.name) and not workspace.terragrunt.config_at(path):
        return text
    with workspace.files.overlay({path: text}):
        if found := workspace.terragrunt.config_at(path):
            return masked(text, secret_ranges(found[0].module, found[0].document, 0, len(text)))
        module = workspace.module(workspace.home_of(path) or path.parent)
        document = workspace.document(path, module.environment.versions.in_use.dialect)
        return masked(text, secret_ranges(module, document, 0, len(text)))
