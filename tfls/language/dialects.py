"""Whether a file is written for OpenTofu, or for Terraform 0.11."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from tfls.language.addresses import address_of, referenced
from tfls.language.blocks import CONFIGURATION
from tfls.language.model import BlockKind, Form
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.syntax.queries import is_same_expression
from tfls.versions import Feature

# A file for OpenTofu holds one of these, which spares parsing the others.
OPENTOFU_WORDS = ("enabled", "encryption", "language", "alias", "provider")

_LEGACY_BLOCKS = ("resource", "data", "variable", "locals", "output", "module", "provider", "terraform", "atlas")
_LATER_ITEMS = ("for_each", "dynamic", "validation", "nullable", "required_providers", "precondition", "postcondition")
_LEGACY_FUNCTIONS = {
    "abs", "base64decode", "base64encode", "base64gzip", "base64sha256", "base64sha512", "basename", "bcrypt", "ceil",
    "chomp", "chunklist", "cidrhost", "cidrnetmask", "cidrsubnet", "coalesce", "coalescelist", "compact", "concat",
    "contains", "dirname", "distinct", "element", "file", "filebase64sha256", "filebase64sha512", "filemd5",
    "filesha1", "filesha256", "filesha512", "flatten", "floor", "format", "formatlist", "indent", "index", "join",
    "jsonencode", "keys", "length", "list", "log", "lookup", "lower", "map", "matchkeys", "max", "md5", "merge", "min",
    "pathexpand", "pow", "replace", "rsadecrypt", "sha1", "sha256", "sha512", "signum", "slice", "sort", "split",
    "substr", "timeadd", "timestamp", "title", "transpose", "trimspace", "upper", "urlencode", "uuid", "values",
    "zipmap",
}  # fmt: skip
_LIST_FUNCTIONS = ("split", "concat", "compact", "distinct", "flatten", "formatlist", "keys", "values", "slice", "sort")
_MAPS_WITHOUT_SCHEMA = (("template_file", "vars"), ("terraform_remote_state", "config"))
_BARE = (tree.GetAttr, tree.Variable, tree.Call, tree.Index, tree.Splat, tree.Conditional, tree.For, tree.Binary)


def is_for_opentofu(document: Document) -> bool:
    """Whether it has a block or an argument that only OpenTofu takes, and that nobody writes by mistake."""
    return any(_is_for_opentofu(item, CONFIGURATION) for item in document.items)


def has_quoted_types(document: Document) -> bool:
    """Whether it has `type = "string"` or `ignore_changes = ["*"]`, which today's Terraform refuses."""
    for block in (item for item in document.items if isinstance(item, tree.Block)):
        if block.name == "variable" and tree.string_of(tree.attribute_named(block.items, "type")):
            return True
        for lifecycle in tree.blocks_named(block.items, "lifecycle"):
            ignored = tree.attribute_named(lifecycle.items, "ignore_changes")
            if ignored and "*" in map(tree.string_of, ignored.value.children()):
                return True
    return False


def has_bare_expressions(items: Sequence[tree.Item]) -> bool:
    """A quick way to tell most of today's files, which spares reading them as 0.11."""
    return any(
        has_bare_expressions(item.items) if isinstance(item, tree.Block) else isinstance(item.value, _BARE)
        for item in items
    )


def is_too_new_for_legacy(document: Document) -> bool:
    """For a file that was read as 0.11, whose reader takes more inside `${…}` than 0.11 does."""
    for block in (item for item in document.items if isinstance(item, tree.Block)):
        has_any_names = block.name == "locals"
        if block.name not in _LEGACY_BLOCKS or (not has_any_names and any(i.name in _LATER_ITEMS for i in block.items)):
            return True
    return any(
        isinstance(node, tree.For | tree.TupleOf | tree.ObjectOf)
        or (isinstance(node, tree.Call) and node.name not in _LEGACY_FUNCTIONS)
        or (isinstance(node, tree.Literal) and node.value is None)
        for node in _interpolated(document)
    )


def has_quoted_references(document: Document) -> bool:
    """Whether a string is one `${…}` and nothing else, as it had to be before 0.12."""
    nodes = (node for item in document.items for node in tree.walk(item)) if not document.file.is_json else ()
    return any(isinstance(node, tree.Template) and tree.unwrap(node) is not node for node in nodes)


