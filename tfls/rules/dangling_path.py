import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tfls.fixes import rewriting
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.near_names import near_miss
from tfls.syntax import tree
from tfls.workspace.terragrunt.config import Config, label_of
from tfls.workspace.terragrunt.sources import local_folder_of


def check(context: RuleContext) -> Iterator[Issue]:
    config = context.terragrunt
    paths = _of_unit(context, context.unit) if context.unit else _of_stack(config) if config else ()
    for node, path, what in paths:
        if context.lacks(path, context.folder) and not context.units.unit_at(path):
            is_folder = what in ("module", "unit")
            near = context.folders_in(path.parent) if is_folder else context.names_in(path.parent)
            meant = near_miss(path.name, near)
            shown = Path(os.path.relpath(path, config.folder if config else context.folder)).as_posix()
            message = f"there is no {what} at `{shown}`" + (f"; did you mean `{meant}`?" if meant else "")
            yield Issue(node, "error", message, fixes=partial(rewriting.renaming_file, node, path.name, meant))


def _of_unit(context: RuleContext, unit: Config) -> Iterator[tuple[tree.Node, Path, str]]:
    source = context.units.source(unit)
    if source.setting and source.folder and source.setting.value.string is not None:
        yield source.setting.attribute.value, source.folder, "module"
    for include in unit.includes():
        if (setting := unit.setting("path", include.block)) and (path := unit.resolved(setting.value.string)):
            yield setting.attribute.value, path, "file"
    for label in dict.fromkeys(label_of(block) for layer in unit.layers() for block in layer.blocks("dependency")):
        setting, folder = unit.dependency_setting(label, "config_path"), unit.dependency_folder(label)
        if setting and folder and not unit.dependency_setting(label, "enabled") and not unit.place.stack:
            yield setting.attribute.value, folder, "unit"
    for setting in filter(None, (unit.setting("paths", block) for block in unit.blocks("dependencies"))):
        for item in setting.value.items if not unit.place.stack else ():
            if path := unit.resolved(item.string):
                yield item.origin or setting.attribute.value, path, "unit"


def _of_stack(stack: Config) -> Iterator[tuple[tree.Node, Path, str]]:
    for block in (*stack.blocks("unit"), *stack.blocks("stack")) if not stack.place.stack else ():
        source = stack.setting("source", block)
        if source and source.value.string and (folder := local_folder_of(stack, source.value.string)):
            yield source.attribute.value, folder, "unit"


RULE = Rule(
    name="dangling-path",
    check=check,
    summary="A `source`, an `include` or a dependency in one of Terragrunt's files that leads nowhere.",
    why="Terragrunt fails. This is quiet for a path that lies outside the workspace or fits a pattern in `.gitignore`.",
    file="terragrunt.hcl",
    before='terraform {\n  source = "./modules//netwrk"\n}\n',
    after='terraform {\n  source = "./modules//network"\n}\n',
    beside={"modules/network/main.tf": 'output "id" {\n  value = 1\n}\n'},
    risk="The fix is a guess at what was meant, so it needs `--unsafe-fixes`.",
)
