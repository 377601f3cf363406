from collections.abc import Iterator

from tfls.rule_context.completeness import is_removed_by_a_script
from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.severity import Doubt


def check(context: RuleContext) -> Iterator[Issue]:
    set_twice_in_one_block = {remark.place for remark in context.remarks("malformed")}
    for again, first in context.graph.duplicates:
        if again.name_place not in set_twice_in_one_block:
            related = [(first.name_place, "first declared here")]
            issue = Issue(again.name_place, "error", f"`{first.address}` is declared twice", related=related)
            paths = {first.name_place.path, again.name_place.path}
            if len(paths) > 1 and (removed := [path for path in paths if is_removed_by_a_script(context, path)]):
                issue.doubts.append(Doubt("hint", f"a script deletes `{min(removed).name}`"))
            yield issue


RULE = Rule(
    name="duplicate-declaration",
    check=check,
    summary="Two declarations of one name in a module, outside override files.",
    why="Terraform fails. tfls goes by the first. It is a hint where a script deletes one of the two files.",
    before="locals {\n  port = 80\n}\n\nlocals {\n  port = 443\n}\n",
    after="locals {\n  port = 443\n}\n",
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
