"""Walks one top-level block, and holds each item to the model of the language and to the provider's schema."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tfls.language import features
from tfls.language.blocks import PROVIDER, RESOURCE
from tfls.language.model import DYNAMIC, PROVIDER_BODY, BlockKind, Form, Rest
from tfls.language.scopes import uses_of
from tfls.rule_context.structure import labels, presence
from tfls.rule_context.structure.constants import check_constant, who_has
from tfls.rule_context.structure.flaws import Flaw, Mention, Mixup
from tfls.rule_context.structure.json_blocks import with_blocks
from tfls.rule_context.structure.meta_arguments import check_meta_argument
from tfls.rule_context.structure.near_names import near_miss
from tfls.schemas.model import Schema
from tfls.syntax import tree
from tfls.versions import Feature, Version

_LIFECYCLE = RESOURCE.blocks["lifecycle"]


class Body(NamedTuple):
    """`title` names it in messages. `supplied` are the blocks that override files add, or None in such a file."""

    title: str
    block: tree.Block | None
    items: Sequence[tree.Item]
    kind: BlockKind
    schema: Schema | None = None
    supplied: Collection[str] | None = ()
    outer: "Body | None" = None

    @property
    def path(self) -> tuple[str, ...]:
        """Its place in a provider's schema, as in `resource`, `aws_instance`, `root_block_device`."""
        if not self.block or not self.outer:
            return ()
        name = self.block.name
        if not self.outer.block:
            return (name, "configuration" if name == "provider" else self.block.labels[0].name)
        if self.kind is not PROVIDER_BODY and name in ("_", "config"):
            return self.outer.path
        return (*self.outer.path, self.title.strip("`"))


