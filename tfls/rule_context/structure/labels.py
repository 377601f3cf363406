"""The labels of a block: how many there are, and what each may be."""

from collections.abc import Iterator

from tfls.language.backends import BACKEND, REMOVED_BACKENDS
from tfls.language.blocks import MODULE
from tfls.language.model import BlockKind
from tfls.language.provisioners import PROVISIONER, REMOVED_PROVISIONERS
from tfls.language.spelling import is_valid_name
from tfls.rule_context.structure.constants import invalid_provider_name
from tfls.rule_context.structure.flaws import Flaw
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.versions import Version

_RESERVED_VARIABLES = {*MODULE.arguments, *MODULE.blocks, *MODULE.reserved} - {"ignore_nested_deprecations"}


def check(block: tree.Block, kind: BlockKind, version: Version, is_declaration: bool) -> Iterator[Flaw]:
    wanted, given = kind.labels, block.labels
    if len(given) != len(wanted) and (given or not kind.has_optional_labels):
        shape = " ".join([block.name, *(f'"{name.upper()}"' for name in wanted)])
        count = ("no label", "one label", "two labels")[len(wanted)]
        place = given[len(wanted)] if len(given) > len(wanted) else block.keyword
        yield Flaw("label", place, f"`{block.name}` takes {count}", f"write `{shape} {{`")
    elif kind is BACKEND:
        yield from _unknown_backend(given[0], version)
    elif kind is PROVISIONER:
        yield from _unknown_provisioner(given[0], version)
    elif is_declaration:
        yield from filter(None, (_invalid_name(block, label) for label in given))


def _invalid_name(block: tree.Block, label: tree.Word) -> Flaw | None:
    if block.name in ("provider", "mock_provider"):
        return invalid_provider_name(label, label.name)
    if not is_valid_name(label.name):
        help_ = "a name starts with a letter or `_`, and holds only letters, digits, `_` and `-`"
        return Flaw("label", label, f"`{label.name}` is not a valid name", help_)
    if block.name == "variable" and label.name in _RESERVED_VARIABLES:
        return Flaw("label", label, f"a variable cannot be called `{label.name}`, which has a meaning in a module call")
    return None


def _unknown_backend(label: tree.Word, version: Version) -> Iterator[Flaw]:
    removed = REMOVED_BACKENDS.get(label.name)
    if not removed or version.has(removed):
        meant = near_miss(label.name, BACKEND.variants)
        message = f"there is no backend `{label.name}`" + (" any more" if removed else "")
        message += f"; did you mean `{meant}`?" if meant else ""
        yield Flaw("unknown-type", label, message, meant=meant, may_be_newer=not meant and not removed)


def _unknown_provisioner(label: tree.Word, version: Version) -> Iterator[Flaw]:
    """Any other name may be a plugin's."""
    if meant := near_miss(label.name, PROVISIONER.variants):
        yield Flaw(
            "unknown-type", label, f"there is no provisioner `{label.name}`; did you mean `{meant}`?", meant=meant
        )
    elif (removed := REMOVED_PROVISIONERS.get(label.name)) and version.has(removed):
        yield Flaw("unknown-type", label, f"there is no provisioner `{label.name}` any more")
