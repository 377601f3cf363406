"""One of Terragrunt's files, as it is read for one unit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tfls.inference.host import Environment
from tfls.inference.modules.module import Module, ModuleHost, Sources
from tfls.inference.modules.units import expression_unit, setting_key
from tfls.language import file_kinds
from tfls.language.terragrunt import GENERATED_STACK
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.types.printing import quote
from tfls.values import formulas
from tfls.values import model as values
from tfls.values.model import ALWAYS, DYNAMIC, Formula, Value
from tfls.versions import LATEST, Version, Versions
from tfls.workspace.files import Files
from tfls.workspace.searches import is_entry, is_folder
from tfls.workspace.terragrunt.merging import UNKNOWN_KEYS, as_object, merged

_MERGE_STRATEGY = "mock_outputs_merge_strategy_with_state"
# No file says which Terragrunt runs it, so a name that is like none of ours may be a newer one's.
_VERSIONS = Versions(Version(LATEST.major + 1, 0, 0), LATEST, "Terragrunt")


class ConfigHost(ModuleHost, Protocol):
    files: Files
    roots: list[Path]

    def document(self, path: Path, dialect: str) -> Document: ...

    def readable(self, path: Path, folder: Path) -> Path | None: ...

    def lacks(self, path: Path, folder: Path) -> bool: ...


class Configs(Protocol):
    """All of them in a workspace."""

    @property
    def host(self) -> ConfigHost: ...

    def config(self, place: Place) -> Config: ...

    def outputs_of(self, folder: Path) -> Value: ...


class Place(NamedTuple):
    """All but its text that decides what a file comes to.

    `folder` is where its unit is, or will be once the `stack` is generated whose block has this `label`.
    """

    path: Path
    folder: Path
    original_folder: Path
    included_by: Config | None = None
    stack: Config | None = None
    label: str = ""


class Setting(NamedTuple):
    """An argument of a block in some file."""

    config: Config
    attribute: tree.Attribute
    value: Value


class Include(NamedTuple):
    """`config` is None where the file is not known. `strategy` is `shallow`, `deep` or `no_merge`."""

    block: tree.Block
    config: Config | None
    strategy: str


class Config:
    """`reads` has what `read_terragrunt_config` has read for it, and `tfvars` what `read_tfvars_file` has."""

    def __init__(self, configs: Configs, place: Place) -> None:
        self.place = place
        self.path, self.folder, self.original_folder = place[:3]
        self.reads: dict[Config, None] = {}
        self.tfvars: set[Path] = set()
        self._configs, self._host = configs, configs.host
        self._under_way: set[object] = set()
        environment = Environment(self.path.parent, _VERSIONS, False, self)
        self.module = Module(self._host, lambda: Sources(environment, [self._host.document(self.path, "modern")]))

    @property
    def document(self) -> Document:
        self.module.refresh()
        return self.module.sources.documents[0]

    def blocks(self, name: str) -> list[tree.Block]:
        return tree.blocks_named(self.document.items, name)

    def setting(self, name: str, *blocks: tree.Block) -> Setting | None:
        attribute = tree.attribute_named(blocks[-1].items if blocks else self.document.items, name)
        key = setting_key(blocks, name)
        if not attribute:
            return None
        return Setting(self, attribute, self._guarded(key, lambda: self.module.generic.result(key).value))

    def value(self, name: str, *blocks: tree.Block) -> Value:
        return setting.value if (setting := self.setting(name, *blocks)) else values.NULL

    def includes(self) -> list[Include]:
        """Terragrunt follows only one level."""
        return [self._include(block) for block in self.blocks("include")] if not self.place.included_by else []

    def layers(self) -> list[Config]:
        """Those whose blocks count, of which a later one wins."""
        return [*(one.config for one in self.includes() if one.config and one.strategy != "no_merge"), self]

    @property
    def is_whole(self) -> bool:
        is_missing = any(not one.config and one.strategy != "no_merge" for one in self.includes())
        return not is_missing and not any(layer.document.is_damaged for layer in self.layers())

    def inputs(self) -> Value:
        inputs = UNKNOWN_KEYS if self.document.is_damaged or self.blocks("inputs") else as_object(self.value("inputs"))
        for include in reversed(self.includes()):
            if include.strategy != "no_merge":
                parent = include.config.inputs() if include.config else UNKNOWN_KEYS
                inputs = merged(parent, inputs, include.strategy == "deep")
        return inputs

    def dependency_setting(self, label: str, name: str) -> Setting | None:
        """A block of the unit's replaces a parent's of that name, unless they are merged deeply."""
        unit, found = self.place.included_by or self, None
        deep = {one.config for one in unit.includes() if one.strategy == "deep"}
        for layer in dict.fromkeys([self, *unit.layers()] if self not in unit.layers() else unit.layers()):
            for block in (block for block in layer.blocks("dependency") if label_of(block) == label):
                setting, earlier = layer.setting(name, block), found if found and found.config in deep else None
                if setting and earlier and name == "mock_outputs":
                    setting = setting._replace(value=merged(as_object(earlier.value), as_object(setting.value), True))
                found = setting or earlier
        return found

    def dependency_folder(self, label: str) -> Path | None:
        path = self.dependency_setting(label, "config_path")
        folder = path and self.resolved(path.value.string)
        return folder.parent if folder and folder.suffix == ".hcl" else folder

    def resolved(self, path: str | None) -> Path | None:
        """From the unit's folder, which need not be on disk."""
        return self._host.files.real(Path(os.path.normpath(self.folder / path))) if path and "\0" not in path else None

    def with_all_read(self) -> Iterator[Config]:
        """This file, those that it includes, and those that any of them has read."""
        found = [self, *(one.config for one in self.includes() if one.config)]
        for config in found:
            yield config
            found += [other for other in config.reads if other not in found]

    def named(self, name: str) -> Value:
        ways = {"include": self._exposed, "dependency": self._dependencies, "feature": self._features}
        return self._host.files.remembered((name, self), lambda: self._guarded(name, ways.get(name, self._values)))

    def parent_folder(self, label: str | None) -> Path | None:
        if self.place.included_by:
            return self.path.parent
        includes = [one for one in self.includes() if label in (None, label_of(one.block))]
        if not self.blocks("include"):
            return self.folder
        return includes[0].config.path.parent if len(includes) == 1 and includes[0].config else None

    def read(self, path: Path) -> Value | None:
        file = self._file_at(path)
        if not file or not file_kinds.may_be_for_terragrunt(file.name):
            return None if not file and self._host.lacks(path, self.path.parent) else DYNAMIC
        config = self._configs.config(Place(file, file.parent, self.original_folder))
        self.reads[config] = None
        return config.as_value(self.document)

    def variables_in(self, path: Path) -> Value:
        file = self._file_at(path)
        document = self._host.document(file, "modern") if file and file_kinds.is_tfvars(file.name) else None
        if not document or document.first_fault:
            return DYNAMIC
        self.tfvars.add(document.path)
        constants = [item for item in document.items if isinstance(item, tree.Attribute) and not item.references]
        return values.object_of({item.name: self.module.evaluate(expression_unit(item))[0] for item in constants})

    def above(self, name: str) -> Path | bool:
        paths = [Path(os.path.normpath(folder / name)) for folder in self.folder.parents] if "\0" not in name else []
        inside = [path for path in paths if self._host.readable(path, self.path.parent)]
        found = next((path for path in paths if self._exists(path)), None)
        if found:
            return found if found in inside else True
        written = (path for path in inside if GENERATED_STACK not in path.parts)
        return not all(self._host.lacks(path, self.path.parent) for path in written)

    def checkout(self) -> Path | None:
        above = (self.path.parent, *self.path.parent.parents)
        return next((folder for folder in above if self._host.files.searched(is_entry, folder / ".git")), None)

    def as_value(self, reader: Document) -> Value:
        """Inputs may cost other modules' inference, so they are left out for a reader that never spells the word."""

        def build() -> Value:
            units = self.module.graph.of_kind("local")
            locals_ = {unit.name: self.module.generic.result(unit.key).value for unit in units}
            parts = {"locals": values.object_of(locals_, rest=DYNAMIC if self.document.is_damaged else None)}
            parts |= {"inputs": self.inputs()} if reader.file.holds(".inputs") and self.setting("inputs") else {}
            parts |= {"dependency": self.named("dependency")} if reader.file.holds(".dependency") else {}
            return values.object_of(parts, rest=DYNAMIC)

        self.module.refresh()
        return self._guarded("whole", build)

    def _guarded(self, question: object, answer: Callable[[], Value]) -> Value:
        """Files may read each other in a circle."""
        if question in self._under_way:
            return DYNAMIC
        self._under_way.add(question)
        try:
            return answer()
        finally:
            self._under_way.discard(question)

    def _include(self, block: tree.Block) -> Include:
        path = self.resolved(self.value("path", block).string)
        file, strategy = path and self._file_at(path), self.value("merge_strategy", block)
        is_known = file and file != self.path and (strategy.null is ALWAYS or strategy.string)
        place = self.place._replace(path=file, included_by=self) if file and is_known else None
        return Include(block, place and self._configs.config(place), strategy.string or "shallow")

    def _exists(self, path: Path) -> bool:
        return path in self._host.files.buffers or self._host.files.searched(is_entry, path)

    def _file_at(self, path: Path) -> Path | None:
        real = self._host.readable(path, self.path.parent)
        return real if real and self._exists(real) and not self._host.files.searched(is_folder, real) else None

    def _exposed(self) -> Value:
        shown = [one for one in self.includes() if self.value("expose", one.block).truth is not False]
        exposed = {
            label_of(one.block): one.config.as_value(self.document) if one.config else DYNAMIC
            for one in shown
            if self.setting("expose", one.block)
        }
        # A file's only include needs no label.
        return exposed.get("") or (DYNAMIC if self.place.included_by else values.object_of(exposed))

    def _dependencies(self) -> Value:
        unit = self.place.included_by or self
        labels = dict.fromkeys(label_of(one) for layer in (*unit.layers(), self) for one in layer.blocks("dependency"))
        each = {label: values.object_of({"outputs": self._outputs(label)}, rest=DYNAMIC) for label in labels}
        return values.object_of(each, rest=None if unit.is_whole else DYNAMIC)

    def _outputs(self, label: str) -> Value:
        """Mocks stand in for all of them, or for those that the state lacks, if the block says so."""

        def may_be_set(name: str, unset: object) -> bool:
            setting = self.dependency_setting(label, name)
            return bool(setting and setting.value.constant != unset)

        folder, mocks = self.dependency_folder(label), self.dependency_setting(label, "mock_outputs")
        if not folder or may_be_set("skip_outputs", False) or may_be_set("enabled", True):
            return DYNAMIC
        outputs = self._configs.outputs_of(folder)
        if self._host.keeps_formulas:
            unit = Path(os.path.relpath(folder, self.folder)).as_posix()
            outputs = formulas.labelled(outputs, Formula("outputs", (folder,), f"outputs({quote(unit)})"))
        if may_be_set("mock_outputs_merge_with_state", False) or may_be_set(_MERGE_STRATEGY, "no_merge"):
            mocked = as_object(mocks and mocks.value)
            attributes = {**dict.fromkeys(mocked.attributes, DYNAMIC), **outputs.attributes}
            return values.object_of(attributes, rest=outputs.rest or mocked.rest) if outputs.depth else outputs
        return outputs

    def _features(self) -> Value:
        """A flag of the command may replace each default."""
        layers: Sequence[Config] = (self.place.included_by or self).layers()
        defaults = {label_of(one): layer.value("default", one) for layer in layers for one in layer.blocks("feature")}
        each = {label: values.object_of({"value": values.present(one.type)}) for label, one in defaults.items()}
        return values.object_of(each, rest=DYNAMIC)

    def _values(self) -> Value:
        stack, label = self.place.stack, self.place.label
        blocks = [*stack.blocks("unit"), *stack.blocks("stack")] if stack else []
        block = next((block for block in blocks if f"{block.name}.{label_of(block)}" == label), None)
        return as_object(stack.value("values", block)) if stack and block else DYNAMIC


def label_of(block: tree.Block) -> str:
    return block.labels[0].name if block.labels else ""