class Walk:
    """`provider` is the local name of the provider whose schema is in use, or None for the one that is built in."""

    def __init__(self, version: Version, provider: str | None, schema: Schema | None = None) -> None:
        self.version = version
        self.schema = schema
        self.provider = provider
        self.found: list[Flaw | Mention] = []

    def top_level(self, item: tree.Item, file: BlockKind, supplied: Collection[str] | None) -> None:
        self._item(item, Body("a file", None, [item], file, supplied=supplied))

    def _body(self, body: Body) -> None:
        schema = body.schema if body.schema and not body.schema.is_truncated else None
        if (items := with_blocks(body.items, schema)) is not body.items or schema is not body.schema:
            body = body._replace(schema=schema, items=items)
        meant = {self._item(item, body) for item in body.items}
        if body.block and body.supplied is not None:
            given = {*body.supplied, *filter(None, meant)}
            self.found += presence.of_language(body.title, body.block, body.items, body.kind, given, self.version)
            if schema:
                is_provider = body.kind is PROVIDER
                flaws = presence.of_schema(body.title, body.block, body.items, schema, given, is_provider)
                self._by_schema(replace(flaw, may_have_stand_in=None in meant) for flaw in flaws)

    def _by_schema(self, flaws: Iterable[Flaw]) -> None:
        self.found += (replace(flaw, provider=self.provider) for flaw in flaws)

    def _item(self, item: tree.Item, body: Body) -> str | None:
        """Gives the name that the item stands in for, if it is wrong, so that this is not called missing too."""
        if item.name == "//":
            return item.name
        kind, schema = body.kind, body.schema
        if isinstance(item, tree.Attribute) and item.name in kind.arguments:
            return self._language_argument(item, kind)
        if isinstance(item, tree.Block) and (inner := kind.kind_of(item)):
            return self._language_block(item, inner, body, self._schema_for(item, inner, body))
        if schema and (item.name in schema.attributes or item.name in schema.blocks):
            return self._schema_item(item, _key(item), body, schema)
        return self._other_item(item, body)

    def _schema_for(self, block: tree.Block, kind: BlockKind, body: Body) -> Schema | None:
        """An action's schema is that of its `config`."""
        is_own = body.block is None or (block.name in ("_", "config") and body.outer and body.outer.block is None)
        return self.schema if is_own and kind.has_provider_blocks else None

    def _other_item(self, item: tree.Item, body: Body) -> str | None:
        kind, name = body.kind, item.name
        if kind.rest is Rest.UNCHECKED:
            return None
        if kind.rest is Rest.ARGUMENTS and isinstance(item, tree.Attribute):
            return self._language_argument(item, kind)
        if name in kind.reserved:
            self.found.append(Flaw("unknown-name", _key(item), f"{body.title} cannot have `{name}`"))
        elif kind.has_provider_blocks and not body.schema and not (name == "lifecycle" and name in kind.blocks):
            if isinstance(item, tree.Block):
                self._body(Body(f"`{name}`", item, item.items, PROVIDER_BODY))
        elif name == "dynamic" and isinstance(item, tree.Block) and item.labels:
            self.found.append(Flaw("unknown-name", item.keyword, f"{body.title} has no blocks that can be `dynamic`"))
            return item.labels[0].name
        elif name in kind.blocks or kind.argument(name):
            self.found += _mixup(item, body, wants_list=False)
            return name
        else:
            return self._unknown(_key(item), isinstance(item, tree.Block), body)
        return None

    def _language_argument(self, attribute: tree.Attribute, kind: BlockKind) -> str:
        argument = kind.arguments.get(attribute.name, kind.other)
        if self._supports(argument.feature, attribute.key):
            is_meta = argument.form.is_static and argument.form is not Form.PROVIDER_REQUIREMENT
            self.found += (check_meta_argument if is_meta else check_constant)(attribute, argument, self.version)
        return attribute.name

    def _language_block(self, block: tree.Block, kind: BlockKind, body: Body, schema: Schema | None) -> str:
        if not self._supports(kind.feature, block.keyword):
            return block.name
        self.found += labels.check(block, kind, self.version, is_declaration=body.block is None)
        if len(block.labels) != len(kind.labels):
            return block.name
        if kind is DYNAMIC:
            return self._dynamic(block, body)
        title = f"`{block.labels[0].name}`" if kind.labels[:1] == ("type",) else f"this `{block.name}` block"
        if block.name == "content":
            title, body = body.title, body.outer or body
        # Terraform merges an override into a top-level block and its `lifecycle`, and replaces any other whole.
        supplied = None if block.name == "_" else body.supplied if body.block is None else ()
        self._body(Body(title, block, block.items, kind, schema, supplied, body))
        return block.name

    def _dynamic(self, block: tree.Block, body: Body) -> str:
        label, schema, meant = block.labels[0], body.schema, None
        inner = schema.block(label.name) if schema else None
        if schema and (inner or label.name in schema.attributes):
            self._schema_item(block, label, body, schema)
        elif label.name in body.kind.blocks:
            self.found.append(Flaw("unknown-name", label, f"a `{label.name}` block cannot be `dynamic`"))
        elif schema:
            meant = self._unknown(label, True, body, tuple(uses_of(label, [block])))
        items = block.items
        names = [item.name for item in items]
        if "content" not in names and not any(near_miss(name, ["content"]) for name in names):
            # The rest is what belongs in the missing block.
            items = tuple(item for item in items if item.name in DYNAMIC.arguments)
        self._dynamic_body(Body(f"`{label.name}`", block, items, DYNAMIC, outer=body), inner)
        return meant or label.name

    def _dynamic_body(self, body: Body, inner: Schema | None) -> None:
        contents = tree.blocks_named(body.items, "content")
        own = body._replace(title="this `dynamic` block")
        meant = {self._item(item, own) for item in body.items if item not in contents}
        meant |= {self._language_block(content, DYNAMIC.blocks["content"], body, inner) for content in contents}
        if body.block:
            self.found += presence.of_language(own.title, body.block, body.items, DYNAMIC, meant, self.version)

    def _schema_item(self, item: tree.Item, key: tree.Word, body: Body, schema: Schema) -> str:
        name = key.name
        attribute, inner = schema.attributes.get(name), schema.block(name)
        if attribute and not attribute.is_argument:
            self._by_schema(_read_only(item, key))
        elif not (attribute if isinstance(item, tree.Attribute) else inner):
            wants_list = bool(attribute and attribute.type.kind in ("list", "set"))
            self._by_schema(_mixup(item, body, wants_list))
        else:
            if (attribute.is_deprecated if attribute else inner and inner.is_deprecated) and not schema.is_deprecated:
                self._by_schema([Flaw("deprecated", key, f"`{name}` is deprecated")])
            if isinstance(item, tree.Block) and item.keyword is key:
                self._provider_block(item, body, schema)
        return name

    def _provider_block(self, block: tree.Block, body: Body, schema: Schema) -> None:
        nested = schema.blocks.get(block.name)
        kind = replace(PROVIDER_BODY, labels=("key",)) if nested and nested.nesting == "map" else PROVIDER_BODY
        self._by_schema(labels.check(block, kind, self.version, is_declaration=False))
        self._body(Body(f"`{block.name}`", block, block.items, kind, schema.block(block.name), outer=body))

    def _unknown(self, key: tree.Word, is_block: bool, body: Body, uses: tuple[tree.Node, ...] = ()) -> str | None:
        meant = near_miss(key.name, _open_names(body, key, is_block)) or near_miss(key.name, _open_names(body, key))
        help_ = "" if meant else _where_it_belongs(key.name, body)
        message = f"{body.title} has no {'block' if is_block else 'argument'} `{key.name}`"
        message += f"; did you mean `{meant}`?" if meant else ""
        flaw = Flaw("unknown-name", key, message, help_, meant, uses, may_be_newer=not meant and not help_)
        is_certain = not body.schema or key.name in _LIFECYCLE.arguments.keys() - {"enabled", "destroy"}
        self.found.append(flaw if is_certain else replace(flaw, provider=self.provider, path=(*body.path, key.name)))
        return meant

    def _supports(self, feature: Feature, key: tree.Word) -> bool:
        if feature is features.ALWAYS or self.version.has(feature):
            return True
        message = f"`{key.name}` needs {who_has(feature)} here, and this is {self.version.program} {self.version}"
        self.found.append(Flaw("unsupported", key, message))
        return False