def only_repeats_arguments(document: Document) -> bool:
    """Whether today's Terraform refuses it only for saying the same thing twice, which 0.11 lets pass."""
    repeats: set[tree.Node] = set()
    for block in (item for item in document.items if isinstance(item, tree.Block) and item.name != "locals"):
        for item in block.items if document.is_damaged else ():
            first = tree.attribute_named(block.items, item.name)
            if first and isinstance(item, tree.Attribute) and is_same_expression(first.value, item.value):
                repeats.add(item.key)
    return bool(repeats) and all(remark.place in repeats for remark in document.remarks if remark.is_fault)


def has_blocks_for_maps(document: Document, is_map: Callable[[tree.Block, str], bool]) -> bool:
    """Whether a map is written without its `=`, as in `tags { … }`."""
    for block in (item for item in document.items if isinstance(item, tree.Block)):
        names = [item.name for item in block.items if isinstance(item, tree.Block) and item.name != "lifecycle"]
        if names and block.name in ("variable", "locals", "output", "module"):
            return True
        type_ = block.labels[0].name if block.name in ("resource", "data") and block.labels else None
        if type_ and any((type_, name) in _MAPS_WITHOUT_SCHEMA or is_map(block, name) for name in names):
            return True
    return False


def relies_on_legacy_values(documents: Sequence[Document]) -> bool:
    """Whether it does with a value what only 0.11 takes, or takes as it is meant."""
    blocks = {address_of(item): item for each in documents for item in each.items if isinstance(item, tree.Block)}
    nodes = (node for document in documents for item in document.items for node in tree.walk(item))
    return any(_is_legacy_use(node, blocks) for node in nodes)


def _is_legacy_use(node: tree.Node, blocks: Mapping[str | None, tree.Block]) -> bool:
    def default_of(reference: tree.Node) -> tree.Node | None:
        variable = blocks.get(tree.dotted_name(tree.unwrap(reference)))
        default = tree.attribute_named(variable.items, "default") if variable else None
        return default.value if default else None

    def is_bool(reference: tree.Node) -> bool:
        return isinstance(default := default_of(reference), tree.Literal) and isinstance(default.value, bool)

    def is_list(item: tree.Node) -> bool:
        is_made = isinstance(item, tree.Splat) or (isinstance(item, tree.Call) and item.name in _LIST_FUNCTIONS)
        return is_made or isinstance(default_of(item), tree.TupleOf)

    match node:
        case tree.Call(name="list" | "map"):
            return True
        case tree.Attribute(name="count"):
            return is_bool(node.value)
        case tree.Binary(operator="+" | "-" | "*"):
            return is_bool(node.left) or is_bool(node.right)
        case tree.TupleOf():
            # 0.11 splices a list into the brackets around it.
            return any(is_list(tree.unwrap(item)) for item in node.items)
        case tree.GetAttr() if (found := referenced(node)) and found[1] is node.base and found[0] in blocks:
            return bool(tree.attribute_named(blocks[found[0]].items, "count"))
    return False


def _interpolated(document: Document) -> Iterator[tree.Node]:
    holes = (node for item in document.items for node in tree.walk(item) if isinstance(node, tree.Interpolation))
    return (node for hole in holes for node in tree.walk(hole))


def _is_for_opentofu(item: tree.Item, outer: BlockKind) -> bool:
    if isinstance(item, tree.Attribute):
        argument = outer.arguments.get(item.name)
        if argument and argument.form in (Form.PROVIDER, Form.PROVIDER_MAP):
            return any(map(_names_a_provider_instance, tree.walk(item.value)))
        return bool(argument and _is_exclusive(argument.feature))
    kind = outer.blocks.get(item.name)
    if not kind or (item.name == "provider" and not tree.attribute_named(item.items, "alias")):
        return False
    # A `lifecycle` in a module call is a common mistake in Terraform, so there only its `enabled` tells.
    if _is_exclusive(kind.feature) and item.name != "lifecycle":
        return True
    listed = (inner for inner in item.items if inner.name in kind.arguments or inner.name in kind.blocks)
    return any(_is_for_opentofu(inner, kind) for inner in listed)


def _names_a_provider_instance(node: tree.Node) -> bool:
    """As `aws.by_region[each.key]` does. `aws[each.key]` is only what users of Terraform wish they could write."""
    names = (tree.dotted_name(node.base) or "").split(".") if isinstance(node, tree.Index) else []
    return len(names) == 2 and names[0] not in ("var", "local", "each")


def _is_exclusive(feature: Feature) -> bool:
    return feature.terraform is None
