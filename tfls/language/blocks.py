"""What the language itself says of blocks and their arguments."""

# These arguments name things without reading their values.
STATIC_ARGUMENTS = frozenset(
    {"//", "depends_on", "provider", "providers", "ignore_changes", "replace_triggered_by", "when", "on_failure"}
    | {"iterator", "configuration_aliases", "events", "actions"}
)
# The arguments of a module call that are not variables of the child.
META_ARGUMENTS = frozenset({"//", "depends_on", "providers", "source", "version", "count", "for_each"})
CONDITION_BLOCKS = ("validation", "precondition", "postcondition", "assert")
BLOCKS_WITH_SELF = ("provisioner", "connection", "postcondition", "action_trigger")
REPEATABLE_BLOCKS = ("resource", "data", "ephemeral", "action", "module", "import", "provider")