def _key(item: tree.Item) -> tree.Word:
    return item.key if isinstance(item, tree.Attribute) else item.keyword


def _open_names(body: Body, key: tree.Word, is_block: bool | None = None) -> list[str]:
    """The names that could still be added to a body: its blocks, its arguments, or with None both."""
    kind, schema = body.kind, body.schema or Schema({})
    blocks = [*kind.blocks, *schema.blocks, *(name for name, given in schema.attributes.items() if given.may_be_blocks)]
    blocks += ["dynamic"] if kind.has_provider_blocks else []
    arguments = [*kind.arguments, *schema.arguments]
    names = blocks if is_block else [*blocks, *arguments] if is_block is None else arguments
    taken = {item.name for item in body.items if isinstance(item, tree.Attribute)}
    return [name for name in names if name not in taken and name != key.name]


def _where_it_belongs(name: str, body: Body) -> str:
    """For a name that is one level too high or too low. A provider's one-word names are too common to tell by."""
    if name in ("count", "for_each") and body.schema and body.outer and body.outer.block:
        return "a nested block is repeated with a `dynamic` block"
    holders = [inner for inner, kind in body.kind.blocks.items() if name in kind.arguments or name in kind.blocks]
    if holders and (not body.schema or holders[0] == "lifecycle") and name != "enabled":
        return f"it belongs in a `{holders[0]}` block"
    outer = body.outer
    if outer and outer.block and (name in outer.kind.arguments or name in outer.kind.blocks):
        return "" if body.schema and name in ("provider", "version", "alias") else "it belongs one block further out"
    return ""


def _read_only(item: tree.Item, key: tree.Word) -> Iterator[Flaw]:
    message = f"`{key.name}` is decided by the provider, and cannot be set"
    if isinstance(item, tree.Block) or isinstance(
        item.value, tree.Template | tree.TupleOf | tree.ObjectOf | tree.Literal
    ):
        if isinstance(item, tree.Block) or not presence.is_null(item):
            yield Flaw("read-only", key, message)
    else:
        yield Flaw("read-only", key, f"{message}; this fails whenever it is not null", severity="warning")


def _mixup(item: tree.Item, body: Body, wants_list: bool) -> Iterator[Flaw]:
    """One flaw for all the blocks of a name."""
    if isinstance(item, tree.Attribute):
        yield Flaw("mixup", item.key, f"`{item.name}` is a block, so it takes no `=`", repair=Mixup((item,)))
        return
    name = presence.generated_name(item)
    alike = tuple(
        other for other in body.items if isinstance(other, tree.Block) and presence.generated_name(other) == name
    )
    if item is alike[0]:
        key = item.keyword if name == item.name else item.labels[0]
        yield Flaw("mixup", key, f"`{name}` is an argument, so it is set with `=`", repair=Mixup(alike, wants_list))
