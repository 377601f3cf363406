"""Where Terragrunt's files name the variables and outputs of a module."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls.ide.cursor import Cursor
from tfls.inference.modules.module import Module
from tfls.scenarios.units import inputs_of
from tfls.syntax import tree
from tfls.syntax.document import items_of
from tfls.workspace.terragrunt.config import Config, label_of
from tfls.workspace.terragrunt.merging import as_object
from tfls.workspace.terragrunt.output_reads import output_reads_in
from tfls.workspace.workspace import Workspace


class Mentions(NamedTuple):
    """Each of the `places` is just the name. One in `shared` is meant for another module too."""

    places: list[tree.Node]
    shared: list[tree.Node]
    escapes: list[tree.Node]


def config_of(module: Module) -> Config | None:
    config = module.environment.terragrunt
    return config if isinstance(config, Config) else None


def module_run_by(cursor: Cursor) -> Module | None:
    """For a cursor in the file of a unit, or in one that a unit includes."""
    config = config_of(cursor.module)
    unit = config and (config.place.included_by or config)
    terragrunt = cursor.workspace.terragrunt
    return terragrunt.module_of(unit) if unit and terragrunt.is_unit(unit) else None


def module_depended_on(cursor: Cursor, label: str) -> Module | None:
    config, terragrunt = config_of(cursor.module), cursor.workspace.terragrunt
    folder = config and config.dependency_folder(label)
    unit = terragrunt.unit_at(folder) if folder else None
    return terragrunt.module_of(unit) if unit else None


def input_entry(nodes: Sequence[tree.Node]) -> tree.Entry | None:
    """The entry of `inputs` that a chain of nodes goes through."""
    match nodes:
        case [tree.Attribute(name="inputs") as inputs, *inside] if inputs.path.suffix == ".hcl":
            ways = (tree.ObjectOf, tree.Parentheses, tree.Conditional, tree.Call)
            first = next((node for node in inside if not isinstance(node, ways)), None)
            calls = (node for node in inside[: inside.index(first)] if isinstance(node, tree.Call)) if first else ()
            return first if isinstance(first, tree.Entry) and all(call.name == "merge" for call in calls) else None
    return None


def output_at(cursor: Cursor) -> tuple[Module, str, tree.Node] | None:
    """The module whose output is read or mocked at the cursor, with its name and the place that spells it."""
    reads = ((read.dependency, read.name, read.place) for read in output_reads_in(cursor.document))
    mocks = ((label, tree.string_of(key), _name_in(key)) for label, key in _mock_keys(cursor.document.items))
    for label, name, place in (*reads, *mocks):
        if name and place.start <= cursor.offset <= place.end and (module := module_depended_on(cursor, label)):
            return module, name, place
    return None


def variable_mentions(workspace: Workspace, folder: Path, name: str) -> Mentions:
    terragrunt, found = workspace.terragrunt, Mentions([], [], [])
    for unit in terragrunt.units_running(folder):
        for key in _input_keys(workspace, unit, name):
            (found.places if key.text.strip('"') == name else found.escapes).append(_name_in(key))
    spans = {(place.path, place.start) for place in found.places}
    for other in {unit for place in found.places for unit in terragrunt.units_reading(place.path)}:
        module = terragrunt.module_of(other)
        if terragrunt.source(other).folder != folder and (not module or name in module.inputs()):
            keys = map(_name_in, _input_keys(workspace, other, name))
            found.shared.extend(key for key in keys if (key.path, key.start) in spans)
    return found


def output_mentions(workspace: Workspace, folder: Path, name: str) -> Mentions:
    terragrunt, found = workspace.terragrunt, Mentions([], [], [])
    ours = {unit.folder for unit in terragrunt.units_running(folder)}
    for layer in (layer for unit in (terragrunt.units() if ours else ()) for layer in unit.layers()):
        for read in output_reads_in(layer.document):
            if read.name in (name, None) and layer.dependency_folder(read.dependency) in ours:
                (found.places if read.name else found.escapes).append(read.place)
        for label, key in _mock_keys(layer.document.items):
            if tree.string_of(key) == name and layer.dependency_folder(label) in ours:
                found.places.append(_name_in(key))
    return found


def _input_keys(workspace: Workspace, unit: Config, name: str) -> Iterator[tree.Node]:
    """Those that lose to another too, since they would win once that is gone."""
    for setting in filter(None, (layer.setting("inputs") for layer in unit.layers())):
        inputs = as_object(setting.value)
        if name in inputs.attributes:
            yield inputs.written[name].key if name in inputs.written else setting.attribute.value
    if given := inputs_of(workspace, unit):
        files = [file for file in given.scenario.files if file not in given.module.documents]
        yield from (item.key for item in items_of(files) if isinstance(item, tree.Attribute) and item.name == name)
        setting_place = given.scenario.settings[name].place if name in given.scenario.settings else None
        yield from [setting_place.key] if setting_place and setting_place.path.suffix == ".hcl" else ()


def _mock_keys(items: Sequence[tree.Item]) -> Iterator[tuple[str, tree.Node]]:
    for block in tree.blocks_named(items, "dependency"):
        mocks = tree.attribute_named(block.items, "mock_outputs")
        entries = mocks.value.entries if mocks and isinstance(mocks.value, tree.ObjectOf) else ()
        yield from ((label_of(block), entry.key) for entry in entries)


def _name_in(key: tree.Node) -> tree.Node:
    return key.part(1, len(key.text) - 1) if key.text.startswith('"') and key.text.count('"') == 2 else key
