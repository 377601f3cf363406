"""The values that a Terragrunt unit gives its module: its inputs, and then the tfvars files that Terraform is given."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from tfls.inference.modules.module import Module
from tfls.inference.modules.text_inputs import given_as_text
from tfls.inference.modules.unit_inference import Memo
from tfls.language import file_kinds
from tfls.scenarios.scenario import Scenario, Setting, inferred
from tfls.syntax import tree
from tfls.syntax.document import Document, items_of
from tfls.values import model as values
from tfls.values.model import ALWAYS, Value
from tfls.workspace.environments import relative
from tfls.workspace.terragrunt.config import Config, label_of
from tfls.workspace.terragrunt.merging import as_object
from tfls.workspace.workspace import Workspace

_PREFIX = "TF_VAR_"


class UnitInputs(NamedTuple):
    """`memos` have what becomes of each value that wins. `places` are where all the inputs are written."""

    module: Module
    scenario: Scenario
    memos: list[Memo]
    places: dict[str, tree.Attribute]


class _Arguments(NamedTuple):
    """What `extra_arguments` adds to a plan. None stands for a file that is not known."""

    files: list[Document | None]
    texts: dict[str, tuple[tree.Attribute, Value]]
    environment: dict[str, tuple[tree.Attribute, Value]]


def inputs_of(workspace: Workspace, unit: Config) -> UnitInputs | None:
    """None where its module cannot be read."""

    def find() -> UnitInputs | None:
        module = workspace.terragrunt.module_of(unit)
        return _inputs(workspace, unit, module) if module else None

    return workspace.files.remembered(("unit inputs", unit), find)


def _inputs(workspace: Workspace, unit: Config, module: Module) -> UnitInputs:
    inputs, variables, extra = unit.inputs(), module.inputs(), _extra_arguments(workspace, unit, module)
    places = {name: place for name in inputs.attributes if (place := _place_of(unit, inputs, name))}
    given = {name: (place, inputs.attributes[name]) for name, place in places.items()}
    given = {name: one for name, one in given.items() if one[1].null is not ALWAYS} | extra.environment
    files = [*_automatic_tfvars(workspace, unit, module), *filter(None, extra.files)]
    in_files = {item.name: item for item in items_of(files) if isinstance(item, tree.Attribute)}
    texts = {name: one for name, one in given.items() if name not in in_files} | extra.texts
    memos = {name: inferred(module.generic, item, True) for name, item in in_files.items() if name in variables}
    memos |= {name: given_as_text(module, variables[name], *one) for name, one in texts.items() if name in variables}
    settings = {
        name: Setting(variables[name].value if name in inputs.optional else memo.result.value, written)
        for name, memo in memos.items()
        if isinstance(written := memo.unit.declaration, tree.Attribute)
    }
    name = relative(unit.folder, workspace.root_of(unit.path) or unit.folder.parent)
    is_open = bool(inputs.rest) or None in extra.files
    scenario = Scenario(name, "unit", settings, tuple(files), None, is_open, module)
    return UnitInputs(module, scenario, list(memos.values()), places)


def _place_of(unit: Config, inputs: Value, name: str) -> tree.Attribute | None:
    """Its entry, as an attribute. One that is worked out is put at the nearest `inputs`."""
    if entry := inputs.written.get(name):
        return _named(name, entry.key, entry.value)
    whole = next(filter(None, (layer.setting("inputs") for layer in reversed(unit.layers()))), None)
    return whole and _named(name, whole.attribute.key, whole.attribute.key)


def _named(name: str, key: tree.Node, value: tree.Node) -> tree.Attribute:
    word = tree.Word(key.anchor, key.low, key.high, name)
    return tree.Attribute(key.anchor, key.low, value.high, word, value, (), ())


def _automatic_tfvars(workspace: Workspace, unit: Config, module: Module) -> list[Document]:
    """The unit's own files are copied over the module's."""
    folders = module.environment.folder, unit.path.parent
    paths = {name: folder / name for folder in folders for name in workspace.files.names_in(folder)}
    return [workspace.document(paths[name], "modern") for name in file_kinds.automatic_tfvars_among(sorted(paths))]


def _extra_arguments(workspace: Workspace, unit: Config, module: Module) -> _Arguments:
    def documents(name: str | None, is_required: bool = True) -> Iterator[Document | None]:
        paths = [unit.resolved(name), module.environment.folder / name] if name and "\0" not in name else []
        there = (path for path in paths if path and workspace.file_exists(path, unit.path.parent))
        if (path := next(there, None)) and file_kinds.is_tfvars(path.name):
            yield workspace.document(workspace.files.real(path), "modern")
        elif is_required or path or not paths:
            yield None

    found = _Arguments([], {}, {})
    for layer, blocks in _blocks_for_a_plan(unit):
        if setting := layer.setting("arguments", *blocks):
            for flag, text in _flags(setting.value):
                name, _, given = (text or "").partition("=")
                if flag == "var" and text:
                    found.texts[name] = _named(name, *setting.attribute.children()), values.string(given)
                else:
                    found.files.extend(documents(text))
        for argument in ("required_var_files", "optional_var_files"):
            for name_ in _strings(layer.value(argument, *blocks)):
                found.files.extend(documents(name_, argument == "required_var_files"))
        variables = as_object(layer.value("env_vars", *blocks))
        for key, entry in variables.written.items():
            if key.startswith(_PREFIX):
                name = key.removeprefix(_PREFIX)
                found.environment[name] = _named(name, entry.key, entry.value), variables.attributes[key]
        found.files.extend([None] if variables.rest else [])
    return found


def _blocks_for_a_plan(unit: Config) -> Iterator[tuple[Config, tuple[tree.Block, tree.Block]]]:
    """A unit's block replaces a parent's of that name."""
    outer = [(layer, block) for layer in unit.layers() for block in layer.blocks("terraform")]
    inner = ((at, (block, one)) for at, block in outer for one in tree.blocks_named(block.items, "extra_arguments"))
    for layer, blocks in {label_of(blocks[1]): (layer, blocks) for layer, blocks in inner}.values():
        if not {"plan", "apply", None}.isdisjoint(_strings(layer.value("commands", *blocks))):
            yield layer, blocks


def _flags(arguments: Value) -> Iterator[tuple[str, str | None]]:
    """Each `-var` and `-var-file` with its text. An argument that is not known may be either."""
    for word, following in itertools.pairwise([*_strings(arguments), ""]):
        flag, has_text, text = ("-var-file=" if word is None else word).partition("=")
        if flag.startswith("-") and flag.lstrip("-") in ("var", "var-file"):
            yield flag.lstrip("-"), (text if has_text else following) or None


def _strings(listed: Value) -> list[str | None]:
    return [] if listed.null is ALWAYS else [None] if listed.length is None else [item.string for item in listed.items]
