"""Plans and changes as lines that read like Terraform's."""

from collections.abc import Iterator, Sequence

from tfls.language.instances import spelt
from tfls.plan import showing
from tfls.plan.arguments import nested_blocks
from tfls.plan.changes import Change
from tfls.plan.differences import INTO_JSON, Difference, Path
from tfls.plan.json_parts import parts_of_json
from tfls.plan.planning import Instance
from tfls.plan.sources import described
from tfls.syntax import tree
from tfls.syntax.masking import MARK
from tfls.types.printing import format_key, quote
from tfls.values.formulas import is_open
from tfls.values.model import ALWAYS, Value

_STEP = "    "
_OUTCOMES = {
    "delete": ("-", "will be destroyed"),
    "forget": (".", "will be forgotten, and not destroyed"),
    "update": ("~", "will be updated"),
    "create": ("+", "will be created"),
}
_GUARDS = {
    "refuses": "it has `prevent_destroy`, so Terraform will refuse this plan",
    "gone": "it had `prevent_destroy`, which no longer protects it",
}


def created(instance: Instance, shows_secrets: bool) -> Iterator[str]:
    resource_type, _, name = instance.address[-1].block.partition(".")
    yield f"  # {spelt(instance.address)} will be created"
    heading = f"resource {quote(resource_type)} {quote(name)}"
    yield from _block(heading, instance.arguments, instance.unit.items if instance.unit else (), "  ", shows_secrets)


def changed(change: Change, shows_secrets: bool) -> Iterator[str]:
    """The sign comes first, as in a patch."""
    address, earlier = spelt(change.address), change.previous_address
    if change.action == "no-op":
        yield f"  {spelt(earlier)} has moved to {address}" if earlier else f"  {address} will be imported"
        return
    sign, outcome = _OUTCOMES[change.action]
    yield f"{sign} {address} {'will be replaced' if change.replaces else outcome}"
    remarks = [_GUARDS[change.guard]] if change.guard else []
    remarks += [f"it has moved here from {spelt(earlier)}"] if earlier else []
    remarks += [f"its `replace_triggered_by` names {spelt(change.triggered_by)}"] if change.triggered_by else []
    yield from (f"{sign}{_STEP} # {remark}" for remark in remarks)
    yield from difference_lines(change.differences, sign, shows_secrets)


def difference_lines(differences: Sequence[Difference], sign: str, shows_secrets: bool) -> Iterator[str]:
    for one in differences:
        before, after = shown_pair(one, shows_secrets)
        text = f"{after}  # {one.note}" if one.note else f"{before} -> {after}"
        text += "  # in another way" * (before == after and not one.note and before != MARK)
        yield from (f"{sign}{_STEP} {line}" for line in f"{path_text(one.path)}: {text}".split("\n"))


def path_text(path: Path) -> str:
    text = ""
    for step in path:
        if step is INTO_JSON:
            text = f"jsondecode({text})"
        elif isinstance(step, str) and format_key(step) == step:
            text += f".{step}" if text else step
        else:
            text += f"[{quote(step) if isinstance(step, str) else step}]"
    return text


def shown_pair(difference: Difference, shows_secrets: bool) -> tuple[str, str]:
    """What is a secret on one side is withheld on both."""
    before, after = difference.before, difference.after
    return _by_source(showing.as_secret_as(before, after), shows_secrets), _by_source(
        showing.as_secret_as(after, before), shows_secrets
    )


def _by_source(value: Value, shows_secrets: bool) -> str:
    def word(part: Value) -> str | None:
        return described(part) if is_open(part) else None

    return showing.as_hcl(showing.as_in_the_code(value), shows_secrets, word=word)


def _block(heading: str, body: Value, items: Sequence[tree.Item], indent: str, shows_secrets: bool) -> Iterator[str]:
    if not body.attributes:
        yield f"{indent}+ {heading} {{}}"
        return
    yield f"{indent}+ {heading} {{"
    inner, written = indent + _STEP, nested_blocks(items)
    blocks = {name: found for name in written if (found := _blocks_in(body.attributes.get(name), shows_secrets))}
    arguments = [
        (name, _argument(part, shows_secrets)) for name, part in sorted(body.attributes.items()) if name not in blocks
    ]
    for entry in showing.aligned(arguments):
        yield from f"{inner}+ {entry}".replace("\n", f"\n{inner}  ").split("\n")
    for name in sorted(blocks):
        for block in blocks[name]:
            yield from _block(name, block, written[name], inner, shows_secrets)
    yield f"{indent}  }}"


def _blocks_in(value: Value | None, shows_secrets: bool) -> Sequence[Value]:
    if not value or value.null is ALWAYS:
        return ()
    blocks = [value] if value.kind == "object" else value.items
    is_hidden = not shows_secrets and any(map(showing.is_marked_secret, (value, *blocks)))
    return () if is_hidden or any(map(is_open, (value, *blocks))) else blocks


def _argument(value: Value, shows_secrets: bool) -> str:
    document = None if showing.is_marked_secret(value) and not shows_secrets else parts_of_json(value)
    return (
        f"jsonencode({showing.as_hcl(document, shows_secrets)})" if document else showing.as_hcl(value, shows_secrets)
    )
