"""`provisioner` and `connection` blocks."""

from dataclasses import replace

from tfls.language.features import ESCAPING_BLOCKS
from tfls.language.model import Argument, BlockKind, Form, Rest
from tfls.types import model as types
from tfls.versions import Feature

_TEXT = Argument(type=types.STRING)
_TEXTS = Argument(type=types.list_of(types.STRING))
_REQUIRED_TEXT = replace(_TEXT, is_required=True)

# A provisioner's connection is merged with its resource's, so neither needs `host` by itself.
CONNECTION = BlockKind(
    arguments={
        **dict.fromkeys(("host", "type", "user", "password", "timeout", "script_path", "target_platform"), _TEXT),
        **dict.fromkeys(("private_key", "certificate", "host_key", "agent_identity", "cacert"), _TEXT),
        **dict.fromkeys(("proxy_scheme", "proxy_host", "proxy_user_name", "proxy_user_password"), _TEXT),
        **dict.fromkeys(("bastion_host", "bastion_host_key", "bastion_user", "bastion_password"), _TEXT),
        **dict.fromkeys(("bastion_private_key", "bastion_certificate"), _TEXT),
        **dict.fromkeys(("port", "proxy_port", "bastion_port"), Argument(type=types.NUMBER)),
        **dict.fromkeys(("agent", "https", "insecure", "use_ntlm"), Argument(type=types.BOOL)),
    },
    is_single=True,
)

# Any other type of provisioner is a plugin.
_PLUGIN = BlockKind(
    ("type",),
    {
        "when": Argument(Form.KEYWORD, keywords=("create", "destroy"), may_be_quoted=True),
        "on_failure": Argument(Form.KEYWORD, keywords=("continue", "fail"), may_be_quoted=True),
    },
    {"connection": CONNECTION, "_": BlockKind(rest=Rest.UNCHECKED, feature=ESCAPING_BLOCKS, is_single=True)},
    Rest.PROVIDER_SCHEMA,
    reserved=("lifecycle",),
)


def _built_in(arguments: dict[str, Argument], *one_of: tuple[str, ...]) -> BlockKind:
    return replace(_PLUGIN, arguments={**arguments, **_PLUGIN.arguments}, rest=Rest.NOTHING, one_of=one_of)


PROVISIONER = replace(
    _PLUGIN,
    variants={
        "local-exec": _built_in(
            {
                "command": _REQUIRED_TEXT,
                "interpreter": _TEXTS,
                "working_dir": _TEXT,
                "environment": Argument(type=types.map_of(types.STRING)),
                "quiet": Argument(type=types.BOOL),
            }
        ),
        "remote-exec": _built_in(
            {"inline": _TEXTS, "script": _TEXT, "scripts": _TEXTS}, ("inline", "script", "scripts")
        ),
        "file": _built_in({"source": _TEXT, "content": _TEXT, "destination": _REQUIRED_TEXT}, ("source", "content")),
    },
)

# The first versions without each provisioner.
REMOVED_PROVISIONERS = dict.fromkeys(("chef", "habitat", "puppet", "salt-masterless"), Feature((0, 15), (1, 6)))
