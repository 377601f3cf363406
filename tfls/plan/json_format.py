"""Plans and changes in the shape of `terraform show -json`."""

import json
from collections.abc import Iterable, Mapping

from tfls.language.instances import Address, spelt
from tfls.plan import showing
from tfls.plan.changes import Change
from tfls.plan.differences import Difference
from tfls.plan.planning import Instance
from tfls.plan.text_format import path_text, shown_pair
from tfls.values.model import Value
from tfls.versions import Program
from tfls.workspace.workspace import Workspace


class Written(str):
    """Text that is JSON already, in which a number has all its digits."""


def written(data: object) -> str:
    if isinstance(data, Written):
        return data
    if isinstance(data, dict):
        return "{" + ", ".join(f"{json.dumps(name)}: {written(part)}" for name, part in data.items()) + "}"
    if isinstance(data, list):
        return "[" + (",\n " if any(isinstance(one, dict) for one in data) else ", ").join(map(written, data)) + "]"
    return json.dumps(data)


def resource_change(workspace: Workspace, change: Change) -> dict[str, object]:
    provider, shows_secrets = _provider_of(workspace, change.instance), workspace.shows_secrets
    *calls, last = change.address
    resource_type, _, name = last.block.partition(".")
    row: dict[str, object] = {"address": spelt(change.address)}
    row |= {"previous_address": spelt(change.previous_address)} if change.previous_address else {}
    row |= {"module_address": spelt(tuple(calls))} if calls else {}
    row |= {"mode": "managed", "type": resource_type, "name": name}
    row |= {} if last.key is None else {"index": last.key}
    row |= {"provider_name": provider, "change": _change(change, shows_secrets)}
    row |= {"prevent_destroy": change.guard} if change.guard else {}
    row |= {"action_reason": "replace_by_triggers"} if change.triggered_by else {}
    return row | (
        {"differences": [_difference(one, shows_secrets) for one in change.differences]} if change.differences else {}
    )


def not_planned(reasons: Iterable[tuple[Address, str]]) -> list[object]:
    return [{"address": spelt(address), "reason": reason} for address, reason in reasons]


def _provider_of(workspace: Workspace, instance: Instance) -> str:
    assert instance.unit
    environment = instance.module.environment
    source = workspace.providers.provider(environment.folder, instance.unit.provider).source
    registry = "registry.opentofu.org" if environment.versions.program is Program.OPENTOFU else "registry.terraform.io"
    return source if source.count("/") > 1 else f"{registry}/{source}"


def _change(change: Change, shows_secrets: bool) -> Mapping[str, object]:
    before, after = _secret_alike(change.before, change.after), _secret_alike(change.after, change.before)
    row: dict[str, object] = {"actions": [change.action]}
    row |= {
        name: value and Written(showing.json_value(value, shows_secrets))
        for name, value in (("before", before), ("after", after))
    }
    row["after_unknown"] = (after and showing.unknown_mask(after, shows_secrets, by_name=True)) or {}
    row |= {"before_sensitive": showing.sensitive_mask(before, by_name=True) or {}} if before else {}
    row["after_sensitive"] = (after and showing.sensitive_mask(after, by_name=True)) or {}
    return row | ({"importing": {}} if change.is_imported else {})


def _secret_alike(instance: Instance | None, other: Instance | None) -> Value | None:
    return instance and (showing.as_secret_as(instance.arguments, other.arguments) if other else instance.arguments)


def _difference(difference: Difference, shows_secrets: bool) -> dict[str, str]:
    before, after = shown_pair(difference, shows_secrets)
    return {"path": path_text(difference.path), "before": before, "after": after}
