"""The terms in which `blocks.py` and its neighbours describe the language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from tfls.language.features import ALWAYS
from tfls.syntax.json_shape import Reading
from tfls.syntax.tree import Block
from tfls.types import model as types
from tfls.types.model import Type
from tfls.versions import Feature


class Form(Enum):
    """What may stand to the right of an argument's `=`."""

    VALUE = auto()
    CONSTANT = auto()
    VERSION_CONSTRAINT = auto()
    TYPE = auto()
    # The forms from here on name things without reading their values.
    NAME = auto()
    KEYWORD = auto()
    KEYWORDS = auto()
    ADDRESS = auto()
    REFERENCES = auto()
    INDEXED_REFERENCES = auto()
    ATTRIBUTE_PATHS = auto()
    PROVIDER = auto()
    PROVIDER_MAP = auto()
    PROVIDER_REQUIREMENT = auto()

    @property
    def is_static(self) -> bool:
        return self._value_ >= Form.NAME._value_


@dataclass(frozen=True)
class Argument:
    """A constant may read variables and locals on a version that has `reads_variables`."""

    form: Form = Form.VALUE
    type: Type = types.ANY
    is_required: bool = False
    feature: Feature = ALWAYS
    keywords: tuple[str, ...] = ()
    may_be_quoted: bool = False
    reads_variables: Feature | None = None


class Rest(Enum):
    """What a body holds beside the items that the language lists."""

    NOTHING = auto()
    PROVIDER_SCHEMA = auto()
    # Arguments of any name, each as `BlockKind.other` says.
    ARGUMENTS = auto()
    UNCHECKED = auto()


@dataclass(frozen=True, eq=False)
class BlockKind:
    """One kind of block in one place: the `lifecycle` of a resource is not that of a data source.

    `variants` replace it by the first label, as for provisioners. `reserved` are names that Terraform keeps for later.
    Of each group in `one_of`, exactly one argument must be set, and of each in `exclusive`, at most one.
    """

    labels: tuple[str, ...] = ()
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    blocks: Mapping[str, BlockKind] = field(default_factory=dict)
    rest: Rest = Rest.NOTHING
    other: Argument = Argument()
    feature: Feature = ALWAYS
    is_single: bool = False
    has_optional_labels: bool = False
    is_required: bool = False
    variants: Mapping[str, BlockKind] = field(default_factory=dict)
    reserved: tuple[str, ...] = ()
    one_of: tuple[tuple[str, ...], ...] = ()
    exclusive: tuple[tuple[str, ...], ...] = ()

    def kind_of(self, block: Block) -> BlockKind | None:
        """The kind of a block in this one's body, if the language defines it."""
        return self.nested(block.name, [label.name for label in block.labels])

    def nested(self, name: str, labels: Sequence[str] = ()) -> BlockKind | None:
        kind = self.blocks.get(name) or (DYNAMIC if name == "dynamic" and self.has_provider_blocks else None)
        return kind.variants.get(labels[0], kind) if kind and labels else kind

    def argument(self, name: str) -> Argument | None:
        return self.arguments.get(name) or (self.other if self.rest is Rest.ARGUMENTS else None)

    def descendants(self) -> Iterator[tuple[str, BlockKind]]:
        for name, kind in self.blocks.items():
            yield name, kind
            yield from kind.descendants()

    @property
    def has_provider_blocks(self) -> bool:
        return self.rest is Rest.PROVIDER_SCHEMA

    @property
    def provider_block(self) -> BlockKind | None:
        return PROVIDER_BODY if self.has_provider_blocks else None

    def reading(self, name: str) -> Reading:
        argument = self.argument(name) or self.other
        if argument.form in (Form.TYPE, Form.NAME):
            return "expression"
        is_lifted = argument.reads_variables and argument.reads_variables.terraform
        is_constant = argument.form in (Form.CONSTANT, Form.VERSION_CONSTRAINT) and not is_lifted
        return "literal" if is_constant else "template"


PROVIDER_BODY = BlockKind(rest=Rest.PROVIDER_SCHEMA)
DYNAMIC = BlockKind(
    ("type",),
    {"for_each": Argument(is_required=True), "iterator": Argument(Form.NAME), "labels": Argument()},
    {"content": BlockKind(rest=Rest.PROVIDER_SCHEMA, is_single=True, is_required=True)},
)


def kind_at(file: BlockKind, blocks: Sequence[Block]) -> BlockKind | None:
    """The kind of the last of a chain of blocks. One that a provider defines is a `PROVIDER_BODY`."""
    kind: BlockKind | None = file
    for block in blocks:
        kind = kind and (kind.kind_of(block) or kind.provider_block)
    return kind
