"""Which declarations a module reads."""

from collections import Counter
from collections.abc import Iterator

from tfls.inference.modules.by_item import ByItem, declared_parts
from tfls.inference.modules.module import Module
from tfls.inference.modules.patching import GraphVersion
from tfls.inference.modules.units import Key
from tfls.language.addresses import address_of
from tfls.language.name_heuristics import is_for_tagging, says_deprecated
from tfls.language.scopes import addresses_read
from tfls.language.static_references import split_address, steps_of, unquoted
from tfls.rule_context.context import RuleContext
from tfls.syntax import tree
from tfls.workspace.call_graph import Role
from tfls.workspace.caller_index import CallerIndex

_TO_BE_READ = ("var.", "local.", "data.")
_TFLINT_IGNORE = "tflint-ignore: terraform_unused_declarations"


class _Reads:
    def __init__(self, _: Module) -> None:
        self._reads = ByItem[str]()
        self._counts = Counter[str]()
        self._graph_version: GraphVersion | None = None
        self._unread: set[Key] = set()

    def unread_in(self, module: Module) -> list[Key]:
        graph = module.graph
        gone, come = self._reads.update(declared_parts(module), lambda part: [*_read_by(part)])
        self._counts.update(come)
        self._counts.subtract(gone)
        edited = self._graph_version.changed_since() if self._graph_version else graph.units
        self._graph_version = graph.version
        for address in {*gone, *come, *(key.address for key in edited)}:
            is_unread = address.startswith(_TO_BE_READ) and address in graph.declared and not self._counts[address]
            (self._unread.add if is_unread else self._unread.discard)(Key(address))
        return graph.in_order(self._unread)


def unread(context: RuleContext, prefix: str) -> Iterator[tuple[str, tree.Item]]:
    """The variables, locals or data sources whose addresses start so, and that nothing but themselves reads."""
    module = context.module
    if module.is_damaged() or context.versions.in_use.is_legacy or module.environment.terragrunt:
        return
    for address, *_ in module.kept(_Reads).unread_in(module):
        if address.startswith(prefix) and not is_excused(context, (unit := module.graph.declared[address]).declaration):
            tests = () if prefix == "var." else context.tests
            is_tested = any(address in addresses_read(test.items) for test in tests)
            if not is_tested and not context.may_be_generated(address):
                yield address, unit.declaration


def is_excused(context: RuleContext, node: tree.Node) -> bool:
    """Whether a declaration is in a file that is not this module's alone, or has tflint's comment for the purpose."""
    document = context.document_of(node)
    lines = document.file.lines
    above = lines.line(max(lines.position(node.start)[0] - 1, 0))
    is_added = node.path.parent != context.folder
    return _TFLINT_IGNORE in above or document.is_generated or is_added or context.is_shared(node.path)


def is_only_a_part(context: RuleContext) -> bool:
    """A folder that makes and gives nothing is a start, or is there to be linked or copied from."""
    declared = context.graph.declared
    if not all(address.startswith(("var.", "local.", "data.")) for address in declared):
        return False
    if all(address.startswith("var.") for address in declared):
        return True
    return not context.workspace.ask_index(CallerIndex.is_alone, context.folder) and not any(context.calls_to_it())


def may_be_run(context: RuleContext) -> bool:
    """Among deployed roots, a child module that nothing calls is a leftover."""
    is_idle = context.role is Role.CHILD and not any(context.calls_to_it())
    return not is_idle or not context.workspace.ask_index(CallerIndex.has_backend_outside, context.folder)


def is_taken_by_convention(context: RuleContext, variable: str) -> bool:
    """Such as a `region` or an `environment` with which every module starts. Tags are meant for every resource."""
    return not is_for_tagging(variable) and context.workspace.ask_index(CallerIndex.is_common_input, variable)


def is_deprecated(variable: tree.Block) -> bool:
    description = tree.string_of(tree.attribute_named(variable.items, "description")) or ""
    return bool(tree.attribute_named(variable.items, "deprecated")) or says_deprecated(description)


def _read_by(item: tree.Item) -> frozenset[str]:
    read = set(addresses_read([item]))
    order = tree.attribute_named(item.items, "depends_on") if isinstance(item, tree.Block) else None
    for steps in filter(None, (steps_of(unquoted(node)) for node in order.value.children()) if order else ()):
        read.update(split[0] for split in [split_address(steps)] if split)
    own = address_of(item)
    # A variable that is validated against others, or a data source with a condition, is there to be checked.
    is_a_check = isinstance(item, tree.Block) and (
        bool(read - {own}) if item.name == "variable" else bool(tree.blocks_named(item.items, "lifecycle"))
    )
    return frozenset({*read, own} if own and is_a_check else read - {own})
