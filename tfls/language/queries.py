"""The blocks of `.tfquery.hcl` files, which `terraform query` reads together with their module."""

from tfls.language.blocks import CONFIGURATION
from tfls.language.model import Argument, BlockKind, Form, Rest
from tfls.types import model as types

_LIST = BlockKind(
    ("type", "name"),
    {
        "provider": Argument(Form.PROVIDER, is_required=True),
        "count": Argument(),
        "for_each": Argument(),
        "include_resource": Argument(type=types.BOOL),
        "limit": Argument(type=types.NUMBER),
    },
    {"config": BlockKind(rest=Rest.UNCHECKED, is_single=True)},
)

QUERY_FILE = BlockKind(
    blocks={"list": _LIST, **{name: CONFIGURATION.blocks[name] for name in ("provider", "variable", "locals")}}
)
